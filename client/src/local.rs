//! One of the players on a client's connection.

use serde::Serialize;
use tickwire_protocol::wire::limits::SMALL_COMMAND_BYTES;
use tickwire_sim::{Game, Name, Plain, PlayerId, Seat};

use crate::outbox::Wish;
use crate::{Client, Refusal, Stats};

/// One of up to 16 players who share a connection, as at one keyboard. Each has a seat and an id
/// of their own, and together they have one vote on the state.
#[doc(alias = "couch", alias = "PlayerType::Local")]
pub struct LocalPlayer<'a, G: ?Sized> {
    client: &'a mut Client<G>,
    number: usize,
}

impl<G: ?Sized> Client<G> {
    /// Local player `number`. The client's own `sit`, `send`, `hold` and `seat` are those of 0.
    ///
    /// # Panics
    ///
    /// If `number` is not below [`PlayerId::MAX_LOCAL`].
    pub fn local(&mut self, number: u8) -> LocalPlayer<'_, G> {
        assert!(number < PlayerId::MAX_LOCAL, "a connection has {} players", PlayerId::MAX_LOCAL);
        LocalPlayer { client: self, number: number.into() }
    }
}

impl<G: Game> LocalPlayer<'_, G> {
    /// See [`Client::send`].
    pub fn send(&mut self, command: &G::Command) -> Result<(), Refusal> {
        self.send_plain(encode(command)?)
    }

    /// See [`Client::hold`].
    pub fn hold(&mut self, command: &G::Command) -> Result<(), Refusal> {
        self.hold_plain(encode(command)?)
    }
}

impl<G: ?Sized> LocalPlayer<'_, G> {
    /// See [`Client::sit`].
    pub fn sit(&mut self, name: Name) {
        self.wish(Wish::Sit(name, None));
    }

    /// The same with a value for the game, which finds it in [`Player::data`]. It has the limits of
    /// a command, and at most 1 KiB.
    ///
    /// [`Player::data`]: tickwire_sim::Player::data
    pub fn sit_with(&mut self, name: Name, data: &impl Serialize) -> Result<(), Refusal> {
        let data = encode(data)?;
        self.client.core.couch.outboxes[self.number].check(&data, SMALL_COMMAND_BYTES)?;
        self.wish(Wish::Sit(name, Some(data)));
        Ok(())
    }

    /// Gives up the seat, once the player's commands and orders so far have run.
    pub fn stand(&mut self) {
        self.wish(Wish::Stand);
    }

    /// Like `send`, for any type of game.
    pub fn send_plain(&mut self, command: Plain) -> Result<(), Refusal> {
        self.client.core.send(self.number, |outbox, tick| outbox.push(command, tick))
    }

    /// Like `hold`, for any type of game.
    pub fn hold_plain(&mut self, command: Plain) -> Result<(), Refusal> {
        self.client.core.send(self.number, |outbox, tick| outbox.hold(command, tick))
    }

    /// See [`Client::seat`].
    pub fn seat(&self) -> Option<Seat> {
        self.client.seats()[self.number]
    }

    /// The client's figures, with the counts of this player's commands alone.
    pub fn stats(&self) -> Stats {
        let mut stats = self.client.stats().clone();
        stats.count([self.client.core.couch.outboxes[self.number].counts]);
        stats
    }

    fn wish(&mut self, wish: Wish) {
        self.client.core.couch.outboxes[self.number].wish = wish;
    }
}

fn encode(value: &impl Serialize) -> Result<Plain, Refusal> {
    Plain::encode(value).map_err(Refusal::NotPlain)
}
