//! The views over the real client: 200 ms round trip, 30 ms of jitter and 5% loss, in a crowd.

use std::collections::BTreeMap;
use std::f32::consts::{PI, TAU};

use tickwire_client::Sight;
use tickwire_games::ships::{Ship, ShipGame};
use tickwire_games::{pirates::Pirates, space::Space};
use tickwire_ui::{Key, Point, Rect};

use crate::live::{Bundled, Live};
use crate::picture::Picture;

const SEEDS: std::ops::Range<u64> = 0..2;
const RIVALS: usize = 15;
/// Twenty seconds.
const FRAMES: usize = 1250;

fn swing(from: f32, to: f32) -> f32 {
    (to - from + PI).rem_euclid(TAU) - PI
}

fn place(ship: &Ship) -> Point {
    ship.position().to_f32().into()
}

/// The living ships by name, each where it would be drawn with no easing.
fn uneased<G: ShipGame>(sight: &Sight<G>) -> BTreeMap<String, Point> {
    let ships = sight.players.iter().filter_map(|player| {
        let moment = sight.predicted;
        let [before, after] = [moment.before, moment.after].map(|it| it.battle().ship(player.seat));
        let (before, after) =
            before.zip(after).filter(|(a, b)| a.id() == b.id() && b.is_alive())?;
        Some((player.name.to_string(), place(before).mix(place(after), moment.blend)))
    });
    ships.collect()
}

/// The greatest change, from one frame to the next, in how far a ship moves in a frame.
#[derive(Default)]
struct Jolts {
    last: BTreeMap<String, (Point, Option<Point>)>,
    greatest: f32,
}

impl Jolts {
    fn follow(&mut self, ships: impl IntoIterator<Item = (String, Point)>) {
        let last = std::mem::take(&mut self.last);
        for (name, at) in ships {
            let stride = last.get(&name).map(|&(from, _)| at - from);
            if let (Some(stride), Some(&(_, Some(earlier)))) = (stride, last.get(&name)) {
                self.greatest = self.greatest.max((stride - earlier).length());
            }
            self.last.insert(name, (at, stride));
        }
    }
}

/// Shows each frame of a fight to `check`, with the one before.
fn fight<G: Bundled>(seed: u64, mut check: impl FnMut(&Live<G>, &Picture, &Picture)) {
    let mut live = Live::<G>::new(seed, RIVALS);
    live.press(Key::W);
    live.press(Key::Space);
    let mut last = live.frame();
    for frame in 0..FRAMES {
        match frame % 90 {
            0 => live.press(Key::D),
            30 => live.release(Key::D),
            _ => {}
        }
        let picture = live.frame();
        check(&live, &last, &picture);
        last = picture;
    }
}

fn ships_glide<G: Bundled>(max_jolt: f32, max_swing: f32) {
    let (mut eased, mut raw, mut swung, mut strayed) = (0f32, 0f32, 0f32, 0f32);
    for seed in SEEDS {
        let (mut drawn, mut guessed) = (Jolts::default(), Jolts::default());
        fight::<G>(seed, |live, last, picture| {
            let (ships, guesses, was) = (picture.ships(), uneased(&live.sight()), last.tags());
            drawn.follow(ships.iter().map(|(&name, &at)| (name.to_owned(), at)));
            guessed.follow(guesses.clone().into_iter().filter(|it| ships.contains_key(&*it.0)));
            for (&name, &at) in ships.iter().filter(|(name, _)| was.contains_key(*name)) {
                swung = swung.max(swing(last.heading(name), picture.heading(name)).abs());
                strayed = strayed.max(guesses.get(name).map_or(0.0, |&it| (it - at).length()));
            }
        });
        (eased, raw) = (eased.max(drawn.greatest), raw.max(guessed.greatest));
    }
    let report = format!("jolt {eased} for {raw} uneased, swing {swung}, strayed {strayed}");
    println!("{}: {report}", G::NAME);
    assert!(eased < max_jolt && raw > 3.0 * eased, "{report}");
    assert!(swung < max_swing && strayed < 70.0, "{report}");
}

#[test]
fn pirate_ships_glide() {
    ships_glide::<Pirates>(3.5, 0.2);
}

#[test]
fn spacecraft_glide() {
    ships_glide::<Space>(6.0, 0.4);
}

fn nothing_flickers<G: Bundled>() {
    let (mut launches, mut shots) = (0, 0);
    for seed in SEEDS {
        let mut lives = BTreeMap::new();
        fight::<G>(seed, |live, last, picture| {
            let (sight, tags, was) = (live.sight(), picture.tags(), last.tags());
            let window = Rect::new(0.0, 0.0, 1280.0, 800.0);
            for player in sight.players {
                let ship = sight.confirmed.after.battle().ship(player.seat).unwrap();
                let name = player.name.as_str();
                let is_new = lives.insert(player.seat, ship.id()).is_some_and(|it| it != ship.id());
                match (was.get(name), tags.get(name)) {
                    (_, Some(&at)) if is_new => {
                        let gap = (picture.to_screen().undo(at) - place(ship)).length();
                        assert!(gap < 60.0, "{name} glides in from {gap} away");
                        launches += 1;
                    }
                    _ if !ship.is_alive() => assert!(!tags.contains_key(name), "{name} is lost"),
                    (Some(&at), None) | (None, Some(&at)) if !is_cut(last, picture) => {
                        assert!(!window.contains(at), "seed {seed}: {name} blinks at {at:?}");
                    }
                    _ => {}
                }
            }
            // A shot either flies on from the last frame, or starts at a gun.
            let (earlier, guns) = (last.shots(), [picture.ships(), last.ships()]);
            for (at, way) in picture.shots().into_iter().filter(|_| !is_cut(last, picture)) {
                let flew = |&(from, old): &(Point, f32)| {
                    (at - from).length() < 110.0 && swing(old, way).abs() < 0.5
                };
                if window.contains(picture.to_screen().apply(at)) && !earlier.iter().any(flew) {
                    let mut guns = guns.iter().flat_map(BTreeMap::values);
                    shots += 1;
                    let is_at_gun = guns.any(|&gun| (gun - at).length() < 50.0);
                    assert!(is_at_gun, "seed {seed}: a shot appears at {at:?}");
                }
            }
        });
    }
    assert!(launches >= 2 && shots >= 50, "{launches} launches, {shots} shots");
}

/// Whether the camera leapt, as it does to the player's new ship.
fn is_cut(last: &Picture, picture: &Picture) -> bool {
    (last.to_screen().apply(Point::ZERO) - picture.to_screen().apply(Point::ZERO)).length() > 25.0
}

#[test]
fn no_ship_or_shot_flickers_and_a_new_ship_does_not_glide_in() {
    nothing_flickers::<Pirates>();
    nothing_flickers::<Space>();
}

fn answers_at_once<G: Bundled>() {
    let mut live = Live::<G>::new(3, 0);
    let name = live.own_name();
    for _ in 0..10 {
        let (before, pressed) = (live.film(90), live.sight().predicted.tick);
        assert_eq!(before.shots(), []);
        live.press(Key::Space);
        live.release(Key::Space);
        live.press(Key::D);
        let early = live.film(4);
        assert_eq!(early.shots().len(), 1, "64 ms after the key");
        let picture = live.film(4);
        assert!(live.sight().confirmed.tick <= pressed, "the relay cannot have answered yet");
        let turned = swing(early.heading(&name), picture.heading(&name));
        assert!(turned > 0.01, "{turned}");
        live.release(Key::D);
    }
}

#[test]
fn a_shot_and_a_turn_show_before_the_relay_has_answered() {
    answers_at_once::<Pirates>();
    answers_at_once::<Space>();
}
