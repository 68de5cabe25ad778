//! Tug of war, with no window: even seats pull one way, and odd seats the other.

use serde::{Deserialize, Serialize};
use tickwire::{Event, Game, Invalid, Step};

/// Where the middle of the rope is, and how many rounds each team has won.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tug {
    rope: i32,
    wins: [u32; 2],
}

impl Game for Tug {
    const NAME: &str = "tug";
    type Settings = ();
    type Command = u8; // How hard to pull, up to 3.
    type Assets = ();
    type Effect = ();

    fn new(_: &(), _seed: u64) -> Result<(Self, ()), Invalid> {
        Ok((Tug::default(), ()))
    }

    fn step(&mut self, step: &mut Step<Self>) {
        for event in step.events() {
            if let Event::Do { seat, command } = *event {
                let pull = i32::from(command.min(3)) * [-1, 1][seat.index() % 2];
                self.rope = self.rope.saturating_add(pull);
            }
        }
        if self.rope.unsigned_abs() >= 10 {
            let wins = &mut self.wins[usize::from(self.rope > 0)];
            *wins = wins.saturating_add(1);
            self.rope = 0;
        }
    }
}

fn main() -> std::process::ExitCode {
    tickwire::app::<Tug>().run()
}
