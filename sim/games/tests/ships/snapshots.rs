//! The state's two forms, forged states, and the pinned matches.

use serde_json::{Value, json};
use tickwire_games::pirates::{Pirates, PiratesBot};
use tickwire_games::ships::Class::{Fighter, Sloop};
use tickwire_games::ships::{MAX_SHOTS, ShipGame};
use tickwire_games::space::{Space, SpaceBot};
use tickwire_sim::geometry::{Angle, Vec2};
use tickwire_sim::{Bot, Game, Invalid, Plain, Rng, Roster, Simulation, StateBytes, Think};

use crate::support::{Match, duel, pirates, random_events, space};

const SEED: u64 = 5;

fn played<G: ShipGame>(mut play: Match<G>, seats: u8, ticks: u32) -> Match<G> {
    let mut rng = Rng::new(SEED);
    for _ in 0..ticks {
        play.step(&random_events(play.battle(), seats, &mut rng));
    }
    play
}

fn save<G: Game>(game: &G) -> StateBytes {
    StateBytes::of(game).unwrap()
}

/// Loads a state into `newcomer` as a client does.
fn load<G: Game>(newcomer: &mut Simulation<G>, bytes: Vec<u8>) -> Result<G, Invalid> {
    newcomer.restore(0, &bytes.try_into()?, Roster::default())?;
    Ok(newcomer.game().clone())
}

fn newcomer<G: Game>() -> Simulation<G> {
    Simulation::new(&Plain::default(), SEED).unwrap()
}

#[test]
fn restoring_either_form_at_every_tick_gives_the_same_future() {
    fn check<G: ShipGame>(mut steady: Match<G>) {
        let (mut restored, mut rng, mut client) = (steady.clone(), Rng::new(1), newcomer());
        for _ in 0..500 {
            restored.game = load(&mut client, save(&restored.game).as_bytes().into()).unwrap();
            restored.edit(|_| {});
            let events = random_events(steady.battle(), 24, &mut rng);
            assert_eq!(restored.step(&events), steady.step(&events));
            assert_eq!(restored.battle(), steady.battle());
        }
    }
    check(pirates(SEED));
    check(space(1_500, SEED));
}

#[test]
fn a_mutated_snapshot_is_refused_or_plays_on() {
    fn check<G: ShipGame, B: Bot<G>>(play: Match<G>) {
        let original = save(&played(play.clone(), 6, 200).game);
        let (mut rng, mut client, mut loaded) = (Rng::new(1), newcomer::<G>(), 0);
        for _ in 0..4_000 {
            let mut bytes = original.as_bytes().to_vec();
            for _ in 0..=rng.below(3) {
                let at = rng.below(bytes.len().try_into().unwrap()) as usize;
                let any = rng.next_u32().to_le_bytes()[0];
                bytes[at] = *rng.pick(&[0, 1, 0x7f, 0xff, any, any]).unwrap();
            }
            let Ok(game) = load(&mut client, bytes.clone()) else { continue };
            assert_eq!(save(&game).as_bytes(), bytes);
            for ship in game.battle().ranking() {
                Think::run(&mut B::default(), &client, ship.seat(), &mut rng);
            }
            played(Match { game, ..play.clone() }, 8, 10);
            loaded += 1;
        }
        assert!((200..3_000).contains(&loaded), "{loaded} loaded");
    }
    check::<Pirates, PiratesBot>(pirates(SEED));
    check::<Space, SpaceBot>(space(4_800, SEED));
}

#[test]
fn each_forgery_is_refused_with_its_cause() {
    let mut play = duel(&[(Fighter, 500, 500), (Fighter, 500, 900)]);
    play.click(0);
    let shots = json!(vec![play.battle().shots()[0]; MAX_SHOTS + 1]);
    let forgeries: [(&str, Value, &str); 16] = [
        ("/ships/1/seat", json!(0), "seats do not rise"),
        ("/ships/1/seat", json!(255), "beyond the last seat"),
        ("/ships/0/class", json!("Sloop"), "has a class that the game lacks"),
        ("/ships/0/intent/class", json!("Sloop"), "wants a class"),
        ("/ships/0/hull", json!(101), "too much hull"),
        ("/ships/0/position", json!(["-2147483648", "0"]), "outside the world"),
        ("/ships/0/velocity", json!(["8", "8"]), "too fast"),
        ("/ships/0/timers/shield", json!(255), "timer"),
        ("/ships/0/timers/reload", json!(31), "timer"),
        ("/shots", shots, "more than 12000 shots"),
        ("/shots/0/id/owner", json!(9), "no owner"),
        ("/shots/0/class", json!("Sloop"), "a shot of seat 0 has a class"),
        ("/shots/0/position", json!(["4001", "0"]), "outside the world"),
        ("/shots/0/velocity", json!(["0", "0"]), "wrong speed"),
        ("/shots/0/velocity", json!(["2147483647", "0"]), "wrong speed"),
        ("/shots/0/ticks_left", json!(0), "wrong time left"),
    ];
    for (path, value, cause) in forgeries {
        let mut forged = play.clone();
        forged.edit(|state| *state.pointer_mut(path).unwrap() = value);
        let error = forged.game.validate(&play.world).unwrap_err().to_string();
        assert!(error.contains(cause), "{path}: {error}");
    }

    let mut sea = pirates(1);
    sea.place(0, Sloop, sea.world.islands()[0].lobes()[0].centre, Angle::ZERO);
    assert!(sea.game.validate(&sea.world).unwrap_err().to_string().contains("on land"));

    let huge = rmp_serde::to_vec(serde_bytes::Bytes::new(&vec![0; 1 << 20])).unwrap();
    assert!(load::<Space>(&mut newcomer(), huge).unwrap_err().to_string().contains("larger"));
}

#[test]
fn counters_at_their_limits_do_not_overflow() {
    let mut play = duel(&[(Fighter, 500, 500), (Fighter, 550, 500)]);
    for seat in 0..2 {
        play.set(seat, "id", json!({"arrival": seat, "life": u16::MAX}));
        play.set(seat, "fired", u16::MAX);
        play.set(seat, "kills", u32::MAX);
        play.set(seat, "deaths", u32::MAX);
        play.set(seat, "hull", 1);
    }
    play.edit(|state| state["arrivals"] = json!(u32::MAX));
    play.click(0);
    play.wait(100);
    play.place(2, Fighter, Vec2::int(100, 100), Angle::ZERO);
    assert_eq!((play.ship(0).kills(), play.ship(1).deaths()), (u32::MAX, u32::MAX));
    assert_eq!((play.ship(1).id().life, play.ship(2).id().arrival), (0, u32::MAX));
}

#[test]
fn a_full_room_has_a_small_state() {
    let play = played(space(4_800, SEED), 255, 300);
    let (ships, shots) = (play.battle().ships().len(), play.battle().shots().len());
    let state = save(&play.game);
    let (plain, gzipped) = (state.as_bytes().len(), state.compress().as_bytes().len());
    println!("{ships} ships and {shots} shots: {plain} bytes, or {gzipped} gzipped");
    assert!(ships > 240 && plain <= ships * 36 + shots * 16);
}

#[test]
fn the_readable_form_is_that_of_the_docs() {
    let mut play = duel(&[(Fighter, 500, 500)]);
    play.click(0);
    let page = include_str!("../../../../docs/space.md");
    let example = page.split("```json").nth(1).unwrap().split("```").next().unwrap();
    let actual = serde_json::to_value(&play.game).unwrap();
    assert_eq!(serde_json::from_str::<Value>(example).unwrap(), actual, "{actual}");
}

/// If one of these changes, recorded matches no longer verify: raise `RULES` instead.
#[test]
fn the_rules_are_pinned() {
    fn outcome<G: ShipGame>(play: Match<G>) -> String {
        let play = played(play, 40, 3_000);
        let (best, hash) = (play.battle().ranking()[0], save(&play.game).hash());
        let (seat, kills, deaths) = (best.seat(), best.kills(), best.deaths());
        format!("seat {seat} leads with {kills} kills and {deaths} deaths, {hash}")
    }
    let world = newcomer::<Pirates>();
    let (islands, hash) = (
        world.assets().islands().len(),
        tickwire_sim::dynamic::DynSimulation::from(world.clone()).assets_hash().unwrap(),
    );
    assert_eq!(
        [format!("{islands} islands, {hash}"), outcome(pirates(SEED)), outcome(space(2_000, SEED))],
        [
            "20 islands, 7ac278cebfc943ddc25edc446f942ddb",
            "seat 28 leads with 3 kills and 1 deaths, ffa714f939685972081b5f801245ea3e",
            "seat 30 leads with 9 kills and 5 deaths, 28435f596b278bbaf9fefda99c149ca2",
        ]
    );
}
