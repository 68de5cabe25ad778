//! Closed contour lines of a grid of heights, and the geometry that keeps them cheap to draw.

use tickwire_ui::{Point, Rect};

/// A corner is rounded over at most this many cells, so that long walls stay straight.
const MAX_CUT: f32 = 1.2;

/// Heights row by row. Those on the border must be below every level that is traced.
pub struct Grid {
    pub width: usize,
    pub heights: Vec<f32>,
}

impl Grid {
    /// The loops at `level`, by marching squares. Those around high ground have a positive
    /// [`area`], and those around hollows a negative one.
    pub fn trace(&self, level: f32) -> Vec<Vec<Point>> {
        let (width, is_high) = (self.width, |index: usize| self.heights[index] >= level);
        // Right, down, left and up, as steps of an index.
        let steps = [1, width, 1_usize.wrapping_neg(), width.wrapping_neg()];
        let (mut is_seen, mut loops) = (vec![false; self.heights.len()], Vec::new());
        for start in width..self.heights.len() - width {
            if is_seen[start] || !is_high(start) || is_high(start + 1) {
                continue;
            }
            // The walk is always between a high point and its low neighbour in `direction`.
            let (mut high, mut direction, mut points) = (start, 0, Vec::new());
            loop {
                is_seen[high] |= direction == 0;
                let low = high.wrapping_add(steps[direction]);
                let share = (self.heights[high] - level) / (self.heights[high] - self.heights[low]);
                points.push(self.place(high).mix(self.place(low), share));
                let ahead = steps[(direction + 1) % 4];
                if !is_high(high.wrapping_add(ahead)) {
                    direction = (direction + 1) % 4;
                } else if is_high(low.wrapping_add(ahead)) {
                    (high, direction) = (low.wrapping_add(ahead), (direction + 3) % 4);
                } else {
                    high = high.wrapping_add(ahead);
                }
                if (high, direction) == (start, 0) {
                    break;
                }
            }
            loops.push(points);
        }
        loops
    }

    fn place(&self, index: usize) -> Point {
        Point::new((index % self.width) as f32, (index / self.width) as f32)
    }
}

fn edges(points: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    points.iter().copied().zip(points.iter().skip(1).chain(points.first()).copied())
}

fn cross(a: Point, b: Point) -> f32 {
    a.x * b.y - a.y * b.x
}

/// Positive for a loop that runs clockwise on the screen.
pub fn area(points: &[Point]) -> f64 {
    let doubled = edges(points).map(|(from, to)| f64::from(cross(from - points[0], to - from)));
    doubled.sum::<f64>() / 2.0
}

pub fn bounds(points: &[Point]) -> Rect {
    let (mut low, mut high) = (points[0], points[0]);
    for at in points {
        low = Point::new(low.x.min(at.x), low.y.min(at.y));
        high = Point::new(high.x.max(at.x), high.y.max(at.y));
    }
    Rect::new(low.x, low.y, high.x - low.x, high.y - low.y)
}

/// Drops the points that a loop can do without and stay within `tolerance` (Douglas-Peucker).
pub fn simplified(points: &[Point], tolerance: f32) -> Vec<Point> {
    let (mut kept, mut from) = (Vec::new(), 0);
    let mut ends = vec![points.len(), points.len() / 2];
    while let Some(&to) = ends.last() {
        let (start, chord) = (points[from], points[to % points.len()] - points[from]);
        let offsets = (from + 1..to).map(|it| (it, cross(chord, points[it] - start).abs()));
        match offsets.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((farthest, offset)) if offset > tolerance * chord.length() => ends.push(farthest),
            _ => {
                kept.push(start);
                from = to;
                ends.pop();
            }
        }
    }
    kept
}

/// Cuts each corner of a loop off (Chaikin).
pub fn rounded(points: &[Point]) -> Vec<Point> {
    let cuts = edges(points).flat_map(|(from, to)| {
        let share = (MAX_CUT / (to - from).length()).min(0.25);
        [from.mix(to, share), to.mix(from, share)]
    });
    cuts.collect()
}

/// The part of a loop that is inside `rect` (Sutherland-Hodgman).
pub fn clipped(points: &[Point], rect: Rect) -> Vec<Point> {
    let sides = [
        (Point::new(1.0, 0.0), rect.x),
        (Point::new(-1.0, 0.0), -rect.right()),
        (Point::new(0.0, 1.0), rect.y),
        (Point::new(0.0, -1.0), -rect.bottom()),
    ];
    let mut points = points.to_vec();
    for (inward, limit) in sides {
        let depth = |at: Point| at.x * inward.x + at.y * inward.y - limit;
        let mut kept = Vec::with_capacity(points.len());
        for (from, to) in edges(&points) {
            let (start, end) = (depth(from), depth(to));
            if start >= 0.0 {
                kept.push(from);
            }
            if (start >= 0.0) != (end >= 0.0) {
                let at = from.mix(to, start / (start - end));
                // Points on one side must be exactly in line, or slivers of the loop cross.
                let (x, y) = (limit * inward.x, limit * inward.y);
                kept.push(if inward.y == 0.0 { Point { x, ..at } } else { Point { y, ..at } });
            }
        }
        points = kept;
    }
    points
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ring_of_high_ground_has_an_outer_loop_and_a_hollow() {
        let rows = [".....", ".###.", ".#.#.", ".###.", "....."];
        let heights = rows.concat().chars().map(|it| f32::from(it == '#')).collect();
        let loops = Grid { width: 5, heights }.trace(0.5);
        assert_eq!(Vec::from_iter(loops.iter().map(|it| area(it))), [8.5, -0.5]);
        assert_eq!(bounds(&loops[0]), Rect::new(0.5, 0.5, 3.0, 3.0));
        assert_eq!(area(&simplified(&loops[0], 0.01)), 8.5);
        assert_eq!(area(&clipped(&loops[0], Rect::new(2.0, 0.0, 9.0, 9.0))), 4.25);
    }
}
