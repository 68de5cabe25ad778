//! What a client is made with.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use tickwire_protocol::wire::Identity;
use tickwire_protocol::{Checkpoint, Content, Header, Password, RelayKey, Ticket};
use tickwire_sim::{PlayerId, StateHash, Tick};

/// Which room to enter, as whom, and how to show it.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(alias = "SessionBuilder", alias = "SessionConfig")]
pub struct Options {
    /// The room, as it will be created if it is not open yet.
    pub header: Header,
    /// Quick play: the relay chooses a public room of the game with a free seat, or else opens one from
    /// `header`. It keeps a seat for each player who has asked to sit before the first update.
    pub quick: bool,
    /// A studio's word that this player may enter. [`set_ticket`](Self::set_ticket) also takes its room.
    pub ticket: Option<Ticket>,
    /// A saved game to create the room from, if it is not open yet.
    pub from: Option<Checkpoint>,
    /// The room's password. A room that is created with one admits nobody without it.
    pub password: Option<Password>,
    /// Random bytes, from which the player's key is made. Whoever has them is this player.
    pub secret: [u8; 16],
    /// The secret that the player had under version 1 of the wire, if it was not `secret`. A room
    /// that remembers its id gives that id back.
    pub former_secret: Option<[u8; 16]>,
    /// The only relay to accept. An address can name one too.
    pub relay_key: Option<RelayKey>,
    /// Whether to pace ticks evenly for drawing. A headless client runs each as it arrives.
    pub smooth: bool,
    /// Whether to run ahead with the player's own commands, so that they show at once. A game can
    /// forbid it.
    pub predict: bool,
    /// Ticks by which the player's commands are held back. Each is one tick less to predict.
    /// `None` leaves it to the game.
    pub input_delay: Option<u8>,
    /// How long to try for a first connection.
    pub connect_time: Duration,
    /// Whether to produce the stream for [`poll_line`](crate::Client::poll_line).
    pub record: bool,
    /// Keeps the maps that the client is sent, so that it need not be sent them again.
    pub map_cache: Option<Arc<dyn MapCache>>,
    /// Damages the state once, at this tick, to exercise repair.
    pub corrupt_at: Option<Tick>,
    /// Asks the relay for a room that needs a referee. The relay must trust `secret` as its
    /// referee's. The client stays connecting until there is such a room.
    pub is_referee_on_call: bool,
}

/// Somewhere to keep maps. It may forget any, and the client checks what it gives.
pub trait MapCache: Debug + Send + Sync + RefUnwindSafe {
    /// The map with this hash, if it is kept.
    fn get(&self, hash: StateHash) -> Option<Content>;
    /// Keeps a map that has just arrived.
    fn put(&self, map: &Content);
}

impl Options {
    /// The options for a player with a screen.
    pub fn new(header: Header, secret: [u8; 16]) -> Self {
        Self {
            header,
            quick: false,
            ticket: None,
            from: None,
            password: None,
            secret,
            former_secret: None,
            relay_key: None,
            smooth: true,
            predict: true,
            input_delay: None,
            connect_time: Duration::from_secs(5),
            record: false,
            map_cache: None,
            corrupt_at: None,
            is_referee_on_call: false,
        }
    }

    /// Enters with `ticket`, and wishes for its room with its settings.
    pub fn set_ticket(&mut self, ticket: Ticket) {
        self.header.room = ticket.claims().room.clone();
        ticket.claims().shape(&mut self.header);
        self.ticket = Some(ticket);
    }

    /// The id that a game sees in this player's `Join`, unless they get back a former one.
    pub fn player_id(&self) -> PlayerId {
        let account = self.ticket.as_ref().map(|ticket| ticket.claims().account.player_id());
        account.unwrap_or_else(|| Identity::new(&self.secret).id())
    }
}
