//! Where each ship is drawn: between two ticks, less what is left of its corrections.

use std::collections::BTreeMap;

use tickwire_client::{Between, Sight};
use tickwire_games::ships::{FLASH_TICKS, Ship, ShipGame, ShipId};
use tickwire_sim::Seat;
use tickwire_ui::Rect;

use super::{figure::Figure, pace::Stride, point, trail::Trail};
use crate::glide::{Glide, Pose};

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
    glide: Glide,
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
            let pose = guess.map(|guess| pose_of(guess, &sight.predicted));
            let track = self.tracks.entry((ship.seat(), ship.id())).or_insert_with(|| {
                let pose = pose.unwrap_or_else(|| pose_of(ship, &sight.confirmed));
                Track::new(ship, pose, stride.is_cut)
            });
            // A ship that is only guessed to be lost carries on until that is settled.
            track.glide(pose.unwrap_or(track.glide.pose.coasted(stride.ticks)), stride);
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

fn pose_of<G: ShipGame>(ship: &Ship, moment: &Between<G>) -> Pose {
    let stance = |ship: &Ship| (point(ship.position()), ship.heading().radians().to_f32());
    // No ship moves further in a tick, so any other two states are unrelated.
    let is_related = |it: &&Ship| it.position().is_within(ship.position(), ship.spec().radius * 2);
    let before = same(moment.before, ship).filter(is_related).unwrap_or(ship);
    Pose::between(stance(before), stance(ship), moment.blend)
}

impl Track {
    fn new(ship: &Ship, pose: Pose, is_cut: bool) -> Self {
        let figure = Figure::new(ship.seat(), ship.class());
        let figure = Figure { arrival: f32::from(is_cut), ..figure };
        Self { figure, trail: Trail::default(), glide: Glide::new(pose) }
    }

    fn glide(&mut self, pose: Pose, stride: Stride) {
        let ticks = if self.figure.arrival == 0.0 { 0.0 } else { stride.ticks };
        self.glide.follow(pose, Stride { ticks, ..stride });
        (self.figure.at, self.figure.radians) = self.glide.shown();
    }

    fn dress<G: ShipGame>(&mut self, ship: &Ship, guess: &Ship, sight: &Sight<G>, elapsed_s: f32) {
        let figure = &mut self.figure;
        let throttle = 1.0 - (-elapsed_s / THROTTLE_S).exp();
        figure.thrust += (f32::from(guess.is_thrusting()) - figure.thrust) * throttle;
        figure.velocity = self.glide.pose.motion * f32::from(sight.rate);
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
