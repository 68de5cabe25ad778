//! A client with a carrier and the system's clock. It is polled, so it needs no async runtime.

use std::ops::{Deref, DerefMut};

use tickwire_protocol::{Header, Impairment};
use tickwire_sim::dynamic::DynGame;
use tickwire_sim::{Game, Invalid, Plain};

use crate::sockets::{Sockets, now};
use crate::{Address, Carrier, Client, Options, random};

/// A [`Client`], which it dereferences to, with its link to a relay. Nothing in it blocks, but
/// for [`close`](Self::close) and dropping it.
#[doc(alias = "P2PSession", alias = "SpectatorSession", alias = "QuantumRunner")]
pub struct Connection<G: ?Sized = dyn DynGame> {
    client: Client<G>,
    carrier: Box<dyn Carrier + Send + Sync>,
}

impl<G: Game> Connection<G> {
    /// Starts connecting to the game's default room at `address`, such as `"localhost"`, or to the
    /// room of a link.
    pub fn open(address: &str) -> Result<Self, Invalid> {
        let seed = u32::from_le_bytes(random().map_err(Invalid::new)?);
        let address: Address = address.parse()?;
        let mut header = Header::for_game::<G>(&Plain::default(), seed.into())?;
        header.room = address.room().cloned().unwrap_or(header.room);
        Self::with_options(address, Options::with_random_secret(header)?)
    }

    /// Starts connecting. It fails only if the game refuses the settings; what comes of the
    /// connection shows in [`Client::status`].
    pub fn with_options(address: Address, mut options: Options) -> Result<Self, Invalid> {
        if let Some(ticket) = address.ticket().filter(|_| options.ticket.is_none()) {
            options.set_ticket(ticket.clone());
        }
        Ok(Self::new(Client::new(options, now())?, Sockets::new(address)))
    }
}

impl<G: ?Sized> Connection<G> {
    /// Starts connecting a new client over any carrier, such as [`Sockets`].
    pub fn new(mut client: Client<G>, carrier: impl Carrier + Send + Sync + 'static) -> Self {
        client.core.restart_clock(now());
        Self { client, carrier: Box::new(carrier) }
    }

    /// Makes the link worse than it is, to try a game on a bad network. Call it before updating.
    pub fn impair(&mut self, impairment: Impairment) {
        self.carrier.impair(impairment);
    }

    /// Sends, receives and runs the ticks that are due. Call it once a frame, between reading
    /// input and drawing.
    #[doc(alias = "advance_frame", alias = "poll_remote_clients")]
    pub fn update(&mut self) {
        self.flush();
        self.client.receive_from(&mut *self.carrier, now());
        self.client.update(now);
        self.flush();
    }

    /// Sends at once what would otherwise wait for the next update.
    pub fn flush(&mut self) {
        self.client.flush_to(&mut *self.carrier, now());
    }

    /// Says goodbye, and waits up to a second for its last commands to run. Dropping does the same. A
    /// browser cannot wait, so there it is better to [`quit`](Client::quit) and go on updating.
    pub fn close(&mut self) {
        self.client.quit();
        #[cfg(not(target_family = "wasm"))]
        {
            use std::time::Duration;
            let deadline = now() + Duration::from_secs(1);
            while !self.status().has_ended() {
                if now() >= deadline {
                    self.client.core.give_up_goodbye();
                }
                std::thread::sleep(Duration::from_millis(1));
                self.update();
            }
        }
        self.flush();
    }
}

impl Options {
    /// The options for a player with a screen, who is new to the room.
    pub fn with_random_secret(header: Header) -> Result<Self, Invalid> {
        Ok(Self::new(header, random().map_err(Invalid::new)?))
    }
}

impl<G: ?Sized> Deref for Connection<G> {
    type Target = Client<G>;

    fn deref(&self) -> &Client<G> {
        &self.client
    }
}

impl<G: ?Sized> DerefMut for Connection<G> {
    fn deref_mut(&mut self) -> &mut Client<G> {
        &mut self.client
    }
}

impl<G: ?Sized> Drop for Connection<G> {
    fn drop(&mut self) {
        // The game may be what panicked, so it is not run again. In wasm nothing is dropped
        // during a panic, but one that was survived counts for ever.
        if cfg!(target_family = "wasm") || !std::thread::panicking() {
            self.close();
        }
    }
}
