//! Turns what has happened into particles and sounds.

use tickwire_client::Sight;
use tickwire_games::ships::{Effect, ShipGame};
use tickwire_sim::{Seat, geometry::Vec2};
use tickwire_ui::{Point, Rect, Scene, Shot, Sound, Wave};

use super::theme::{Cue, Theme};
use super::{fleet::Fleet, particles::Particles, point};

/// In units a second, along the barrel.
const MUZZLE_BLAST: f32 = 110.0;
const OWN_HIT: Sound = Sound::new(Wave::Triangle, 1320.0, 0.06).volume(0.25);
const OWN_KILL: [Sound; 2] = [
    Sound::new(Wave::Triangle, 660.0, 0.14).volume(0.4).after(0.1),
    Sound::new(Wave::Triangle, 990.0, 0.3).volume(0.4).after(0.22),
];

#[derive(Debug, Default)]
pub struct Cues {
    pub below: Particles,
    pub above: Particles,
}

impl Cues {
    pub fn advance(&mut self, near: Rect, elapsed_s: f32) {
        self.below.advance(near, elapsed_s);
        self.above.advance(near, elapsed_s);
    }

    pub fn follow<T: Theme, G: ShipGame>(
        &mut self,
        scene: &mut Scene,
        sight: &Sight<G>,
        shot: &Shot,
        fleet: &Fleet,
        effects: &[Effect],
        endings: &[(Cue, Point)],
    ) {
        let effects_seen = effects.iter().filter_map(|&effect| locate(effect, sight, fleet));
        let endings = endings.iter().map(|&(cue, at)| (cue, at, Point::ZERO));
        for (cue, at, drift) in effects_seen.chain(endings) {
            let burst = T::burst(cue);
            self.below.emit(burst.below, at, Point::ZERO);
            self.above.emit(burst.above, at, drift);
            burst.sounds.iter().for_each(|&sound| scene.play(shot.heard(sound, at)));
        }
        for effect in effects {
            match *effect {
                Effect::Hit { by, .. } if sight.seat == Some(by) => scene.play(OWN_HIT),
                Effect::Destroyed { by, .. } if sight.seat == Some(by) => {
                    OWN_KILL.into_iter().for_each(|note| scene.play(note));
                }
                _ => {}
            }
        }
    }
}

/// An effect's cue, place and drift. The ship is drawn some ticks on from where it happened, so
/// the effect moves there with it.
fn locate<G: ShipGame>(
    effect: Effect,
    sight: &Sight<G>,
    fleet: &Fleet,
) -> Option<(Cue, Point, Point)> {
    let on_hull = |cue, seat: Seat, position: Vec2| {
        let (figure, ship) = (fleet.figure(seat)?, sight.confirmed.after.battle().ship(seat)?);
        let side = (point(position) - point(ship.position())).angle();
        Some((cue, figure.at + Point::from_angle(side) * figure.radius() * 0.6, figure.velocity))
    };
    let amidships = |cue, seat| fleet.figure(seat).map(|figure| (cue, figure.at, figure.velocity));
    match effect {
        Effect::Fired { seat, class, direction, .. } => {
            let (figure, radians) = (fleet.figure(seat)?, direction.radians().to_f32());
            let drift = figure.velocity + Point::from_angle(radians) * MUZZLE_BLAST;
            Some((Cue::Fired(class), figure.muzzle(radians), drift))
        }
        Effect::Hit { seat, position, .. } => on_hull(Cue::Hit, seat, position),
        Effect::Deflected { seat, position } => on_hull(Cue::Deflected, seat, position),
        Effect::Destroyed { seat, .. } => amidships(Cue::Destroyed, seat),
        Effect::Launched { seat, .. } | Effect::Refitted { seat, .. } => {
            amidships(Cue::Arrived, seat)
        }
        // These were shown when the shot was seen to end, which is sooner.
        Effect::Splashed { .. } | Effect::StruckLand { .. } => None,
    }
}
