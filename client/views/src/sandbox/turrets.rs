//! Each vehicle's turret, with its laser and its rope.

use std::f32::consts::PI;

use tickwire_client::Sight;
use tickwire_games::sandbox::{Driver, Effect, RANGE, Sandbox};
use tickwire_sim::Seat;
use tickwire_ui::{Colour, Point, Scene, Transform};

use super::art::{self, SHADOW, SUN};
use super::{METRE, figures::Figures};
use crate::ships::{figure::swing, palette};

/// A turret closes about two thirds of the way to its mark in this time.
const SWIVEL_S: f32 = 0.04;
/// The hook strikes at once, but is seen to fly for this long.
const FLIGHT_S: f32 = 0.14;
const BARREL: f32 = 29.0;
const ROPE_POINTS: u8 = 20;

#[derive(Debug, Default)]
pub struct Turrets(pub Vec<Turret>);

#[derive(Clone, Copy, Debug)]
pub struct Turret {
    seat: Seat,
    pub at: Point,
    radians: f32,
    pub colour: Colour,
    /// Where the laser ends, and the way out of the surface if it strikes one.
    pub laser: Option<(Point, Option<Point>)>,
    /// Where the hook is, and how much longer the rope is than the way there.
    rope: Option<(Point, f32)>,
    /// How long ago the hook was thrown, and whether it caught.
    throw: (f32, bool),
}

impl Turrets {
    /// The player's own turret follows `cursor`, which costs no command.
    pub fn follow(
        &mut self,
        sight: &Sight<Sandbox>,
        figures: &Figures,
        cursor: Option<Point>,
        effects: &[Effect],
        elapsed_s: f32,
    ) {
        let game = sight.predicted.after;
        let last = std::mem::take(&mut self.0);
        for driver in game.drivers() {
            let Some(figure) = figures.vehicle(driver.seat) else { continue };
            let (seat, at, aim) = (driver.seat, figure.at(), driver.aim.angle().radians().to_f32());
            let last = last.iter().find(|it| it.seat == seat);
            let (radians, mut throw) =
                last.map_or((aim, (f32::MAX, true)), |it| (it.radians, it.throw));
            throw.0 += elapsed_s;
            for effect in effects {
                if let Effect::Thrown { seat: by, caught } = *effect
                    && by == seat
                {
                    throw = (0.0, caught);
                }
            }
            let rope = rope(game, driver, figures, at, throw);
            let mark = match (cursor.filter(|_| sight.seat == Some(seat)), rope) {
                _ if driver.is_firing() => aim,
                (Some(mark), _) | (None, Some((mark, _))) => (mark - at).angle(),
                (None, None) => figure.place.angle(),
            };
            let radians = radians + swing(radians, mark) * (1.0 - (-elapsed_s / SWIVEL_S).exp());
            let laser = driver.is_firing().then(|| laser(game, driver, figures, at));
            let radians = laser.map_or(radians, |(end, _)| (end - at).angle());
            let colour = if driver.away { palette::AWAY } else { palette::of_seat(seat) };
            self.0.push(Turret { seat, at, radians, colour, laser, rope, throw });
        }
    }

    pub fn draw(&self, scene: &mut Scene, clock_s: f32) {
        for turret in &self.0 {
            if let Some((hook, slack)) = turret.rope {
                draw_rope(scene, turret.at, hook, slack);
            }
            let place = Transform::at(turret.at).rotated(turret.radians);
            scene.transformed(place, |scene| art::draw_turret(scene, turret.colour));
            if let Some((end, _)) = turret.laser {
                let (beam, throb) = ([place.apply((BARREL, 0.0)), end], (clock_s * 45.0).sin());
                scene.line(beam, 11.0 + 2.0 * throb, turret.colour.faded(0.25));
                scene.line(beam, 5.0, turret.colour);
                scene.line(beam, 2.0, Colour::WHITE);
                for end in beam {
                    scene.glow(end, 30.0 + 4.0 * throb, turret.colour.mix(Colour::WHITE, 0.5));
                }
            }
        }
    }
}

fn full_range(driver: &Driver, from: Point) -> Point {
    from + Point::from_angle(driver.aim.angle().radians().to_f32()) * RANGE.to_f32() * METRE
}

fn laser(
    game: &Sandbox,
    driver: &Driver,
    figures: &Figures,
    from: Point,
) -> (Point, Option<Point>) {
    let Some(hit) = driver.sight(game.world(), driver.aim.angle()) else {
        return (full_range(driver, from), None);
    };
    let struck = hit.body.and_then(|id| game.world().body(id));
    (figures.carry(struck, hit.point), Some(hit.normal.to_f32().into()))
}

fn rope(
    game: &Sandbox,
    driver: &Driver,
    figures: &Figures,
    from: Point,
    (age_s, caught): (f32, bool),
) -> Option<(Point, f32)> {
    let flown = age_s / FLIGHT_S;
    let Some(rope) = driver.rope.and_then(|id| game.world().rope(id)) else {
        // A miss goes all the way out, and comes back at half the speed.
        let out = flown.min(1.5 - flown / 2.0);
        return (!caught && out > 0.0).then(|| (from.mix(full_range(driver, from), out), 4.0));
    };
    let [winch, end] = rope.ends;
    let hook = figures.carry(end.body.and_then(|id| game.world().body(id)), end.point);
    let slack = (rope.length - winch.point.distance(end.point)).to_f32() * METRE;
    Some((from.mix(hook, flown.min(1.0)), slack.max(0.0)))
}

fn draw_rope(scene: &mut Scene, from: Point, to: Point, slack: f32) {
    let way = to - from;
    // The depth of an arc that is longer than its chord by the slack.
    let sag = (slack * (0.375 * way.length() + 0.2 * slack)).sqrt();
    let aside = Point::from_angle(way.angle() + PI / 2.0) * sag;
    let points = |offset: Point| {
        (0..=ROPE_POINTS).map(move |step| {
            let along = f32::from(step) / f32::from(ROPE_POINTS);
            let bow = 0.85 * (along * PI).sin() + 0.25 * (along * 3.0 * PI).sin() * along;
            from + offset + way * along + aside * bow
        })
    };
    scene.line(points(SUN * 6.0), 3.0, SHADOW);
    scene.line(points(Point::ZERO), 4.5, Colour::hex(0x3b2c17));
    scene.line(points(Point::ZERO), 2.5, Colour::hex(0xf0d9a4));
    scene.transformed(Transform::at(to).rotated((way - aside * 2.0).angle()), art::draw_hook);
}
