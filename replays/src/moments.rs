//! From lines in the order of writing to ticks in the order of play.
//!
//! A check or a snapshot is written some time after its tick. Reading that far ahead lets a
//! player meet each of them at the tick itself, in one pass and with no history of its own.

use std::{collections::BTreeMap, io::BufRead};

use tickwire_protocol::{Checkpoint, Header, Line};
use tickwire_sim::{Plain, StateHash, Tick, TickEvents};

use crate::limits::{MAX_DELAY_S, MAX_GAP_TICKS, MAX_HELD_BYTES};
use crate::lines::{Entry, Lines, Place};
use crate::{Error, annex::Annex};

/// How a part starts.
pub struct Opening {
    pub header: Header,
    /// The number of the header's line.
    pub number: u64,
    /// The state to start from, unless that is tick 0.
    pub snapshot: Option<(Checkpoint, Place)>,
    /// Where the ticks start.
    pub end: Place,
}

/// All that the log says about one tick.
#[derive(Default)]
pub struct Moment {
    pub events: TickEvents,
    /// The place below the tick's line, if it has one.
    pub end: Option<Place>,
    pub checks: Vec<(StateHash, Place)>,
    pub snapshots: Vec<(Checkpoint, Place)>,
    pub results: Vec<(Plain, Place)>,
    pub text_bytes: u64,
}

/// Reads a log part by part, and each part tick by tick.
pub struct Moments<R> {
    lines: Lines<R>,
    /// A line that was read but not used yet.
    unread: Option<Entry>,
    held: BTreeMap<Tick, Moment>,
    held_bytes: u64,
    first_tick: Tick,
    /// The tick of the latest tick line.
    latest_tick: Tick,
    /// The ticks below this one have been handed out.
    open_from: Tick,
    max_delay_ticks: u64,
    part_ended: bool,
    disputes: u64,
}

impl<R: BufRead> Moments<R> {
    pub fn new(text: R) -> Self {
        Self {
            lines: Lines::new(text),
            unread: None,
            held: BTreeMap::new(),
            held_bytes: 0,
            first_tick: 0,
            latest_tick: 0,
            open_from: 0,
            max_delay_ticks: 0,
            part_ended: true,
            disputes: 0,
        }
    }

    /// Also reads the lines that a desync report adds to a log.
    pub fn with_annex(text: R) -> Self {
        let mut moments = Self::new(text);
        moments.lines.annex = Some(Annex::default());
        moments
    }

    pub fn into_annex(self) -> Annex {
        self.lines.annex.unwrap_or_default()
    }

    pub fn disputes(&self) -> u64 {
        self.disputes
    }

    pub fn cut(&self) -> bool {
        self.lines.cut()
    }

    /// Starts the next part, passing over what is left of this one. Every log has a first part.
    pub fn next_part(&mut self) -> Result<Option<Opening>, Error> {
        while self.next_tick()?.is_some() {}
        let Some(Entry { line: Line::Header(header), start, end }) = self.next_line()? else {
            return Ok(None);
        };
        let mut opening = Opening { header, number: start.number, snapshot: None, end };
        self.first_tick = 0;
        match self.next_line()? {
            // A snapshot of tick 0 is compared like any other, since the header gives that state.
            Some(Entry { line: Line::Snapshot(checkpoint), start, end }) if checkpoint.tick > 0 => {
                self.first_tick = checkpoint.tick;
                (opening.snapshot, opening.end) = (Some((checkpoint, start)), end);
            }
            other => self.unread = other,
        }
        opening.header.fill_map(self.lines.map.as_ref());
        (self.latest_tick, self.open_from) = (self.first_tick, self.first_tick);
        self.max_delay_ticks = MAX_DELAY_S * u64::from(opening.header.rate);
        self.held.insert(self.first_tick, Moment::default());
        self.part_ended = false;
        Ok(Some(opening))
    }

    /// The part's first tick, then each later one that some line names.
    pub fn next_tick(&mut self) -> Result<Option<(Tick, Moment)>, Error> {
        while !self.part_ended && !self.oldest_is_settled() {
            match self.next_line()? {
                Some(entry) if !matches!(entry.line, Line::Header(_)) => self.file(entry)?,
                header_or_end => (self.unread, self.part_ended) = (header_or_end, true),
            }
        }
        Ok(self.held.pop_first().inspect(|(tick, moment)| {
            self.held_bytes -= moment.text_bytes;
            self.open_from = tick + 1;
        }))
    }

    /// After an error, has [`next_tick`](Self::next_tick) give the ticks that were read ahead of it.
    pub fn end_part(&mut self) {
        self.part_ended = true;
    }

    fn next_line(&mut self) -> Result<Option<Entry>, Error> {
        self.unread.take().map_or_else(|| self.lines.next(), |entry| Ok(Some(entry)))
    }

    fn oldest_is_settled(&self) -> bool {
        self.held.first_key_value().is_some_and(|(tick, _)| {
            tick + self.max_delay_ticks < self.latest_tick || self.held_bytes > MAX_HELD_BYTES
        })
    }

    fn file(&mut self, Entry { line, start, end }: Entry) -> Result<(), Error> {
        match line {
            Line::Tick(tick, _) if tick <= self.latest_tick => {
                let latest = self.latest_tick;
                let cause = format!("ticks must rise, but tick {tick} follows tick {latest}");
                return Err(Error::line(start.number, cause));
            }
            Line::Tick(tick, events) => {
                let moment = self.hold(tick, start, end)?;
                (moment.events, moment.end) = (events, Some(end));
                self.latest_tick = tick;
            }
            Line::Check(tick, hash) if tick >= self.first_tick => {
                self.hold(tick, start, end)?.checks.push((hash, start));
            }
            Line::Snapshot(checkpoint) if checkpoint.tick >= self.first_tick => {
                self.hold(checkpoint.tick, start, end)?.snapshots.push((checkpoint, start));
            }
            Line::Result(tick, outcome) if tick > self.first_tick => {
                self.hold(tick, start, end)?.results.push((outcome, start));
            }
            Line::Dispute(..) => self.disputes += 1,
            _ => {}
        }
        Ok(())
    }

    /// Any tick in reach will do, with a line of its own or without: if that line was deleted,
    /// the hash has to be compared all the same.
    fn hold(&mut self, tick: Tick, start: Place, end: Place) -> Result<&mut Moment, Error> {
        let latest = self.latest_tick;
        if tick > latest + MAX_GAP_TICKS {
            let cause = format!("tick {tick} is more than {MAX_GAP_TICKS} past tick {latest}");
            return Err(Error::line(start.number, cause));
        }
        if tick < self.open_from || tick + self.max_delay_ticks < latest {
            let held_mib = MAX_HELD_BYTES >> 20;
            let cause = format!(
                "it comes too long after tick {tick} to be compared \
                 (more than {MAX_DELAY_S} s of play, or {held_mib} MiB)"
            );
            return Err(Error::line(start.number, cause));
        }
        let moment = self.held.entry(tick).or_default();
        moment.text_bytes += end.offset - start.offset;
        self.held_bytes += end.offset - start.offset;
        Ok(moment)
    }
}
