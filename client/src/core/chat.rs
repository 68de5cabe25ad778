//! A client's end of the chat.

use std::collections::VecDeque;

use tickwire_protocol::wire::ToRelay;
use tickwire_protocol::wire::limits::{CHAT_BURST, CHAT_EVERY};
use tickwire_protocol::{Chat, Time};
use tickwire_sim::{Name, PlayerId};

use super::Core;
use crate::{Refusal, uncollected};

#[derive(Default)]
pub struct Chatter {
    /// Whether the relay passes chat on.
    pub is_allowed: bool,
    pub lines: VecDeque<Chat>,
    muted: Vec<PlayerId>,
    /// When the client can say a whole burst again.
    rested_at: Time,
}

impl Chatter {
    /// It holds for all the players on that one's connection.
    pub fn is_muted(&self, id: PlayerId) -> bool {
        self.muted.iter().any(|muted| muted.local_number(id).is_some())
    }

    pub fn mute(&mut self, id: PlayerId, is_muted: bool) {
        self.muted.retain(|muted| muted.local_number(id).is_none());
        self.muted.extend(is_muted.then_some(id));
    }
}

impl Core {
    pub fn has_chat(&self) -> bool {
        self.chat.is_allowed && self.game.describe().chat
    }

    pub fn say(&mut self, name: &Name, text: &str) -> Result<(), Refusal> {
        if !self.has_chat() || !self.session.is_up() || self.ended.is_some() {
            return Err(Refusal::NoChat);
        }
        let text = text.parse().map_err(Refusal::NotChat)?;
        if self.chat.rested_at - self.updated > CHAT_EVERY * (CHAT_BURST - 1) {
            return Err(Refusal::TooChatty);
        }
        self.chat.rested_at = self.chat.rested_at.max(self.updated) + CHAT_EVERY;
        self.transmit(&ToRelay::Chat(name.clone(), text));
        Ok(())
    }

    /// The operator is heard even in a game that has no chat.
    pub(super) fn hear(&mut self, line: Chat) {
        let is_unwanted = |id| !self.game.describe().chat || self.chat.is_muted(id);
        if !line.from.as_ref().is_some_and(|from| is_unwanted(from.id)) {
            uncollected::push(&mut self.chat.lines, line);
        }
    }
}
