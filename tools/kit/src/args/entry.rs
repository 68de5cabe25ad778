//! The options by which a client gets into a room without naming it.

use anyhow::{Result, ensure};
use clap::Args;
use tickwire_protocol::Ticket;
use tickwire_replay::{Entry, Games};

use super::RoomArgs;
use crate::target::Target;
use crate::wish::Wish;

#[derive(Args, Default)]
#[command(next_help_heading = "Room")]
pub struct EntryArgs {
    /// In place of --room: a public room of the game that has a free seat, or else a new one
    #[arg(long, conflicts_with_all = ["room", "from", "unlisted"])]
    quick: bool,
    /// A studio's ticket, which names the account, the game and the room
    #[arg(long, value_name = "JWT", env = "TICKWIRE_TICKET", hide_env_values = true)]
    ticket: Option<String>,
}

impl EntryArgs {
    /// The game and the room that these, `room` and any link in `target` ask for together.
    pub fn resolve<'a>(
        &self,
        room: &RoomArgs,
        target: Option<&Target>,
        games: &'a Games,
    ) -> Result<(&'a Entry, Wish)> {
        let address = target.and_then(Target::address);
        let ticket: Option<Ticket> = self.ticket.as_deref().map(str::parse).transpose()?;
        let ticket = ticket.or_else(|| address?.ticket().cloned());
        let room = room.by_ticket(ticket.as_ref()).at(address, games).with_game_of(address, games);
        let (entry, mut wish) = room.resolve(games)?;
        if let Some(Target::Peers(_)) = target {
            let needs_relay = self.quick || ticket.is_some() || wish.header.spectator_delay_ms > 0;
            ensure!(
                !needs_relay,
                "--quick, --ticket and --spectator-delay need a relay, and peers have none"
            );
        }
        ensure!(
            ticket.is_none() || target.is_some(),
            "say where the ticket's relay is, with --connect"
        );
        ticket.iter().for_each(|ticket| ticket.claims().shape(&mut wish.header));
        (wish.quick, wish.ticket) = (self.quick, ticket);
        Ok((entry, wish))
    }
}
