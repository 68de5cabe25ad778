//! A step of `tickwire-physics` beside one of rapier2d, and what a client pays for a world.

mod ours;
#[cfg(feature = "peers")]
mod rapier;
mod scene;

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use ours::Ours;
use scene::{Engine, Quality, Scene};
use tickwire_physics::World;
use tickwire_sim::StateHash;

const SIDES_M: [f64; 3] = [128.0, 64.0, 41.6];
const BODIES: usize = 1_000;
/// The first steps stir the lattice up, and are not measured.
const WARM_UP_STEPS: usize = 90;
const STEPS: usize = 300;
/// Every run does the same work, so the least time of each step is the one least disturbed.
const RUNS: usize = 5;
/// A round trip of 150 ms is 4.5 ticks: five predicted steps follow the confirmed one.
const PREDICTED_STEPS: usize = 5;

type Start = fn(Scene) -> Box<dyn Engine>;

const ENGINES: &[(&str, Start)] = &[
    ("Tickwire", |scene| Box::new(Ours::new(scene))),
    #[cfg(feature = "peers")]
    ("rapier, joints", |scene| Box::new(rapier::Rapier::new(scene, rapier::Welds::Joints))),
    #[cfg(feature = "peers")]
    ("rapier, compounds", |scene| Box::new(rapier::Rapier::new(scene, rapier::Welds::Compounds))),
];

pub fn report(work: &Path) {
    println!(
        "| Arena | Engine | µs a step | Touching pairs | Mean overlap | Worst overlap | Worst weld error |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    let bars = SIDES_M.map(|side_m| compare(Scene { bodies: BODIES, side_m })).concat();
    crate::chart::bars(work, "physics", "A step of 1,000 bodies, µs", 0, &bars);
    println!(
        "\n| Arena | 10,000 bodies at that density | Times 1,000 | A predicted tick | The slowest |"
    );
    println!("| --- | --- | --- | --- | --- |");
    for side_m in SIDES_M {
        scale_and_predict(Scene { bodies: BODIES, side_m });
    }
    save_and_load(Scene { bodies: BODIES, side_m: SIDES_M[2] });
}

fn micros<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64() * 1e6
}

/// Plays the scene, and returns what `measured` gives for each step, which it has to take.
fn play<E: AsMut<dyn Engine>>(
    scene: Scene,
    mut engine: E,
    mut measured: impl FnMut(&mut E) -> f64,
) -> Vec<f64> {
    let mut figures = Vec::new();
    for step in 0..WARM_UP_STEPS + STEPS {
        scene.stir(engine.as_mut(), step);
        if step < WARM_UP_STEPS {
            engine.as_mut().step();
        } else {
            figures.push(measured(&mut engine));
        }
    }
    figures
}

/// The least time of each step so far.
#[derive(Clone)]
struct Times([f64; STEPS]);

impl Times {
    const NONE: Self = Self([f64::INFINITY; STEPS]);

    fn add(&mut self, run: Vec<f64>) {
        self.0.iter_mut().zip(run).for_each(|(least, time)| *least = least.min(time));
    }

    fn add_steps(&mut self, scene: Scene, start: Start) {
        self.add(play(scene, start(scene), |engine| micros(|| engine.step())));
    }

    fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / STEPS as f64
    }
}

fn compare(scene: Scene) -> Vec<(String, f64)> {
    let mut times = vec![Times::NONE; ENGINES.len()];
    for _ in 0..RUNS {
        for (times, &(_, start)) in times.iter_mut().zip(ENGINES) {
            times.add_steps(scene, start);
        }
    }
    for (times, (name, start)) in times.iter().zip(ENGINES) {
        let mut quality = Quality::default();
        play(scene, start(scene), |engine| {
            engine.step();
            quality.observe(scene, &**engine);
            0.0
        });
        println!(
            "| {} m | {name} | {:.0} | {} | {:.1} mm | {:.0} mm | {:.3} mm |",
            scene.side_m,
            times.mean(),
            quality.touching / quality.steps,
            quality.overlap_sum / quality.touching as f64 * 1e3,
            quality.worst_overlap * 1e3,
            quality.worst_weld_error * 1e3,
        );
    }
    let label = |name| format!("{name}, {} m", scene.side_m);
    ENGINES.iter().zip(times).map(|((name, _), times)| (label(name), times.mean())).collect()
}

impl AsMut<dyn Engine> for Ours {
    fn as_mut(&mut self) -> &mut (dyn Engine + 'static) {
        self
    }
}

fn scale_and_predict(scene: Scene) {
    let larger = Scene { bodies: scene.bodies * 10, side_m: scene.side_m * 10_f64.sqrt() };
    let [mut small, mut large, mut ticks] = [Times::NONE; 3];
    for _ in 0..RUNS {
        small.add_steps(scene, ENGINES[0].1);
        large.add_steps(larger, ENGINES[0].1);
        let mut step = WARM_UP_STEPS;
        ticks.add(play(scene, Ours::new(scene), |confirmed| {
            step += 1;
            micros(|| {
                confirmed.step();
                let mut predicted = confirmed.clone();
                for step in step..step + PREDICTED_STEPS {
                    scene.stir(&mut predicted, step);
                    predicted.step();
                }
                predicted
            })
        }));
    }
    println!(
        "| {} m | {:.1} ms | {:.1} | {:.1} ms | {:.1} ms |",
        scene.side_m,
        large.mean() / 1e3,
        large.mean() / small.mean(),
        ticks.mean() / 1e3,
        ticks.0.into_iter().fold(0.0, f64::max) / 1e3,
    );
}

fn save_and_load(scene: Scene) {
    let mut ours = Ours::new(scene);
    for step in 0..WARM_UP_STEPS {
        scene.stir(&mut ours, step);
        ours.step();
    }
    let least = |work: &dyn Fn()| (0..STEPS).map(|_| micros(work)).fold(f64::INFINITY, f64::min);
    let save = || rmp_serde::to_vec_named(&ours.world).unwrap();
    let bytes = save();
    println!(
        "\nThe last world takes {} KB, {:.0} µs to clone, {:.0} µs to save and hash, and {:.0} µs to load.",
        bytes.len() / 1_000,
        least(&|| drop(black_box(ours.world.clone()))),
        least(&|| _ = black_box(StateHash::of(&save()))),
        least(&|| drop(black_box(rmp_serde::from_slice::<World>(&bytes).unwrap()))),
    );
}
