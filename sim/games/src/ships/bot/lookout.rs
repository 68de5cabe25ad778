//! Whom to attack, where they will be, and which shot to fear.

use tickwire_sim::Seat;
use tickwire_sim::geometry::{Angle, Fixed, Vec2};

use crate::ships::{Battle, Ship, Shot};

/// A shot further off than this is left until it is nearer.
const WATCH_DISTANCE: Fixed = Fixed::int(520);
/// A shot that arrives sooner than this after a command can land cannot be dodged.
const REACTION_TICKS: i32 = 10;
/// A shot that will miss by less is taken for a hit.
const NEAR_MISS: i32 = 8;

/// The nearest rival who can be hurt. The `current` one counts as nearer, so that it is not
/// dropped for every passer-by.
pub(super) fn target<'a>(me: &Ship, battle: &'a Battle, current: Option<Seat>) -> Option<&'a Ship> {
    let open =
        |ship: &&Ship| ship.seat() != me.seat() && ship.is_alive() && ship.shield_ticks() == 0;
    battle.ships().iter().filter(open).min_by_key(|ship| {
        let squared = (ship.position() - me.position()).length_squared();
        if Some(ship.seat()) == current { squared / 2 } else { squared }
    })
}

/// Where `me` will be after `wait_ticks`, and where a shot fired then would meet `rival`.
pub(super) fn lead(me: &Ship, rival: &Ship, wait_ticks: i32) -> (Vec2, Vec2) {
    let muzzle = me.position() + me.velocity() * wait_ticks;
    let start = rival.position() + rival.velocity() * wait_ticks;
    let mut mark = start;
    // Shots are faster than ships, so each round brings the guess nearer.
    for _ in 0..3 {
        let flight = (muzzle.distance(mark) - me.spec().radius) / me.spec().gun.speed;
        mark = start + rival.velocity() * flight;
    }
    (muzzle, mark)
}

/// The way out of the path of the first shot that will hit and can still be dodged.
pub(super) fn escape(me: &Ship, battle: &Battle, lag_ticks: i32) -> Option<Angle> {
    let watched = me.circle().bounds().grown(WATCH_DISTANCE);
    let shots = battle.shots().iter();
    let near = shots.filter(|shot| watched.contains(shot.position()) && shot.owner() != me.seat());
    let threats = near.filter_map(|shot| Some((ticks_to_hit(me, shot)?, shot)));
    let avoidable = threats.filter(|(ticks, _)| *ticks >= Fixed::int(lag_ticks + REACTION_TICKS));
    let (_, shot) = avoidable.min_by_key(|(ticks, _)| *ticks)?;

    // A shot allows for a ship that is crossing fast, so turning back spoils it. Otherwise the side
    // that the bow is on is the quicker to reach.
    let across = shot.velocity().perpendicular().normalised();
    let crossing = across.dot(me.velocity()).abs() > me.spec().top_speed / 2;
    let favoured = if crossing { -me.velocity() } else { Vec2::from_angle(me.heading()) };
    Some(if across.dot(favoured) < Fixed::ZERO { -across } else { across }.angle())
}

fn ticks_to_hit(me: &Ship, shot: &Shot) -> Option<Fixed> {
    let (mut body, ticks) = (me.circle(), i32::from(shot.ticks_left()));
    body.radius += NEAR_MISS;
    Some(shot.circle().sweep(shot.velocity() * ticks, body, me.velocity() * ticks)? * ticks)
}
