//! What a scene holds, for a host to draw and for a test to look at.

use crate::{Colour, Font, Image, Point, Rect, Transform};

/// One thing drawn.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Item {
    /// Its form, in its own space.
    pub shape: Shape,
    /// Its colour.
    pub colour: Colour,
    /// From its own space to the scene's logical pixels.
    pub transform: Transform,
}

/// The form of an [`Item`]. The methods of [`Scene`](crate::Scene) say how each looks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A filled rectangle. A circle is a square rounded by half its side.
    Fill {
        /// Its edges.
        rect: Rect,
        /// The radius of its corners, at most half the shorter side.
        radius: f32,
    },
    /// A band just inside the edge of the same rectangle.
    Outline {
        /// Its outer edges.
        rect: Rect,
        /// The outer radius of its corners, at most half the shorter side.
        radius: f32,
        /// The band's width.
        width: f32,
    },
    /// A rectangle that has the item's colour at its top.
    Gradient {
        /// Its edges.
        rect: Rect,
        /// The colour at its bottom.
        bottom: Colour,
    },
    /// A disc whose opacity is `(1 - distance / radius)²`.
    Glow {
        /// Where it is strongest.
        centre: Point,
        /// Where it ends.
        radius: f32,
    },
    /// A filled polygon, by its corners.
    Polygon(Vec<Point>),
    /// A line with round ends and joins.
    Line {
        /// What it passes through.
        points: Vec<Point>,
        /// Its width.
        width: f32,
    },
    /// Upright squares on whole pixels.
    Dots {
        /// Their middles.
        centres: Vec<Point>,
        /// The side of each.
        side: f32,
    },
    /// One line of text.
    Text(Text),
    /// A picture, whose colours are multiplied by the item's.
    Image {
        /// Which.
        image: Image,
        /// What it is stretched over.
        rect: Rect,
    },
}

/// One line of text. [`Scene::text`](crate::Scene::text) hands it back to be styled.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Text {
    /// What it says. It is never markup.
    pub content: String,
    /// Its anchor: `y` is halfway up a capital letter, and `align` says what `x` is.
    pub at: Point,
    /// The font's size.
    pub size: f32,
    /// Whether it is bold.
    pub bold: bool,
    /// Its typeface.
    pub font: Font,
    /// Which part of it is at the anchor.
    pub align: Align,
    /// The width past which it is cut, with an ellipsis.
    pub max_width: Option<f32>,
}

/// Which part of a [`Text`] is at its anchor, whichever way its script runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// Its left end.
    Left,
    /// Its middle.
    Centre,
    /// Its right end.
    Right,
}

impl Text {
    /// Makes it bold.
    pub fn bold(&mut self) -> &mut Self {
        self.bold = true;
        self
    }

    /// Sets it in another typeface. That is drawn as it is, bold or not.
    pub fn font(&mut self, font: Font) -> &mut Self {
        self.font = font;
        self
    }

    /// Puts its middle at the anchor.
    pub fn centred(&mut self) -> &mut Self {
        self.align = Align::Centre;
        self
    }

    /// Puts its right end at the anchor.
    pub fn right_aligned(&mut self) -> &mut Self {
        self.align = Align::Right;
        self
    }

    /// Cuts it with an ellipsis if it is wider than `width`.
    pub fn max_width(&mut self, width: f32) -> &mut Self {
        self.max_width = Some(width);
        self
    }
}
