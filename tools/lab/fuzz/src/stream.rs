//! The stream reader: `verify`, `state`, `checkpoint` and a timeline, which must agree with each other.

use std::io::{self, Cursor, Write};

use flate2::{Compression, write::GzEncoder};
use tickwire_games::snake::Snake;
use tickwire_protocol::Line;
use tickwire_replay::{Games, Ticks, Timeline, checkpoint, state, verify};
use tickwire_sim::StateHash;

use crate::{check_line, matches};

/// A log may leave out a million empty ticks, which would take the time of thousands of inputs.
const MAX_TICKS: u64 = 400;

/// The first byte says how the log was saved, the second where to seek, and the text follows.
pub fn run(input: &[u8]) {
    let Some((&[saving, place], text)) = input.split_first_chunk() else { return };
    if ticks_in(text) > MAX_TICKS {
        return;
    }
    let log = save(text, saving);
    let mut games = Games::new();
    games.add::<Snake>();

    let report = verify(&games, log.as_slice());
    let ticks = match place {
        0 => Ticks::Last,
        u8::MAX => Ticks::All,
        tick => Ticks::One(tick.into()),
    };
    if place % 2 == 1
        && let Ok((header, saved)) = checkpoint(&games, log.as_slice(), Some(place.into()))
    {
        [Line::Header(header), Line::Snapshot(saved)].iter().for_each(check_line);
    }
    if let Ok(printed) = state(&games, log.as_slice(), ticks, io::sink()) {
        assert_eq!(report.as_ref().map(|report| report.last_tick).ok(), Some(printed.last_tick));
    }

    let Ok(mut timeline) = Timeline::spool(&games, log.as_slice(), Cursor::new(Vec::new())) else {
        return;
    };
    let [first, last, again] =
        [place.into(), timeline.end(), place.into()].map(|position| seek(&mut timeline, position));
    if first.is_some() && again.is_some() {
        assert_eq!(first, again, "a position shows the same however it was reached");
    }
    if let Some(report) = report.ok().filter(|report| report.mismatch.is_none()) {
        assert_eq!(last, report.hash);
    }
}

fn seek(timeline: &mut Timeline, position: u64) -> Option<StateHash> {
    timeline.seek(position);
    while !timeline.work(64).ok()? {}
    Some(timeline.shown::<Snake>()?.after.save().unwrap().hash())
}

/// About how many ticks it takes to play the text.
fn ticks_in(text: &[u8]) -> u64 {
    let (mut total, mut latest, mut opening) = (0_u64, 0, false);
    for line in String::from_utf8_lossy(text).lines() {
        let Ok(Some(line)) = Line::parse(&line[line.find('{').unwrap_or(0)..]) else { continue };
        match &line {
            Line::Header(_) => latest = 0,
            Line::Snapshot(checkpoint) if opening => latest = checkpoint.tick,
            Line::Tick(tick, _) | Line::Check(tick, _) => {
                total = total.saturating_add(tick.saturating_sub(latest));
                latest = latest.max(*tick);
            }
            _ => {}
        }
        opening = matches!(line, Line::Header(_));
    }
    total
}

/// The text as UTF-8, as UTF-16, or gzipped with up to 31 bytes cut off.
fn save(text: &[u8], saving: u8) -> Vec<u8> {
    match saving % 8 {
        1 => {
            let marked = format!("\u{feff}{}", String::from_utf8_lossy(text));
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
        }
        2 => {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
            let mut gzipped = encoder.write_all(text).and_then(|()| encoder.finish()).unwrap();
            gzipped.truncate(gzipped.len().saturating_sub((saving / 8).into()));
            gzipped
        }
        _ => text.to_vec(),
    }
}

/// Each match's log: whole, in two short parts, and as a terminal saves it from its first snapshot.
pub fn seeds() -> Vec<Vec<u8>> {
    let text = |lines: &[Line]| String::from_iter(lines.iter().map(|line| line.to_json() + "\n"));
    let mut texts = Vec::new();
    for matches::Match { log, .. } in matches::all() {
        let (snapshot, from) = (log.iter())
            .find_map(|line| match line {
                Line::Snapshot(checkpoint) => Some((line, checkpoint.tick)),
                _ => None,
            })
            .expect("a join causes a snapshot");
        let later = log.iter().filter(
            |line| matches!(line, Line::Tick(tick, _) | Line::Check(tick, _) if *tick > from),
        );
        let capture =
            Vec::from_iter([&log[0], snapshot].into_iter().chain(later).take(12).cloned());
        texts.push(text(&log));
        texts.push(text(&log[..6]) + &text(&capture[..4]));
        texts.push(format!("Connected.\n{}Closed.\n", text(&capture)).replace('\n', "\r\n"));
    }
    texts.iter().map(|text| [&[0, 12], text.as_bytes()].concat()).collect()
}
