//! One peer, as a state machine. To its client it is a link to a room, wherever that runs.

mod address_book;
mod election;
mod follower;
mod guests;
mod keys;
mod line;
mod local;
mod post;
mod roles;
mod sequencer;

use std::net::SocketAddr;
use std::sync::LazyLock;

use bytes::Bytes;
use tickwire_client::{Notice, Options};
use tickwire_protocol::wire::{Binding, Lane, ToRelay, VERSION, Visitor};
use tickwire_protocol::{Checkpoint, Header, Time};
use tickwire_relay::Terms;
use tickwire_sim::{Invalid, Rng};

use self::address_book::AddressBook;
use self::election::Election;
use self::follower::Follower;
use self::keys::Keys;
pub use self::local::Delivery;
use self::local::Local;
pub use self::post::Destination;
use self::post::Post;
use self::sequencer::Sequencer;
use crate::limits::{FREEZE_TIME, MAX_ADDRESSES, QUESTIONS_PER_BEACON, RUN_EVERY};
use crate::note::{Contact, Datagram, NOTE_BYTES, NodeId, Note, NoteKey, State, Topic};

/// Comparing with this spares decoding each of the client's messages.
static GOODBYE: LazyLock<Bytes> = LazyLock::new(|| ToRelay::Goodbye.encode());

/// How a peer finds the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Discovery {
    /// By their beacons.
    Broadcast,
    /// By asking `peer`, which may be asking `own_port` here.
    Named {
        /// The other's address.
        peer: SocketAddr,
        /// This peer's port, for the advice on forwarding it.
        own_port: u16,
    },
}

/// A peer without its sockets and clock. After any input, call `poll_datagram` until it is empty.
pub struct Node {
    /// The room to start if there is none.
    wish: (Header, Option<Checkpoint>),
    terms: Terms,
    keys: Keys,
    role: Role,
    /// The peers that follow the sequencer, in the order in which they came.
    line: Vec<Contact>,
    /// The latest term heard from the sequencer that it follows, or last followed.
    sequencer_term: Option<(NodeId, u32)>,
    local: Local,
    post: Post,
    /// Only a peer that does not broadcast has one.
    book: Option<AddressBook>,
    notices: Vec<Notice>,
    /// Why games nearby cannot be joined, as the player has been told.
    explained: Vec<Invalid>,
    /// Whether its client has said goodbye.
    is_leaving: bool,
    last_ran: Time,
    rng: Rng,
}

enum Role {
    Vacant(Election),
    Following(Box<Follower>),
    Sequencing(Box<Sequencer>),
    /// Until then it tells these that it has gone.
    Gone {
        until: Time,
        tell: Vec<SocketAddr>,
        next: Time,
    },
}

impl Node {
    /// A peer that looks for the room of `options`, and starts it if nobody has. `seed` must be
    /// random.
    pub fn new(options: &Options, discovery: Discovery, seed: &[u8; 32], now: Time) -> Self {
        let (header, mut keys) = (options.header.clone(), Keys::new(options, seed));
        let (mut rng, secret) =
            (Rng::new(u64::from_le_bytes(keys.entropy.bytes())), keys.entropy.bytes());
        let password = keys.identity.passwords.first();
        let (topic, seal) = (Topic::of(&header, password), password.map(|key| key.seal()));
        let book = match discovery {
            Discovery::Broadcast => None,
            Discovery::Named { peer, own_port } => Some(AddressBook::new(peer, own_port, now)),
        };
        Self {
            post: Post::new(
                topic,
                NoteKey::new(keys.shared_key.as_ref()),
                NodeId(rng.next_u64()),
                secret,
            ),
            wish: (header, options.from.clone()),
            terms: Terms { seal, ..Terms::default() },
            keys,
            role: Role::Vacant(Election::seek(book.is_some(), &mut rng, now)),
            line: Vec::new(),
            sequencer_term: None,
            local: Local::with_map(options.header.content.clone()),
            book,
            notices: Vec::new(),
            explained: Vec::new(),
            is_leaving: false,
            last_ran: now,
            rng,
        }
    }

    /// The client starts a new link. Its hello comes next.
    pub fn dial(&mut self, now: Time) {
        self.is_leaving = false;
        self.local.dial();
        match &mut self.role {
            Role::Following(follower) => follower.detach(),
            Role::Sequencing(sequencer) => sequencer.detach(now),
            Role::Vacant(_) | Role::Gone { .. } => {}
        }
    }

    /// Takes a message from the client.
    pub fn send(&mut self, lane: Lane, message: Bytes, now: Time) {
        if self.local.awaits_hello() {
            self.local.hello = Visitor::verify(&message, &Binding::LOCAL).ok().map(|own| own.hello);
            return self.attach(now);
        }
        self.is_leaving |= message == *GOODBYE;
        match &mut self.role {
            Role::Following(follower) => follower.send(lane, &message),
            Role::Sequencing(sequencer) => sequencer.send(message, now),
            Role::Vacant(_) | Role::Gone { .. } => {}
        }
    }

    /// Takes a state that the client has and the room has agreed with.
    pub fn keep(&mut self, checkpoint: &Checkpoint) {
        self.local.mirror.rebase(checkpoint);
    }

    /// The client has hung up for good. A sequencer hands the room on before it has ended.
    pub fn quit(&mut self, now: Time) {
        match &mut self.role {
            Role::Sequencing(sequencer) => sequencer.leave(now),
            Role::Gone { .. } => {}
            Role::Following(follower) => {
                follower.flush(&mut self.post, now);
                self.go(Vec::new(), now);
            }
            Role::Vacant(_) => self.go(Vec::new(), now),
        }
    }

    /// Whether it has quit and has nothing more to say.
    pub fn has_ended(&self) -> bool {
        matches!(self.role, Role::Gone { until, .. } if self.last_ran >= until)
            && self.post.is_empty()
    }

    /// Whether the room runs here.
    pub fn is_sequencing(&self) -> bool {
        matches!(self.role, Role::Sequencing(_))
    }

    /// The share of the sequencer's latest packets that were lost, if it is another.
    pub fn loss_percent(&self) -> Option<u8> {
        if let Role::Following(follower) = &self.role { follower.loss_percent() } else { None }
    }

    /// Takes a datagram from either socket. Those that are not for it change nothing.
    pub fn handle_datagram(&mut self, from: SocketAddr, datagram: &[u8], now: Time) {
        self.notice_freeze(now);
        match Datagram::decode(datagram) {
            Datagram::Note(note) if note.from == self.post.id || self.is_outdated(&note) => {}
            Datagram::Note(note) => self.handle_note(from, &note, datagram, now),
            Datagram::Version { theirs, is_question } => {
                if is_question {
                    self.post.datagram(from, Datagram::own_version());
                }
                self.book.iter_mut().for_each(|book| book.hear(from));
                self.explain(format_args!(
                    "it speaks protocol version {theirs} and this program version {VERSION}: upgrade the older one"
                ));
            }
            Datagram::Other => match &mut self.role {
                Role::Following(follower) => {
                    follower.handle_datagram(datagram, &mut self.local, &mut self.line, now);
                }
                Role::Sequencing(sequencer) => sequencer.handle_datagram(from, datagram, now),
                Role::Vacant(_) | Role::Gone { .. } => {}
            },
        }
    }

    fn is_outdated(&self, note: &Note) -> bool {
        self.sequencer_term.is_some_and(|(id, term)| id == note.from && note.term < term)
    }

    fn handle_note(&mut self, address: SocketAddr, note: &Note, datagram: &[u8], now: Time) {
        self.book.iter_mut().for_each(|book| book.hear(address));
        let from = Contact { id: note.from, address };
        let mut prevails = false;
        if note.topic == self.post.topic && self.post.key.verifies(datagram) {
            let is_answer = self.post.take_answer(address, note, now);
            prevails = self.react(from, note.state, is_answer, now);
            let follows = matches!(&self.role, Role::Following(own) if own.sequencer.id == from.id);
            if follows || self.sequencer_term.is_some_and(|(id, _)| id == from.id) {
                self.sequencer_term = Some((from.id, note.term));
            }
            self.ask_for_proof(from, note, datagram.len() / NOTE_BYTES, now);
        } else {
            self.explain_topic(&note.topic);
        }
        let mut state = self.state(now);
        if let State::Sequencing(claim) = &mut state {
            claim.prevails = prevails;
        }
        self.post.answer(address, note, state, now);
    }

    /// A peer that has no sequencer, or is one, has to hear from any other before it gives way to it.
    /// The note was as large as `size` usual ones.
    fn ask_for_proof(&mut self, from: Contact, note: &Note, size: usize, now: Time) {
        let (sequencer, questions) = match note.state {
            _ if matches!(self.role, Role::Following(_) | Role::Gone { .. }) => return,
            // The answer to a question asks back.
            State::Sequencing(_) if note.asks.is_none() => (from, size.min(QUESTIONS_PER_BEACON)),
            State::Following(theirs) if self.post.is_proven(from.address, now) => {
                (theirs.told_by(from.address), 1)
            }
            _ => return,
        };
        if sequencer.id != self.post.id && !self.post.is_proven(sequencer.address, now) {
            let state = self.state(now);
            (0..questions).for_each(|_| self.post.ask(sequencer.address, state, now));
        }
    }

    /// Other games share a network in peace, but a peer that was named was meant to be joined.
    fn explain_topic(&mut self, theirs: &Topic) {
        let own = self.post.topic.clone();
        if (&own.game, &own.room, own.rules) == (&theirs.game, &theirs.room, theirs.rules) {
            let which = match (theirs.tag, own.tag) {
                (None, _) => "no",
                (_, None) => "a",
                _ => "another",
            };
            self.explain(format_args!("it has {which} password"));
        } else if (&own.game, &own.room) == (&theirs.game, &theirs.room) {
            self.explain(format_args!(
                "it plays {} by rules {} and this program by rules {}: upgrade the older one",
                own.game, theirs.rules, own.rules
            ));
        } else if self.book.is_some() {
            self.explain(format_args!(
                "it plays {} in room {}, and this is {} in room {}",
                theirs.game, theirs.room, own.game, own.room
            ));
        }
    }

    fn explain(&mut self, why: std::fmt::Arguments) {
        let why = Invalid::new(why);
        if !self.explained.contains(&why) && self.explained.len() < MAX_ADDRESSES {
            self.explained.push(why.clone());
            self.notices.push(Notice::Incompatible(why));
        }
    }

    /// Does what is due.
    pub fn handle_timeout(&mut self, now: Time) {
        self.notice_freeze(now);
        self.act(now);
        self.call(now);
    }

    /// Without broadcast, groups that are apart find each other only by asking.
    fn call(&mut self, now: Time) {
        let Some(book) = &mut self.book else { return };
        self.notices.extend(book.poll_notice(now));
        let sequencer = match &self.role {
            Role::Following(follower) => Some(follower.sequencer),
            Role::Sequencing(_) => None,
            Role::Vacant(_) | Role::Gone { .. } => return,
        };
        if let Some(address) = book.next_call(self.line.iter().chain(&sequencer), now) {
            self.post.ask(address, self.state(now), now);
        }
    }

    /// Notices that this process was suspended, so that the gap is not taken for the others' silence.
    fn notice_freeze(&mut self, now: Time) {
        if now - std::mem::replace(&mut self.last_ran, now) < FREEZE_TIME {
            return;
        }
        self.post.woke = Some(now);
        match &mut self.role {
            Role::Vacant(election) => election.wake(now),
            Role::Following(follower) => follower.wake(now),
            Role::Sequencing(sequencer) => sequencer.wake(now),
            Role::Gone { .. } => {}
        }
    }

    /// When [`handle_timeout`](Self::handle_timeout) is next due, if nothing arrives. Call that
    /// after any input too.
    pub fn poll_timeout(&self) -> Time {
        let due = match &self.role {
            Role::Vacant(election) => election.wake_up,
            Role::Following(follower) => follower.poll_timeout(),
            Role::Sequencing(sequencer) => sequencer.poll_timeout(),
            Role::Gone { until, next, .. } => *until.min(next),
        };
        due.min(self.last_ran + RUN_EVERY)
    }

    /// The next datagram to send.
    pub fn poll_datagram(&mut self) -> Option<(Destination, Vec<u8>)> {
        self.post.poll()
    }

    /// The next thing for the client.
    pub fn poll_delivery(&mut self) -> Option<Delivery> {
        self.local.poll()
    }

    /// The next thing to tell the player.
    pub fn poll_notice(&mut self) -> Option<Notice> {
        self.notices.pop()
    }
}
