//! Draws a mesh on the processor.
//!
//! SDL's software renderer cuts vertices to whole pixels, which ruins edges that fade over one.

use std::{array::from_fn, ops::Range};

use sdl2::render::Vertex;

use crate::atlas::SIDE;
use crate::mesh::{Fill, Mesh};
use crate::spans::{self, Texels};

/// An edge's x has this many bits of fraction, so that stepping down a display adds no error.
const EDGE_BITS: u32 = 32;

/// The picture is drawn in bands of about this many pixels, each of which stays in the processor's
/// cache while its layers are painted.
const BAND_PIXELS: usize = 48 * 1024;

/// Makes `pixels` the mesh's picture: opaque RGBA, in `height` rows of `width`.
pub fn draw(
    mesh: &Mesh,
    atlas: &[[u8; 4]],
    pixels: &mut Vec<[u8; 4]>,
    (width, height): (u32, u32),
) {
    let (width, height, [r, g, b]) = (width as usize, height as usize, mesh.background);
    let band_rows = (BAND_PIXELS / width).max(1).next_power_of_two();
    let mut bands = vec![Vec::new(); height.div_ceil(band_rows)];
    for batch in &mesh.batches {
        let rows = batch.vertices.iter().map(|vertex| first_pixel(vertex.position.y()).min(height));
        let rows = Vec::from_iter(rows);
        for corners in &batch.triangles {
            let [a, b, c] = corners.map(|index| rows[index as usize]);
            let (top, bottom) = (a.min(b).min(c), a.max(b).max(c));
            if top < bottom {
                let [first, last] = [top, bottom - 1].map(|row| row >> band_rows.ilog2());
                bands[first..=last].iter_mut().for_each(|band| band.push((batch, corners)));
            }
        }
    }
    pixels.resize(width * height, [0; 4]);
    let tops = (0..).step_by(band_rows);
    for ((band, pixels), top) in
        bands.into_iter().zip(pixels.chunks_mut(band_rows * width)).zip(tops)
    {
        pixels.fill([r, g, b, 255]);
        let mut canvas = Canvas { pixels, width, rows: top..height.min(top + band_rows) };
        for (batch, corners) in band {
            let corners = corners.map(|index| &batch.vertices[index as usize]);
            canvas.triangle(corners, texels_of(batch.fill, atlas));
        }
    }
}

fn texels_of(fill: Fill, atlas: &[[u8; 4]]) -> Option<Texels<'_>> {
    match fill {
        Fill::Plain => None,
        Fill::Atlas => Some(Texels { pixels: atlas, width: SIDE, height: SIDE, is_nearest: false }),
        Fill::Image { media, is_nearest } => {
            let (width, height) = (media.size.0 as usize, media.size.1 as usize);
            Some(Texels { pixels: &media.pixels, width, height, is_nearest })
        }
    }
}

/// One band of the picture.
struct Canvas<'a> {
    pixels: &'a mut [[u8; 4]],
    width: usize,
    rows: Range<usize>,
}

impl Canvas<'_> {
    /// Takes the cheapest way to shade it. Nearly every triangle has one colour, or is an edge that
    /// only fades.
    fn triangle(&mut self, corners: [&Vertex; 3], texels: Option<Texels>) {
        let Some(shape) = Triangle::new(corners, &self.rows) else { return };
        let colours = shape.corners.map(|corner| <[u8; 4]>::from(corner.color.rgba()));
        let channel = |index: usize| shape.plane(colours.map(|colour| colour[index].into()));
        let [colour, second, third] = colours;
        if let Some(texels) = texels {
            let places = shape.corners.map(|corner| corner.tex_coord);
            let across = shape.plane(places.map(|at| at.x() * texels.width as f32));
            let planes = [across, shape.plane(places.map(|at| at.y() * texels.height as f32))];
            self.scan(&shape, |span, x, y| {
                spans::sprite(span, colour, planes.map(|plane| plane.ramp(x, y)), texels);
            });
        } else if colour == second && colour == third {
            match colour[3] {
                0 => {}
                255 => self.scan(&shape, |span, _, _| span.fill(colour)),
                _ => self.scan(&shape, |span, _, _| spans::veil(span, colour)),
            }
        } else if colour[..3] == second[..3] && colour[..3] == third[..3] {
            let alpha = channel(3);
            self.scan(&shape, |span, x, y| spans::fade(span, colour, alpha.ramp(x, y)));
        } else {
            let planes: [Plane; 4] = from_fn(channel);
            self.scan(&shape, |span, x, y| spans::gradient(span, planes.map(|it| it.ramp(x, y))));
        }
    }

    /// Hands over each row of the pixels whose centres are inside, with its column and its row. Two
    /// triangles never both cover a shared edge.
    fn scan(&mut self, shape: &Triangle, mut paint: impl FnMut(&mut [[u8; 4]], usize, usize)) {
        let ([a, b, c], [top, middle, bottom]) = (shape.points, shape.rows);
        let mut long = Edge::new(a, c, top);
        let mut half = |from, to, rows: Range<usize>| {
            if rows.is_empty() {
                return;
            }
            let mut short = Edge::new(from, to, rows.start);
            for row in rows {
                let (one, other) = (long.step(self.width), short.step(self.width));
                if one != other {
                    let (start, left) = ((row - self.rows.start) * self.width, one.min(other));
                    paint(&mut self.pixels[start + left..start + one.max(other)], left, row);
                }
            }
        };
        half(a, b, top..middle);
        half(b, c, middle..bottom);
    }
}

struct Triangle<'a> {
    /// From the top down, as are the points and the first row at or under each.
    corners: [&'a Vertex; 3],
    points: [(f32, f32); 3],
    rows: [usize; 3],
    double_area: f32,
}

impl<'a> Triangle<'a> {
    /// `None` if it can cover no pixel.
    fn new(mut corners: [&'a Vertex; 3], band: &Range<usize>) -> Option<Self> {
        for upper in [0, 1, 0] {
            if corners[upper].position.y() > corners[upper + 1].position.y() {
                corners.swap(upper, upper + 1);
            }
        }
        let points @ [a, b, c] = corners.map(|corner| (corner.position.x(), corner.position.y()));
        let rows = points.map(|(_, y)| first_pixel(y).max(band.start).min(band.end));
        let double_area = (b.0 - a.0) * (c.1 - a.1) - (c.0 - a.0) * (b.1 - a.1);
        let covers = rows[0] < rows[2] && double_area.is_normal();
        covers.then_some(Self { corners, points, rows, double_area })
    }

    /// Through a value at each corner.
    fn plane(&self, [at_a, at_b, at_c]: [f32; 3]) -> Plane {
        let ([a, b, c], to_b, to_c) = (self.points, at_b - at_a, at_c - at_a);
        let across = (to_b * (c.1 - a.1) + to_c * (a.1 - b.1)) / self.double_area;
        let down = (to_b * (a.0 - c.0) + to_c * (b.0 - a.0)) / self.double_area;
        Plane { value: at_a, at: (a.0 - 0.5, a.1 - 0.5), across, down }
    }
}

#[derive(Clone, Copy)]
struct Plane {
    value: f32,
    at: (f32, f32),
    across: f32,
    down: f32,
}

impl Plane {
    fn ramp(self, column: usize, row: usize) -> spans::Ramp {
        let (x, y) = (column as i32 as f32 - self.at.0, row as i32 as f32 - self.at.1);
        spans::Ramp { first: self.value + self.across * x + self.down * y, step: self.across }
    }
}

struct Edge {
    x: i64,
    slope: i64,
}

impl Edge {
    fn new(from: (f32, f32), to: (f32, f32), row: usize) -> Self {
        let slope = f64::from(to.0 - from.0) / f64::from(to.1 - from.1);
        let x = f64::from(from.0) + slope * (row as f64 + 0.5 - f64::from(from.1));
        let fixed = |value: f64| (value * (1_u64 << EDGE_BITS) as f64) as i64;
        Self { x: fixed(x + 0.5).wrapping_sub(1), slope: fixed(slope) }
    }

    /// The first pixel of this row whose centre is at or past it. Then it moves down a row.
    fn step(&mut self, width: usize) -> usize {
        let column = ((self.x >> EDGE_BITS).max(0) as usize).min(width);
        self.x = self.x.wrapping_add(self.slope);
        column
    }
}

/// The first pixel whose centre is at or past `edge`, or else pixel 0.
fn first_pixel(edge: f32) -> usize {
    let below = (edge - 0.5) as u32;
    below as usize + usize::from((below as f32) < edge - 0.5)
}
