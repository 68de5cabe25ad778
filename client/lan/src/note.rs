//! The one kind of datagram that peers send outside a link: who they are and what they are doing.
//! A beacon, a question and its answer are all notes, so none is needed twice and any may be lost.

use std::net::SocketAddr;

use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use tickwire_protocol::wire::{PasswordKey, VERSION};
use tickwire_protocol::{Header, Label};
use tickwire_sim::Tick;

use crate::claim::Claim;

/// No packet of a link starts so. The version follows it, in every version.
const MAGIC: &[u8; 4] = b"\xfeTWL";
/// Every note is padded to this size, so that a reply is never larger than what it replies to.
pub const NOTE_BYTES: usize = 272;
/// A note ends in this much of an HMAC, if the room has a password.
const MAC_BYTES: usize = 16;
const BODY_BYTES: usize = NOTE_BYTES - MAC_BYTES;
/// In every version, a note this large may be answered with a version.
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
    pub fn of(header: &Header, password: Option<&PasswordKey>) -> Self {
        let (game, room) = (header.game.clone(), header.room.clone());
        Self { game, room, rules: header.rules, tag: password.map(PasswordKey::tag) }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Note {
    pub topic: Topic,
    pub from: NodeId,
    /// Rises with each change of its role, so that a note which was held up can be told.
    pub term: u32,
    /// Set if it wants an answer.
    pub asks: Option<Stamp>,
    /// That of the question which this answers. It shows that the answer is fresh, and that
    /// each of the two hears the other.
    pub answers: Option<Stamp>,
    pub state: State,
}

/// Marks a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    /// The asker's clock.
    pub time_us: u64,
    /// A keyed hash of that and of the address asked, so that nobody else can answer.
    pub mac: [u8; 8],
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

/// Shows that a note is from a peer who has the room's password. Without one, anybody is a peer.
pub struct NoteKey(Option<Hmac<Sha256>>);

impl NoteKey {
    pub fn new(shared_key: Option<&[u8; 32]>) -> Self {
        let keyed = |key: &[u8]| Hmac::<Sha256>::new_from_slice(key).expect("any length will do");
        // The handshakes use `shared_key` itself, so notes get a key that is derived from it.
        let derived = |key| keyed(key).chain_update("tickwire notes").finalize().into_bytes();
        Self(shared_key.map(|key| keyed(&derived(key))))
    }

    /// Whether `datagram` starts with a note that was encoded with this key.
    pub fn verifies(&self, datagram: &[u8]) -> bool {
        let Some(key) = &self.0 else { return true };
        datagram.get(..NOTE_BYTES).is_some_and(|note| {
            let (body, mac) = note.split_at(BODY_BYTES);
            key.clone().chain_update(body).verify_truncated_left(mac).is_ok()
        })
    }
}

impl Note {
    pub fn encode(&self, key: &NoteKey) -> Vec<u8> {
        let mut bytes = postcard::to_allocvec(&(MAGIC, VERSION, self)).expect("a note fits");
        bytes.resize(BODY_BYTES, 0);
        if let Some(key) = &key.0 {
            bytes.extend(key.clone().chain_update(&bytes).finalize().into_bytes());
        }
        bytes.resize(NOTE_BYTES, 0);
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
                Ok(note) if bytes.len() >= NOTE_BYTES => Self::Note(note),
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

    fn largest() -> Note {
        let stamp = Some(Stamp { time_us: u64::MAX, mac: [0; 8] });
        let label: Label = "x".repeat(Label::MAX_CHARS).parse().unwrap();
        let branch = Branch { epoch: u32::MAX, tag: u32::MAX };
        let at = Position { room_id: u64::MAX, branch, tick: Tick::MAX };
        let (live, players, forks) = (u16::MAX, u8::MAX, [Some((branch, Tick::MAX)); 4]);
        let claim = Claim { live, players, at, forks, woke: true, is_sure: true, prevails: true };
        Note {
            topic: Topic { game: label.clone(), room: label, rules: u32::MAX, tag: Some(u16::MAX) },
            from: NodeId(u64::MAX),
            term: u32::MAX,
            asks: stamp,
            answers: stamp,
            state: State::Sequencing(claim),
        }
    }

    #[test]
    fn the_largest_note_fits_and_a_short_one_is_none() {
        assert!(postcard::to_allocvec(&(MAGIC, VERSION, largest())).unwrap().len() <= BODY_BYTES);
        let note = largest().encode(&NoteKey::new(None));
        assert!(matches!(Datagram::decode(&note), Datagram::Note(_)));
        assert!(matches!(Datagram::decode(&note[..NOTE_BYTES - 1]), Datagram::Other));
    }

    #[test]
    fn a_note_verifies_only_whole_and_under_its_own_key() {
        let [key, other, none] = [Some(&[1; 32]), Some(&[2; 32]), None].map(NoteKey::new);
        let note = largest().encode(&key);
        assert!(key.verifies(&note) && !other.verifies(&note));
        assert!(!key.verifies(&largest().encode(&none)));
        for at in 0..NOTE_BYTES {
            let mut altered = note.clone();
            altered[at] ^= 1;
            assert!(!key.verifies(&altered), "{at}");
        }
    }
}
