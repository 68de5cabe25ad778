//! What a room hands to its store, and when.

use serde::{Deserialize, Serialize};
use tickwire_protocol::wire::{Lineage, Seal};
use tickwire_protocol::{Header, Line};
use tickwire_sim::{Event, Plain, PlayerId, Tick};

use super::Room;
use super::former_ids::FormerIds;
use super::leavers::Leave;
use super::ledger::Ledger;
use crate::Output;
use crate::limits::{SAVE_AFTER_SITTING, SAVE_EVERY};

/// What is stored of a match besides its stream, which must not show it. Later releases must read
/// it, so it only ever gains fields with defaults.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Metadata {
    pub(super) lineage: Lineage,
    /// The room's password. The key is required, so that losing it cannot open the room.
    #[serde(deserialize_with = "Option::deserialize")]
    pub seal: Option<Seal>,
    pub(super) kicked: Vec<PlayerId>,
    #[serde(default)]
    pub(super) leavers: Vec<Leave>,
    #[serde(default)]
    pub(super) former_ids: FormerIds,
    #[serde(default)]
    pub(super) ledger: Ledger,
    /// Whether the room holds its name. In version 1 every room did.
    #[serde(default = "yes")]
    pub is_held: bool,
    /// The tick at which this was written.
    #[serde(default)]
    pub tick: Tick,
    /// How long anybody had been seated by then.
    #[serde(default)]
    pub played_ms: u64,
}

fn yes() -> bool {
    true
}

impl Metadata {
    /// That of a match which has been set aside. It knows no tick, no branch and no leaver.
    pub fn new(id: u64, played_ms: u64) -> Self {
        let (lineage, (seal, kicked, leavers, former_ids)) =
            (Lineage::new(id, 0), Default::default());
        Self {
            lineage,
            seal,
            kicked,
            leavers,
            former_ids,
            ledger: Ledger::default(),
            is_held: true,
            tick: Line::MAX_TICK,
            played_ms,
        }
    }

    /// The same, with the claims of former ids that `other` knows.
    #[cfg(feature = "store")]
    pub(crate) fn with_claims_of(self, other: Option<Self>) -> Self {
        Self { former_ids: other.map(|other| other.former_ids).unwrap_or_default(), ..self }
    }

    /// The id that tells its match from any other.
    pub fn match_id(&self) -> u64 {
        self.lineage.room_id
    }

    /// The same under another password.
    pub fn sealed(self, seal: Option<Seal>) -> Self {
        Self { seal, ..self }
    }
}

/// A room's stream from its latest snapshot up to now, which plays on its own, and its metadata.
#[derive(Debug)]
pub struct Excerpt {
    /// The header, which is also the first line.
    pub header: Header,
    /// The metadata.
    pub metadata: Metadata,
    /// The lines.
    pub lines: Vec<Line>,
}

impl Excerpt {
    /// A match that has yet to start.
    pub fn at_tick_0(header: Header, id: u64) -> Self {
        let metadata =
            Metadata { lineage: Lineage::new(id, header.epoch), tick: 0, ..Metadata::new(id, 0) };
        Self { lines: Line::opening(&header), header, metadata }
    }

    /// The lines as they stand in a log, with or without the map's.
    pub fn text(&self, with_map: bool) -> Vec<u8> {
        let mut text = Vec::new();
        for line in self.lines.iter().filter(|line| with_map || !matches!(line, Line::Content(_))) {
            line.write_json(&mut text);
            text.push(b'\n');
        }
        text
    }

    /// About how much memory the lines take, as they are or as text.
    pub fn held_bytes(&self) -> usize {
        self.lines.iter().map(line_bytes).sum()
    }
}

pub(super) fn line_bytes(line: &Line) -> usize {
    size_of::<Line>()
        + match line {
            Line::Snapshot(checkpoint) => checkpoint.snapshot.as_bytes().len() * 4 / 3,
            Line::Content(map) => map.gzipped().map_or(0, |it| it.as_bytes().len() * 4 / 3),
            Line::Tick(_, tick) => tick.events.iter().map(event_bytes).sum(),
            _ => 0,
        }
}

fn event_bytes(event: &Event<Plain>) -> usize {
    let command = match event {
        Event::Do { command, .. } => command.as_bytes().len(),
        _ => 0,
    };
    size_of_val(event) + command
}

/// How much of a match has been played, and how much of that is in a save.
#[derive(Default)]
pub struct Played {
    /// Before the room last entered memory, when it may have had another rate.
    pub earlier_ms: u64,
    /// The ticks since then in which anybody was seated.
    ticks: u64,
    /// The latest of those.
    last_tick: Tick,
    /// How many of those the last save has.
    saved_ticks: u64,
    /// The tick of the last save.
    pub saved_at: Option<Tick>,
}

impl Room {
    /// Whether it holds its name, which it does once somebody has sat in it.
    pub fn is_held(&self) -> bool {
        self.is_held
    }

    /// How long anybody has been seated.
    pub fn played_ms(&self) -> u64 {
        let Played { earlier_ms, ticks, .. } = self.stream.played;
        earlier_ms.saturating_add(self.header.duration_of(ticks).as_millis() as u64)
    }

    /// The stream from the latest snapshot up to now.
    pub fn excerpt(&self) -> Excerpt {
        let base = self.stream.snapshots.latest().checkpoint.as_ref();
        let lines = self.stream.history.lines(&self.header, base);
        Excerpt { header: self.header.clone(), metadata: self.metadata(), lines }
    }

    /// The same as far as somebody with no seat may see it.
    #[cfg(feature = "server")]
    pub(crate) fn public_excerpt(&self) -> Excerpt {
        let Some(delay) = &self.delay else { return self.excerpt() };
        let shown = delay.shown.as_ref().map(|(tail, _)| tail.lines());
        let lines = shown.unwrap_or_else(|| Line::opening(&self.header));
        Excerpt { header: self.header.clone(), metadata: self.metadata(), lines }
    }

    pub(super) fn metadata(&self) -> Metadata {
        let (kicked, leavers) = self.stream.seats.leavers().lists();
        let (lineage, seal, is_held) = (self.lineage.clone(), self.terms.seal, self.is_held);
        Metadata {
            lineage,
            seal,
            kicked,
            leavers,
            former_ids: self.former_ids.clone(),
            ledger: self.stream.ledger.clone(),
            is_held,
            tick: self.tick(),
            played_ms: self.played_ms(),
        }
    }

    /// Somebody has taken a seat, or come back to one.
    pub(super) fn note_sitting(&mut self) {
        if !std::mem::replace(&mut self.is_held, true) {
            self.keep();
        }
    }

    /// Has the store take the room's metadata now, and not only with its next log or save.
    pub(super) fn keep(&mut self) {
        if self.is_held && self.terms.is_stored {
            self.outputs.push_back(Output::Keep(Box::new((self.header.clone(), self.metadata()))));
        }
    }

    /// Somebody was seated in the tick that has just closed.
    pub(super) fn note_played_tick(&mut self) {
        self.stream.played.ticks += 1;
        self.stream.played.last_tick = self.stream.tick;
    }

    /// Saves at the end of a sitting, and now and then in a long one.
    pub(super) fn save_if_due(&mut self) {
        let Played { ticks, saved_ticks, last_tick, .. } = self.stream.played;
        let unsaved_ticks = ticks - saved_ticks;
        // A player who stands up and then leaves makes one save, which one `restore` undoes.
        let has_ended = || {
            // After a crash the room can be back before the last tick that was played.
            let watched_ticks = self.stream.tick.saturating_sub(last_tick);
            self.stream.roster.players().is_empty()
                && (self.members.is_empty()
                    || watched_ticks >= self.header.ticks_in(SAVE_AFTER_SITTING))
        };
        if unsaved_ticks > 0 && (has_ended() || unsaved_ticks >= self.header.ticks_in(SAVE_EVERY)) {
            self.save();
        }
    }

    /// Has the store save the room, if it holds its name and has moved on since its last save.
    pub(crate) fn save(&mut self) {
        let played = &mut self.stream.played;
        if self.is_held && self.terms.is_stored && played.saved_at != Some(self.stream.tick) {
            (played.saved_at, played.saved_ticks) = (Some(self.stream.tick), played.ticks);
            // If its last empty ticks were logged after the save, the room would seem to have moved on.
            self.write_quiet();
            self.outputs.push_back(Output::Save(Box::new(self.excerpt())));
        }
    }

    /// Has it hold its name although nobody has sat in it, and saves it.
    pub(crate) fn hold(&mut self) {
        self.is_held = true;
        self.save();
    }

    /// The store may lack its last save.
    pub(crate) fn doubt_save(&mut self) {
        self.stream.played.saved_at = None;
    }

    /// The store has this password for it now. Those who are in the room stay.
    pub(crate) fn set_seal(&mut self, seal: Option<Seal>) {
        self.terms.seal = seal;
    }
}
