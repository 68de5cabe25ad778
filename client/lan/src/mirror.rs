//! A peer's own copy of the end of the stream, taken from what passes to its client.

use bytes::Bytes;
use tickwire_protocol::wire::limits::MAX_UNSENT_BYTES;
use tickwire_protocol::wire::{Assembler, Lineage, Part, Position, Start, ToClient, Welcome};
use tickwire_protocol::{Checkpoint, Content, Header, Line};
use tickwire_relay::Tail;
use tickwire_sim::{Invalid, Snapshot};

use crate::note::Reach;

#[derive(Default)]
pub struct Mirror {
    /// It is kept while another loads, in case that never arrives.
    tail: Option<Tail>,
    /// Whether the ticks that arrive belong on it.
    is_current: bool,
    link: Feed,
    /// The map that the peer was started with, and the latest that its client has been sent.
    maps: [Option<Content>; 2],
}

#[derive(Default)]
struct Feed {
    welcome: Option<(Header, Lineage)>,
    loading: Option<Loading>,
    parts: Assembler,
    /// A snapshot has a lane of its own, so it can arrive before its `Start`.
    arrived: Option<(u64, Snapshot)>,
}

struct Loading {
    start: Start,
    since: Vec<Bytes>,
    bytes: usize,
}

impl Mirror {
    pub fn with_map(own: Option<Content>) -> Self {
        Self { maps: [own, None], ..Self::default() }
    }

    pub fn reach(&self) -> Option<Reach> {
        let Position { branch, tick, .. } = self.tail.as_ref()?.position();
        Some(Reach { is_current: self.is_current, epoch: branch.epoch, tick })
    }

    /// Where its client can resume from.
    pub fn position(&self) -> Option<Position> {
        self.tail.as_ref().filter(|_| self.is_current).map(Tail::position)
    }

    pub fn tail(&self) -> Option<&Tail> {
        self.tail.as_ref()
    }

    pub fn new_link(&mut self) {
        self.link = Feed::default();
    }

    pub fn rebase(&mut self, checkpoint: &Checkpoint) {
        self.tail.iter_mut().for_each(|tail| tail.rebase(checkpoint));
    }

    pub fn follow(&mut self, message: &Bytes) {
        // With a stream that it cannot keep, a peer has no room to hand on until its next link.
        if self.try_follow(message).is_err() {
            *self = Self { maps: std::mem::take(&mut self.maps), ..Self::default() };
        }
    }

    fn try_follow(&mut self, bytes: &Bytes) -> Result<(), Invalid> {
        match ToClient::decode(bytes)? {
            ToClient::Welcome(welcome) => {
                let Welcome { mut header, lineage, resumed, .. } = *welcome;
                header.validate()?;
                self.maps.iter().for_each(|map| header.fill_map(map.as_ref()));
                self.is_current &= resumed;
                if let Some(tail) = self.tail.as_mut().filter(|_| self.is_current) {
                    tail.follow(header.clone(), lineage.clone());
                }
                self.link.welcome = Some((header, lineage));
            }
            ToClient::Start(start) => {
                self.is_current = false;
                self.link.loading = Some(Loading { start, since: Vec::new(), bytes: 0 });
            }
            ToClient::Part(part) if part.id == Part::CONTENT => {
                if let Some(gzipped) = self.link.parts.add(&part)?
                    && let Some((header, _)) = &mut self.link.welcome
                    && let Some(hash) = header.missing_map()
                {
                    // If it is not that map, the client gives up.
                    self.maps[1] = Some(Content::claimed(hash, gzipped));
                    header.fill_map(self.maps[1].as_ref());
                }
            }
            ToClient::Part(part) => {
                let whole = self.link.parts.add(&part)?.filter(|_| part.id & Part::EVIDENCE == 0);
                self.link.arrived =
                    whole.map(|whole| (part.id, whole)).or(self.link.arrived.take());
            }
            message => match (&mut self.link.loading, &mut self.tail) {
                (Some(loading), _) => loading.keep(bytes)?,
                (None, Some(tail)) if self.is_current => tail.push(&message, bytes)?,
                (None, _) => {}
            },
        }
        self.load()
    }

    /// Takes up the last `Start`, if all of it is here.
    fn load(&mut self) -> Result<(), Invalid> {
        let Feed { welcome: Some((header, lineage)), loading: Some(loading), arrived, .. } =
            &self.link
        else {
            return Ok(());
        };
        let Start { tick, roster, snapshot, .. } = &loading.start;
        let base = match (snapshot, arrived) {
            _ if *tick > Line::MAX_TICK => return Err(Invalid::new("the tick is out of range")),
            _ if header.missing_map().is_some() => return Ok(()),
            (None, _) => None,
            (Some((id, hash)), Some((arrived, snapshot))) if id == arrived => Some(Checkpoint {
                tick: *tick,
                hash: *hash,
                roster: roster.clone(),
                snapshot: snapshot.clone(),
            }),
            (Some(_), _) => return Ok(()),
        };
        let mut tail = Tail::new(header.clone(), lineage.clone(), base);
        for bytes in &loading.since {
            tail.push(&ToClient::decode(bytes)?, bytes)?;
        }
        (self.tail, self.is_current, self.link.loading) = (Some(tail), true, None);
        Ok(())
    }
}

impl Loading {
    fn keep(&mut self, message: &Bytes) -> Result<(), Invalid> {
        self.bytes += message.len() + size_of::<Bytes>();
        self.since.push(message.clone());
        let fits = self.bytes <= MAX_UNSENT_BYTES;
        fits.then_some(()).ok_or_else(|| Invalid::new("the snapshot did not arrive"))
    }
}
