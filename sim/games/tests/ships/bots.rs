//! The bots' pace and skill.

use tickwire_games::pirates::{Pirates, PiratesBot};
use tickwire_games::ships::{Class, Command, Effect, Ship, ShipGame};
use tickwire_games::space::{Space, SpaceBot};
use tickwire_sim::geometry::{Angle, Circle, Fixed, Vec2};
use tickwire_sim::{
    Autopilot, Bot, Event, Plain, Rng, Roster, Seat, Simulation, StateBytes, Think, Tick,
    TickEvents,
};

use crate::support::{Match, join, order, pirates, random_command, space};

const SECONDS: u64 = 180;

/// What the bots of a match did, all together.
#[derive(Debug, Default)]
struct Tally {
    commands: u64,
    volleys: u64,
    hits: u64,
    kills: u32,
    deaths: u32,
    /// Ticks spent against a coast or the edge.
    scraping_ticks: u64,
    /// For each class of the world, the ships that it destroyed and lost.
    by_class: [(u32, u32); 4],
}

/// Plays bots, whose commands land `lag_ticks` after what they saw, against `others`. Those send
/// three random commands a second, or none.
fn play<G: ShipGame, B: Bot<G>>(bots: u8, others: u8, random: bool, lag_ticks: Tick) -> Tally {
    let mut simulation = Simulation::<G>::new(&Plain::default(), 7).unwrap();
    let mut brains = Vec::from_iter((0..bots).map(|_| Autopilot::<B>::default()));
    let mut pending = Vec::from_iter((0..bots + others).map(|seat| (1, join(seat))));
    let (mut rng, mut tally) = (Rng::new(8), Tally::default());
    for tick in 1..=SECONDS * 30 {
        let events = pending.extract_if(.., |(lands, _)| *lands <= tick).map(|(_, event)| event);
        let events = TickEvents { events: events.collect(), sync: false };
        for effect in simulation.advance(&events).unwrap().effects {
            tally.volleys +=
                u64::from(matches!(effect, Effect::Fired { seat, .. } if seat.0 < bots));
            if let Effect::Destroyed { by, class, .. } = effect {
                let classes = simulation.assets().classes();
                let place = |class| classes.iter().position(|&other| other == class).unwrap();
                tally.by_class[place(simulation.game().battle().ship(by).unwrap().class())].0 += 1;
                tally.by_class[place(class)].1 += 1;
            }
            tally.hits += u64::from(matches!(effect, Effect::Hit { by, .. } if by.0 < bots));
        }
        let mut send = |seat, command: Command| {
            let command = Plain::encode(&command).unwrap();
            pending.push((tick + lag_ticks, Event::Do { seat, command }));
        };
        for (seat, brain) in (0..bots).map(Seat).zip(&mut brains) {
            for command in brain.think(&simulation, seat, &mut rng) {
                send(seat, command);
                tally.commands += 1;
            }
            let ship = simulation.game().battle().ship(seat).unwrap();
            tally.scraping_ticks += u64::from(is_scraping(ship, &simulation));
        }
        for seat in (bots..bots + others).map(Seat) {
            if random && rng.chance(1, 10) {
                send(seat, random_command(&mut rng));
            }
        }
    }
    for ship in &simulation.game().battle().ships()[..bots.into()] {
        tally.kills += ship.kills();
        tally.deaths += ship.deaths();
    }
    println!("{} {bots} v {others}, random {random}, lag {lag_ticks}: {tally:?}", G::NAME);
    tally
}

fn is_scraping<G: ShipGame>(ship: &Ship, simulation: &Simulation<G>) -> bool {
    let (world, position) = (simulation.assets(), ship.position());
    let close = Circle::new(position, Fixed::int(36)).bounds();
    let edge = !world.bounds().contains(close.min()) || !world.bounds().contains(close.max());
    let coast = world.land_under(Circle::new(position, ship.spec().radius + 3)).is_some();
    ship.is_alive() && (edge || coast)
}

#[test]
fn bots_send_about_three_commands_a_second() {
    let matches = [
        (6, play::<Pirates, PiratesBot>(6, 0, false, 2)),
        (64, play::<Pirates, PiratesBot>(64, 0, false, 2)),
        (6, play::<Space, SpaceBot>(6, 0, false, 2)),
        (255, play::<Space, SpaceBot>(255, 0, false, 2)),
    ];
    for (bots, tally) in matches {
        assert!((22..=31).contains(&(tally.commands * 10 / bots / SECONDS)), "{tally:?}");
    }
}

#[test]
fn bots_hit_each_other_and_keep_off_coasts_and_edges_whatever_the_lag() {
    for lag_ticks in [1, 3, 7] {
        let sea = play::<Pirates, PiratesBot>(6, 0, false, lag_ticks);
        let sky = play::<Space, SpaceBot>(6, 0, false, lag_ticks);
        for tally in [sea, sky] {
            assert!(tally.kills >= 20 && tally.hits * 6 >= tally.volleys, "{tally:?}");
            assert!(tally.scraping_ticks * 25 < 6 * SECONDS * 30, "{tally:?}");
        }
    }
}

#[test]
fn a_bot_beats_idle_and_random_players() {
    for (random, lag_ticks) in [(false, 1), (false, 6), (true, 1), (true, 6)] {
        let sea = play::<Pirates, PiratesBot>(1, 5, random, lag_ticks);
        let sky = play::<Space, SpaceBot>(1, 5, random, lag_ticks);
        for tally in [sea, sky] {
            assert!(tally.kills >= 8 && tally.kills >= tally.deaths * 4, "{tally:?}");
        }
    }
}

#[test]
fn no_class_of_space_is_much_better_than_another() {
    for bots in [12, 100] {
        for (kills, deaths) in play::<Space, SpaceBot>(bots, 0, false, 2).by_class {
            assert!(kills * 2 > deaths && deaths * 2 > kills, "{kills} kills, {deaths} deaths");
        }
    }
}

/// Of 20 shots fired from afar at a bot that is closing in, how many hit it.
fn hits_taken<G: ShipGame, B: Bot<G>>(empty: &Match<G>, class: Class, sees_shots: bool) -> usize {
    let mut sight = Simulation::<G>::new(&Plain::default(), 7).unwrap();
    let is_open = |&spot: &Vec2| {
        empty.world.landfall(Circle::new(spot, Fixed::int(200)), Vec2::int(550, 0)).is_none()
    };
    let mut spots = (4..28).flat_map(|x| (4..32).map(move |y| Vec2::int(x, y) * 100));
    let start = spots.find(is_open).unwrap();
    let is_hit = |&gap: &i32| {
        let (mut play, mut bot, mut rng) =
            (empty.clone(), B::default(), Rng::new(gap.unsigned_abs().into()));
        play.place(0, class, start, Angle::ZERO);
        play.place(1, class, start + Vec2::int(gap, 0), Angle::HALF);
        let mut events = vec![order(1, Command::Fire(true)), order(1, Command::Fire(false))];
        for _ in 0..32 {
            play.step(&events);
            let mut seen = play.clone();
            if !sees_shots {
                seen.edit(|state| state["shots"] = serde_json::json!([]));
            }
            let state = StateBytes::of(&seen.game).unwrap();
            sight.restore(play.tick, &state, Roster::default()).unwrap();
            let commands = Think::run(&mut bot, &sight, Seat(0), &mut rng);
            events = commands.into_iter().map(|command| order(0, command)).collect();
        }
        play.ship(0).hull() < play.ship(0).spec().hull
    };
    (450..550).step_by(5).filter(is_hit).count()
}

#[test]
fn a_bot_dodges_a_shot_that_it_sees_coming() {
    let sea =
        [false, true].map(|sees| hits_taken::<_, PiratesBot>(&pirates(7), Class::Sloop, sees));
    let sky = space(4_800, 7);
    let sky = [false, true].map(|sees| hits_taken::<_, SpaceBot>(&sky, Class::Fighter, sees));
    for [blind, sighted] in [sea, sky] {
        assert!(blind >= 8 && sighted * 2 <= blind, "at sea {sea:?}, in space {sky:?}");
    }
}
