//! Where a moving thing is drawn: between two ticks, less what is left of its corrections.

use tickwire_ui::Point;

use crate::ships::{figure::swing, pace::Stride};

/// A correction is nine tenths done in four times this.
const EASING_S: f32 = 0.07;

/// Where the game has a thing, and how that changes in a tick.
#[derive(Clone, Copy, Debug)]
pub struct Pose {
    pub at: Point,
    pub radians: f32,
    pub motion: Point,
    turn: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Glide {
    pub pose: Pose,
    /// From the pose to what is drawn.
    errors: [Spring; 3],
}

/// Returns to zero without a jolt at the start and without swinging past.
#[derive(Clone, Copy, Debug, Default)]
struct Spring {
    value: f32,
    speed: f32,
}

impl Pose {
    /// `blend` of the way from one place and angle to the next.
    pub fn between(before: (Point, f32), (at, radians): (Point, f32), blend: f32) -> Self {
        let (motion, turn, back) = (at - before.0, swing(before.1, radians), 1.0 - blend);
        Self { at: at - motion * back, radians: radians - turn * back, motion, turn }
    }

    pub fn coasted(self, ticks: f32) -> Self {
        Self { at: self.at + self.motion * ticks, turn: 0.0, ..self }
    }
}

impl Glide {
    pub fn new(pose: Pose) -> Self {
        Self { pose, errors: Default::default() }
    }

    /// Whatever the thing's own motion does not explain is a correction.
    pub fn follow(&mut self, pose: Pose, Stride { ticks, elapsed_s, .. }: Stride) {
        let last = std::mem::replace(&mut self.pose, pose);
        let slip = last.at + last.motion.mix(pose.motion, 0.5) * ticks - pose.at;
        let twist = swing(pose.radians, last.radians + (last.turn + pose.turn) / 2.0 * ticks);
        for (error, jump) in self.errors.iter_mut().zip([slip.x, slip.y, twist]) {
            error.value += jump;
            error.relax(elapsed_s);
        }
    }

    /// The place and angle to draw.
    pub fn shown(&self) -> (Point, f32) {
        let [x, y, radians] = self.errors.map(|error| error.value);
        (self.pose.at + (x, y), self.pose.radians + radians)
    }
}

impl Spring {
    fn relax(&mut self, elapsed_s: f32) {
        let (kept, push) = ((-elapsed_s / EASING_S).exp(), self.speed + self.value / EASING_S);
        self.value = (self.value + push * elapsed_s) * kept;
        self.speed = (self.speed - push * elapsed_s / EASING_S) * kept;
    }
}
