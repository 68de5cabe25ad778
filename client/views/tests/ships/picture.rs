//! Ways to find things in a scene.

use std::collections::BTreeMap;

use tickwire_ui::{Colour, Item, Point, Scene, Shape, Transform};

const CANNONBALL: Colour = Colour::hex(0x14161b);

pub struct Picture(pub Scene);

fn origin(item: &Item) -> Point {
    item.transform.apply(Point::ZERO)
}

impl Picture {
    /// From the world to the window, by the line round the world's edge.
    pub fn to_screen(&self) -> Transform {
        let is_edge =
            |it: &&Item| matches!(it.shape, Shape::Outline { rect, .. } if rect.width > 999.0);
        self.0.items().iter().find(is_edge).unwrap().transform
    }

    /// Where in the window each ship is, by the name on its tag.
    pub fn tags(&self) -> BTreeMap<&str, Point> {
        let tags = self.0.items().iter().filter_map(|item| match &item.shape {
            Shape::Text(text) if text.max_width == Some(130.0) => {
                Some((&*text.content, origin(item)))
            }
            _ => None,
        });
        tags.collect()
    }

    /// The middle of each name that is more than half opaque.
    pub fn legible_names(&self) -> Vec<Point> {
        let names = self.0.items().iter().filter_map(|item| match &item.shape {
            Shape::Text(text) if text.max_width == Some(130.0) && item.colour.a > 128 => {
                Some(item.transform.apply(text.at))
            }
            _ => None,
        });
        names.collect()
    }

    /// Where in the world each ship is.
    pub fn ships(&self) -> BTreeMap<&str, Point> {
        let to_screen = self.to_screen();
        self.tags().into_iter().map(|(name, at)| (name, to_screen.undo(at))).collect()
    }

    pub fn heading(&self, name: &str) -> f32 {
        let at = self.tags()[name];
        let is_hull = |it: &&Item| {
            let is_there = (origin(it) - at).length() < 0.01 && it.transform.scale() > 3.0;
            is_there && matches!(it.shape, Shape::Polygon(_))
        };
        self.0.items().iter().find(is_hull).unwrap().transform.angle()
    }

    /// Where in the world each cannonball or bolt is, and the way that it flies.
    pub fn shots(&self) -> Vec<(Point, f32)> {
        let to_screen = self.to_screen();
        let is_shot = |item: &&Item| {
            let is_bolt = matches!(item.shape, Shape::Fill { rect, .. } if rect.height == -2.0 * rect.y)
                && Colour { a: 255, ..item.colour } == Colour::WHITE
                && (item.transform.scale() - to_screen.scale()).abs() < 0.001;
            is_bolt || item.colour == CANNONBALL
        };
        let shots = self.0.items().iter().filter(is_shot);
        shots.map(|item| (to_screen.undo(origin(item)), item.transform.angle())).collect()
    }

    /// Where in the window some words are.
    pub fn place_of(&self, words: &str) -> Point {
        let place = |item: &Item| match &item.shape {
            Shape::Text(text) if text.content == words => Some(item.transform.apply(text.at)),
            _ => None,
        };
        self.0.items().iter().find_map(place).expect(words)
    }

    pub fn is_finite(&self) -> bool {
        self.0.items().iter().all(|item| item.transform.apply((1, 1)).length().is_finite())
    }

    pub fn says(&self, words: &str) -> bool {
        let mut shapes = self.0.items().iter().map(|item| &item.shape);
        shapes.any(|shape| matches!(shape, Shape::Text(text) if text.content == words))
    }
}
