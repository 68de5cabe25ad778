//! Where each ship is drawn: between two ticks, less what is left of its corrections.

use std::collections::BTreeMap;

use tickwire_client::{Between, Sight};
use tickwire_games::ships::{FLASH_TICKS, Ship, ShipGame, ShipId};
use tickwire_sim::Seat;
use tickwire_ui::{Point, Rect};

use super::figure::{Figure, swing};
use super::{pace::Stride, point, trail::Trail};

/// A correction is nine tenths done in four times this.
const EASING_S: f32 = 0.07;
const ARRIVAL_S: f32 = 0.3;
const RUIN_S: f32 = 1.6;
/// Sails fill, and flames grow, in about this time.
const THROTTLE_S: f32 = 0.08;
const WRECK_DRIFT_S: f32 = 0.4;

#[derive(Debug, Default)]
pub struct Fleet {
    tracks: BTreeMap<(Seat, ShipId), Track>,
}

#[derive(Debug)]
struct Track {
    figure: Figure,
    trail: Trail,
    pose: Pose,
    /// From the pose to the figure.
    errors: [Spring; 3],
}

/// Where the game has a ship, and how that changes in a tick.
#[derive(Clone, Copy, Debug)]
struct Pose {
    at: Point,
    radians: f32,
    motion: Point,
    turn: f32,
}

/// Returns to zero without a jolt at the start and without swinging past.
#[derive(Clone, Copy, Debug, Default)]
struct Spring {
    value: f32,
    speed: f32,
}

impl Fleet {
    pub fn follow<G: ShipGame>(&mut self, sight: &Sight<G>, stride: Stride) {
        let confirmed = sight.confirmed.after.battle();
        self.tracks.retain(|&(seat, id), track| {
            let lives = confirmed.ship(seat).is_some_and(|it| it.id() == id && it.is_alive());
            if !lives {
                track.founder(stride.elapsed_s);
            }
            track.figure.ruin < 1.0
        });
        for ship in confirmed.ships().iter().filter(|ship| ship.is_alive()) {
            let guess = same(sight.predicted.after, ship);
            let pose = guess.map(|guess| Pose::between(guess, &sight.predicted));
            let track = self.tracks.entry((ship.seat(), ship.id())).or_insert_with(|| {
                let pose = pose.unwrap_or_else(|| Pose::between(ship, &sight.confirmed));
                Track::new(ship, pose, stride.is_cut)
            });
            // A ship that is only guessed to be lost carries on until that is settled.
            track.glide(pose.unwrap_or(track.pose.coasted(stride.ticks)), stride);
            track.dress(ship, guess.unwrap_or(ship), sight, stride.elapsed_s);
        }
        for track in self.tracks.values_mut() {
            track.trail.follow(&track.figure, stride.elapsed_s);
        }
    }

    /// Wrecks too, for as long as they are sinking.
    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.tracks.values().map(|track| &track.figure)
    }

    /// The seat's latest ship.
    pub fn figure(&self, seat: Seat) -> Option<&Figure> {
        let first = (seat, ShipId { arrival: 0, life: 0 });
        let own = self.tracks.range(first..).take_while(|(key, _)| key.0 == seat);
        own.last().map(|(_, track)| &track.figure)
    }

    pub fn trails(&self, within: Rect) -> impl Iterator<Item = (&Figure, &Trail)> {
        let near = self.tracks.values().filter(move |track| within.contains(track.figure.at));
        near.map(|track| (&track.figure, &track.trail))
    }
}

/// The same life of the same ship in another state.
fn same<'a>(game: &'a impl ShipGame, ship: &Ship) -> Option<&'a Ship> {
    game.battle().ship(ship.seat()).filter(|it| it.id() == ship.id() && it.is_alive())
}

impl Pose {
    fn between<G: ShipGame>(ship: &Ship, moment: &Between<G>) -> Self {
        let radians = |ship: &Ship| ship.heading().radians().to_f32();
        let before = same(moment.before, ship).unwrap_or(ship);
        let at = point(ship.position());
        let (motion, turn) = (at - point(before.position()), swing(radians(before), radians(ship)));
        // No ship moves so far in a tick, so the two states are unrelated.
        if motion.length() > ship.spec().radius.to_f32() * 2.0 {
            return Self { at, radians: radians(ship), motion: Point::ZERO, turn: 0.0 };
        }
        let back = 1.0 - moment.blend;
        Self { at: at - motion * back, radians: radians(ship) - turn * back, motion, turn }
    }

    fn coasted(self, ticks: f32) -> Self {
        Self { at: self.at + self.motion * ticks, turn: 0.0, ..self }
    }
}

impl Track {
    fn new(ship: &Ship, pose: Pose, is_cut: bool) -> Self {
        let figure = Figure::new(ship.seat(), ship.class());
        let figure = Figure { arrival: f32::from(is_cut), ..figure };
        Self { figure, trail: Trail::default(), pose, errors: Default::default() }
    }

    /// Whatever the ship's own motion does not explain is a correction.
    fn glide(&mut self, pose: Pose, Stride { ticks, elapsed_s, .. }: Stride) {
        let last = std::mem::replace(&mut self.pose, pose);
        let ticks = if self.figure.arrival == 0.0 { 0.0 } else { ticks };
        let slip = last.at + last.motion.mix(pose.motion, 0.5) * ticks - pose.at;
        let twist = swing(pose.radians, last.radians + (last.turn + pose.turn) / 2.0 * ticks);
        for (error, jump) in self.errors.iter_mut().zip([slip.x, slip.y, twist]) {
            error.value += jump;
            error.relax(elapsed_s);
        }
        let [x, y, radians] = self.errors.map(|error| error.value);
        (self.figure.at, self.figure.radians) = (pose.at + (x, y), pose.radians + radians);
    }

    fn dress<G: ShipGame>(&mut self, ship: &Ship, guess: &Ship, sight: &Sight<G>, elapsed_s: f32) {
        let figure = &mut self.figure;
        let throttle = 1.0 - (-elapsed_s / THROTTLE_S).exp();
        figure.thrust += (f32::from(guess.is_thrusting()) - figure.thrust) * throttle;
        figure.velocity = self.pose.motion * f32::from(sight.rate);
        figure.gun_radians = guess.gun_direction().radians().to_f32();
        figure.class = ship.class();
        figure.is_own = sight.seat == Some(ship.seat());
        figure.is_away = ship.is_away();
        figure.is_shielded = ship.shield_ticks() > 0;
        figure.hull = (f32::from(ship.hull()) / f32::from(ship.spec().hull)).min(1.0);
        figure.flash = (f32::from(ship.flash_ticks()) / f32::from(FLASH_TICKS)).min(1.0);
        figure.arrival = (figure.arrival + elapsed_s / ARRIVAL_S).min(1.0);
        figure.ruin = 0.0;
    }

    fn founder(&mut self, elapsed_s: f32) {
        let figure = &mut self.figure;
        figure.ruin = (figure.ruin + elapsed_s / RUIN_S).max(f32::EPSILON);
        figure.velocity = figure.velocity * (-elapsed_s / WRECK_DRIFT_S).exp();
        figure.at += figure.velocity * elapsed_s;
        (figure.thrust, figure.flash, figure.is_shielded) = (0.0, 0.0, false);
    }
}

impl Spring {
    fn relax(&mut self, elapsed_s: f32) {
        let (kept, push) = ((-elapsed_s / EASING_S).exp(), self.speed + self.value / EASING_S);
        self.value = (self.value + push * elapsed_s) * kept;
        self.speed = (self.speed - push * elapsed_s / EASING_S) * kept;
    }
}
