//! A game in a frame loop of its own, as in Bevy or macroquad. A terminal stands in for the engine.
//!
//! It plays for six seconds on the relay that its argument names, or else on one of its own.

use serde::{Deserialize, Serialize};
use std::{error::Error, io::Write, path::Path, time::Duration};
use tickwire::client::{Connection, Status};
use tickwire::{Event, Game, Invalid, Name, Seat, Step, relay::Relay};

/// A bell that anybody can ring, and how often it has rung.
#[derive(Clone, Serialize, Deserialize)]
pub struct Bell {
    rings: u32,
}

/// What the engine plays once.
#[derive(Clone, PartialEq)]
pub enum Sound {
    /// The player in this seat rang the bell.
    Ding(Seat),
    /// This player joined.
    Fanfare(Name),
}

impl Game for Bell {
    const NAME: &str = "bell";
    type Settings = ();
    type Command = ();
    type Assets = ();
    type Effect = Sound;

    fn new(_: &(), _seed: u64) -> Result<(Self, ()), Invalid> {
        Ok((Bell { rings: 0 }, ()))
    }

    fn step(&mut self, step: &mut Step<Self>) {
        for event in step.events() {
            match event {
                Event::Join { name, .. } => step.emit(Sound::Fanfare(name.clone())),
                Event::Do { seat, .. } => {
                    self.rings = self.rings.saturating_add(1);
                    step.emit_for(*seat, Sound::Ding(*seat));
                }
                _ => {}
            }
        }
    }
}

/// One frame: input, then the update, then everything that there is to show.
pub fn frame(
    connection: &mut Connection<Bell>,
    rings: bool,
    screen: &mut impl Write,
    reports: &Path,
) -> Result<(), Box<dyn Error>> {
    if rings && let Err(refusal) = connection.send(&()) {
        writeln!(screen, "{refusal}")?;
    }
    connection.update();

    for sound in connection.take_effects() {
        match sound {
            Sound::Ding(seat) => writeln!(screen, "ding from seat {seat}")?,
            Sound::Fanfare(name) => writeln!(screen, "a fanfare for {name}")?,
        }
    }
    while let Some(notice) = connection.poll_notice() {
        writeln!(screen, "{notice}")?;
    }
    if let Some(desync) = connection.poll_desync() {
        let file = reports.join(format!("bell-desync-{}.jsonl", desync.tick()));
        std::fs::write(file, desync.to_text())?;
    }
    if let Some(sight) = connection.sight() {
        write!(screen, "{} rings\r", sight.predicted.after.rings)?;
    }
    match connection.status() {
        Status::Failed(failure) => Err(failure.into()),
        _ => Ok(screen.flush()?),
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let own_relay;
    let address = match std::env::args().nth(1) {
        Some(address) => address,
        None => {
            own_relay = Relay::start(Default::default())?;
            own_relay.listen_address().to_string()
        }
    };
    let mut connection = Connection::<Bell>::open(&address)?;
    connection.sit("ada".parse()?);

    let mut screen = std::io::stdout();
    for count in 1..=360 {
        let rings = count % 50 == 0;
        frame(&mut connection, rings, &mut screen, Path::new("."))?;
        std::thread::sleep(Duration::from_secs(1) / 60);
    }
    Ok(writeln!(screen)?)
}
