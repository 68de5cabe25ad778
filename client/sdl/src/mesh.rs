//! Triangles, in the pixels of the output.

use sdl2::{pixels::Color, rect::FPoint, render::Vertex};
use tickwire_ui::{Colour, Media, Point};

/// How far a straight edge may stray from the arc that it stands for.
const ARC_ERROR_PX: f32 = 0.1;
/// Enough for that error on a circle that fills a 4K display.
const MAX_QUARTER_STEPS: f32 = 64.0;

/// A frame's triangles, back to front.
#[derive(Default)]
pub struct Mesh {
    /// The red, green and blue that lie under them all.
    pub background: [u8; 3],
    pub batches: Vec<Batch>,
}

/// What the colours of a batch are multiplied by.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Fill {
    #[default]
    Plain,
    Atlas,
    Image {
        media: &'static Media,
        is_nearest: bool,
    },
}

/// Triangles that one call can draw.
#[derive(Default)]
pub struct Batch {
    pub fill: Fill,
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// The batch that the next triangles go in.
    pub fn batch(&mut self, fill: Fill) -> &mut Batch {
        if self.batches.last().is_none_or(|batch| batch.fill != fill) {
            self.batches.push(Batch { fill, ..Batch::default() });
        }
        self.batches.last_mut().expect("there is a batch by now")
    }
}

impl Batch {
    pub fn next_index(&self) -> u32 {
        self.vertices.len() as u32
    }

    pub fn vertex(&mut self, at: Point, colour: Colour) {
        self.textured_vertex(at, colour, Point::ZERO);
    }

    fn textured_vertex(&mut self, at: Point, colour: Colour, texture: Point) {
        self.vertices.push(Vertex {
            position: FPoint::new(at.x, at.y),
            color: Color::RGBA(colour.r, colour.g, colour.b, colour.a),
            tex_coord: FPoint::new(texture.x, texture.y),
        });
    }

    pub fn textured_quad(&mut self, corners: [Point; 4], colour: Colour, texture: [Point; 4]) {
        let first = self.next_index();
        for (corner, place) in corners.into_iter().zip(texture) {
            self.textured_vertex(corner, colour, place);
        }
        self.quad([first, first + 1, first + 2, first + 3]);
    }

    pub fn quad(&mut self, [a, b, c, d]: [u32; 4]) {
        self.triangles.extend([[a, b, c], [a, c, d]]);
    }

    /// Fills the band between two loops of `count` vertices each.
    pub fn band(&mut self, outer: u32, inner: u32, count: u32) {
        for this in 0..count {
            let next = (this + 1) % count;
            self.quad([outer + this, outer + next, inner + next, inner + this]);
        }
    }
}

/// How many straight edges make a smooth quarter of a circle.
pub fn quarter_steps(radius_px: f32) -> u32 {
    let step_radians = (8.0 * ARC_ERROR_PX / radius_px).sqrt();
    ((std::f32::consts::FRAC_PI_2 / step_radians).ceil().min(MAX_QUARTER_STEPS) as u32).max(1)
}

/// The offset of length 1 that is a quarter turn clockwise from `along`.
pub fn normal(along: Point) -> Point {
    Point::new(-along.y, along.x) / along.length()
}

pub fn cross(a: Point, b: Point) -> f32 {
    a.x * b.y - a.y * b.x
}

pub fn dot(a: Point, b: Point) -> f32 {
    a.x * b.x + a.y * b.y
}
