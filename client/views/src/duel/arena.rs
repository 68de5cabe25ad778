//! The stage and those on it, as the camera sees them.

use tickwire_games::duel::stage::{EDGE, HALF_FIGHTER, ISLAND, PLATFORM, RING};
use tickwire_games::duel::{Act, Duel, Effect, Fighter, MoveKind, Phase, Style};
use tickwire_sim::{Tick, geometry::Vec2};
use tickwire_ui::{Between, Colour, Frame, Point, Rect, Scene, Transform};

use super::art::{self, Art, point};
use super::{hud::Hud, sparks::Sparks, tags};

const GOLD: Colour = Colour::hex(0xffe08a);
const GRASS: Colour = Colour::hex(0x7fc96b);
const ROCK: Colour = Colour::hex(0x5b4348);
/// A launch of this many metres a second is a heavy blow.
const HEAVY: u8 = 15;

#[derive(Default)]
pub struct Arena {
    /// The camera's middle, and its pixels to the metre.
    camera: Option<(Point, f32)>,
    shake: f32,
    sparks: Sparks,
    /// The tick whose blow has been shown again.
    repeated: Option<Tick>,
}

impl Arena {
    /// Takes a frame's effects.
    pub fn follow(&mut self, frame: &mut Frame<Duel>, art: &Art) {
        if frame.jumped || matches!(frame.sight.confirmed.after.phase, Phase::Lobby(None)) {
            *self = Self::default();
        }
        for &effect in frame.effects {
            self.show(frame.scene, art, effect);
        }
        for effect in frame.retracted {
            if let Effect::Hit(at, _) | Effect::Block(at) = *effect {
                self.sparks.take_back(point(at));
            }
        }
    }

    pub fn repeat_blow(&mut self, frame: &mut Frame<Duel>, art: &Art, at: Vec2, tick: Tick) {
        if self.repeated.replace(tick) != Some(tick) {
            self.show(frame.scene, art, Effect::Hit(at, 2 * HEAVY));
        }
    }

    fn show(&mut self, scene: &mut Scene, art: &Art, effect: Effect) {
        let (at, sound) = match effect {
            Effect::Strike(at, MoveKind::Special) => (at, art.special),
            Effect::Strike(at, _) => (at, art.swing),
            Effect::Jump(at) => {
                self.sparks.add(point(at), 0.8, 0, Colour::WHITE);
                (at, art.jump)
            }
            Effect::Block(at) => {
                self.sparks.add(point(at), 0.8, 6, Colour::hex(0x9fe3ff));
                (at, art.block)
            }
            Effect::Hit(at, speed) => {
                let force = f32::from(speed.min(40)) / f32::from(HEAVY);
                self.sparks.add(point(at), 0.6 + 0.6 * force, 10, GOLD);
                self.shake = self.shake.max(0.06 * force * force);
                (at, if speed >= HEAVY { art.heavy_hit } else { art.light_hit })
            }
            Effect::Out(at, seat) => {
                self.sparks.add(point(at), 7.0, 18, art::colour(seat));
                self.shake = 0.4;
                (at, art.out)
            }
        };
        scene.play(sound.pan((at.x.to_f32() / 16.0).clamp(-0.7, 0.7)));
    }

    /// With a `focus`, the camera moves in on that.
    pub fn draw(
        &mut self,
        frame: &mut Frame<Duel>,
        art: &Art,
        now: Between<Duel>,
        hud: &Hud,
        focus: Option<Vec2>,
    ) {
        let place = |fighter: &Fighter| {
            let before =
                now.before.fighters.iter().find(|it| it.seat == fighter.seat && it.is_in());
            point(before.map_or(fighter.at, |it| it.at)).mix(point(fighter.at), now.blend)
        };
        let fighters = Vec::from_iter(
            now.after.fighters.iter().filter(|it| it.is_in()).map(|it| (it, place(it))),
        );
        let to_screen = self.aim(frame, hud.free, fighters.iter().map(|it| it.1), focus.map(point));
        sky(frame.scene, self.camera.map_or(Point::ZERO, |it| it.0));
        frame.scene.transformed(to_screen, |scene| {
            island(scene);
            for (before, after) in now.before.platforms().zip(now.after.platforms()) {
                platform(scene, point(before).mix(point(after), now.blend));
            }
            fighters.iter().for_each(|&(fighter, at)| figure(scene, art, fighter, at, now.tick));
            for shot in &now.after.shots {
                fireball(
                    scene,
                    point(shot.at) - point(shot.step()) * (1.0 - now.blend),
                    point(shot.step()),
                );
            }
            self.sparks.draw(scene, frame.elapsed_s);
        });
        if focus.is_none() {
            let heads = fighters.iter().map(|&(it, at)| (it, to_screen.apply(at - (0.0, 1.4))));
            tags::draw(frame, hud, heads.collect());
        }
    }

    /// Keeps everybody in sight, with some of the stage.
    fn aim(
        &mut self,
        frame: &Frame<Duel>,
        area: Rect,
        places: impl Iterator<Item = Point>,
        focus: Option<Point>,
    ) -> Transform {
        let is_upright = frame.area.height > frame.area.width;
        let (least, most) = (point(RING.min()), point(RING.max()));
        let half = if is_upright { 3.0 } else { 7.5 };
        let (low, high) = match focus {
            Some(at) => (at - (4.5, 3.0), at + (4.5, 3.0)),
            None => {
                places.fold((Point::new(-half, -6.5), Point::new(half, 2.5)), |(low, high), at| {
                    let low = Point::new(
                        low.x.min(at.x - 2.5).max(least.x),
                        low.y.min(at.y - 2.5).max(least.y),
                    );
                    (
                        low,
                        Point::new(
                            high.x.max(at.x + 2.5).min(most.x),
                            high.y.max(at.y + 2.0).min(most.y),
                        ),
                    )
                })
            }
        };
        let wanted = (
            low.mix(high, 0.5),
            (area.width / (high.x - low.x)).min(area.height / (high.y - low.y)),
        );
        let (centre, scale) = self.camera.unwrap_or(wanted);
        // It draws back quickly, and closes in at leisure.
        let lag_s = if wanted.1 < scale || focus.is_some() { 0.1 } else { 0.5 };
        let closing = 1.0 - (-frame.elapsed_s / lag_s).exp();
        let (centre, scale) = *self
            .camera
            .insert((centre.mix(wanted.0, closing), scale + (wanted.1 - scale) * closing));
        self.shake *= (-frame.elapsed_s / 0.1).exp();
        Transform::at(area.centre())
            .scaled(scale)
            .moved(Point::from_angle(frame.clock_s * 97.0) * self.shake - centre)
    }
}

/// The evening behind everything. Its ridges move a little with a camera at `centre`.
pub fn sky(scene: &mut Scene, centre: Point) {
    let Point { x: width, y: height } = scene.size();
    scene.rect(scene.bounds(), Colour::hex(0x1f2147));
    let glow = Rect::new(0.0, height * 0.35, width, height * 0.5);
    scene.gradient(glow, Colour::hex(0x8a4a78).faded(0.0), Colour::hex(0x8a4a78));
    for star in 0..40_u16 {
        let at = Point::new(
            f32::from(star * 379 % 997) / 997.0 * width,
            f32::from(star * star * 31 % 499) / 998.0 * height,
        );
        scene.circle(at, 0.7 + f32::from(star % 3) * 0.4, Colour::WHITE.faded(0.45));
    }
    for (depth, level, colour) in [(2.0, 0.72, 0x5d3f74), (5.0, 0.82, 0x3f3263)] {
        let ridge = (-1..26_i16).map(|index| {
            let (index, roughness) = (f32::from(index), (f32::from(index) * (1.7 + depth)).sin());
            let rise = (index * 0.55 + depth).sin() * 0.05 + roughness * 0.025;
            Point::new((index - 0.5) / 23.0 * width.max(900.0), (level + rise) * height)
                - centre * depth
        });
        let foot = [Point::new(width + 200.0, height + 1.0), Point::new(-200.0, height + 1.0)];
        scene.polygon(ridge.chain(foot), Colour::hex(colour));
    }
}

fn island(scene: &mut Scene) {
    let edge = EDGE as f32;
    scene.line(
        ISLAND.into_iter().chain([ISLAND[0]]).skip(1).map(point),
        0.14,
        Colour::hex(0x1b1430),
    );
    scene.polygon(ISLAND.map(point), ROCK);
    for (x, width, depth) in
        [(-7.4, 1.6, 2.1), (-4.6, 2.0, 3.7), (-1.2, 2.4, 3.8), (2.6, 2.0, 3.7), (6.2, 1.8, 2.4)]
    {
        let facet = [(x - width / 2.0, 0.6), (x + width / 2.0, 0.6), (x + width / 5.0, depth)];
        scene.polygon(facet, Colour::BLACK.faded(0.14));
    }
    scene.rect(Rect::new(-edge, 0.0, 2.0 * edge, 0.65), Colour::hex(0x80604f));
    for tuft in 0..18_u8 {
        let x = f32::from(tuft) - edge;
        scene.polygon(
            [(x, 0.2), (x + 1.0, 0.2), (x + 0.5, 0.45 + f32::from(tuft % 3) * 0.08)],
            GRASS.mix(ROCK, 0.3),
        );
    }
    scene.rounded_rect(Rect::new(-edge - 0.08, -0.02, 2.0 * edge + 0.16, 0.3), 0.15, GRASS);
}

fn platform(scene: &mut Scene, at: Point) {
    let slab = Rect::around(at, point(PLATFORM));
    scene.rounded_rect(Rect { height: 0.36, ..slab }, 0.14, Colour::hex(0x7a5b52));
    scene.rounded_rect(Rect { height: 0.15, ..slab }, 0.07, Colour::hex(0xe2b988));
}

fn figure(scene: &mut Scene, art: &Art, fighter: &Fighter, at: Point, tick: Tick) {
    let (colour, velocity) = (art::colour(fighter.seat), point(fighter.velocity));
    let is_stunned = matches!(fighter.act, Act::Stunned(_));
    let is_struck = is_stunned && fighter.frozen > 0;
    let tremor = if is_struck { 0.07 * (tick % 2) as f32 } else { 0.0 };
    let feet = at + (tremor, HALF_FIGHTER.y.to_f32());
    if fighter.is_grounded {
        scene.line([feet + (-0.5, 0.08), feet + (0.5, 0.08)], 0.14, colour.faded(0.9));
    } else if velocity.length() > 17.0 && fighter.frozen == 0 && fighter.act != Act::Free {
        scene.line([at - velocity * 0.1, at], 0.7, colour.faded(0.35));
    }
    let tint = if is_struck { Colour::hex(0xff9a9a) } else { Colour::WHITE };
    let opacity = if fighter.safe > 0 && (tick / 5).is_multiple_of(2) { 0.45 } else { 1.0 };
    art.of(fighter, tick).draw(scene, feet, 1.0, Some(fighter.seat), tint.faded(opacity));

    if let Some(left) = fighter.guard() {
        let radius = 0.65 + 0.6 * left.to_f32();
        scene.circle(at, radius, colour.faded(0.3));
        scene.ring(at, radius, 0.06, colour);
    } else if let Some(kind) = fighter
        .striking()
        .filter(|&kind| (fighter.style, kind) != (Style::Cinder, MoveKind::Special))
    {
        swoosh(
            scene,
            at,
            f32::from(fighter.style.data(kind).reach) / 100.0 * fighter.way() as f32,
            kind,
        );
    }
}

/// A crescent at the end of a move's reach.
fn swoosh(scene: &mut Scene, at: Point, reach: f32, kind: MoveKind) {
    let (height, thickness) = if kind == MoveKind::Quick { (0.5, 0.12) } else { (1.0, 0.28) };
    let arc = |bulge: f32| {
        (-6..=6_i8).map(move |step| {
            let Point { x, y } = Point::from_angle(f32::from(step) * 0.2);
            at + (reach * (0.4 + (x - 0.36) / 0.64 * bulge), y * height - 0.1)
        })
    };
    scene.polygon(arc(0.6).chain(arc(0.6 - thickness).rev().skip(1)), Colour::WHITE.faded(0.75));
}

fn fireball(scene: &mut Scene, at: Point, step: Point) {
    scene.glow(at, 1.0, Colour::hex(0xff8a3c));
    scene.polygon(
        [at + (0.0, -0.28), at - step * 4.5, at + (0.0, 0.28)],
        Colour::hex(0xff6a2c).faded(0.8),
    );
    scene.circle(at, 0.3, Colour::hex(0xff9d3c));
    scene.circle(at + step * 0.2, 0.18, Colour::hex(0xfff2b8));
}
