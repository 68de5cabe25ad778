//! What datagrams add around a [`Link`]: a handshake that proves the client's address and finds
//! how large a datagram can be, and the encryption of each packet.

use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use tickwire_sim::Invalid;

use super::encoding::{put, take, version_mismatch};
use super::link::clear_bytes;
use super::noise::{Cipher, Entropy, Initiator, TAG_BYTES};
use super::{Binding, Lane, Link, MAX_PACKET_BYTES, Side, VERSION};
use crate::Time;

/// What a datagram has besides its packet: the tag, and from a client the connection's id.
const OVERHEAD_BYTES: usize = TAG_BYTES + size_of::<WireId>();
/// The largest datagram.
pub const MAX_DATAGRAM_BYTES: usize = MAX_PACKET_BYTES + OVERHEAD_BYTES;
/// The size that a link falls back to. IPv4 carries it on every path.
pub const MIN_DATAGRAM_BYTES: usize = 508;
/// What [`Handshake::Full`] means.
pub const FULL: &str =
    "the relay has its limit of connections or of handshakes, in all or from this address";
/// A knock is padded to this size, so that no answer to it is larger.
const KNOCK_BYTES: usize = 48;
/// Sets a handshake's first byte apart from a packet's flags.
const HANDSHAKE: u8 = 0xff;
/// A handshake's datagram is repeated this soon at first, and later as time goes by.
const REPEAT_INTERVAL: Duration = Duration::from_millis(40);
/// How long past a round trip large datagrams can go unanswered, before small ones are tried.
const LARGE_PATIENCE: Duration = Duration::from_secs(1);
/// Sets the nonces of responses apart from those of packets, of which no link sends so many.
const RESPONSE_NONCE: u64 = 1 << 62;

/// The id under which a relay finds a connection, from whatever address.
pub type WireId = [u8; 4];

/// Shows that a client hears at its address. A relay can check it without having kept anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cookie {
    /// The client's, from its knock.
    pub nonce: [u8; 8],
    /// The relay's clock when it answered.
    pub issued_ms: u64,
    /// A keyed hash of those two and the address.
    pub mac: [u8; 16],
}

impl Cookie {
    /// The id of the connection that it opens.
    pub fn wire_id(&self) -> WireId {
        std::array::from_fn(|index| self.mac[index])
    }
}

/// The datagrams that are not packets of the link. The first two stay as they are in every version.
#[derive(Debug, Serialize, Deserialize)]
pub enum Handshake<'a> {
    /// Asks for a cookie.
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
    Offer(Cookie),
    /// Opens a connection.
    Open(Cookie, #[serde(borrow)] Probe<'a>),
    /// Answers that.
    Accept(WireId, #[serde(borrow)] Probe<'a>),
    /// Asks an address from which a connection's packet has come to show that it hears.
    Challenge(WireId, u32),
    /// Echoes a challenge, with the connection's tag on it.
    Response(WireId, u32, [u8; TAG_BYTES]),
    /// Answers the client with this nonce, when there is no place for another connection.
    Full([u8; 8]),
}

/// A message of Noise, in a datagram that is padded to the largest that its link will send. So a
/// path that drops those never opens a link at that size.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Probe<'a> {
    /// The size of the datagram.
    pub datagram_bytes: usize,
    /// The request or the answer.
    pub noise: &'a [u8],
}

impl<'a> Handshake<'a> {
    /// The datagram.
    pub fn encode(&self) -> Vec<u8> {
        let mut out = vec![HANDSHAKE];
        put(&mut out, self);
        out.resize(self.least_bytes().max(out.len()), 0);
        out
    }

    /// `None` is a packet of the link, or nothing that this release knows.
    pub fn decode(datagram: &'a [u8]) -> Option<Self> {
        let handshake: Self = take(&mut datagram.strip_prefix(&[HANDSHAKE])?).ok()?;
        let is_sound = match handshake {
            Self::Open(_, probe) | Self::Accept(_, probe) => {
                probe.datagram_bytes == datagram.len() && datagram.len() >= MIN_DATAGRAM_BYTES
            }
            _ => datagram.len() >= handshake.least_bytes(),
        };
        is_sound.then_some(handshake)
    }

    fn least_bytes(&self) -> usize {
        match self {
            Self::Knock { .. } => KNOCK_BYTES,
            Self::Open(_, probe) | Self::Accept(_, probe) => probe.datagram_bytes,
            _ => 0,
        }
    }
}

/// One end of a link whose packets are encrypted.
pub struct SealedLink {
    /// The link within.
    pub link: Link,
    cipher: Cipher,
    id: WireId,
    side: Side,
}

impl SealedLink {
    /// For a handshake that has ended in datagrams of this size.
    pub fn new(side: Side, id: WireId, cipher: Cipher, datagram_bytes: usize) -> Self {
        Self { link: Link::new(side, packet_bytes(datagram_bytes)), cipher, id, side }
    }

    /// Changes the size of its datagrams, unless it has been used, since no nonce may come twice.
    pub fn resize(&mut self, datagram_bytes: usize) {
        if self.link.is_unused() {
            self.link = Link::new(self.side, packet_bytes(datagram_bytes));
        }
    }

    /// The id that a client's datagram claims.
    pub fn id_of(datagram: &[u8]) -> Option<WireId> {
        datagram.last_chunk().copied()
    }

    /// That of its handshake.
    pub fn binding(&self) -> Binding {
        self.cipher.binding()
    }

    /// Appends the next datagram to `out`, and returns whether there was one. `packet` is scratch.
    pub fn write_next(&mut self, now: Time, packet: &mut Vec<u8>, out: &mut Vec<u8>) -> bool {
        packet.clear();
        let Some(number) = self.link.write_packet(now, packet) else { return false };
        let (clear, plain) = packet.split_at(clear_bytes(packet[0]));
        out.extend_from_slice(clear);
        self.cipher.encrypt(number, clear, plain, out);
        if self.side == Side::Client {
            out.extend(self.id);
        }
        true
    }

    /// Puts the packet of a datagram in `packet`, if it is whole, new and this connection's. Its
    /// full number is the nonce, so an old one cannot come round again when the short one wraps.
    pub fn unseal(&self, datagram: &[u8], packet: &mut Vec<u8>) -> Option<()> {
        let sealed = match self.side {
            Side::Client => datagram,
            Side::Relay => datagram.strip_suffix(&self.id)?,
        };
        let (clear, sealed) = sealed.split_at_checked(clear_bytes(*sealed.first()?))?;
        let number = self.link.fresh_number(clear)?;
        clear.clone_into(packet);
        self.cipher.decrypt(number, clear, sealed, packet)
    }

    /// Whether `tag` is the client's response to `challenge`.
    pub fn is_response(&self, challenge: u32, tag: &[u8]) -> bool {
        let nonce = RESPONSE_NONCE | u64::from(challenge);
        self.cipher.decrypt(nonce, &[], tag, &mut Vec::new()).is_some()
    }

    fn respond(&self, challenge: u32) -> Vec<u8> {
        let mut tag = Vec::new();
        self.cipher.encrypt(RESPONSE_NONCE | u64::from(challenge), &[], &[], &mut tag);
        let tag = tag.try_into().expect("an empty text leaves only its tag");
        Handshake::Response(self.id, challenge, tag).encode()
    }
}

fn packet_bytes(datagram_bytes: usize) -> usize {
    datagram_bytes.clamp(MIN_DATAGRAM_BYTES, MAX_DATAGRAM_BYTES) - OVERHEAD_BYTES
}

/// A client's end of a connection over datagrams, as a state machine.
pub struct Dialler {
    state: State,
    response: Option<Vec<u8>>,
    /// Whether the link had stalled when the last packet came. Silence is its owner's to judge.
    is_stalled: bool,
    packet: Vec<u8>,
}

enum State {
    Opening(Box<Opening>),
    Open(Box<SealedLink>),
}

struct Opening {
    nonce: [u8; 8],
    initiator: Initiator,
    request: Vec<u8>,
    datagram_bytes: usize,
    began: Time,
    next_repeat: Time,
    /// With the time from which small datagrams are tried.
    cookie: Option<(Cookie, Time)>,
}

impl Dialler {
    /// Among peers, `shared_key` is that of their password.
    pub fn new(entropy: &mut Entropy, shared_key: Option<&[u8; 32]>, now: Time) -> Self {
        let (initiator, request) = Initiator::start(entropy.bytes(), shared_key);
        let opening = Opening {
            nonce: entropy.bytes(),
            initiator,
            request,
            datagram_bytes: MAX_DATAGRAM_BYTES,
            began: now,
            next_repeat: now,
            cookie: None,
        };
        let state = State::Opening(Box::new(opening));
        Self { state, response: None, is_stalled: false, packet: Vec::new() }
    }

    /// Keeps to a carrier's own limit, in both directions. It has no effect on an open link.
    pub fn limit_datagrams(&mut self, bytes: usize) {
        if let State::Opening(opening) = &mut self.state {
            opening.datagram_bytes = bytes.clamp(MIN_DATAGRAM_BYTES, MAX_DATAGRAM_BYTES);
        }
    }

    /// That of its handshake, once the link is open.
    pub fn binding(&self) -> Option<Binding> {
        if let State::Open(sealed) = &self.state { Some(sealed.binding()) } else { None }
    }

    /// The link once it is open, for its measurements.
    pub fn link(&self) -> Option<&Link> {
        if let State::Open(sealed) = &self.state { Some(&sealed.link) } else { None }
    }

    /// Queues a message, if the link is open.
    pub fn send(&mut self, lane: Lane, message: &Bytes) {
        if let State::Open(sealed) = &mut self.state {
            sealed.link.send(lane, message);
        }
    }

    /// Takes a datagram. Those that are not the relay's change nothing.
    pub fn handle_datagram(&mut self, datagram: &[u8], now: Time) -> Result<(), Invalid> {
        match (Handshake::decode(datagram), &mut self.state) {
            (Some(handshake), State::Opening(opening)) => {
                if let Some(sealed) = opening.handle(handshake, now)? {
                    self.state = State::Open(Box::new(sealed));
                }
            }
            (Some(Handshake::Challenge(id, challenge)), State::Open(sealed)) if id == sealed.id => {
                self.response = Some(sealed.respond(challenge));
            }
            (None, State::Open(sealed)) if sealed.unseal(datagram, &mut self.packet).is_some() => {
                sealed.link.handle_packet(&self.packet, now)?;
                self.is_stalled = sealed.link.is_stalled();
            }
            _ => {}
        }
        Ok(())
    }

    /// The next datagram to send.
    pub fn poll_datagram(&mut self, now: Time) -> Option<Vec<u8>> {
        self.response.take().or_else(|| match &mut self.state {
            State::Opening(opening) => opening.poll_datagram(now),
            State::Open(sealed) => {
                let mut datagram = Vec::new();
                sealed.write_next(now, &mut self.packet, &mut datagram).then_some(datagram)
            }
        })
    }

    /// When [`poll_datagram`](Self::poll_datagram) will next have something, if nothing arrives.
    pub fn poll_timeout(&self) -> Option<Time> {
        match &self.state {
            State::Opening(opening) => Some(opening.next_repeat),
            State::Open(sealed) => sealed.link.poll_timeout(),
        }
    }

    /// The next message that has arrived.
    pub fn poll_message(&mut self) -> Option<Bytes> {
        if let State::Open(sealed) = &mut self.state { sealed.link.poll_message() } else { None }
    }

    /// Fails if the path no longer carries what is sent, though packets still arrive.
    pub fn check_path(&self) -> Result<(), Invalid> {
        if self.is_stalled { Err(Invalid::new("what is sent no longer arrives")) } else { Ok(()) }
    }
}

impl Opening {
    fn handle(&mut self, handshake: Handshake, now: Time) -> Result<Option<SealedLink>, Invalid> {
        match (handshake, self.cookie) {
            (Handshake::WrongVersion { version, nonce }, None) if nonce == self.nonce => {
                return Err(version_mismatch(VERSION, version));
            }
            (Handshake::Full(nonce), _) if nonce == self.nonce => return Err(Invalid::new(FULL)),
            (Handshake::Offer(cookie), None) if cookie.nonce == self.nonce => {
                self.cookie = Some((cookie, now + (now - self.began) + LARGE_PATIENCE));
                self.next_repeat = now;
            }
            (Handshake::Accept(id, probe), Some((cookie, _))) if id == cookie.wire_id() => {
                let bytes = probe.datagram_bytes.min(self.datagram_bytes);
                let cipher = self.initiator.finish(probe.noise);
                return Ok(cipher.map(|cipher| SealedLink::new(Side::Client, id, cipher, bytes)));
            }
            _ => {}
        }
        Ok(None)
    }

    fn poll_datagram(&mut self, now: Time) -> Option<Vec<u8>> {
        if now < self.next_repeat {
            return None;
        }
        self.next_repeat = now + REPEAT_INTERVAL + (now - self.began) / 16;
        let Some((cookie, small_from)) = self.cookie else {
            return Some(Handshake::Knock { version: VERSION, nonce: self.nonce }.encode());
        };
        let datagram_bytes =
            if now < small_from { self.datagram_bytes } else { MIN_DATAGRAM_BYTES };
        Some(Handshake::Open(cookie, Probe { datagram_bytes, noise: &self.request }).encode())
    }
}
