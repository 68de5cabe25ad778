//! Where a log's parts and snapshots lie.

use std::{io::BufRead, time::Duration};

use tickwire_protocol::Header;
use tickwire_sim::Tick;

use crate::{Error, Games, limits::MAX_PARTS, lines::Place, moments::Moments};

/// A header and the ticks below it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// The room and its game.
    pub header: Header,
    /// The tick that it starts from.
    pub first_tick: Tick,
    /// The tick that it ends on.
    pub last_tick: Tick,
    /// The timeline's position at `first_tick`.
    pub position: u64,
    /// The time that the parts before it take to play.
    time: Duration,
    /// The number of the header's line.
    pub(crate) number: u64,
    /// The snapshot that it starts from, unless that is tick 0.
    pub(crate) snapshot: Option<Place>,
    /// Its tick lines lie between these two.
    pub(crate) ticks_start: Place,
    pub(crate) ticks_end: Place,
}

impl Part {
    fn last_position(&self) -> u64 {
        self.position + (self.last_tick - self.first_tick)
    }

    fn time_at(&self, position: u64) -> Duration {
        let (ticks, rate) = (position - self.position, u64::from(self.header.rate));
        let fraction = Duration::from_nanos(ticks % rate * 1_000_000_000 / rate);
        self.time + Duration::from_secs(ticks / rate) + fraction
    }
}

/// What a position on a timeline stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spot {
    /// An index into [`Timeline::parts`](crate::Timeline::parts).
    pub part: usize,
    /// The tick within that part.
    pub tick: Tick,
    /// How long the log takes to play up to here.
    pub time: Duration,
}

/// A recorded snapshot, other than one that opens a part.
#[derive(Clone, Copy)]
pub struct Anchor {
    pub position: u64,
    pub snapshot: Place,
    /// Where to read on for the ticks after it, which is some way above the snapshot's line.
    pub resume: Place,
}

pub struct Index {
    /// Never empty.
    pub parts: Vec<Part>,
    /// By position.
    pub anchors: Vec<Anchor>,
    /// Why the rest of the log is left out.
    pub damage: Option<Error>,
}

impl Index {
    /// Reads a log without simulating it, up to any damage that follows its first tick.
    pub fn scan(games: &Games, text: impl BufRead) -> Result<Self, Error> {
        let mut index = Self { parts: Vec::new(), anchors: Vec::new(), damage: None };
        let stopped = index.read(games, Moments::new(text)).err();
        match index.damage.take().or(stopped) {
            Some(error) if index.end() == 0 => Err(error),
            damage => Ok(Self { damage, ..index }),
        }
    }

    fn read(&mut self, games: &Games, mut moments: Moments<impl BufRead>) -> Result<(), Error> {
        while self.damage.is_none()
            && let Some(opening) = moments.next_part()?
        {
            games.find(&opening.header, opening.number)?;
            if self.parts.len() == MAX_PARTS {
                let cause = format!("a timeline holds at most {MAX_PARTS} parts");
                return Err(Error::line(opening.number, cause));
            }
            let previous = self.parts.last();
            let position = previous.map_or(0, |part| part.last_position() + 1);
            let first_tick = opening.snapshot.as_ref().map_or(0, |(checkpoint, _)| checkpoint.tick);
            let part = Part {
                header: opening.header,
                first_tick,
                last_tick: first_tick,
                position,
                time: previous.map_or(Duration::ZERO, |part| part.time_at(position)),
                number: opening.number,
                snapshot: opening.snapshot.map(|(_, place)| place),
                ticks_start: opening.end,
                ticks_end: opening.end,
            };
            self.parts.push(part);
            let part = self.parts.last_mut().expect("it has been pushed");
            let mut next_tick = || {
                moments.next_tick().or_else(|error| {
                    self.damage = Some(error);
                    moments.end_part();
                    moments.next_tick()
                })
            };
            while let Some((tick, moment)) = next_tick()? {
                part.last_tick = tick;
                part.ticks_end = moment.end.unwrap_or(part.ticks_end);
                let (position, resume) = (part.last_position(), part.ticks_end);
                let anchor = |(_, snapshot)| Anchor { position, snapshot, resume };
                self.anchors.extend(moment.snapshots.into_iter().map(anchor));
            }
        }
        Ok(())
    }

    pub fn end(&self) -> u64 {
        self.parts.last().map_or(0, Part::last_position)
    }

    pub fn spot(&self, position: u64) -> Spot {
        let position = position.min(self.end());
        let index = self.parts.partition_point(|part| part.position <= position) - 1;
        let part = &self.parts[index];
        let tick = part.first_tick + (position - part.position);
        Spot { part: index, tick, time: part.time_at(position) }
    }

    /// The index of the last anchor at or before `position`.
    pub fn anchor_before(&self, position: u64) -> Option<usize> {
        self.anchors.partition_point(|anchor| anchor.position <= position).checked_sub(1)
    }
}
