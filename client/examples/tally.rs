//! A game on the client crate alone, in a frame loop of its own: natively, or in a browser.
//!
//! Each player adds 1, 2 and 3 to a total. `tally.html` and `tally.js` are the page for the wasm.

use std::error::Error;

use serde::{Deserialize, Serialize};
use tickwire_client::sim::{Event, Game, Invalid, Step};
use tickwire_client::{Connection, Status};
#[cfg(target_family = "wasm")]
use wasm_bindgen::prelude::wasm_bindgen;

#[derive(Clone, Serialize, Deserialize)]
struct Tally(u32);

impl Game for Tally {
    const NAME: &str = "tally";
    type Settings = ();
    type Command = u8;
    type Assets = ();
    type Effect = ();

    fn new(_: &(), _seed: u64) -> Result<(Self, ()), Invalid> {
        Ok((Tally(0), ()))
    }

    fn step(&mut self, step: &mut Step<Self>) {
        for event in step.events() {
            if let Event::Do { command, .. } = *event {
                self.0 = self.0.saturating_add(command.into());
            }
        }
    }
}

/// What the frame loop holds.
#[cfg_attr(target_family = "wasm", wasm_bindgen)]
pub struct Player {
    connection: Connection<Tally>,
    sent: u8,
}

#[cfg_attr(target_family = "wasm", wasm_bindgen)]
impl Player {
    /// Starts connecting to the relay at `address`.
    pub fn open(address: &str) -> Result<Self, String> {
        let mut connection = Connection::open(address).map_err(|why| why.to_string())?;
        connection.sit("ada".parse().expect("that is a name"));
        Ok(Self { connection, sent: 0 })
    }

    /// Runs one frame, and returns what to show.
    pub fn frame(&mut self) -> String {
        if self.sent < 3 && self.connection.send(&(self.sent + 1)).is_ok() {
            self.sent += 1;
        }
        self.connection.update();
        match (self.connection.status(), self.connection.sight()) {
            (Status::Failed(failure), _) => failure.to_string(),
            (_, Some(sight)) => {
                format!("{} over {}", sight.confirmed.after.0, self.connection.stats().carrier)
            }
            (_, None) => "connecting".into(),
        }
    }
}

/// In a browser the page runs the loop instead.
fn main() -> Result<(), Box<dyn Error>> {
    if cfg!(not(target_family = "wasm")) {
        let mut player = Player::open(&std::env::args().nth(1).unwrap_or("localhost".into()))?;
        for _ in 0..20 {
            println!("{}", player.frame());
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
    }
    Ok(())
}
