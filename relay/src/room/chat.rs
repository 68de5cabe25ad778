//! Passing chat on. It takes the bulk lane, so that no tick ever waits for it.

use tickwire_protocol::wire::{Lane, ToClient};
use tickwire_protocol::{Chat, ChatText, Speaker, Time};
use tickwire_sim::{Name, PlayerId};

use super::Room;
use super::delay::Held;
use crate::limits::{CHAT_RATE, PLAYERS_CHAT_RATE, SPECTATORS_CHAT_RATE};
use crate::{Count, Output};

impl Room {
    pub(super) fn handle_chat(&mut self, id: PlayerId, name: Name, text: ChatText, now: Time) {
        let Some(member) = self.members.get_mut(&id).filter(|_| self.terms.limits.chat) else {
            return;
        };
        if !member.chat.spend(CHAT_RATE, now) {
            return;
        }
        let own = self.stream.roster.players().iter().find(|it| id.local_number(it.id).is_some());
        let name = own.map(|player| player.name.clone()).or(member.tickets_name()).unwrap_or(name);
        let (from, to) = (Speaker { id, name, seat: own.map(|it| it.seat) }, member.connection);
        member.chat_name = Some(from.name.clone());
        // Each side has its own allowance, so that spectators cannot drown the players out.
        let has_turn = match from.seat {
            Some(_) => self.players_chat.spend(PLAYERS_CHAT_RATE, now),
            None => self.spectators_chat.spend(SPECTATORS_CHAT_RATE, now),
        };
        if !has_turn {
            let text =
                "The chat is busy, so that was not passed on.".parse().expect("it is a line");
            let line = ToClient::Chat(Chat { from: None, text }).encode();
            return self.outputs.push_back(Output::Send(to, Lane::Bulk, line));
        }
        let knows_present = !member.is_delayed();
        self.outputs.push_back(Output::Count(Count::Chat));
        self.say(Chat { from: Some(from), text }, knows_present);
    }

    /// What those who know the present say reaches delayed spectators as late as the stream does.
    pub(crate) fn say(&mut self, line: Chat, knows_present: bool) {
        let line = ToClient::Chat(line).encode();
        let hearers = self.members.values().filter(|it| !(knows_present && it.is_delayed()));
        self.outputs
            .extend(hearers.map(|to| Output::Send(to.connection, Lane::Bulk, line.clone())));
        if knows_present {
            self.hold_back(|| Held::Chat(line));
        }
    }
}
