//! Reading a room back from its stored lines, up to their last sound point.

use tickwire_protocol::wire::{Lineage, TickCodec, ToClient};
use tickwire_protocol::{Checkpoint, Header, Line};
use tickwire_sim::{Event, Invalid, LeaveReason, Roster, Tick, TickEvents};

use super::leavers::Leavers;
use super::{Excerpt, Ledger, Metadata, Room, Tail, Terms};
use crate::limits::LEAVES_REREAD_TIME;

/// How a relay starts a snapshot's line.
pub const SNAPSHOT_START: &str = r#"{"snapshot":"#;
/// How it starts a map's.
pub const CONTENT_START: &str = r#"{"content":"#;

/// A line's text, or `None` if it is known to be damaged or missing.
type Text<'a> = Option<&'a str>;

/// A room that has been read back.
#[derive(Clone)]
pub struct Stored {
    /// Its stream.
    pub tail: Tail,
    /// Its metadata, as of the end of that.
    pub metadata: Metadata,
    /// Whether the store has a save of just this.
    pub is_saved: bool,
}

impl Stored {
    /// Reads a log or a save from its last sound snapshot, for as long as the lines are sound, and
    /// also returns the first damage that it has met. It fails if there is no state to start from.
    /// Without `header`, the first line has to be one.
    pub fn read(
        header: Option<&Header>,
        metadata: &Metadata,
        lines: &[Text],
    ) -> Result<(Self, Option<Invalid>), Invalid> {
        let mut header = match header {
            Some(header) => header.clone(),
            None => match parse(lines, 0)? {
                Line::Header(header) => header,
                _ => return Err(at_line(0, "it is no header")),
            },
        };
        let first = opening_lines(lines);
        if let (2, Ok(Line::Content(map))) = (first, parse(lines, first - 1)) {
            header.fill_map(Some(&map).filter(|map| map.is_sound()));
        }
        let has_lost_map = first == 2 && header.missing_map().is_some();
        let mut damage = match lines.iter().position(Option::is_none) {
            _ if lines.is_empty() => Some(Invalid::new("it is empty")),
            None if has_lost_map => Some(at_line(1, "the map is altered")),
            index => index.and_then(|index| parse(lines, index).err()),
        };
        let snapshots = (0..lines.len()).rev().filter(|index| is_snapshot(lines[*index]));
        let base = snapshots.into_iter().find_map(|index| {
            let sound =
                sound_snapshot(lines, index).map_err(|why| damage.get_or_insert(why).clone());
            Some((index, sound.ok()?))
        });
        // Damage to the first line may have swallowed those that followed it.
        let has_start = parse(lines, 0).map_err(|why| damage.get_or_insert(why).clone()).is_ok();
        let start = match &base {
            None if has_start && !lines.get(first).is_some_and(|text| is_snapshot(*text)) => first,
            None => lines.len(),
            Some((index, _)) if has_start && *index == first => first + 1,
            // A later snapshot stands some way below its tick's line, and the next ticks between.
            Some((index, base)) => {
                let is_its_tick = |text: &Text| text.is_some_and(|text| is_tick(text, base.tick));
                lines[..*index].iter().rposition(is_its_tick).map_or(lines.len(), |tick| tick + 1)
            }
        }
        .min(lines.len());

        let mut lineage = metadata.lineage.clone();
        if metadata.tick == Line::MAX_TICK {
            lineage = Lineage::new(lineage.room_id, header.epoch);
        }
        let base = base.map(|(_, base)| base);
        let (has_base, mut empty) = (base.is_some(), Tail::new(header, lineage, base));
        empty.leavers = Leavers::from_lists(metadata.kicked.clone(), metadata.leavers.clone());
        note_earlier_leaves(&mut empty, &lines[..start]);
        empty.ledger = metadata.ledger.clone();
        note_earlier_players(&mut empty.ledger, &lines[..start]);
        let mut tail = follow(empty.clone(), lines, start).or_else(|(index, why)| {
            damage.get_or_insert(why);
            // The line at fault may have been applied in part.
            follow(empty, &lines[..index], start).map_err(|(_, why)| why)
        })?;

        let tick = tail.position().tick;
        if let Some(why) = damage.as_ref().filter(|_| tick == 0 && !has_base) {
            return Err(why.clone());
        }
        tail.ledger.cut_after(tick);
        // A result is in the metadata just before it is in the log.
        if let Some((at, outcome)) = tail.ledger.last() {
            let result = ToClient::Result(*at, outcome.as_bytes().to_vec().into());
            tail.push_unbounded(&result, &result.encode())?;
        }
        let since_metadata = tail.header().duration_of(tick.saturating_sub(metadata.tick));
        let played_ms = metadata.played_ms.saturating_add(since_metadata.as_millis() as u64);
        let (lineage, (kicked, leavers)) = (tail.lineage().clone(), tail.leavers.lists());
        let ledger = tail.ledger.clone();
        let metadata =
            Metadata { lineage, kicked, leavers, ledger, tick, played_ms, ..metadata.clone() };
        Ok((Self { tail, metadata, is_saved: false }, damage))
    }

    /// The same as lines again.
    pub fn excerpt(&self) -> Excerpt {
        Excerpt {
            header: self.tail.header().clone(),
            metadata: self.metadata.clone(),
            lines: self.tail.lines(),
        }
    }
}

impl Room {
    /// Goes on with a stored room, under its password. See [`resume`](Self::resume) for `tag`.
    pub fn reopen(Stored { tail, metadata, is_saved }: Stored, tag: u32, terms: Terms) -> Self {
        let mut room = Self::resume(tail, tag, Terms { seal: metadata.seal, ..terms });
        (room.is_held, room.former_ids) = (true, metadata.former_ids);
        room.stream.played.earlier_ms = metadata.played_ms;
        room.stream.played.saved_at = is_saved.then_some(metadata.tick);
        room
    }
}

/// Adds the lines from `start` on, or says which is the first that is not sound.
fn follow(mut tail: Tail, lines: &[Text], start: usize) -> Result<Tail, (usize, Invalid)> {
    let mut codec = TickCodec::default();
    // A snapshot has to parse too, or a hole that starts in it could hide the ticks that follow.
    for index in start..lines.len() {
        let line = parse(lines, index).map_err(|why| (index, why))?;
        take(&mut tail, &mut codec, line).map_err(|why| (index, at_line(index, why)))?;
    }
    Ok(tail)
}

fn take(tail: &mut Tail, codec: &mut TickCodec, line: Line) -> Result<(), Invalid> {
    let reached = tail.position().tick;
    // The tail keeps no message of a result from before its snapshot.
    if let Line::Result(tick, outcome) = &line {
        tail.ledger.settle(*tick, outcome.clone());
    }
    let mut push = |message: ToClient| tail.push(&message, &message.encode());
    let mut push_ticks = |last: Tick, events: &TickEvents| {
        // The tail's own limit ends a gap that is too long to be true.
        let empty = TickEvents::default();
        let events_of = |tick| if tick == last { events } else { &empty };
        (reached + 1..=last)
            .try_for_each(|tick| push(ToClient::Tick(codec.encode(events_of(tick)))))
    };
    match line {
        Line::Tick(tick, _) if tick <= reached => Err(Invalid::new("ticks must rise")),
        Line::Tick(tick, events) => push_ticks(tick, &events),
        Line::Quiet(tick) => push_ticks(tick, &TickEvents::default()),
        Line::Check(tick, hash) => push(ToClient::Settled(tick, hash)),
        Line::Dispute(tick, seats) => push(ToClient::Dispute(tick, seats)),
        Line::Result(tick, outcome) => {
            push(ToClient::Result(tick, outcome.as_bytes().to_vec().into()))
        }
        Line::Snapshot(_) => Ok(()),
        _ => Err(Invalid::new("a relay writes no such line here")),
    }
}

/// Notes who has left between the metadata and the tail's snapshot: the kicked, and of those who left
/// lately also how many of their commands ran. Damage here costs no more than that.
fn note_earlier_leaves(tail: &mut Tail, lines: &[Text]) {
    let lately = tail.position().tick.saturating_sub(tail.header().ticks_in(LEAVES_REREAD_TIME));
    let snapshot = |index: usize| match is_snapshot(*lines.get(index)?).then(|| parse(lines, index))
    {
        Some(Ok(Line::Snapshot(checkpoint))) => Some(checkpoint),
        _ => None,
    };
    let is_earlier = |index: &usize| lines[*index].and_then(tick_of) <= Some(lately);
    let opening = snapshot(opening_lines(lines));
    let mut ids = [None; 256];
    for player in opening.iter().flat_map(|opening| opening.roster.players()) {
        ids[player.seat.index()] = Some(player.id);
    }
    let earlier = (0..lines.len()).rev().filter(is_earlier).find_map(snapshot).or(opening);
    let (counted_from, mut roster) = earlier.map(|it| (it.tick, it.roster)).unwrap_or_default();

    // Most of a log is commands, which matter only where they are counted.
    let matters = |text: &&str| {
        tick_of(text) > Some(counted_from)
            || text.contains(r#""join""#)
            || text.contains(r#""kicked""#)
    };
    let below_opening = lines.iter().skip(opening_lines(lines));
    for text in below_opening.filter(|text| !is_snapshot(**text)).flatten().copied().filter(matters)
    {
        let Ok(Some(Line::Tick(tick, events))) = Line::parse(text) else { continue };
        if tick > counted_from {
            let _ = tail.leavers.follow(&mut roster, &events);
            continue;
        }
        for event in &events.events {
            match (event, ids[event.seat().index()]) {
                (Event::Join { seat, id, .. }, _) => ids[seat.index()] = Some(*id),
                (Event::Leave { reason: reason @ LeaveReason::Kicked, .. }, Some(id)) => {
                    tail.leavers.note(id, 0, *reason);
                }
                _ => {}
            }
        }
    }
}

/// Brings the metadata's ledger up to the tail's snapshot.
fn note_earlier_players(ledger: &mut Ledger, lines: &[Text]) {
    let (mut roster, opening) = (Roster::default(), opening_lines(lines));
    for (index, text) in lines.iter().enumerate().skip(opening) {
        let has_any = |text: &&str| {
            [r#""join""#, r#""leave""#, r#"{"result":"#].iter().any(|it| text.contains(it))
        };
        let matters =
            |text: &&str| if is_snapshot(Some(text)) { index == opening } else { has_any(text) };
        match text.filter(matters).map(Line::parse) {
            Some(Ok(Some(Line::Snapshot(checkpoint)))) => roster = checkpoint.roster,
            Some(Ok(Some(Line::Tick(tick, closed)))) => {
                ledger.follow(tick, &closed.events, &roster);
                closed.events.iter().for_each(|event| _ = roster.apply(event));
            }
            Some(Ok(Some(Line::Result(tick, outcome)))) => ledger.settle(tick, outcome),
            _ => {}
        }
    }
}

/// How many lines stand above the first snapshot or tick: the header's, and perhaps the map's.
fn opening_lines(lines: &[Text]) -> usize {
    let second = lines.get(1).copied().flatten();
    1 + usize::from(second.is_some_and(|text| text.starts_with(CONTENT_START)))
}

fn is_snapshot(text: Text) -> bool {
    text.is_some_and(|text| text.starts_with(SNAPSHOT_START))
}

fn is_tick(text: &str, tick: Tick) -> bool {
    text.starts_with(r#"{"tick":"#) && tick_of(text) == Some(tick)
}

/// The number that a line starts with, which for all but a header is its tick.
fn tick_of(text: &str) -> Option<Tick> {
    text.split([':', ',', '}']).nth(1)?.parse().ok()
}

fn sound_snapshot(lines: &[Text], index: usize) -> Result<Checkpoint, Invalid> {
    let Line::Snapshot(checkpoint) = parse(lines, index)? else {
        return Err(at_line(index, "it is no snapshot"));
    };
    checkpoint.snapshot.open(checkpoint.hash).map_err(|why| at_line(index, why))?;
    Ok(checkpoint)
}

fn parse(lines: &[Text], index: usize) -> Result<Line, Invalid> {
    let text = lines.get(index).copied().flatten();
    let line = Line::parse(text.ok_or_else(|| at_line(index, "it is cut short or altered"))?);
    line.map_err(|why| at_line(index, why))?.ok_or_else(|| at_line(index, "it is of no known kind"))
}

fn at_line(index: usize, why: impl std::fmt::Display) -> Invalid {
    Invalid::new(format_args!("line {}: {why}", index + 1))
}
