//! Rectangles, circles and polygons as triangles.
//!
//! Each edge fades from half a pixel inside to half a pixel outside, which smooths it on any
//! renderer and leaves an edge between two pixels sharp.

use std::f32::consts::FRAC_PI_2;

use earcut::Earcut;
use tickwire_ui::{Colour, Point, Rect, Transform};

use crate::mesh::{Batch, cross, dot, normal, quarter_steps};

/// Keeps the fade at a needle's tip from reaching more than two pixels past it.
const MIN_MITRE_DIVISOR: f32 = 0.125;

/// A rectangle with round corners, in pixels about its centre.
pub struct Rounded {
    placed: Transform,
    half: Point,
    radius: f32,
    steps: u32,
    /// What is thinner than a pixel is drawn a pixel thick, and this much fainter.
    opacity: f32,
}

impl Rounded {
    pub fn new(rect: Rect, radius: f32, to_pixels: Transform) -> Self {
        let scale = to_pixels.scale();
        let (size, radius) = (rect.size() * scale, radius * scale);
        Self {
            placed: to_pixels.moved(rect.centre()).scaled(1.0 / scale),
            half: Point::new(size.x.max(1.0), size.y.max(1.0)) / 2.0,
            radius,
            steps: if radius < 0.5 { 0 } else { quarter_steps(radius + 0.5) },
            opacity: size.x.clamp(0.0, 1.0) * size.y.clamp(0.0, 1.0),
        }
    }

    pub fn fill(&self, batch: &mut Batch, top: Colour, bottom: Colour) {
        let [top, bottom] = [top, bottom].map(|colour| colour.faded(self.opacity));
        let outer = self.contour(batch, -0.5, top.faded(0.0), bottom.faded(0.0));
        let inner = self.contour(batch, 0.5, top, bottom);
        let count = inner - outer;
        batch.band(outer, inner, count);
        batch.triangles.extend((2..count).map(|next| [inner, inner + next - 1, inner + next]));
    }

    pub fn outline(&self, batch: &mut Batch, width_px: f32, colour: Colour) {
        let (colour, width_px) = (colour.faded(width_px), width_px.max(1.0));
        if width_px + 0.5 > self.half.x.min(self.half.y) {
            return self.fill(batch, colour, colour);
        }
        let clear = colour.faded(0.0);
        let loops =
            [(-0.5, clear), (0.5, colour), (width_px - 0.5, colour), (width_px + 0.5, clear)]
                .map(|(inset, colour)| self.contour(batch, inset, colour, colour));
        for pair in loops.windows(2) {
            batch.band(pair[0], pair[1], pair[1] - pair[0]);
        }
    }

    /// Adds a loop of vertices that lies `inset` inside the edge, and returns the first.
    fn contour(&self, batch: &mut Batch, inset: f32, top: Colour, bottom: Colour) -> u32 {
        let first = batch.next_index();
        let radius = if self.steps == 0 { 0.0 } else { (self.radius - inset).max(0.0) };
        let reach = self.half - [inset + radius; 2];
        let turn = Transform::IDENTITY.rotated(FRAC_PI_2 / self.steps.max(1) as f32);
        let corners =
            [((1, 1), (1, 0)), ((-1, 1), (0, 1)), ((-1, -1), (-1, 0)), ((1, -1), (0, -1))];
        for ((right, down), start) in corners {
            let centre = Point::new(reach.x * right as f32, reach.y * down as f32);
            let mut spoke = Point::from(start) * radius;
            for _ in 0..=self.steps {
                let at = centre + spoke;
                let depth = 0.5 + at.y / (2.0 * self.half.y);
                let colour = if top == bottom { top } else { top.mix(bottom, depth) };
                batch.vertex(self.placed.apply(at), colour);
                spoke = turn.apply(spoke);
            }
        }
        first
    }
}

/// Fills a polygon whose neighbouring corners are apart.
pub fn polygon(batch: &mut Batch, mut corners: &[Point], colour: Colour) {
    while let [first, .., last] = *corners
        && (last - first).length() < 0.01
    {
        corners = &corners[..corners.len() - 1];
    }
    let count = corners.len();
    if count < 3 {
        return;
    }
    let edge = |from: usize| corners[(from + 1) % count] - corners[from % count];
    let area: f32 = (0..count).map(|from| cross(corners[from] - corners[0], edge(from))).sum();
    let half_pixel_in = |corner: usize| {
        let (before, after) = (normal(edge(corner + count - 1)), normal(edge(corner)));
        let mitre = (before + after) / (1.0 + dot(before, after)).max(MIN_MITRE_DIVISOR);
        mitre * 0.5 * area.signum()
    };

    let outer = batch.next_index();
    for (side, colour) in [(-1.0, colour.faded(0.0)), (1.0, colour)] {
        for (index, &corner) in corners.iter().enumerate() {
            batch.vertex(corner + half_pixel_in(index) * side, colour);
        }
    }
    let inner = outer + count as u32;
    batch.band(outer, inner, count as u32);

    if zip(batch, inner, corners, area.signum()) {
        return;
    }
    let mut indices: Vec<u32> = Vec::new();
    let plane = corners.iter().map(|corner| [f64::from(corner.x), f64::from(corner.y)]);
    Earcut::new().earcut(plane, &[], &mut indices);
    let (triangles, _) = indices.as_chunks::<3>();
    batch.triangles.extend(triangles.iter().map(|triangle| triangle.map(|index| inner + index)));
}

/// Fills a polygon from its first corner along both sides, which suits ribbons and most round
/// shapes, and is far quicker than clipping ears. It gives up where a triangle would lie outside,
/// which shows as one that winds against `sense`.
fn zip(batch: &mut Batch, first: u32, corners: &[Point], sense: f32) -> bool {
    let (start, mut left, mut right) = (batch.triangles.len(), 0, corners.len() - 1);
    while right - left > 1 {
        let (from, to) = (corners[left], corners[right]);
        let fits = |next: usize| cross(corners[next] - from, to - from) * sense >= 0.0;
        let (by_left, by_right) = (corners[left + 1] - to, corners[right - 1] - from);
        let mut choices = [left + 1, right - 1];
        if dot(by_left, by_left) > dot(by_right, by_right) {
            choices.reverse();
        }
        let Some(next) = choices.into_iter().find(|&next| fits(next)) else {
            batch.triangles.truncate(start);
            return false;
        };
        batch.triangles.push([left, next, right].map(|index| first + index as u32));
        *if next == left + 1 { &mut left } else { &mut right } = next;
    }
    true
}
