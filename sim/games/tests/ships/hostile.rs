//! No commands, however many, give a ship more than its class allows.

use std::collections::BTreeMap;

use tickwire_games::ships::{Effect, Ship, ShipGame, WRECK_TICKS};
use tickwire_sim::geometry::Vec2;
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
