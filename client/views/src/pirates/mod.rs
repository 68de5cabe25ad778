//! How Pirates looks and sounds.

mod bursts;
mod coast;
mod islands;
mod sea;
mod sloop;

use tickwire_client::Sight;
use tickwire_games::pirates::Pirates;
use tickwire_ui::{
    Colour, Controls, Device, Frame, Hint, Input, Point, Rank, Rect, Scene, Shell, Transform, View,
};

use self::islands::Isle;
use crate::ships::theme::{Burst, Cue, Setting, Theme, Tracer};
use crate::ships::{
    self, ShipsView, figure::Figure, particles::Particles, thumbs::Grip, trail::Trail,
};

/// In units a second. A faster ship leaves no wider a wake.
const FULL_WAKE_SPEED: f32 = 150.0;

/// Draws Pirates, and steers it with the pointer, keys, a gamepad or a finger.
#[derive(Debug, Default)]
pub struct PiratesView(ShipsView<Ocean>);

impl View<Pirates> for PiratesView {
    const GOAL: &str = "Sink the most ships, and stay afloat";
    const SCORE: &str = "Sunk / lost";
    const SHELL: Shell = crate::SHELL;
    const KEYS: &[Hint] = &[
        Hint::new("Pointer", "steer"),
        Hint::new("W or ↑", "sail"),
        Hint::new("Click", "fire"),
        Hint::new("Drag", "sail").on(Device::Touch),
        Hint::new("Tap", "fire").on(Device::Touch),
        Hint::new("Left-stick", "sail").on(Device::Gamepad),
        Hint::new("Right-stick", "aim").on(Device::Gamepad),
        Hint::new("A or RT", "fire").on(Device::Gamepad),
    ];
    const READS: &[Device] = &[Device::Touch, Device::Gamepad];

    fn draw(&mut self, frame: Frame<Pirates>) {
        self.0.draw(frame);
    }

    fn input(&mut self, input: Input, controls: &mut Controls<Pirates>) {
        self.0.input(input, controls);
    }

    fn steer(&mut self, controls: &mut Controls<Pirates>) {
        self.0.steer(controls);
    }

    fn ranking(&self, sight: &Sight<Pirates>) -> Option<Vec<Rank>> {
        Some(ships::ranking(sight))
    }
}

#[derive(Debug, Default)]
struct Ocean {
    /// The scenery seed of the world that `isles` are of.
    charted: Option<u64>,
    isles: Vec<Isle>,
}

impl Theme for Ocean {
    const VERB: &str = "sank";
    const GRIP: Grip = Grip::DragAndTap;

    fn draw_backdrop(
        &mut self,
        scene: &mut Scene,
        &Setting { world, shot, clock_s, .. }: &Setting,
    ) {
        if self.charted.replace(world.scenery_seed()) != Some(world.scenery_seed()) {
            self.isles = world.islands().iter().map(Isle::new).collect();
        }
        scene.transformed(shot.to_screen, |scene| {
            sea::draw(scene, shot.visible, clock_s);
            for isle in self.isles.iter().filter(|isle| isle.is_in(shot.visible)) {
                isle.draw_water(scene, clock_s);
            }
        });
    }

    fn draw_terrain(&self, scene: &mut Scene, &Setting { bounds, shot, clock_s, .. }: &Setting) {
        for isle in self.isles.iter().filter(|isle| isle.is_in(shot.visible)) {
            isle.draw_land(scene, shot.visible, shot.to_screen.scale(), clock_s);
        }
        sea::draw_edge(scene, bounds, shot.visible, clock_s);
    }

    fn draw_chart(&self, scene: &mut Scene, bounds: Rect) {
        scene.rect(bounds, sea::WATER.mix(Colour::BLACK, 0.3));
        self.isles.iter().for_each(|isle| isle.draw_chart(scene));
    }

    fn draw_trail(scene: &mut Scene, figure: &Figure, trail: &Trail) {
        for (length_s, spread) in [(1.6, 2.2), (1.15, 1.3), (0.75, 0.6), (0.4, 0.1)] {
            let wake = trail.ribbon(length_s, |it| {
                let width = (0.5 + spread * it.age) * (1.0 - it.age * it.age);
                figure.radius() * width * (it.speed / FULL_WAKE_SPEED).min(1.0)
            });
            scene.polygon(wake, sea::FOAM.faded((0.13 - 0.035 * spread) * (1.0 - figure.ruin)));
        }
    }

    fn draw_ship(scene: &mut Scene, figure: &Figure, setting: &Setting) {
        sloop::draw(scene, figure, setting.shot.to_screen.scale(), setting.clock_s);
    }

    fn draw_shot(scene: &mut Scene, tracer: &Tracer) {
        // The ball is lobbed: it grows, and its shadow falls away, towards the top of its arc.
        let height = (4.0 * tracer.progress * (1.0 - tracer.progress)).max(0.0);
        let shadow = tracer.at + Point::new(0.5, 0.8) * (4.0 + 14.0 * height);
        scene.circle(shadow, 4.0, Colour::BLACK.faded(0.22));
        let size = 4.5 + 1.5 * height;
        scene.transformed(Transform::at(tracer.at).rotated(tracer.radians), |scene| {
            let smoke = [(0.0, size), (-tracer.flown.min(70.0), 0.0), (0.0, -size)];
            scene.polygon(smoke, tracer.colour.mix(Colour::WHITE, 0.6).faded(0.5));
            scene.circle(Point::ZERO, size, Colour::hex(0x14161b));
        });
        scene.circle(tracer.at - (1.5, 1.7), 1.6, Colour::hex(0x9aa3b2));
    }

    fn shed(figure: &Figure, above: &mut Particles) {
        bursts::shed(figure, above);
    }

    fn burst(cue: Cue) -> Burst {
        bursts::of(cue)
    }
}
