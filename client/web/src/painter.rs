//! Hands a scene to the page's painter, item by item.

use tickwire_ui::{Align, Colour, Image, Item, Point, Rect, Scene, Shape, Text, Transform};
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
extern "C" {
    pub type Painter;

    /// Where the origin goes, and where a step of 1 to the right ends up pointing.
    #[wasm_bindgen(method)]
    fn place(this: &Painter, x: f32, y: f32, axis_x: f32, axis_y: f32);

    #[wasm_bindgen(method)]
    fn ink(this: &Painter, rgba: u32);

    #[wasm_bindgen(method)]
    fn fill(this: &Painter, x: f32, y: f32, width: f32, height: f32, radius: f32);

    #[wasm_bindgen(method)]
    fn outline(this: &Painter, x: f32, y: f32, width: f32, height: f32, radius: f32, band: f32);

    #[wasm_bindgen(method)]
    fn gradient(this: &Painter, x: f32, y: f32, width: f32, height: f32, bottom_rgba: u32);

    #[wasm_bindgen(method)]
    fn glow(this: &Painter, x: f32, y: f32, radius: f32);

    #[wasm_bindgen(method)]
    fn polygon(this: &Painter, coordinates: &[f32]);

    #[wasm_bindgen(method)]
    fn line(this: &Painter, coordinates: &[f32], width: f32);

    #[wasm_bindgen(method)]
    fn dots(this: &Painter, coordinates: &[f32], side: f32);

    /// `lead` is the share of its width that lies left of the origin.
    #[wasm_bindgen(method)]
    fn text(
        this: &Painter,
        content: &str,
        size: f32,
        bold: bool,
        lead: f32,
        max_width: f32,
        font: Option<usize>,
    );

    /// Chooses what `image` draws: a part of the picture with this id.
    #[wasm_bindgen(method)]
    fn crop(this: &Painter, id: usize, x: f32, y: f32, width: f32, height: f32, is_nearest: bool);

    #[wasm_bindgen(method)]
    fn image(this: &Painter, x: f32, y: f32, width: f32, height: f32, is_flipped: bool);
}

pub fn paint(painter: &Painter, scene: &Scene) {
    let (mut placed, mut inked) = (None, None);
    for Item { shape, colour, transform, .. } in scene.items() {
        let transform = match shape {
            Shape::Text(text) => transform.moved(text.at),
            _ => *transform,
        };
        let origin = transform.apply(Point::ZERO);
        // A canvas ignores a senseless transform, and would draw under the one before.
        if !transform.scale().is_normal() || !(origin.x + origin.y).is_finite() {
            continue;
        }
        if placed.replace(transform) != Some(transform) {
            let axis = Transform::at(-origin).nest(transform).apply((1.0, 0.0));
            painter.place(origin.x, origin.y, axis.x, axis.y);
        }
        if inked.replace(*colour) != Some(*colour) {
            painter.ink(rgba(*colour));
        }
        draw(painter, shape);
    }
}

fn draw(painter: &Painter, shape: &Shape) {
    let is_sound = |rect: Rect| {
        rect.width > 0.0 && rect.height > 0.0 && (rect.right() + rect.bottom()).is_finite()
    };
    match *shape {
        Shape::Fill { rect, radius } if is_sound(rect) => {
            painter.fill(rect.x, rect.y, rect.width, rect.height, radius);
        }
        Shape::Outline { rect, radius, width } if is_sound(rect) && width > 0.0 => {
            painter.outline(rect.x, rect.y, rect.width, rect.height, radius, width);
        }
        Shape::Gradient { rect, bottom } if is_sound(rect) => {
            painter.gradient(rect.x, rect.y, rect.width, rect.height, rgba(bottom));
        }
        Shape::Glow { centre, radius } if is_sound(Rect::around(centre, [radius; 2])) => {
            painter.glow(centre.x, centre.y, radius);
        }
        Shape::Polygon(ref corners) => painter.polygon(&coordinates(corners)),
        Shape::Line { ref points, width } if width > 0.0 && !points.is_empty() => {
            painter.line(&coordinates(points), width);
        }
        Shape::Dots { ref centres, side } if side > 0.0 => {
            painter.dots(&coordinates(centres), side)
        }
        Shape::Text(Text { ref content, size, bold, align, max_width, font, .. }) => {
            let lead = match align {
                Align::Left => 0.0,
                Align::Centre => 0.5,
                Align::Right => 1.0,
            };
            painter.text(
                content,
                size,
                bold,
                lead,
                max_width.unwrap_or(f32::INFINITY),
                font.media.map(|it| it.id),
            );
        }
        Shape::Image {
            image: Image { media: Some(media), part, is_flipped, is_nearest, .. },
            rect,
        } if is_sound(rect) && is_sound(part) => {
            painter.crop(media.id, part.x, part.y, part.width, part.height, is_nearest);
            painter.image(rect.x, rect.y, rect.width, rect.height, is_flipped);
        }
        _ => {}
    }
}

fn coordinates(points: &[Point]) -> Vec<f32> {
    points.iter().flat_map(|point| [point.x, point.y]).collect()
}

fn rgba(Colour { r, g, b, a }: Colour) -> u32 {
    u32::from_be_bytes([r, g, b, a])
}
