//! What the engine's own work costs a frame when the state is large and its step is trivial:
//! `cargo bench -p tickwire-netsim --bench armies [-- UNITS...]`.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tickwire_netsim::World;
use tickwire_protocol::Header;
use tickwire_sim::{Bot, Event, Game, Invalid, Plain, Rng, Step, Table, Think};

const ROUND_TRIP: Duration = Duration::from_millis(100);
const FRAME: Duration = Duration::from_millis(16);
const WARM_UP: Duration = Duration::from_secs(8);
/// It takes in a newcomer's sync and a regular one.
const MEASURED: Duration = Duration::from_secs(33);
/// Every run does the same work in each frame, so the least time is the one with no interruption.
const RUNS: usize = 3;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Unit {
    position: [i32; 2],
    target: [i32; 2],
    health: u16,
    owner: u8,
    kind: u8,
}

trait Units: Clone + FromIterator<Unit> + Serialize + DeserializeOwned + 'static {
    fn all(&mut self) -> &mut [Unit];
}

impl Units for Vec<Unit> {
    fn all(&mut self) -> &mut [Unit] {
        self
    }
}

impl Units for Table<Unit> {
    fn all(&mut self) -> &mut [Unit] {
        self
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Army<U, const PREDICT: bool> {
    units: U,
}

#[derive(Default, Serialize, Deserialize)]
struct Settings {
    units: u32,
}

impl<U: Units, const PREDICT: bool> Game for Army<U, PREDICT> {
    const NAME: &str = "army";
    const PREDICT: bool = PREDICT;
    type Settings = Settings;
    type Command = u32;
    type Assets = ();
    type Effect = ();

    fn new(settings: &Settings, seed: u64) -> Result<(Self, ()), Invalid> {
        let mut rng = Rng::new(seed);
        let unit = |number: u32| {
            let [position, target] = [(); 2].map(|()| [(); 2].map(|()| rng.below(1 << 24) as i32));
            Unit {
                position,
                target,
                health: 1000,
                owner: number as u8 % 16,
                kind: number as u8 % 3,
            }
        };
        Ok((Self { units: (0..settings.units).map(unit).collect() }, ()))
    }

    fn step(&mut self, step: &mut Step<Self>) {
        let units = self.units.all();
        for event in step.events() {
            if let Event::Do { command, .. } = event {
                units[*command as usize % units.len()].target.reverse();
            }
        }
        for Unit { position: [x, y], target: [to_x, to_y], .. } in units {
            (*x, *y) = (*x + (*to_x - *x).signum(), *y + (*to_y - *y).signum());
        }
    }
}

/// Sends about three commands a second.
#[derive(Default)]
struct General;

impl<U: Units, const PREDICT: bool> Bot<Army<U, PREDICT>> for General {
    fn think(&mut self, _: &Army<U, PREDICT>, think: &mut Think<Army<U, PREDICT>>) {
        if think.rng().chance(1, 10) {
            let unit = think.rng().next_u32();
            think.send(unit);
        }
    }
}

/// The time of each frame of the player who supplies the snapshots, and the size of the state.
fn play<G: Game>(units: u32) -> (Vec<Duration>, usize)
where
    General: Bot<G>,
{
    let settings = Plain::encode(&Settings { units }).expect("they are plain");
    let mut world = World::<G>::new(Header::for_game::<G>(&settings, 1).expect("any do"), None);
    let player = world.add(|options| options.record = false);
    (world[player].frame, world[player].path.impairment.lag) = (FRAME, ROUND_TRIP);
    world[player].play::<General>();
    for span in [WARM_UP / 2, WARM_UP / 2, MEASURED] {
        if span == MEASURED {
            world[player].update_times = Some(Vec::new());
        }
        world.run(Duration::from_secs(1));
        let rival = world.add(|options| {
            (options.smooth, options.predict, options.record) = (false, false, false);
        });
        // The relay asks the nearest client for snapshots.
        world[rival].path.impairment.lag = 2 * ROUND_TRIP;
        world[rival].play::<General>();
        world.run(span - Duration::from_secs(1));
    }
    assert!(world.peers().iter().all(|peer| peer.client.seat().is_some()), "somebody has no seat");
    let state = world[player].client.confirmed().expect("it has joined").save();
    let times = world[player].update_times.take().expect("they were asked for");
    (times, state.expect("it fits").as_bytes().len())
}

fn report<G: Game>(kept_in: &str, units: u32)
where
    General: Bot<G>,
{
    let (mut times, bytes) = play::<G>(units);
    for _ in 1..RUNS {
        let (again, _) = play::<G>(units);
        assert_eq!(again.len(), times.len(), "the runs differ");
        times.iter_mut().zip(again).for_each(|(least, time)| *least = time.min(*least));
    }
    times.sort();
    let [median, p99, worst] = [50, 99, 100].map(|it| times[(times.len() - 1) * it / 100]);
    let kilobytes = bytes / 1000;
    println!("| {units} | {kept_in} | {kilobytes} kB | {median:.2?} | {p99:.2?} | {worst:.2?} |");
}

fn main() {
    let given = Vec::from_iter(std::env::args().filter_map(|it| it.parse().ok()));
    println!("| Units | Kept in | State | A frame, median | 99% | The longest |");
    println!("| --- | --- | --- | --- | --- | --- |");
    for units in if given.is_empty() { vec![10_000, 50_000] } else { given } {
        report::<Army<Vec<Unit>, true>>("`Vec`, predicted", units);
        report::<Army<Table<Unit>, true>>("`Table`, predicted", units);
        report::<Army<Table<Unit>, false>>("`Table`", units);
    }
}
