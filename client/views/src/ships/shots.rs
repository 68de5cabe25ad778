//! Where each shot is drawn, and when it is seen to end.
//!
//! The player's own shows as soon as it is predicted. A rival's shows once it is confirmed: it
//! leaves the gun where that is drawn, and hurries to where it has got to. A shot that has been seen
//! to end never comes back.

use std::collections::BTreeMap;

use tickwire_client::Sight;
use tickwire_games::ships::{ShipGame, Shot, ShotId, World};
use tickwire_sim::Tick;
use tickwire_sim::geometry::{Circle, Vec2};
use tickwire_ui::{Point, Rect};

use super::theme::{Cue, Tracer};
use super::{figure::Figure, fleet::Fleet, pace::Stride, palette, point};

/// A shot makes up about two thirds of its lag in this time.
const CATCHING_UP_S: f32 = 0.1;
/// A shot that is older when first seen did not just leave its gun.
const FRESH_TICKS: u8 = 8;
/// A predicted shot may be confirmed this much later than it was due, since its command may be late.
const PATIENCE_TICKS: Tick = 6;
/// An ended shot is remembered for longer than its confirmation can take.
const MEMORY_TICKS: f64 = 30.0;

#[derive(Debug, Default)]
pub struct Shots {
    flights: BTreeMap<ShotId, Flight>,
}

#[derive(Debug)]
struct Flight {
    tracer: Tracer,
    /// As it was at `tick`.
    shot: Shot,
    tick: Tick,
    /// The last moment at which either state had it.
    known: f64,
    is_predicted: bool,
    is_confirmed: bool,
    is_fresh: bool,
    is_over: bool,
    /// Where the game had it in the last frame.
    place: Option<Point>,
    lag: Point,
}

impl Shots {
    /// Returns how and where shots have ended within `near`.
    pub fn follow<G: ShipGame>(
        &mut self,
        sight: &Sight<G>,
        fleet: &Fleet,
        stride: Stride,
        near: Rect,
    ) -> Vec<(Cue, Point)> {
        self.flights.values_mut().for_each(|flight| flight.is_predicted = false);
        // The prediction may launch the player's ship, and fire, before that ship is drawn.
        let gunner = sight.seat.filter(|&seat| fleet.figure(seat).is_some_and(Figure::is_afloat));
        for (moment, is_confirmed) in [(sight.confirmed, true), (sight.predicted, false)] {
            for &shot in moment.after.battle().shots() {
                let may_show = is_confirmed || gunner == Some(shot.owner());
                let known = self.flights.get(&shot.id());
                let born = birth(shot, moment.tick);
                // A shot that was wrongly predicted leaves its id to the next.
                if may_show && known.is_none_or(|it| born > it.birth() + PATIENCE_TICKS) {
                    self.flights.insert(shot.id(), Flight::new(shot, moment.tick));
                }
                if let Some(flight) = self.flights.get_mut(&shot.id()) {
                    (flight.shot, flight.tick, flight.known) = (shot, moment.tick, stride.now);
                    flight.is_confirmed |= is_confirmed;
                    flight.is_predicted = !is_confirmed;
                }
            }
        }
        let mut endings = Vec::new();
        self.flights.retain(|_, flight| {
            let missing_ticks = (stride.now - flight.known).abs();
            if flight.is_over {
                return missing_ticks < MEMORY_TICKS;
            }
            let from = flight.fly(fleet, stride);
            let ending = near.contains(flight.tracer.at);
            let ending = ending.then(|| flight.ending(from, fleet, sight.assets)).flatten();
            endings.extend(ending.map(|cue| (cue, flight.tracer.at)));
            flight.is_over = ending.is_some() || flight.tracer.progress >= 1.0;
            let is_awaited =
                !flight.is_confirmed && sight.confirmed.tick <= flight.birth() + PATIENCE_TICKS;
            flight.is_over || is_awaited || missing_ticks < 1.5
        });
        endings
    }

    pub fn tracers(&self, within: Rect) -> impl Iterator<Item = &Tracer> {
        let flying = self.flights.values().filter(|flight| !flight.is_over);
        flying.map(|flight| &flight.tracer).filter(move |tracer| within.contains(tracer.at))
    }
}

fn age_ticks(shot: Shot) -> u8 {
    shot.class().spec().gun.flight_ticks.saturating_sub(shot.ticks_left())
}

fn birth(shot: Shot, tick: Tick) -> Tick {
    tick.saturating_sub(age_ticks(shot).into())
}

impl Flight {
    fn new(shot: Shot, tick: Tick) -> Self {
        let (class, colour) = (shot.class(), palette::of_seat(shot.owner()));
        let at = point(shot.position());
        Self {
            tracer: Tracer { at, radians: 0.0, class, colour, flown: 0.0, progress: 0.0 },
            shot,
            tick,
            known: 0.0,
            is_predicted: false,
            is_confirmed: false,
            is_fresh: age_ticks(shot) <= FRESH_TICKS,
            is_over: false,
            place: None,
            lag: Point::ZERO,
        }
    }

    fn birth(&self) -> Tick {
        birth(self.shot, self.tick)
    }

    /// Returns where it was drawn before.
    fn fly(&mut self, fleet: &Fleet, stride: Stride) -> Point {
        let (velocity, ahead) =
            (point(self.shot.velocity()), (stride.now - self.tick as f64) as f32);
        let place = point(self.shot.position()) + velocity * ahead;
        let flight_ticks = self.shot.class().spec().gun.flight_ticks;
        let age_ticks = age_ticks(self.shot);
        self.tracer.radians = velocity.angle();
        self.tracer.progress = (f32::from(age_ticks) + ahead) / f32::from(flight_ticks);
        if let Some(last) = self.place.replace(place) {
            self.lag += last + velocity * stride.ticks - place;
            self.lag = self.lag * (-stride.elapsed_s / CATCHING_UP_S).exp();
        } else {
            let is_fresh = self.is_fresh && !stride.is_cut;
            let owner = fleet.figure(self.shot.owner()).filter(|_| is_fresh);
            self.tracer.at = owner.map_or(place, |owner| owner.muzzle(self.tracer.radians));
            self.lag = self.tracer.at - place;
        }
        let from = std::mem::replace(&mut self.tracer.at, place + self.lag);
        self.tracer.flown += (self.tracer.at - from).length();
        from
    }

    fn ending(&self, from: Point, fleet: &Fleet, world: &World) -> Option<Cue> {
        let at = self.tracer.at;
        if self.tracer.progress >= 1.0 {
            return Some(Cue::Spent);
        }
        let ball = Circle::new(Vec2::int(at.x as i32, at.y as i32), Shot::RADIUS);
        if !world.bounds().contains(ball.centre) {
            return Some(Cue::Spent);
        }
        // While the prediction has it, it has struck nothing, however close it looks.
        if self.is_predicted {
            return None;
        }
        let path = [0.33, 0.67, 1.0].map(|share| from.mix(at, share));
        let mut rivals = fleet.figures().filter(|figure| figure.seat != self.shot.owner());
        if rivals.any(|it| path.iter().any(|&at| (at - it.at).length() < it.radius() * 1.25)) {
            return Some(Cue::Touched);
        }
        world.land_under(ball).map(|_| Cue::StruckLand)
    }
}
