//! Times a step of Space with a full room: `cargo bench -p tickwire-games`.

#![allow(clippy::disallowed_types, reason = "a benchmark needs a clock")]

use std::hint::black_box;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use serde_json::json;
use tickwire_games::ships::{Command, ShipGame, World};
use tickwire_games::space::{Space, SpaceBot};
use tickwire_sim::geometry::{Angle, Vec2};
use tickwire_sim::{
    Event, Game, Plain, PlayerId, Rng, Seat, Simulation, StateBytes, Step, Think, TickEvents,
};

const BUDGET: Duration = Duration::from_micros(100);
/// Each timed step is of another scene, so that the processor cannot learn its branches.
const SCENES: usize = 50;
const ROUNDS: usize = 20;

fn main() -> ExitCode {
    let (mut simulation, mut rng) = (Simulation::new(&Plain::default(), 1).unwrap(), Rng::new(2));
    let states = bot_match(&mut simulation, &mut rng);
    let world = simulation.assets();
    let [few, many] = [1_000, 10_000].map(|shots| {
        let scenes = Vec::from_iter(states.iter().map(|game| scene(game, shots, world, &mut rng)));
        println!("255 ships and {shots} shots");
        report("clone", &scenes, |game| drop(black_box(game.clone())));
        report("hash", &scenes, |game| _ = black_box(StateBytes::of(game).unwrap().hash()));
        report("step", &scenes, |game| game.step(&mut Step::new(1, &[], world, &mut Vec::new())))
    });
    println!("ten times the shots cost {:.1} times as much", many.div_duration_f64(few));
    if few < BUDGET && many <= few * 10 {
        return ExitCode::SUCCESS;
    }
    eprintln!("the first step must take under {BUDGET:?}, and the second at most ten times that");
    ExitCode::FAILURE
}

/// Plays 255 bots, prints what that costs, and gives states from all through the match.
fn bot_match(simulation: &mut Simulation<Space>, rng: &mut Rng) -> Vec<Space> {
    let seats = (0..Space::SEATS).map(Seat);
    let mut bots = Vec::from_iter(seats.clone().map(|seat| (seat, SpaceBot::default())));
    let mut events = Vec::from_iter(seats.map(|seat| Event::Join {
        seat,
        name: "bot".parse().unwrap(),
        id: PlayerId::of(&[seat.0]),
    }));
    let (mut states, mut steps, mut thoughts) = (Vec::new(), Vec::new(), Vec::new());
    while states.len() < SCENES {
        let tick = TickEvents { events, sync: false };
        steps.push(time(|| drop(simulation.advance(&tick).unwrap())));
        let mut commands: Vec<(Seat, Command)> = Vec::new();
        thoughts.push(time(|| {
            for (seat, bot) in &mut bots {
                let sent = Think::run(bot, simulation, *seat, rng);
                commands.extend(sent.into_iter().map(|command| (*seat, command)));
            }
        }));
        let event = |(seat, command)| Event::Do { seat, command: Plain::encode(&command).unwrap() };
        events = commands.into_iter().map(event).collect();
        states.extend(simulation.tick().is_multiple_of(60).then(|| simulation.game().clone()));
    }
    // Bots look around only on some ticks, which a median would miss.
    let thinking = thoughts.iter().sum::<Duration>() / u32::try_from(thoughts.len()).unwrap();
    let shots = states.iter().map(|game| game.battle().shots().len()).sum::<usize>() / SCENES;
    println!("a match of 255 bots, with {shots} shots on average");
    println!("  tick  {:>9.1?}\n  bots  {thinking:>9.1?}", median(steps));
    states
}

/// A moment of the match with every ship alive, and so many shots of every class strewn over it.
fn scene(game: &Space, shots: u16, world: &World, rng: &mut Rng) -> Space {
    let mut state = serde_json::to_value(game).unwrap();
    for (entry, ship) in
        state["ships"].as_array_mut().unwrap().iter_mut().zip(game.battle().ships())
    {
        entry["hull"] = json!(ship.spec().hull);
    }
    let shot = |serial| {
        let class = *rng.pick(world.classes()).unwrap();
        let gun = &class.spec().gun;
        let velocity = Vec2::from_angle(Angle::from_bits(rng.next_u32())) * gun.speed;
        json!({
            "id": {"owner": rng.below(Space::SEATS.into()), "serial": serial},
            "class": class,
            "position": Vec2::int(rng.between(0, world.side()), rng.between(0, world.side())),
            "velocity": Vec2::int(velocity.x.round(), velocity.y.round()),
            "ticks_left": rng.between(1, gun.flight_ticks.into()),
        })
    };
    state["shots"] = (0..shots).map(shot).collect();
    let scene: Space = serde_json::from_value(state).unwrap();
    scene.validate(world).unwrap();
    scene
}

/// Prints and gives the median time of `work`, each time on a fresh copy of a scene.
fn report(name: &str, scenes: &[Space], work: impl Fn(&mut Space)) -> Duration {
    let copies = scenes.iter().cycle().take(SCENES * ROUNDS).cloned();
    let median = median(copies.map(|mut game| time(|| work(black_box(&mut game)))).collect());
    println!("  {name:<5} {median:>9.1?}");
    median
}

fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}
