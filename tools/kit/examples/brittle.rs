//! A game with a bug, to see what a crash does: X shares the sweets among nobody.

use serde::{Deserialize, Serialize};
use tickwire::ui::{Colour, Controls, Frame, Hint, Input, Key, View};
use tickwire::{Event, Game, Invalid, Step};

/// How many sweets each child has had.
#[derive(Clone, Serialize, Deserialize)]
pub struct Brittle(pub u32);

impl Game for Brittle {
    const NAME: &str = "brittle";
    type Settings = ();
    type Command = u32; // How many children share a dozen sweets.
    type Assets = ();
    type Effect = ();

    fn new(_: &(), _seed: u64) -> Result<(Self, ()), Invalid> {
        Ok((Brittle(0), ()))
    }

    fn step(&mut self, step: &mut Step<Self>) {
        for event in step.events() {
            if let Event::Do { command, .. } = *event {
                self.0 = self.0.saturating_add(12 / command);
            }
        }
    }
}

#[derive(Default)]
struct Count;

impl View<Brittle> for Count {
    const KEYS: &[Hint] = &[
        Hint::new("S", "share among four"),
        Hint::new("X", "among nobody"),
    ];

    fn input(&mut self, input: Input, controls: &mut Controls<Brittle>) {
        match input.pressed() {
            Some(Key::S) => controls.send(4),
            Some(Key::X) => controls.send(0),
            _ => {}
        }
    }

    fn draw(&mut self, frame: Frame<Brittle>) {
        let words = format!("{} sweets each", frame.sight.predicted.after.0);
        frame
            .scene
            .text(words, frame.area.centre(), 48.0, Colour::WHITE)
            .centred();
    }
}

fn main() -> std::process::ExitCode {
    tickwire::app::<Brittle>().view::<Count>().run()
}
