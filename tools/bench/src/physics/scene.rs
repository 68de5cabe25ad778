//! The scene that every engine plays, and the measures of how well it does.

use tickwire_sim::Rng;

pub const RATE: u16 = 30;
/// Each part of a new velocity is at most this, in m/s.
const KICK_SPEED: i32 = 10;
/// Bodies that are nearer than this, in metres, count as touching.
const TOUCHING: f64 = 0.005;

/// Squares and circles of 1 m in a square arena, with no gravity and no sleeping.
#[derive(Clone, Copy)]
pub struct Scene {
    pub bodies: usize,
    pub side_m: f64,
}

#[derive(Clone, Copy)]
pub struct Pose {
    pub position: [f64; 2],
    pub radians: f64,
}

pub trait Engine {
    /// Gives a body the impulse that would bring it to `velocity` if it were loose.
    fn kick(&mut self, body: usize, velocity: [f64; 2]);
    fn step(&mut self);
    fn pose(&self, body: usize) -> Pose;
}

pub fn is_square(body: usize) -> bool {
    body.is_multiple_of(2)
}

/// Whether a body is welded to the one before it, 1 m along its x axis: 200 pairs in 1,000.
pub fn is_welded(body: usize) -> bool {
    matches!(body % 10, 1 | 5)
}

impl Scene {
    /// Where a body starts, on a lattice with an even number of columns.
    pub fn start(self, body: usize) -> [f64; 2] {
        if is_welded(body) {
            let [x, y] = self.start(body - 1);
            return [x + 1.0, y];
        }
        let columns = ((self.bodies as f64).sqrt().ceil() as usize).next_multiple_of(2);
        [body % columns, body / columns].map(|it| (it as f64 + 0.5) * self.side_m / columns as f64)
    }

    /// Kicks the bodies whose turn it is, so that each gets a new velocity once a second.
    pub fn stir(self, engine: &mut dyn Engine, step: usize) {
        let mut rng = Rng::new(step as u64);
        let mut speed = || f64::from(rng.between(-KICK_SPEED * 256, KICK_SPEED * 256)) / 256.0;
        for body in (step % usize::from(RATE)..self.bodies).step_by(RATE.into()) {
            engine.kick(body, [speed(), speed()]);
        }
    }
}

/// What was seen in the steps so far, in metres.
#[derive(Default)]
pub struct Quality {
    pub steps: usize,
    pub touching: usize,
    pub overlap_sum: f64,
    pub worst_overlap: f64,
    pub worst_weld_error: f64,
}

impl Quality {
    pub fn observe(&mut self, scene: Scene, engine: &dyn Engine) {
        self.steps += 1;
        let poses: Vec<Pose> = (0..scene.bodies).map(|body| engine.pose(body)).collect();
        for body in (0..scene.bodies).filter(|&body| is_welded(body)) {
            let [x, y] = poses[body - 1].to_local(poses[body].position);
            self.worst_weld_error = self.worst_weld_error.max((x - 1.0).hypot(y));
        }
        let mut order: Vec<usize> = (0..scene.bodies).collect();
        order.sort_by(|&a, &b| poses[a].position[0].total_cmp(&poses[b].position[0]));
        for (rank, &a) in order.iter().enumerate() {
            let is_near = |b: usize, axis: usize| {
                (poses[b].position[axis] - poses[a].position[axis]).abs() < 1.5
            };
            for &b in order[rank + 1..].iter().take_while(|&&b| is_near(b, 0)) {
                if is_near(b, 1) && !(a.abs_diff(b) == 1 && is_welded(a.max(b))) {
                    self.note(gap((poses[a], is_square(a)), (poses[b], is_square(b))));
                }
            }
        }
    }

    fn note(&mut self, gap: f64) {
        if gap < TOUCHING {
            self.touching += 1;
            self.overlap_sum += (-gap).max(0.0);
            self.worst_overlap = self.worst_overlap.max(-gap);
        }
    }
}

impl Pose {
    fn to_local(self, point: [f64; 2]) -> [f64; 2] {
        let (sin, cos) = self.radians.sin_cos();
        let (x, y) = (point[0] - self.position[0], point[1] - self.position[1]);
        [x * cos + y * sin, y * cos - x * sin]
    }
}

/// How far apart two bodies are, each given with whether it is a square. An overlap is negative.
fn gap(a: (Pose, bool), b: (Pose, bool)) -> f64 {
    let offset = |from: Pose, to: Pose| from.to_local(to.position).map(f64::abs);
    match (a, b) {
        ((a, true), (b, true)) => {
            let (sin, cos) = (a.radians - b.radians).sin_cos();
            let farthest = [offset(a, b), offset(b, a)].concat().into_iter().fold(0.0, f64::max);
            farthest - 0.5 - (sin.abs() + cos.abs()) / 2.0
        }
        ((square, true), (circle, false)) | ((circle, false), (square, true)) => {
            let [x, y] = offset(square, circle).map(|part| part - 0.5);
            x.max(0.0).hypot(y.max(0.0)) + x.max(y).min(0.0) - 0.5
        }
        ((a, false), (b, false)) => {
            let [x, y] = offset(a, b);
            x.hypot(y) - 1.0
        }
    }
}
