//! Times Legion in full battle: `cargo bench -p tickwire-games --bench legion`.
//!
//! Sixteen bots play, and the world is kept full and at war. Each match is then replayed from its
//! events on fresh assets, and a tick counts with its least time, which leaves out what other
//! processes took from it.

#![allow(clippy::disallowed_types, reason = "a benchmark needs a clock")]

use std::hint::black_box;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use serde_json::json;
use tickwire_games::legion::{
    Action, CELL, Command, Kind, Legion, LegionBot, Point, Settings, Side, Unit,
};
use tickwire_sim::{
    Event, Game, Plain, PlayerId, Rng, Seat, Simulation, StateBytes, Think, Tick, TickEvents,
};

const BUDGET: Duration = Duration::from_millis(20);
const MAX_GROWTH: u32 = 13;
const TIMED_TICKS: Tick = 200;
const REPLAYS: usize = 3;

/// How a battle begins.
#[derive(Clone, Copy, PartialEq)]
enum Scene {
    /// Each town's army marches on an enemy's town. Recruits keep the world full.
    Campaign,
    /// Two armies stand face to face at each town. Units die faster than towns raise them.
    Melee,
}

fn main() -> ExitCode {
    println!("armies on campaign");
    let [few, _, many, _] = [5_000, 10_000, 50_000, 100_000].map(|it| battle(it, Scene::Campaign));
    println!("ten times the units cost {:.1} times as much", many.div_duration_f64(few));
    println!("a melee at every town");
    let melee = battle(50_000, Scene::Melee);
    // `-- steps` leaves out the part that takes longest.
    if !std::env::args().any(|argument| argument == "steps") {
        bot_match();
    }
    if many.max(melee) < BUDGET && many <= few * MAX_GROWTH {
        return ExitCode::SUCCESS;
    }
    eprintln!("50,000 units must take under {BUDGET:?}, and at most {MAX_GROWTH} times 5,000");
    ExitCode::FAILURE
}

/// A room of the default size with bots in its seats.
struct Room {
    simulation: Simulation<Legion>,
    bots: Vec<LegionBot>,
    rng: Rng,
    thinking: Duration,
}

impl Room {
    fn new(units: u32, bots: u8) -> Self {
        let mut simulation = start(units);
        let name = || "bot".parse().unwrap();
        let join = |it| Event::Join { seat: Seat(it), name: name(), id: PlayerId::of(&[it]) };
        let events = (0..bots).map(join).collect();
        simulation.advance(&TickEvents { events, sync: false }).unwrap();
        let bots = vec![LegionBot::default(); bots.into()];
        Self { simulation, bots, rng: Rng::new(2), thinking: Duration::ZERO }
    }

    /// Runs a tick with the bots' commands and some more, and gives its events.
    fn step(&mut self, mut commands: Vec<(Seat, Command)>) -> TickEvents {
        self.thinking += time(|| {
            for (seat, bot) in (0..).map(Seat).zip(&mut self.bots) {
                let sent = Think::run(bot, &self.simulation, seat, &mut self.rng);
                commands.extend(sent.into_iter().map(|command| (seat, command)));
            }
        });
        let event = |(seat, command)| Event::Do { seat, command: Plain::encode(&command).unwrap() };
        let tick = TickEvents { events: commands.into_iter().map(event).collect(), sync: false };
        self.simulation.advance(&tick).unwrap();
        tick
    }

    /// Replaces the units with a full world of them, around the towns.
    fn fill(&mut self, scene: Scene) {
        let (game, world) = (self.simulation.game(), self.simulation.assets());
        let towns = Vec::from_iter(game.towns().iter().map(|town| town.at));
        let nearest = |at: Point| towns.iter().map(|it| it.distance_squared(at)).zip(0..).min();
        let cells = world.terrain().open_cells().map(|(x, y)| Point::of_cell(x, y));
        let mut places = Vec::from_iter(cells.map(|at| (nearest(at).unwrap(), at)));
        places.sort_unstable();
        places.truncate(world.max_units() as usize);
        places.sort_unstable_by_key(|&((_, town), at): &((i64, u8), Point)| (town, at));

        let mut state = json!(game);
        let units = places.iter().zip(0..).map(|(&((_, town), at), id)| {
            // Companies of each kind follow each other, as if a town had raised them.
            let kind = Kind::ALL[(id / world.units_per_town().div_ceil(12) % 3) as usize];
            let is_rival = scene == Scene::Melee && at.y > towns[usize::from(town)].y;
            let side = (town + u8::from(is_rival)) % Legion::SEATS;
            let mut unit = Unit::default();
            (unit.id, unit.at, unit.side) = (id, at, Side(side));
            (unit.kind, unit.health) = (kind, kind.spec().health);
            unit
        });
        (state["units"], state["next_id"]) = (json!(Vec::from_iter(units)), json!(places.len()));
        for (town, index) in state["towns"].as_array_mut().unwrap().iter_mut().zip(0..) {
            town["side"] = json!(index % Legion::SEATS);
        }
        let state = StateBytes::of(&serde_json::from_value::<Legion>(state).unwrap()).unwrap();
        let roster = self.simulation.roster().clone();
        self.simulation.restore(1, &state, roster).unwrap();
    }

    /// One side in each tick sends what stands idle to an enemy's town, so that nobody rests.
    fn rouse(&self) -> Vec<(Seat, Command)> {
        let (game, tick) = (self.simulation.game(), self.simulation.tick());
        let side = Side((tick % u64::from(Legion::SEATS)) as u8);
        let is_idle =
            |it: &Unit| it.side == side && it.action == Action::Idle && game.route(it).is_empty();
        let Some(first) = game.units().iter().find(|it| is_idle(it)) else { return Vec::new() };
        let targets = game.towns().iter().filter(|town| town.side != side).map(|town| town.at);
        let to = targets.min_by_key(|at| at.distance_squared(first.at)).unwrap();
        let units = game.id_set(|it| is_idle(it) && it.at.is_within(first.at, 64 * CELL));
        vec![(Seat(side.0), Command::Attack { units, to, queue: false })]
    }
}

fn start(units: u32) -> Simulation<Legion> {
    let settings = Settings { units: units.into(), ..Settings::default() };
    Simulation::new(&Plain::encode(&settings).unwrap(), 1).unwrap()
}

/// Prints what a battle of so many units costs, and gives its median step.
fn battle(units: u32, scene: Scene) -> Duration {
    let mut room = Room::new(units, Legion::SEATS);
    room.fill(scene);
    // The time in which the armies meet.
    let warm_up_ticks = if scene == Scene::Campaign { 200 } else { 20 };
    (0..warm_up_ticks).for_each(|_| drop(room.step(room.rouse())));
    let (first, mut census) = (room.simulation.clone(), Census::default());
    let ticks = Vec::from_iter((0..TIMED_TICKS).map(|_| {
        census.add(room.simulation.game());
        room.step(room.rouse())
    }));

    let mut times = vec![Duration::MAX; ticks.len()];
    for _ in 0..REPLAYS {
        let mut replay = start(units);
        replay.restore(first.tick(), &first.save().unwrap(), first.roster().clone()).unwrap();
        for (tick, least) in ticks.iter().zip(&mut times) {
            *least = time(|| drop(replay.advance(tick).unwrap())).min(*least);
        }
    }
    // The first tick is a newcomer's, which builds every flow field.
    let (cold, fields) = (times.remove(0), first.game().routed_goals().len());
    let hash = (0..5).map(|_| time(|| _ = black_box(first.save().unwrap().hash()))).min().unwrap();
    println!("{units} units: {census}");
    let median = report(times);
    println!(
        "  first step, with {fields} flow fields to build {cold:.1?}; save and hash {hash:.1?}"
    );
    median
}

/// Prints what five minutes of 15 bots cost, in a room that is left to itself.
fn bot_match() {
    const TICKS: u32 = 5 * 60 * Legion::RATE as u32;
    let (mut room, mut census, mut bytes) = (Room::new(50_000, 15), Census::default(), Vec::new());
    for _ in 0..TICKS {
        let sizes = room.step(Vec::new()).events.into_iter().map(|event| match event {
            Event::Do { command, .. } => command.as_bytes().len(),
            _ => 0,
        });
        bytes.push(sizes.sum::<usize>());
        census.add(room.simulation.game());
    }
    let minutes = bytes.chunks(60 * usize::from(Legion::RATE));
    let rates = Vec::from_iter(minutes.map(|minute| minute.iter().sum::<usize>() / 60));
    println!("a match of 15 bots and at most 50000 units: {census}");
    println!("  bytes of commands a second, in each minute: {rates:?}");
    println!("  thinking, for all bots in an average tick: {:.1?}", room.thinking / TICKS);
}

/// What units were doing, summed over some ticks.
#[derive(Default)]
struct Census {
    ticks: u64,
    by_action: [u64; 4],
}

impl Census {
    fn add(&mut self, game: &Legion) {
        self.ticks += 1;
        game.units().iter().for_each(|unit| self.by_action[unit.action as usize] += 1);
    }
}

impl std::fmt::Display for Census {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let total: u64 = self.by_action.iter().sum();
        let [idle, march, charge, fight] = self.by_action.map(|count| count * 100 / total);
        write!(f, "{} alive on average, ", total / self.ticks)?;
        write!(f, "{march}% march, {charge}% charge, {fight}% fight, {idle}% idle")
    }
}

/// Prints the spread of some steps, and gives their median.
fn report(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    let [median, slow, worst] = [50, 99, 100].map(|it| times[(times.len() - 1) * it / 100]);
    println!("  step: median {median:.2?}, 99% {slow:.2?}, worst {worst:.2?}");
    median
}

fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}
