//! Lines with round ends and joins, as one strip of triangles that fades out on both sides.

use std::f32::consts::FRAC_PI_2;

use tickwire_ui::{Colour, Point, Transform};

use crate::mesh::{Batch, cross, dot, normal, quarter_steps};

/// A leg that is this near to being in line with the one before just makes that one longer.
const STRAIGHT_PX: f32 = 0.01;

/// Draws a line whose neighbouring points are apart.
pub fn line(batch: &mut Batch, points: &[Point], width_px: f32, colour: Colour) {
    let (Some(&start), Some(&end)) = (points.first(), points.last()) else { return };
    // What is thinner than a pixel is drawn a pixel thick, and fainter.
    let (colour, radius) = (colour.faded(width_px), width_px.max(1.0) / 2.0);
    let steps = quarter_steps(radius + 0.5);
    let mut strip = Strip { first: batch.next_index(), batch, colour, radius, steps };

    let mut along = points.get(1).map_or(Point::new(1.0, 0.0), |&second| second - start);
    strip.cap(start, -along, 0..=steps, -1.0);
    let mut unused = along.length();
    for pair in points[1..].windows(2) {
        let onward = pair[1] - pair[0];
        let stray = cross(along, onward).abs() / along.length().min(onward.length());
        if dot(along, onward) > 0.0 && stray < STRAIGHT_PX {
            (along, unused) = (along + onward, unused + onward.length());
        } else {
            unused = onward.length() - strip.join(pair[0], along, onward, unused);
            along = onward;
        }
    }
    strip.cap(end, along, (0..=steps).rev(), 1.0);
}

struct Strip<'a> {
    batch: &'a mut Batch,
    first: u32,
    colour: Colour,
    radius: f32,
    steps: u32,
}

impl Strip<'_> {
    /// Extends the strip to a rib whose two ends lie in these directions from `at`.
    fn rib(&mut self, at: Point, right: Point, left: Point) {
        let (solid, faded, clear) = (self.radius - 0.5, self.radius + 0.5, self.colour.faded(0.0));
        let this = self.batch.next_index();
        self.batch.vertex(at + right * faded, clear);
        self.batch.vertex(at + right * solid, self.colour);
        self.batch.vertex(at + left * solid, self.colour);
        self.batch.vertex(at + left * faded, clear);
        if this > self.first {
            for lane in this..this + 3 {
                self.batch.quad([lane - 4, lane - 3, lane + 1, lane]);
            }
        }
    }

    /// Half a disc that bulges towards `outward`. Step 0 is its tip. `sense` is -1 at the start
    /// of the line, where `outward` points backwards.
    fn cap(&mut self, at: Point, outward: Point, steps: impl Iterator<Item = u32>, sense: f32) {
        let (tip, right) = (outward / outward.length(), normal(outward) * sense);
        for step in steps {
            let Point { x, y } = Point::from_angle(FRAC_PI_2 * step as f32 / self.steps as f32);
            self.rib(at, tip * x + right * y, tip * x - right * y);
        }
    }

    /// Turns a corner with `unused` of the way to it still free. Returns how much of the way on
    /// from it the inner edge takes.
    fn join(&mut self, at: Point, along: Point, onward: Point, unused: f32) -> f32 {
        let (before, after) = (normal(along), normal(onward));
        let radians = cross(before, after).atan2(dot(before, after));
        // Where the inner edges meet, no pixel is covered twice. On short legs they never do.
        let needed = (self.radius + 0.5) * (radians / 2.0).tan().abs();
        let meet = needed <= unused.min(onward.length()) && dot(before, after) > -0.99;
        let inner = if meet { (before + after) / (1.0 + dot(before, after)) } else { Point::ZERO };
        if !meet {
            self.rib(at, before, -before);
        }
        let steps = (radians.abs() / FRAC_PI_2 * self.steps as f32).ceil().max(1.0);
        let turn = Transform::IDENTITY.rotated(radians / steps);
        let mut outer = before;
        for _ in 0..=steps as u32 {
            let (right, left) = if radians > 0.0 { (inner, -outer) } else { (outer, -inner) };
            self.rib(at, right, left);
            outer = turn.apply(outer);
        }
        if !meet {
            self.rib(at, after, -after);
        }
        if meet { needed } else { 0.0 }
    }
}
