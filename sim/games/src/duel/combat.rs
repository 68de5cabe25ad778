//! Blows. All of a tick's are found before any lands, so they trade whatever the seats.

use serde::{Deserialize, Serialize};
use tickwire_sim::geometry::{Fixed, Vec2};
use tickwire_sim::{Game, Seat, Step};

use super::stage::{HALF_FIGHTER, at};
use super::{Act, Duel, Effect, Fighter, Move, MoveKind, Style};

/// More than four fighters can have in the air.
pub const MAX_SHOTS: usize = 16;
const SHOT_TICKS: u8 = 50;
const SHOT_RADIUS: Fixed = Fixed::ratio(3, 10);
const SHOT_SPEED: Fixed = Fixed::ratio(14, Duel::RATE as i32);
const MAX_DAMAGE: u16 = 999;
/// What a shield loses for each per cent that it blocks.
const SHIELD_WEAR: u16 = 8;

/// One of Cinder's fireballs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shot {
    /// Whose.
    pub seat: Seat,
    /// Its middle.
    pub at: Vec2,
    /// Which way it flies.
    pub flies_left: bool,
    /// How long it still burns.
    pub ticks: u8,
}

impl Shot {
    /// How far it goes in a tick.
    pub fn step(self) -> Vec2 {
        Vec2::new(if self.flies_left { -SHOT_SPEED } else { SHOT_SPEED }, Fixed::ZERO)
    }
}

struct Blow {
    by: Seat,
    /// Indices among the fighters. A shot has no striker to freeze.
    striker: Option<usize>,
    victim: usize,
    data: Move,
    way: i32,
}

impl Duel {
    pub(super) fn fight(&mut self, step: &mut Step<Self>) {
        self.fly_shots();
        let mut blows = self.shot_blows();
        blows.extend(self.close_blows());
        let guarded = Vec::from_iter(self.fighters.iter().map(|it| it.guard().is_some()));
        for blow in &blows {
            // A hit freezes both, which gives it weight.
            let frozen = 3 + blow.data.damage / 3;
            for index in blow.striker.into_iter().chain([blow.victim]) {
                self.fighters[index].frozen = self.fighters[index].frozen.max(frozen);
            }
            let bit = 1 << self.fighters[blow.victim].seat.0;
            blow.striker.into_iter().for_each(|index| self.fighters[index].struck |= bit);
        }
        for (index, victim) in self.fighters.iter_mut().enumerate() {
            let own = Vec::from_iter(blows.iter().filter(|blow| blow.victim == index));
            let Some(first) = own.first() else { continue };
            let place = victim.at - Vec2::new(HALF_FIGHTER.x * first.way, Fixed::ratio(1, 5));
            if guarded[index] {
                block(victim, &own);
                step.emit_for(first.by, Effect::Block(place));
            } else {
                step.emit_for(first.by, Effect::Hit(place, launch(victim, &own)));
                self.last_blow = Some((step.tick(), place));
            }
        }
    }

    fn fly_shots(&mut self) {
        for shot in &mut self.shots {
            (shot.at, shot.ticks) = (shot.at + shot.step(), shot.ticks.saturating_sub(1));
        }
        self.shots.retain(|shot| shot.ticks > 0);
        for fighter in &mut self.fighters {
            // The bit of its own seat notes that this move has thrown its fire.
            let bit = 1 << fighter.seat.0;
            let throws =
                fighter.style == Style::Cinder && fighter.striking() == Some(MoveKind::Special);
            if throws && fighter.struck & bit == 0 && self.shots.len() < MAX_SHOTS {
                fighter.struck |= bit;
                let (seat, flies_left, at) =
                    (fighter.seat, fighter.faces_left, fighter.at + at(70 * fighter.way(), -15));
                self.shots.push(Shot { seat, at, flies_left, ticks: SHOT_TICKS });
            }
        }
    }

    fn shot_blows(&mut self) -> Vec<Blow> {
        let (mut blows, data) = (Vec::new(), Style::Cinder.data(MoveKind::Special));
        self.shots.retain(|shot| {
            let (by, way, before) = (shot.seat, shot.step().x.signum(), blows.len());
            let is_hit = |it: &Fighter| {
                is_open_to(it, by) && it.bounds().grown(SHOT_RADIUS).contains(shot.at)
            };
            let victims = self.fighters.iter().enumerate().filter(|(_, it)| is_hit(it));
            blows.extend(victims.map(|(victim, _)| Blow { by, striker: None, victim, data, way }));
            blows.len() == before
        });
        blows
    }

    fn close_blows(&self) -> Vec<Blow> {
        let mut blows = Vec::new();
        for (index, striker) in self.fighters.iter().enumerate() {
            let data = striker.striking().map(|kind| striker.style.data(kind));
            let Some(data) = data.filter(|data| data.reach > 0) else { continue };
            let (by, way) = (striker.seat, striker.way());
            let is_hit = |it: &Fighter| {
                is_open_to(it, by)
                    && striker.struck & 1 << it.seat.0 == 0
                    && data.area(striker.at, way).overlaps(it.bounds())
            };
            let victims = self.fighters.iter().enumerate().filter(|(_, it)| is_hit(it));
            blows.extend(victims.map(|(victim, _)| Blow {
                by,
                striker: Some(index),
                victim,
                data,
                way,
            }));
        }
        blows
    }
}

fn is_open_to(fighter: &Fighter, seat: Seat) -> bool {
    fighter.seat != seat && fighter.is_in() && fighter.safe == 0
}

fn damage_of(blows: &[&Blow]) -> u16 {
    blows.iter().map(|blow| u16::from(blow.data.damage)).sum()
}

fn block(victim: &mut Fighter, blows: &[&Blow]) {
    let push: i32 = blows.iter().map(|blow| blow.way * i32::from(blow.data.base)).sum();
    victim.velocity.x = Fixed::int(push);
    victim.wear_shield(damage_of(blows) * SHIELD_WEAR);
}

/// Returns the speed.
fn launch(victim: &mut Fighter, blows: &[&Blow]) -> u8 {
    victim.damage = victim.damage.saturating_add(damage_of(blows)).min(MAX_DAMAGE);
    let launches = blows.iter().map(|blow| blow.data.launch(victim.style, victim.damage, blow.way));
    victim.velocity = launches.fold(Vec2::ZERO, |sum, launch| sum + launch);
    let speed = u8::try_from(victim.velocity.length().round()).unwrap_or(u8::MAX);
    (victim.act, victim.is_grounded) =
        (Act::Stunned(speed.saturating_add(speed / 3).saturating_add(3)), false);
    victim.has_special = true;
    speed
}
