//! The curve along the middle of a snake, at any moment between two ticks.

use std::ops::Range;

use tickwire_games::snake::{Body, Cell};
use tickwire_ui::{Point, Rect};

use super::centre;

/// Points to a cell where the curve is not straight.
const SAMPLES_PER_CELL: f32 = 6.0;
/// A corner's curve starts this far before its cell's centre, so two in a row just meet.
const CORNER_CELLS: f32 = 0.5;

/// Places on it are given as their distance from the head, in cells.
#[derive(Clone, Debug)]
pub struct Spine {
    /// Every cell that the snake touches during the tick, head first.
    track: Vec<Cell>,
    /// How far along the track the head and the tail are now.
    head_at: f32,
    tail_at: f32,
    /// What is left of a correction.
    warp: Option<(Warp, f32)>,
}

/// What turns one spine into another.
#[derive(Clone, Debug)]
pub struct Warp {
    /// From the head, at `SAMPLES_PER_CELL`.
    offsets: Vec<Point>,
    extra_length: f32,
}

impl Spine {
    /// A snake `blend` of the way from one body to the next. If no tick leads from the one to
    /// the other, it lies still.
    pub fn new(before: Option<&Body>, after: &Body, blend: f32) -> Self {
        let mut track: Vec<_> = after.cells().collect();
        let (mut head_at, mut tail_at) = (0.0, (track.len() - 1) as f32);
        if let Some(before) = before {
            let neck = track.get(1).copied().unwrap_or(before.tail());
            let advanced = before.head() == neck && neck.distance(after.head()) == 1;
            let stayed = before.head() == after.head();
            let lost_tail = before.length() + u32::from(advanced) == after.length() + 1
                && before.tail().distance(after.tail()) == 1;
            if (advanced || stayed) && lost_tail {
                track.push(before.tail());
                tail_at += 1.0 - blend;
            }
            if advanced && track.len() > 1 {
                head_at = 1.0 - blend;
            }
        }
        Self { track, head_at, tail_at, warp: None }
    }

    /// The distance from the head to the tail.
    pub fn length(&self) -> f32 {
        let extra = self.warp.as_ref().map_or(0.0, |(warp, share)| warp.extra_length * share);
        (self.tail_at - self.head_at + extra).max(0.0)
    }

    pub fn head(&self) -> Point {
        self.at(0.0)
    }

    pub fn at(&self, distance: f32) -> Point {
        let point = self.on_track((self.head_at + distance).min(self.tail_at));
        let Some((Warp { offsets, .. }, share)) = &self.warp else { return point };
        let sample = distance * SAMPLES_PER_CELL;
        let offset = |index: usize| offsets[index.min(offsets.len() - 1)];
        point + offset(sample as usize).mix(offset(sample as usize + 1), sample.fract()) * *share
    }

    /// The points of a line that follows a stretch of the curve.
    pub fn line(&self, stretch: Range<f32>) -> Vec<Point> {
        let mut points = vec![self.at(stretch.start)];
        let first = ((self.head_at + stretch.start) * SAMPLES_PER_CELL) as usize + 1;
        let last = ((self.head_at + stretch.end) * SAMPLES_PER_CELL).ceil() as usize;
        for along in (first..last).map(|sample| sample as f32 / SAMPLES_PER_CELL) {
            let mut nearest = [along - 0.01, along + 0.01].into_iter().map(f32::round);
            if self.warp.is_some() || nearest.any(|index| self.turns_at(index as usize)) {
                points.push(self.at(along - self.head_at));
            }
        }
        points.push(self.at(stretch.end));
        points
    }

    /// The stretches that lie in `area`, give or take a cell.
    pub fn stretches_in(&self, area: Rect) -> Vec<Range<f32>> {
        let mut stretches: Vec<Range<f32>> = Vec::new();
        let cells = (0..=self.length().ceil() as usize).map(|cell| cell as f32);
        for distance in cells.filter(|&distance| area.contains(self.at(distance))) {
            let end = self.length().min(distance + 1.0);
            match stretches.last_mut() {
                Some(stretch) if stretch.end >= distance - 1.0 => stretch.end = end,
                _ => stretches.push(distance.min(end)..end),
            }
        }
        stretches
    }

    /// The warp that would make this look like `other`.
    pub fn warp_to(&self, other: &Self) -> Warp {
        let samples = (self.length().max(other.length()) * SAMPLES_PER_CELL).ceil() as usize;
        let distances = (0..=samples).map(|sample| sample as f32 / SAMPLES_PER_CELL);
        let offsets = distances.map(|distance| other.at(distance) - self.at(distance)).collect();
        Warp { offsets, extra_length: other.length() - self.length() }
    }

    /// Applies a `share` of `warp`, from 0 to 1.
    pub fn bend(&mut self, warp: Warp, share: f32) {
        self.warp = Some((warp, share));
    }

    fn turns_at(&self, index: usize) -> bool {
        let neighbours = index.checked_sub(1).and_then(|ahead| self.track.get(ahead..index + 2));
        matches!(neighbours, Some([ahead, _, behind]) if ahead.x != behind.x && ahead.y != behind.y)
    }

    fn on_track(&self, along: f32) -> Point {
        let last = self.track.len() - 1;
        let index = (along.round() as usize).min(last);
        let [ahead, middle, behind] = [index.saturating_sub(1), index, last.min(index + 1)]
            .map(|index| centre(self.track[index]));
        let past = along - index as f32;
        // A corner is sharp at both ends of the snake. The next move is unknown while the head
        // nears a cell, so it has to pass through the centre, or it would jump on turning.
        let reach = CORNER_CELLS.min(index as f32 - self.head_at).min(self.tail_at - index as f32);
        if past.abs() >= reach {
            return middle.mix(if past < 0.0 { ahead } else { behind }, past.abs());
        }
        let share = (past / reach + 1.0) / 2.0;
        let (entry, exit) = (middle.mix(ahead, reach), middle.mix(behind, reach));
        entry.mix(middle, share).mix(middle.mix(exit, share), share)
    }
}
