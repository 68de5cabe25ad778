//! How Sandbox looks, sounds and is played.
//!
//! Everything is drawn from the predicted state: bodies that touch must be seen at one moment.

mod art;
mod bar;
mod cues;
mod figures;
mod floor;
mod ghost;
mod hand;
mod levers;
mod panels;
mod ruts;
mod turrets;

use tickwire_client::Sight;
use tickwire_games::sandbox::{Bearing, Sandbox};
use tickwire_sim::geometry::{Fixed, Vec2};
use tickwire_ui::{Controls, Device, Frame, Hint, Input, Point, Rank, Rect, Shell, View};

use self::{
    cues::Cues, figures::Figures, hand::Hand, levers::Levers, ruts::Ruts, turrets::Turrets,
};
use crate::ships::{hud::Hud, pace::Pace, palette};

/// The view's units in a metre. One is about a pixel.
const METRE: f32 = 25.0;
/// The diagonal of the free area, in units: a larger window shows no more.
const SPAN: f32 = 1150.0;
/// On a phone, a crate stays large enough for a finger.
const MIN_SCALE: f32 = 0.62;
/// The camera passes the walls by this, so that a vehicle there is not under the bar.
const OVERSHOOT: f32 = 150.0;
/// How far outside the window a piece can be and still reach into it.
const OVERHANG: f32 = 70.0;

/// Draws Sandbox, and plays it with keys and the pointer, fingers or a gamepad.
#[derive(Debug, Default)]
pub struct SandboxView {
    cues: Cues,
    figures: Figures,
    hand: Hand,
    levers: Levers,
    pace: Pace,
    ruts: Ruts,
    turrets: Turrets,
}

impl View<Sandbox> for SandboxView {
    const GOAL: &str = "Build what you like, and drive it about";
    const SCORE: &str = "Built";
    const SHELL: Shell = crate::SHELL;
    const KEYS: &[Hint] = &[
        Hint::new("W A S D", "drive"),
        Hint::new("Right-button", "face"),
        Hint::new("Click", "build, fire or let go"),
        Hint::new("Wheel", "weld point"),
        Hint::new("E", "hook"),
        Hint::new("R Click", "remove"),
        Hint::new("Tap", "use the tool").on(Device::Touch),
        Hint::new("Tap-again", "weld point").on(Device::Touch),
        Hint::new("Left-stick", "drive").on(Device::Gamepad),
        Hint::new("Right-stick", "point").on(Device::Gamepad),
        Hint::new("A or RT", "use").on(Device::Gamepad),
        Hint::new("LB RB", "tool").on(Device::Gamepad),
        Hint::new("← →", "weld point").on(Device::Gamepad),
        Hint::new("↓", "reverse").on(Device::Gamepad),
    ];
    const READS: &[Device] = &[Device::Touch, Device::Gamepad];

    fn draw(&mut self, frame: Frame<Sandbox>) {
        let Frame { scene, sight, area, elapsed_s, clock_s, effects, camera, .. } = frame;
        let Frame { jumped, device, fingers, banner, .. } = frame;
        let stride = self.pace.follow(sight, elapsed_s, jumped);
        if stride.is_cut {
            (self.cues, self.figures, self.ruts, self.turrets) = Default::default();
        }
        let size = point(sight.assets.bounds().max());
        let bounds = Rect::new(0.0, 0.0, size.x, size.y);
        self.figures.follow_vehicles(sight, stride);
        let places = self.figures.vehicles().map(|(seat, figure)| (seat, figure.at()));
        let scale = (area.size().length() / SPAN).max(MIN_SCALE);
        let shot = camera.follow(bounds.inset(-OVERSHOOT), scale, places);
        let near = shot.visible.inset(-OVERHANG);
        self.figures.follow_pieces(sight, stride, near);
        (self.hand.to_screen, self.hand.device, self.hand.area) = (shot.to_screen, device, area);

        let (game, figures) = (sight.predicted.after, &self.figures);
        self.ruts.follow(figures, near, elapsed_s);
        self.turrets.follow(sight, figures, self.hand.target(), effects, elapsed_s);
        self.cues.advance(near, elapsed_s);
        self.cues.follow(scene, sight, &shot, figures, effects);
        self.cues.hum(scene, &shot, &self.turrets, clock_s);
        scene.transformed(shot.to_screen, |scene| {
            floor::draw(scene, sight.assets, bounds, &shot);
            self.ruts.draw(scene);
            art::draw_all(scene, game, figures, near, shot.to_screen.scale());
            self.turrets.draw(scene, clock_s);
            self.cues.particles.draw(scene);
            ghost::draw(scene, sight, figures, &self.hand, clock_s);
        });

        let hud = Hud::new(area, device);
        panels::draw_names(scene, sight, figures, &shot, hud.scale());
        scene.transformed(hud.to_screen, |scene| {
            if banner.is_none() {
                let map = panels::draw_map(scene, hud, game, figures, (bounds, &shot));
                self.hand.panels_px =
                    [map, panels::draw_count(scene, hud, sight)].map(|it| hud.to_px(it));
            }
            self.hand.slots_px = bar::draw(scene, hud, sight, &self.hand);
            self.cues.draw_notice(scene, hud);
        });
        self.levers.place(area, self.hand.slots_px.first().map(|slot| slot.1));
        if hud.is_touched && sight.seat.is_some() {
            self.levers.draw(scene, fingers);
        }
    }

    fn input(&mut self, input: Input, controls: &mut Controls<Sandbox>) {
        if !self.levers.takes(input) {
            self.hand.input(input, controls, &self.figures);
        }
        // Movements are frequent, so they are handled once in each frame.
        if !matches!(
            input,
            Input::PointerMove { .. } | Input::FingerMove { .. } | Input::Lean { .. }
        ) {
            self.steer(controls);
        }
    }

    fn steer(&mut self, controls: &mut Controls<Sandbox>) {
        self.hand.follow(controls, &self.figures);
        let aim = self.hand.aim(controls.sight, &self.figures);
        self.levers.steer(controls, &self.hand, aim);
    }

    /// By how much of what each has built still stands.
    fn ranking(&self, sight: &Sight<Sandbox>) -> Option<Vec<Rank>> {
        let game = sight.confirmed.after;
        let scores = game.drivers().iter().map(|it| (game.built_by(it.seat).count(), it.seat));
        let mut scores = Vec::from_iter(scores);
        crate::rank(&mut scores, |&(built, _)| -(built as i64));
        let rank = |(built, seat)| Rank::new(seat, palette::of_seat(seat), built);
        Some(scores.into_iter().map(rank).collect())
    }
}

fn point(metres: Vec2) -> Point {
    Point::from(metres.to_f32()) * METRE
}

/// To the nearest centimetre.
fn metres(point: Point) -> Vec2 {
    let axis = |units: f32| Fixed::ratio((units / METRE * 100.0).round() as i32, 100);
    Vec2::new(axis(point.x), axis(point.y))
}

fn bearing(way: Point) -> Bearing {
    Bearing(way.angle().to_degrees().round().rem_euclid(360.0) as u16)
}
