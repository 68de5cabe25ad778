//! One snake, as it is drawn.

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use tickwire_client::Between;
use tickwire_games::snake::{Serpent, Snake};
use tickwire_sim::Seat;
use tickwire_ui::{Colour, Point, Rect, Scene, Transform};

use super::{camera::Shot, ease, palette, radians, spine::Spine};
use crate::ships::figure::swing;

const BODY_WIDTH: f32 = 0.8;
const HEAD_RADIUS: f32 = 0.52;
/// Keeps a light from washing over the whole of a small field.
const MAX_GLOW_PX: f32 = 90.0;
/// The tail narrows over this many cells, to this share of the body's width.
const TAPER_CELLS: f32 = 3.0;
const TIP_SHARE: f32 = 0.45;
const SPOT_SPACING_CELLS: f32 = 1.5;
/// Below this size a cell has no room for spots or a tongue.
const DETAIL_CELL_PX: f32 = 10.0;
/// The head swings to a new heading in this share of a tick.
const TURN_TICKS: f32 = 0.55;
/// The light comes from the top left.
const TOWARDS_LIGHT: Point = Point::new(-0.6, -0.8);

/// A snake with a body, at one moment.
pub struct Figure<'a> {
    pub snake: &'a Serpent,
    pub spine: Spine,
    pub facing_radians: f32,
    pub is_own: bool,
    pub is_blocked: bool,
    /// Grows from 0 to 1 over the tick on which it appears.
    pub size: f32,
}

/// One layer of a snake's skin.
#[derive(Clone, Copy)]
struct Coat {
    colour: Colour,
    /// Its width is this share of the body's, and then this many cells more.
    share: f32,
    extra: f32,
    /// How far it lies towards the light, as a share of the body's width.
    lift: f32,
}

impl<'a> Figure<'a> {
    pub fn new(moment: &Between<'a, Snake>, seat: Seat) -> Option<Self> {
        let snake = moment.after.snake(seat)?;
        let before = moment.before.snake(seat).filter(|snake| snake.body().is_some());
        let spine = Spine::new(before.and_then(Serpent::body), snake.body()?, moment.blend);
        let [from, to] = [before.unwrap_or(snake), snake].map(|snake| radians(snake.heading()));
        let facing_radians = to + swing(to, from) * (1.0 - ease(moment.blend / TURN_TICKS));
        let size = if before.is_some() { 1.0 } else { ease(moment.blend) };
        Some(Self {
            snake,
            spine,
            facing_radians,
            is_own: false,
            is_blocked: snake.is_blocked(),
            size,
        })
    }

    /// Draws the light that it casts on the floor.
    pub fn draw_glow(&self, scene: &mut Scene, shot: &Shot) {
        let head = self.spine.head();
        let radius = |cells: f32| self.size * cells.min(shot.cells(MAX_GLOW_PX));
        if self.is_own {
            scene.glow(head, radius(3.5), palette::of_skin(self.snake).faded(0.55));
        }
        if self.is_alarmed() && shot.visible.contains(head) {
            let impact = head + Point::from_angle(self.facing_radians) * HEAD_RADIUS;
            scene.glow(impact, radius(2.0), palette::ALARM.faded(0.85));
        }
    }

    pub fn draw(&self, scene: &mut Scene, shot: &Shot, clock_s: f32) {
        let stretches = self.spine.stretches_in(shot.visible);
        let head = self.spine.head();
        let shows_head = shot.visible.contains(head);
        let skin = palette::of_skin(self.snake);
        let pieces = self.pieces(&stretches, shot);
        let rim = Coat { colour: skin.mix(palette::INK, 0.42), share: 1.0, extra: 0.0, lift: 0.0 };
        let extra = shot.cells(3.0).max(0.1);
        let halo = self.halo(clock_s).map(|colour| Coat { colour, extra, ..rim });
        let flank = Coat { colour: skin, share: 0.78, lift: 0.06, ..rim };
        let back = Coat { colour: skin.mix(Colour::WHITE, 0.2), share: 0.36, lift: 0.14, ..rim };
        for coat in halo.into_iter().chain([rim, flank, back]) {
            for (points, width) in &pieces {
                let lifted = points.iter().map(|&point| point + TOWARDS_LIGHT * coat.lift * *width);
                scene.line(lifted, width * coat.share + coat.extra, coat.colour);
            }
            if shows_head {
                let radius = HEAD_RADIUS * self.size;
                let centre = head + TOWARDS_LIGHT * coat.lift * radius * 2.0;
                scene.circle(centre, radius * coat.share.sqrt() + coat.extra / 2.0, coat.colour);
            }
        }
        let detailed = shot.cell_px >= DETAIL_CELL_PX;
        if detailed {
            self.draw_spots(scene, &stretches, skin.mix(palette::INK, 0.3));
        }
        if shows_head {
            let face = Transform::at(head).rotated(self.facing_radians).scaled(self.size.max(0.01));
            scene.transformed(face, |scene| self.draw_face(scene, detailed, clock_s));
        }
    }

    /// A snake whose player is away stays plain grey, since nobody is there to be warned.
    pub fn is_alarmed(&self) -> bool {
        self.is_blocked && !self.snake.is_away()
    }

    /// The line round the body: throbbing red while blocked, and otherwise white for one's own.
    fn halo(&self, clock_s: f32) -> Option<Colour> {
        if !self.is_alarmed() {
            return self.is_own.then_some(Colour::WHITE);
        }
        let calm = if self.is_own { Colour::WHITE } else { palette::INK };
        Some(palette::ALARM.mix(calm, 0.25 + 0.25 * (clock_s * TAU * 2.0).sin()))
    }

    fn taper_start(&self) -> f32 {
        (self.spine.length() - TAPER_CELLS).max(0.0)
    }

    fn width_at(&self, distance: f32) -> f32 {
        let tapered = ((distance - self.taper_start()) / TAPER_CELLS).clamp(0.0, 1.0);
        BODY_WIDTH * self.size * (1.0 - (1.0 - TIP_SHARE) * tapered)
    }

    /// Lines and their widths. A line has one width, so the tail is many, each a little thinner.
    fn pieces(&self, stretches: &[Range<f32>], shot: &Shot) -> Vec<(Vec<Point>, f32)> {
        let steps = (shot.cell_px / 3.0).clamp(3.0, 32.0).round();
        let cut = |step: u8| self.taper_start() + TAPER_CELLS * f32::from(step) / steps;
        let parts = (0..steps as u8).map(|step| cut(step)..cut(step + 1));
        let mut pieces = Vec::new();
        for part in std::iter::once(0.0..self.taper_start()).chain(parts) {
            for stretch in stretches {
                let shown = part.start.max(stretch.start)..part.end.min(stretch.end);
                if !shown.is_empty() {
                    pieces.push((self.spine.line(shown), self.width_at(part.end)));
                }
            }
        }
        pieces
    }

    /// Spots keep their distance from the head, which shows that the whole body moves.
    fn draw_spots(&self, scene: &mut Scene, stretches: &[Range<f32>], colour: Colour) {
        for stretch in stretches {
            let first = (stretch.start / SPOT_SPACING_CELLS) as u32 + 1;
            let spots = (first..).map(|spot| spot as f32 * SPOT_SPACING_CELLS);
            for distance in spots.take_while(|&distance| distance < stretch.end) {
                let size = self.width_at(distance) * ease(self.spine.length() - distance);
                let centre = self.spine.at(distance) + TOWARDS_LIGHT * 0.05 * size;
                let along = self.spine.at(distance + 0.2) - self.spine.at(distance - 0.2);
                let spot = Transform::at(centre).rotated(along.angle()).scaled(size);
                let corners = [(0.4, 0.0), (0.0, 0.22), (-0.4, 0.0), (0.0, -0.22)];
                scene.polygon(corners.map(|corner| spot.apply(corner)), colour);
            }
        }
    }

    /// Draws about the middle of the head, with x ahead.
    fn draw_face(&self, scene: &mut Scene, detailed: bool, clock_s: f32) {
        if self.is_alarmed() {
            scene.rounded_rect(Rect::around((0.55, 0.0), (0.15, 1.0)), 0.075, palette::ALARM);
        } else if detailed && !self.snake.is_away() {
            self.draw_tongue(scene, clock_s);
        }
        for side in [-1.0, 1.0] {
            let eye = Point::new(0.12, 0.25 * side);
            if self.snake.is_away() {
                let lid = [(0.0, -0.13), (0.08, -0.05), (0.08, 0.05), (0.0, 0.13)];
                scene.line(lid.map(|point| eye + point), 0.08, palette::INK);
                continue;
            }
            scene.circle(eye, 0.245, palette::INK.faded(0.55));
            scene.circle(eye, 0.21, Colour::WHITE);
            let pupil_radius = if self.is_blocked { 0.08 } else { 0.125 };
            scene.circle(eye + (0.09, 0.0), pupil_radius, palette::INK);
        }
    }

    fn draw_tongue(&self, scene: &mut Scene, clock_s: f32) {
        // It is out for an eighth of every three seconds, and no two snakes keep time.
        let phase = (clock_s / 3.0 + f32::from(self.snake.colour()) * 0.382).fract() * 8.0;
        if phase < 1.0 {
            let out = (phase * PI).sin();
            let fork = Point::new(HEAD_RADIUS + 0.25 * out, 0.0);
            let tip = |side: f32| fork + Point::new(0.15, 0.1 * side) * out;
            let tongue = Colour::hex(0xff6b81);
            scene.line([Point::new(HEAD_RADIUS, 0.0), fork, tip(1.0)], 0.07, tongue);
            scene.line([fork, tip(-1.0)], 0.07, tongue);
        }
    }
}
