//! A room as it is stored: a part of its stream, and a card with what the stream must not show.

use serde::{Deserialize, Serialize};
use tickwire_protocol::wire::{Lineage, Seal, TickCodec, ToClient};
use tickwire_protocol::{Checkpoint, Line};
use tickwire_sim::{Event, Invalid, LeaveReason, PlayerId, Roster, Tick, TickEvents};

use super::leavers::{Leave, Leavers};
use super::{Room, Tail};
use crate::limits::LEAVES_REREAD_TIME;

/// As of a part's start. Later releases must read it, so it only ever gains fields with defaults.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Card {
    lineage: Lineage,
    seal: Option<Seal>,
    kicked: Vec<PlayerId>,
    #[serde(default)]
    leavers: Vec<Leave>,
}

impl Card {
    pub fn seal(&self) -> Option<Seal> {
        self.seal
    }
}

/// A room that has been read back.
pub struct Stored {
    pub tail: Tail,
    pub seal: Option<Seal>,
}

impl Room {
    /// The card that goes with [`lines_so_far`](Self::lines_so_far).
    pub fn card(&self) -> Card {
        let (kicked, leavers) = self.stream.seats.leavers().lists();
        Card { lineage: self.lineage.clone(), seal: self.terms.seal, kicked, leavers }
    }
}

impl Stored {
    /// Reads one part, as a relay wrote it. Its last line may be cut short.
    pub fn read(card: Card, text: &str) -> Result<Self, Invalid> {
        let whole = &text[..text.rfind('\n').unwrap_or(0)];
        let mut lines = (1..).zip(whole.lines());
        let Some(Line::Header(header)) = lines.next().map(parse).transpose()?.flatten() else {
            return Err(Invalid::new("it does not start with a header"));
        };
        let is_snapshot = |(_, text): &(u64, &str)| text.starts_with(r#"{"snapshot":"#);
        let snapshots = Vec::from_iter(lines.clone().filter(is_snapshot));
        let base = snapshots.last().copied().map(checkpoint).transpose()?.flatten();
        base.iter().try_for_each(|base| base.snapshot.open(base.hash).map(drop))?;
        let first = base.as_ref().map_or(0, |base| base.tick);
        let lately = first.saturating_sub(header.ticks_in(LEAVES_REREAD_TIME));
        let is_earlier =
            |(number, text): &&(u64, &str)| *number == 2 || tick_of(text) <= Some(lately);
        let earlier = snapshots.iter().rfind(is_earlier).copied().map(checkpoint).transpose()?;
        let (counted_from, roster) =
            earlier.flatten().map(|earlier| (earlier.tick, earlier.roster)).unwrap_or_default();

        let mut tail = Tail::new(header, card.lineage, base);
        tail.leavers = Leavers::from_lists(card.kicked, card.leavers);
        let (codec, ids) = (TickCodec::default(), [None; 256]);
        let mut reader = Reader { counted_from, roster, first, tail, codec, ids };
        for (number, text) in lines {
            // Most of a part lies long before its last snapshot, and matters only for who was kicked.
            let matters = if is_snapshot(&(number, text)) {
                number == 2
            } else {
                tick_of(text).is_none_or(|tick| tick > counted_from)
                    || text.contains(r#""join""#)
                    || text.contains(r#""kicked""#)
            };
            if matters && let Some(line) = parse((number, text))? {
                reader.take(line).map_err(|why| at_line(number, why))?;
            }
        }
        Ok(Self { tail: reader.tail, seal: card.seal })
    }
}

struct Reader {
    /// From this tick up to `first`, `roster` follows the seats, to count each leaver's commands.
    counted_from: Tick,
    roster: Roster,
    /// The tick of the snapshot that the tail starts from.
    first: Tick,
    tail: Tail,
    codec: TickCodec,
    /// Who last took each seat, up to `counted_from`.
    ids: [Option<PlayerId>; 256],
}

impl Reader {
    fn take(&mut self, line: Line) -> Result<(), Invalid> {
        match line {
            Line::Snapshot(opening) => {
                for player in opening.roster.players() {
                    self.ids[player.seat.index()] = Some(player.id);
                }
            }
            Line::Tick(tick, events) if tick <= self.counted_from => self.note_kicks(&events),
            Line::Tick(tick, events) if tick <= self.first => {
                self.tail.leavers.follow(&mut self.roster, &events)?;
            }
            Line::Tick(tick, _) if tick <= self.tail.position().tick => {
                return Err(Invalid::new("ticks must rise"));
            }
            Line::Tick(tick, events) => {
                self.skip_to(tick - 1)?;
                self.push_tick(&events)?;
            }
            Line::Quiet(tick) => self.skip_to(tick)?,
            Line::Check(tick, hash) => self.push(&ToClient::Settled(tick, hash))?,
            Line::Dispute(tick, seats) => self.push(&ToClient::Dispute(tick, seats))?,
            Line::Header(_) => return Err(Invalid::new("another part starts here")),
            _ => {}
        }
        Ok(())
    }

    fn note_kicks(&mut self, tick: &TickEvents) {
        for event in &tick.events {
            match (event, self.ids[event.seat().index()]) {
                (Event::Join { seat, id, .. }, _) => self.ids[seat.index()] = Some(*id),
                (Event::Leave { reason: reason @ LeaveReason::Kicked, .. }, Some(id)) => {
                    self.tail.leavers.note(id, 0, *reason);
                }
                _ => {}
            }
        }
    }

    /// The tail's own limit ends a gap that is too long to be true.
    fn skip_to(&mut self, tick: Tick) -> Result<(), Invalid> {
        (self.tail.position().tick..tick).try_for_each(|_| self.push_tick(&TickEvents::default()))
    }

    fn push_tick(&mut self, events: &TickEvents) -> Result<(), Invalid> {
        let message = ToClient::Tick(self.codec.encode(events));
        self.push(&message)
    }

    fn push(&mut self, message: &ToClient) -> Result<(), Invalid> {
        self.tail.push(message, &message.encode())
    }
}

/// The number that a line starts with, which for all but a header is its tick.
fn tick_of(text: &str) -> Option<Tick> {
    text.split([':', ',', '}']).nth(1)?.parse().ok()
}

fn checkpoint(line: (u64, &str)) -> Result<Option<Checkpoint>, Invalid> {
    Ok(if let Some(Line::Snapshot(checkpoint)) = parse(line)? { Some(checkpoint) } else { None })
}

fn parse((number, text): (u64, &str)) -> Result<Option<Line>, Invalid> {
    Line::parse(text).map_err(|why| at_line(number, why))
}

fn at_line(number: u64, why: impl std::fmt::Display) -> Invalid {
    Invalid::new(format_args!("line {number}: {why}"))
}
