//! Seeking: what it shows and what it costs.

use std::{io::Cursor, time::Duration};

use tickwire_replay::Timeline;
use tickwire_sim::{Rng, StateHash};

use crate::games::{Awkward, Blend, games, live_states, steps_in};
use crate::recording::Recording;

const SNAPSHOTS: &str = r#"{"snapshot""#;

fn open(log: String) -> Timeline {
    Timeline::open(&games(), Cursor::new(log)).unwrap()
}

fn go(timeline: &mut Timeline, position: u64) -> StateHash {
    timeline.seek(position);
    assert!(timeline.work(u64::MAX).unwrap());
    let shown = timeline.shown::<Blend>().unwrap();
    assert_eq!(shown.after.tick(), timeline.spot(position).tick);
    shown.after.save().unwrap().hash()
}

#[test]
fn a_tick_is_the_same_however_it_is_reached() {
    let parts = [
        Recording::of::<Blend>(0, 200, Some(75)),
        Recording::new(0, 300).without(SNAPSHOTS),
        Recording::new(1 << 32, (1 << 32) + 104).replace(
            r#"{"snapshot":4294967350"#,
            "H4sI",
            "AAAA",
        ),
    ];
    let expected: Vec<_> = parts.iter().flat_map(|part| part.hashes.values().copied()).collect();
    let log: String = parts.iter().map(Recording::text).collect();
    let count = expected.len() as u32;
    let mut rng = Rng::new(1);
    let jumps: Vec<_> = (0..500).map(|_| rng.below(count)).collect();
    for route in [(0..count).collect(), (0..count).rev().collect(), jumps] {
        let mut timeline = open(log.clone());
        assert_eq!(timeline.end(), u64::from(count) - 1);
        for position in route {
            // A seek that is abandoned half-way must leave no trace.
            if position % 7 == 0 {
                timeline.seek(rng.below(count).into());
                timeline.work(3).unwrap();
            }
            assert_eq!(go(&mut timeline, position.into()), expected[position as usize]);
        }
    }
}

#[test]
fn positions_run_through_parts_of_different_games() {
    let mut timeline =
        open(Recording::new(40, 60).text() + &Recording::of::<Awkward>(0, 30, None).text());
    let parts =
        timeline.parts().iter().map(|part| (part.position, part.first_tick, part.last_tick));
    assert_eq!(Vec::from_iter(parts), [(0, 40, 60), (21, 0, 30)]);
    let spot = timeline.spot(u64::MAX);
    assert_eq!((spot.part, spot.tick, spot.time), (1, 30, Duration::from_millis(3100)));

    assert!(timeline.shown::<Blend>().is_some() && timeline.shown::<Awkward>().is_none());
    timeline.seek(21);
    assert!(timeline.work(0).unwrap());
    assert!(timeline.shown::<Blend>().is_none() && timeline.shown::<Awkward>().is_some());
}

#[test]
fn playing_gives_the_tick_before_and_the_effects() {
    let mut timeline = open(Recording::new(0, 90).text());
    for tick in 1..=90 {
        assert_eq!(steps_in(|| _ = go(&mut timeline, tick)), 1);
        let shown = timeline.shown::<Blend>().unwrap();
        assert_eq!(shown.before.tick(), tick - 1);
        assert_eq!(shown.effects, Vec::from_iter((tick % 3 == 0).then_some(tick as u8)));
    }
}

#[test]
fn opening_simulates_nothing_and_a_seek_starts_at_the_nearest_snapshot() {
    let log = Recording::new(0, 5000).text();
    assert_eq!(steps_in(|| drop(open(log.clone()))), 0);
    let mut timeline = open(log);
    assert_eq!(steps_in(|| _ = go(&mut timeline, 4010)), 10);
    assert_eq!(steps_in(|| _ = go(&mut timeline, 1024)), 24);
}

#[test]
fn a_long_seek_is_done_in_portions_and_shown_when_complete() {
    let recording = Recording::new(0, 1000).without(SNAPSHOTS);
    let mut timeline = open(recording.text());
    timeline.seek(1000);
    for _ in 0..9 {
        assert_eq!(steps_in(|| assert!(!timeline.work(100).unwrap())), 100);
        assert_eq!((timeline.position(), timeline.target()), (0, 1000));
    }
    assert!(timeline.work(100).unwrap());
    assert_eq!(go(&mut timeline, 1000), recording.hashes[&1000]);
}

#[test]
fn without_snapshots_going_back_is_cheap_and_few_states_are_kept() {
    let last = 64_000;
    let mut timeline = open(Recording::new(0, last).without(SNAPSHOTS).text());
    let mut most_states = 0;
    for position in (0..=last).step_by(10) {
        go(&mut timeline, position);
        most_states = most_states.max(live_states());
    }
    assert!(steps_in(|| _ = go(&mut timeline, 30_000)) <= 1000);
    let backwards = steps_in(|| {
        for position in (27_000..30_000).rev() {
            go(&mut timeline, position);
            most_states = most_states.max(live_states());
        }
    });
    assert!(backwards < 3000 * 6, "{backwards} steps");
    assert!(most_states <= 100, "{most_states} states");
}

#[test]
fn a_part_that_cannot_start_leaves_the_others_playable() {
    let broken = Recording::new(40, 60).replace(SNAPSHOTS, "H4sI", "AAAA");
    let sound = Recording::new(0, 30);
    let mut timeline = open(sound.text() + &broken.text() + &sound.text());
    go(&mut timeline, 30);
    timeline.seek(31);
    let error = timeline.work(1).unwrap_err().to_string();
    assert!(error.starts_with(&format!("line {}: the snapshot", sound.lines.len() + 2)), "{error}");
    assert_eq!((timeline.position(), timeline.target()), (30, 30));
    assert_eq!(go(&mut timeline, 52 + 20), sound.hashes[&20]);
}
