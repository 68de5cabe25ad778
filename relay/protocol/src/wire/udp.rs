//! What plain UDP adds around a [`Link`]: a handshake that proves the client's address, and on
//! every packet a tag that nobody off the path can guess. A client's packets also say whose they are.

use std::hash::Hasher;
use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher13;
use tickwire_sim::Invalid;

use super::message::{put, take, version_mismatch};
use super::{Lane, Link, MAX_PACKET_BYTES, Side, VERSION};
use crate::Time;

/// The largest datagram, which is a packet that still carries its cookie.
pub const MAX_DATAGRAM_BYTES: usize = MAX_PACKET_BYTES + 8 + 24;
/// What [`Handshake::Full`] means.
pub const FULL: &str = "the relay has its limit of connections, in all or from this address";
/// A knock is padded to this size, so that no answer to it is larger.
const KNOCK_BYTES: usize = 48;
/// Sets a handshake's first byte apart from a packet's flags.
const HANDSHAKE: u8 = 0xff;
/// Knocks are this far apart at first, and further as time goes by.
const KNOCK_INTERVAL: Duration = Duration::from_millis(40);

/// What a relay needs to work out a client's [`Key`] again, so that it need not remember it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cookie {
    /// The client's, from its knock.
    pub nonce: [u8; 8],
    /// The relay's clock when it answered.
    pub issued_ms: u64,
}

/// The datagrams that are not packets of the link. The first two stay as they are in every version.
#[derive(Debug, Serialize, Deserialize)]
pub enum Handshake<'a> {
    /// Asks for a key.
    Knock {
        /// The client's [`VERSION`].
        version: u8,
        /// Random, so that nobody off the path can answer.
        nonce: [u8; 8],
    },
    /// Answers a knock of another version.
    WrongVersion {
        /// The relay's.
        version: u8,
        /// The knock's.
        nonce: [u8; 8],
    },
    /// Answers a knock.
    Offer(Cookie, Key),
    /// Wraps each of a client's packets until the relay has answered one.
    Open(Cookie, &'a [u8]),
    /// Asks an address from which a connection's packet has come to show that it hears.
    Challenge([u8; 4], [u8; 6]),
    /// Echoes a challenge, with the connection's tag on it.
    Response([u8; 4], [u8; 6], [u8; 4]),
    /// Answers the knock with this nonce, when there is no place for another connection.
    Full([u8; 8]),
}

impl<'a> Handshake<'a> {
    /// The datagram.
    pub fn encode(&self) -> Vec<u8> {
        let mut out = vec![HANDSHAKE];
        put(&mut out, self);
        if matches!(self, Self::Knock { .. }) {
            out.resize(KNOCK_BYTES, 0);
        }
        out
    }

    /// `None` is a packet of the link, or nothing at all.
    pub fn decode(datagram: &'a [u8]) -> Option<Self> {
        let handshake = take(&mut datagram.strip_prefix(&[HANDSHAKE])?).ok()?;
        (datagram.len() >= KNOCK_BYTES || !matches!(handshake, Self::Knock { .. }))
            .then_some(handshake)
    }
}

/// The secret of one connection. It crosses the network in the clear, once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Key(pub [u8; 16]);

impl Key {
    /// The id under which the relay finds the connection, from whatever address.
    pub fn id(&self) -> [u8; 4] {
        self.tag(0, 0, &[])
    }

    /// The id that a client's sealed packet claims.
    pub fn id_of(datagram: &[u8]) -> Option<[u8; 4]> {
        datagram.split_last_chunk::<4>()?.0.last_chunk().copied()
    }

    /// The tag of a [`Handshake::Response`].
    pub fn response_tag(&self, challenge: [u8; 6]) -> [u8; 4] {
        self.tag(1, 0, &challenge)
    }

    /// The link's next packet, sealed.
    pub fn seal_next(&self, link: &mut Link, from: Side, now: Time) -> Option<Vec<u8>> {
        let mut datagram = Vec::new();
        self.write_next(link, from, now, &mut datagram).then_some(datagram)
    }

    /// Appends that to `out`, and returns whether there was one.
    pub fn write_next(&self, link: &mut Link, from: Side, now: Time, out: &mut Vec<u8>) -> bool {
        let start = out.len();
        let Some(number) = link.write_packet(now, out) else { return false };
        if from == Side::Client {
            out.extend(self.id());
        }
        let tag = self.tag(2 + from as u8, number, &out[start..]);
        out.extend_from_slice(&tag);
        true
    }

    /// The packet in a datagram, if it is whole, new and this connection's. The tag covers the
    /// packet's full number, so an old one cannot come round again when the short one wraps.
    pub fn unseal<'a>(&self, link: &Link, from: Side, datagram: &'a [u8]) -> Option<&'a [u8]> {
        let (signed, tag) = datagram.split_last_chunk::<4>()?;
        let packet = if from == Side::Client { signed.split_last_chunk::<4>()?.0 } else { signed };
        let number = link.fresh_number(packet)?;
        (*tag == self.tag(2 + from as u8, number, signed)).then_some(packet)
    }

    fn tag(&self, purpose: u8, number: u64, bytes: &[u8]) -> [u8; 4] {
        let mut hasher = SipHasher13::new_with_key(&self.0);
        // No link lives to send 2^56 packets.
        hasher.write_u64((number << 8 | u64::from(purpose)).to_le());
        (hasher.hash(bytes) as u32).to_le_bytes()
    }
}

/// A client's end of a UDP connection, as a state machine.
pub struct Dialler {
    link: Link,
    nonce: [u8; 8],
    state: DialState,
    response: Option<Vec<u8>>,
}

enum DialState {
    Knocking { began: Time, next: Time },
    Opening(Cookie, Key),
    Open(Key),
}

impl Dialler {
    /// `nonce` must be random.
    pub fn new(nonce: [u8; 8], now: Time) -> Self {
        Self {
            link: Link::new(Side::Client),
            nonce,
            state: DialState::Knocking { began: now, next: now },
            response: None,
        }
    }

    /// Whether a relay has answered.
    pub fn is_answered(&self) -> bool {
        !matches!(self.state, DialState::Knocking { .. })
    }

    /// Queues a message.
    pub fn send(&mut self, lane: Lane, message: Bytes) {
        self.link.send(lane, &message);
    }

    /// Takes a datagram. Those that are not the relay's change nothing.
    pub fn handle_datagram(&mut self, datagram: &[u8], now: Time) -> Result<(), Invalid> {
        match (Handshake::decode(datagram), &self.state) {
            (Some(Handshake::WrongVersion { version, nonce }), DialState::Knocking { .. })
                if nonce == self.nonce =>
            {
                return Err(version_mismatch(VERSION, version));
            }
            (Some(Handshake::Full(nonce)), DialState::Knocking { .. }) if nonce == self.nonce => {
                return Err(Invalid::new(FULL));
            }
            (Some(Handshake::Offer(cookie, key)), DialState::Knocking { .. })
                if cookie.nonce == self.nonce =>
            {
                self.state = DialState::Opening(cookie, key);
            }
            (
                Some(Handshake::Challenge(id, challenge)),
                DialState::Opening(_, key) | DialState::Open(key),
            ) if id == key.id() => {
                self.response =
                    Some(Handshake::Response(id, challenge, key.response_tag(challenge)).encode());
            }
            (None, &(DialState::Opening(_, key) | DialState::Open(key))) => {
                if let Some(packet) = key.unseal(&self.link, Side::Relay, datagram) {
                    self.state = DialState::Open(key);
                    self.link.handle_packet(packet, now)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The next datagram to send.
    pub fn poll_datagram(&mut self, now: Time) -> Option<Vec<u8>> {
        self.response.take().or_else(|| match &mut self.state {
            DialState::Knocking { next, .. } if now < *next => None,
            DialState::Knocking { began, next } => {
                *next = now + KNOCK_INTERVAL + (now - *began) / 16;
                Some(Handshake::Knock { version: VERSION, nonce: self.nonce }.encode())
            }
            DialState::Opening(cookie, key) => Some(
                Handshake::Open(*cookie, &key.seal_next(&mut self.link, Side::Client, now)?)
                    .encode(),
            ),
            DialState::Open(key) => key.seal_next(&mut self.link, Side::Client, now),
        })
    }

    /// The next message that has arrived.
    pub fn poll_message(&mut self) -> Option<Bytes> {
        self.link.poll_message()
    }

    /// The link, for its measurements.
    pub fn link(&self) -> &Link {
        &self.link
    }
}
