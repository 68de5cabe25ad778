//! A client on real sockets. They are polled, so the caller needs no async runtime.

mod address;
mod carrier;
mod http;
mod race;
mod route;
#[cfg(feature = "webtransport")]
mod secure;
mod tcp;
mod udp;
mod websocket;

use std::io;
use std::ops::{Deref, DerefMut};
use std::time::{Duration, Instant};

use tickwire_protocol::{Header, Impairment, Time};
use tickwire_sim::{Game, Invalid, Plain};

use crate::{Client, Options, Status, Transmit};
pub use address::Address;
pub use carrier::Carrier;
pub use http::exchange;
pub use route::Route;

/// How long dropping a connection waits for the relay to hear the goodbye.
const GOODBYE_TIME: Duration = Duration::from_secs(1);
/// The most messages taken in one update, so that a flood cannot hold the frame.
const MESSAGES_PER_UPDATE: usize = 50_000;

/// A [`Client`], which it dereferences to, with its link to a relay. Nothing in it blocks, but
/// for [`close`](Self::close) and dropping it.
pub struct Connection<G: Game> {
    client: Client<G>,
    route: Box<dyn Route>,
    carrier: Option<Box<dyn Carrier>>,
    impairment: Impairment,
    started: Instant,
}

impl<G: Game> Connection<G> {
    /// Starts connecting to the game's default room at `address`, such as `"localhost"`, or to the
    /// room of a link.
    pub fn open(address: &str) -> Result<Self, Invalid> {
        let seed = getrandom::u32().map_err(Invalid::new)?;
        let address: Address = address.parse()?;
        let mut header = Header::for_game::<G>(&Plain::default(), seed.into())?;
        header.room = address.room().cloned().unwrap_or(header.room);
        Self::with_options(address, Options::with_random_secret(header)?)
    }

    /// Starts connecting. It fails only if the game refuses the settings; what comes of the
    /// connection shows in [`Client::status`].
    pub fn with_options(address: Address, options: Options) -> Result<Self, Invalid> {
        Self::through(Box::new(address), options)
    }

    #[doc(hidden)]
    pub fn through(route: Box<dyn Route>, options: Options) -> Result<Self, Invalid> {
        let mut client = Client::new(options, Time::ZERO)?;
        client.name_relay(&route);
        Ok(Self {
            client,
            route,
            carrier: None,
            impairment: Impairment::default(),
            started: Instant::now(),
        })
    }

    /// Makes the link worse than it is, to try a game on a bad network. Call it before updating.
    pub fn impair(&mut self, impairment: Impairment) {
        self.impairment = impairment;
    }

    /// Sends, receives and runs the ticks that are due. Call it once a frame, between reading
    /// input and drawing.
    pub fn update(&mut self) {
        self.flush();
        if let Err(error) = self.receive() {
            self.lose(&error);
        }
        let started = self.started;
        self.client.update(|| Time::ZERO + started.elapsed());
        if let Some(notice) = self.route.tend(&mut || self.client.poll_checkpoint()) {
            self.client.notify(notice);
        }
        self.flush();
    }

    /// Says goodbye, and waits up to a second for that to be heard. Dropping does the same.
    pub fn close(&mut self) {
        self.client.quit();
        let deadline = Instant::now() + GOODBYE_TIME;
        while !matches!(self.status(), Status::Left | Status::Failed(_)) {
            if Instant::now() >= deadline {
                self.lose(&io::ErrorKind::TimedOut.into());
            }
            std::thread::sleep(Duration::from_millis(1));
            self.update();
        }
        self.flush();
    }

    fn now(&self) -> Time {
        Time::ZERO + self.started.elapsed()
    }

    fn receive(&mut self) -> io::Result<()> {
        let now = self.now();
        let Some(carrier) = &mut self.carrier else { return Ok(()) };
        for _ in 0..MESSAGES_PER_UPDATE {
            let Some(message) = carrier.receive(now)? else { break };
            self.client.handle_message(&message, now);
        }
        Ok(())
    }

    /// Sends at once what would otherwise wait for the next update.
    pub fn flush(&mut self) {
        let now = self.now();
        while let Some(transmit) = self.client.poll_transmit() {
            match (transmit, &mut self.carrier) {
                (Transmit::Dial, _) => match self.dial(now) {
                    Ok(carrier) => self.carrier = Some(carrier),
                    Err(error) => self.lose(&error),
                },
                (Transmit::Message(lane, message), Some(carrier)) => {
                    carrier.send(lane, message, now)
                }
                (Transmit::Message(..), None) => {}
                (Transmit::HangUp, _) => {
                    self.flush_carrier(now);
                    self.carrier = None;
                    self.route.hang_up();
                }
            }
        }
        self.flush_carrier(now);
    }

    fn dial(&mut self, now: Time) -> io::Result<Box<dyn Carrier>> {
        match self.client.elsewhere() {
            Some(url) => self.route.dial_elsewhere(url, self.impairment, now),
            None => self.route.dial(self.impairment, now),
        }
    }

    fn flush_carrier(&mut self, now: Time) {
        let Some(carrier) = &mut self.carrier else { return };
        let (flushed, traffic) = (carrier.flush(now), carrier.take_traffic());
        self.client.handle_traffic(traffic);
        if let Err(error) = flushed {
            self.lose(&error);
        }
    }

    fn lose(&mut self, error: &io::Error) {
        self.carrier = None;
        let relay = self.client.elsewhere().map_or_else(|| self.route.to_string(), str::to_owned);
        self.client.handle_lost(format_args!("{relay}: {error}"), self.now());
    }
}

fn random() -> io::Result<u64> {
    getrandom::u64().map_err(io::Error::other)
}

impl Options {
    /// The options for a player with a screen, who is new to the room.
    pub fn with_random_secret(header: Header) -> Result<Self, Invalid> {
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(Invalid::new)?;
        Ok(Self::new(header, secret))
    }
}

impl<G: Game> Deref for Connection<G> {
    type Target = Client<G>;

    fn deref(&self) -> &Client<G> {
        &self.client
    }
}

impl<G: Game> DerefMut for Connection<G> {
    fn deref_mut(&mut self) -> &mut Client<G> {
        &mut self.client
    }
}

impl<G: Game> Drop for Connection<G> {
    fn drop(&mut self) {
        // The game may be what panicked, so it is not run again.
        if !std::thread::panicking() {
            self.close();
        }
    }
}
