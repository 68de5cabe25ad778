//! The one kind of datagram that peers send outside a link: who they are and what they are doing.
//! A beacon, a question and its answer are all notes, so none is needed twice and any may be lost.

use std::net::SocketAddr;

use serde::{Deserialize, Serialize};
use tickwire_protocol::wire::{Seal, VERSION};
use tickwire_protocol::{Header, Label};
use tickwire_sim::Tick;

use crate::claim::Claim;

/// No packet of a link starts so. The version follows it, in every version.
const MAGIC: &[u8; 4] = b"\xfeTWL";
/// A question is padded to this size, so that no answer is larger. That holds in every version.
const QUESTION_BYTES: usize = 240;

/// Names one run of one peer. It is random.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NodeId(pub u64);

/// A peer, and where it was seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contact {
    pub id: NodeId,
    pub address: SocketAddr,
}

impl Contact {
    /// The same peer from here, when `teller` has given its address.
    pub fn told_by(mut self, teller: SocketAddr) -> Self {
        if self.address.ip().is_loopback() && !teller.ip().is_loopback() {
            self.address.set_ip(teller.ip());
        }
        self
    }
}

/// What peers must have in common to be in one game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Topic {
    pub game: Label,
    pub room: Label,
    pub rules: u32,
    /// Of the room's password, if it has one.
    pub tag: Option<u16>,
}

impl Topic {
    pub fn of(header: &Header, seal: Option<Seal>) -> Self {
        let (game, room) = (header.game.clone(), header.room.clone());
        Self { game, room, rules: header.rules, tag: seal.map(|seal| seal.tag()) }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Note {
    pub topic: Topic,
    pub from: NodeId,
    /// Rises with each change of its role, so that a note which was held up can be told.
    pub term: u32,
    /// The sender's clock, if it wants an answer.
    pub asked_us: Option<u64>,
    /// That of the question which this answers. It shows that the answer is fresh, and that
    /// each of the two hears the other.
    pub answers_us: Option<u64>,
    pub state: State,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum State {
    /// It has no sequencer.
    Vacant(Ballot),
    Following(Contact),
    Sequencing(Claim),
    Gone,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Ballot {
    /// The sequencer that it has lost, unless it is a newcomer.
    pub deposed: Option<NodeId>,
    /// Whether that one said so itself.
    pub resigned: bool,
    /// How far it could continue the room from, if at all.
    pub reach: Option<Reach>,
    /// Whom it has chosen, having asked everybody.
    pub appoints: Option<NodeId>,
}

/// Ordered so that the furthest is the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Reach {
    /// False if the peer was still loading this room's state, and holds an older one.
    pub is_current: bool,
    pub epoch: u32,
    pub tick: Tick,
}

#[allow(clippy::large_enum_variant, reason = "one is read at a time, and none is kept")]
pub enum Datagram {
    Note(Note),
    /// A note of another version of the protocol.
    Version {
        theirs: u8,
        is_question: bool,
    },
    /// A packet of a link, or another program's.
    Other,
}

impl Note {
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = postcard::to_allocvec(&(MAGIC, VERSION, self)).expect("a note fits");
        if self.asked_us.is_some() {
            bytes.resize(QUESTION_BYTES, 0);
        }
        bytes
    }
}

impl Datagram {
    /// All that another version can read of an answer.
    pub fn own_version() -> Vec<u8> {
        [&MAGIC[..], &[VERSION]].concat()
    }

    pub fn decode(bytes: &[u8]) -> Self {
        match bytes.strip_prefix(MAGIC) {
            Some([VERSION, rest @ ..]) => match postcard::from_bytes::<Note>(rest) {
                Ok(note) if note.asked_us.is_none() || bytes.len() >= QUESTION_BYTES => {
                    Self::Note(note)
                }
                _ => Self::Other,
            },
            Some(&[theirs, ..]) => {
                Self::Version { theirs, is_question: bytes.len() >= QUESTION_BYTES }
            }
            _ => Self::Other,
        }
    }
}

#[cfg(test)]
mod tests {
    use tickwire_protocol::wire::{Branch, Position};

    use super::*;

    fn largest(asked_us: Option<u64>) -> Note {
        let label: Label = "x".repeat(Label::MAX_CHARS).parse().unwrap();
        let branch = Branch { epoch: u32::MAX, tag: u32::MAX };
        let at = Position { room_id: u64::MAX, branch, tick: Tick::MAX };
        let (live, players, forks) = (u16::MAX, u8::MAX, [Some((branch, Tick::MAX)); 4]);
        let claim = Claim { live, players, at, forks, woke: true, is_sure: true, prevails: true };
        Note {
            topic: Topic { game: label.clone(), room: label, rules: u32::MAX, tag: Some(u16::MAX) },
            from: NodeId(u64::MAX),
            term: u32::MAX,
            asked_us,
            answers_us: Some(u64::MAX),
            state: State::Sequencing(claim),
        }
    }

    #[test]
    fn no_answer_is_larger_than_a_question_and_a_short_question_is_none() {
        let question = largest(Some(u64::MAX)).encode();
        assert!(matches!(Datagram::decode(&question), Datagram::Note(_)));
        assert!(largest(None).encode().len() < question.len());
        assert!(matches!(Datagram::decode(&question[..QUESTION_BYTES - 1]), Datagram::Other));
    }
}
