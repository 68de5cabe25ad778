//! No commands, however many, give a ship more than its class allows.

use std::collections::BTreeMap;

use tickwire_games::ships::{Battle, Effect, Ship, ShipGame, Shot, WRECK_TICKS};
use tickwire_sim::geometry::{Circle, Vec2};
use tickwire_sim::{Rng, Seat, Tick};

use crate::support::{Match, pirates, random_events, space};

#[test]
fn no_commands_bend_the_rules_of_pirates() {
    (0..3).for_each(|seed| assault(pirates(seed), 64, seed));
}

#[test]
fn no_commands_bend_the_rules_of_space() {
    assault(space(1_000, 1), 24, 1);
    assault(space(2_000, 2), 60, 2);
    assault(space(4_800, 3), 255, 3);
}

fn assault<G: ShipGame>(mut play: Match<G>, seats: u8, seed: u64) {
    let mut rng = Rng::new(seed);
    // By a player's arrival: the first tick on which they may fire, and on which they may return.
    let (mut loaded_at, mut due_at) = (BTreeMap::new(), BTreeMap::new());
    for _ in 0..1_000 {
        let before = play.battle().clone();
        let effects = play.step(&random_events(&before, seats, &mut rng));
        assert!(play.battle().shots().len() <= 7 * usize::from(seats));
        for effect in &effects {
            let arrival = |seat: Seat| play.ship(seat.0).id().arrival;
            match *effect {
                Effect::Fired { seat, class, .. } => {
                    let next = play.tick + Tick::from(class.spec().gun.reload_ticks);
                    assert!(loaded_at.insert(arrival(seat), next) <= Some(play.tick));
                    assert!(!play.ship(seat.0).is_away());
                }
                Effect::Hit { seat, by, .. } => assert_ne!(seat, by),
                Effect::Destroyed { seat, .. } => {
                    due_at.insert(arrival(seat), play.tick + Tick::from(WRECK_TICKS));
                }
                Effect::Launched { seat, .. } => {
                    assert!(due_at.get(&arrival(seat)) <= Some(&play.tick));
                }
                _ => {}
            }
        }
        for new in play.battle().ships() {
            check_nothing_passed_through(new, play.battle().shots(), &before);
            if let Some(old) = before.ship(new.seat()).filter(|old| old.id() == new.id()) {
                check_one_tick(old, new, &effects);
            }
        }
    }
    assert!(due_at.len() >= 10, "only {} players were destroyed", due_at.len());
}

fn check_one_tick(old: &Ship, new: &Ship, effects: &[Effect]) {
    assert!((new.position() - old.position()).is_within(Vec2::ZERO, new.spec().top_speed));
    assert!(new.heading().distance(old.heading()) <= new.spec().turn);

    let cost = |effect: &Effect| match *effect {
        Effect::Hit { seat, damage, .. } if seat == new.seat() => damage,
        _ => 0,
    };
    let unhit = new.hull() + effects.iter().map(cost).sum::<u8>();
    if new.class() == old.class() {
        assert_eq!(unhit, old.hull());
    } else if old.hull() < old.spec().hull {
        assert!(unhit <= old.hull() && unhit < new.spec().hull && old.flash_ticks() == 0);
    }
    assert_eq!(new.deaths() - old.deaths(), u32::from(old.is_alive() && !new.is_alive()));
    assert!(new.shield_ticks() <= old.shield_ticks().saturating_sub(1));
}

/// Tries every shot that flew on against the ship, with no index to narrow the search.
fn check_nothing_passed_through(ship: &Ship, shots: &[Shot], before: &Battle) {
    if ship.is_alive() && before.ship(ship.seat()).is_some_and(|old| old.id() == ship.id()) {
        let start = Circle::new(ship.position() - ship.velocity(), ship.spec().radius);
        for shot in shots.iter().filter(|shot| shot.owner() != ship.seat()) {
            let from = Circle::new(shot.position() - shot.velocity(), Shot::RADIUS);
            assert_eq!(from.sweep(shot.velocity(), start, ship.velocity()), None);
        }
    }
}
