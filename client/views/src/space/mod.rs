//! How Space looks and sounds.

mod bursts;
mod craft;
mod picker;
mod sky;

use tickwire_client::Sight;
use tickwire_games::ships::Class;
use tickwire_games::space::Space;
use tickwire_sim::Plain;
use tickwire_ui::{
    Colour, Controls, Device, Frame, Hint, Input, Rank, Rect, Scene, Shell, Transform, View,
};

use crate::ships::theme::{Burst, Choice, Cue, Setting, Theme, Tracer};
use crate::ships::{
    self, ShipsView, figure::Figure, hud::Hud, particles::Particles, thumbs::Grip, trail::Trail,
};

/// Draws Space, and steers it with the pointer, keys, a gamepad or two thumbs.
#[derive(Debug, Default)]
pub struct SpaceView(ShipsView<Cosmos>);

impl View<Space> for SpaceView {
    const GOAL: &str = "Shoot down the most ships";
    const SCORE: &str = "Kills / deaths";
    const SHELL: Shell = crate::SHELL;
    const KEYS: &[Hint] = &[
        Hint::new("Pointer or A D", "turn"),
        Hint::new("W or ↑", "thrust"),
        Hint::new("Click or Space", "fire"),
        Hint::new("1-4", "ship"),
        Hint::new("Stick", "fly").on(Device::Gamepad),
        Hint::new("A or RT", "fire").on(Device::Gamepad),
        Hint::new("LB RB", "ship").on(Device::Gamepad),
    ];
    const READS: &[Device] = &[Device::Touch, Device::Gamepad];

    fn draw(&mut self, frame: Frame<Space>) {
        self.0.draw(frame);
    }

    fn input(&mut self, input: Input, controls: &mut Controls<Space>) {
        self.0.input(input, controls);
    }

    fn steer(&mut self, controls: &mut Controls<Space>) {
        self.0.steer(controls);
    }

    fn join_data(&self, _local: u8) -> Option<Plain> {
        self.0.join_data()
    }

    fn ranking(&self, sight: &Sight<Space>) -> Option<Vec<Rank>> {
        Some(ships::ranking(sight))
    }
}

#[derive(Debug, Default)]
struct Cosmos;

impl Theme for Cosmos {
    const VERB: &str = "destroyed";
    const GRIP: Grip = Grip::StickAndTrigger;

    fn draw_backdrop(&mut self, scene: &mut Scene, setting: &Setting) {
        // Each match looks out on another part of the sky.
        let [x, y, ..] = setting.world.scenery_seed().to_le_bytes();
        let eye = setting.shot.visible.centre() + (f32::from(x) * 200.0, f32::from(y) * 200.0);
        sky::draw(scene, eye, setting.clock_s);
    }

    fn draw_terrain(&self, scene: &mut Scene, setting: &Setting) {
        sky::draw_fence(scene, setting.bounds, setting.shot.visible, setting.clock_s);
    }

    fn draw_chart(&self, scene: &mut Scene, bounds: Rect) {
        scene.rect(bounds, sky::VOID);
    }

    fn draw_trail(scene: &mut Scene, figure: &Figure, trail: &Trail) {
        for (length_s, width) in [(0.7, 0.38), (0.35, 0.2)] {
            let exhaust = trail.ribbon(length_s, |it| {
                figure.radius() * width * (0.15 + 0.85 * it.thrust) * (1.0 - it.age)
            });
            scene.polygon(exhaust, figure.colour().faded(0.2 * (1.0 - figure.ruin)));
        }
    }

    fn draw_ship(scene: &mut Scene, figure: &Figure, setting: &Setting) {
        craft::draw(scene, figure, setting.shot.to_screen.scale(), setting.clock_s);
    }

    fn draw_shot(scene: &mut Scene, tracer: &Tracer) {
        let (length, width) = match tracer.class {
            Class::Scout => (18.0, 2.2),
            Class::Gunship => (11.0, 5.0),
            Class::Lancer => (95.0, 3.2),
            Class::Fighter | Class::Sloop => (30.0, 3.0),
        };
        let (tail, light) = (-tracer.flown.min(length), (1.0 - tracer.progress) * 6.0);
        scene.transformed(Transform::at(tracer.at).rotated(tracer.radians), |scene| {
            let bolt = |width: f32, tail: f32| {
                Rect::new(tail - width, -width, 2.0 * width - tail, 2.0 * width)
            };
            scene.faded(light, |scene| {
                scene.rounded_rect(bolt(width * 1.9, tail), 99.0, tracer.colour.faded(0.25));
                scene.rounded_rect(bolt(width * 0.95, tail), 99.0, tracer.colour);
                scene.rounded_rect(bolt(width * 0.45, tail * 0.8), 99.0, Colour::WHITE);
            });
        });
    }

    fn draw_cards(
        scene: &mut Scene,
        hud: Hud,
        classes: &[Class],
        choice: Choice,
    ) -> Vec<(Class, Rect)> {
        picker::draw(scene, hud, classes, choice)
    }

    fn shed(figure: &Figure, above: &mut Particles) {
        bursts::shed(figure, above);
    }

    fn burst(cue: Cue) -> Burst {
        bursts::of(cue)
    }
}
