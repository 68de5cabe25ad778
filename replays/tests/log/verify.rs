//! What `verify` passes, and which tick it names when it does not.

use tickwire_sim::Tick;

use crate::games::{Awkward, Blend};
use crate::recording::{Recording, verify};

fn bad_tick(recording: Recording) -> Option<Tick> {
    verify(recording.text()).unwrap().mismatch.map(|mismatch| mismatch.tick)
}

fn sound() -> Recording {
    Recording::new(0, 100)
}

#[test]
fn a_sound_log_passes_with_every_hash_compared() {
    let report = verify(sound().text()).unwrap();
    assert!(report.ok() && !report.cut);
    assert_eq!((report.first_tick, report.last_tick, report.checks), (0, 100, 10 + 4));
    assert_eq!(report.hash, Some(sound().hashes[&100]));
    assert_eq!((report.skipped_events, report.disputes), (0, 0));
}

#[test]
fn a_log_longer_than_the_reading_ahead_passes() {
    let report = verify(Recording::new(0, 10_000).text()).unwrap();
    assert_eq!((report.ok(), report.checks), (true, 1000 + 400));
}

#[test]
fn a_part_can_start_at_any_tick() {
    for wrap in [1 << 16, 1 << 31, 1 << 32, 1 << 52] {
        let first = (wrap - 30) / 10 * 10;
        let recording = Recording::new(first, first + 60);
        let report = verify(recording.text()).unwrap();
        assert!(report.ok() && report.checks >= 8, "{report:?}");
        assert_eq!((report.first_tick, report.last_tick), (first, first + 60));
        assert_eq!(report.hash, Some(recording.hashes[&(first + 60)]));
    }
}

#[test]
fn parts_may_differ_in_game_and_rules() {
    let last = Recording::of::<Blend<2>>(20, 50, None);
    let middle = Recording::of::<Awkward>(0, 30, None);
    let report = verify(Recording::new(40, 100).text() + &middle.text() + &last.text()).unwrap();
    assert_eq!((report.ok(), report.first_tick, report.last_tick), (true, 40, 50));
    assert_eq!(report.hash, Some(last.hashes[&50]));
    assert_eq!(bad_tick(last.replace("{", r#""rules":2"#, r#""rules":1"#)), Some(25));
}

#[test]
fn checks_and_snapshots_from_before_the_first_snapshot_are_skipped() {
    let (earlier, mut recording) = (sound(), Recording::new(40, 60));
    let expected = verify(recording.text());
    for start in [r#"{"check":30,"#, r#"{"snapshot":25,"#] {
        recording.lines.insert(2, earlier.lines[earlier.find(start)].clone());
    }
    assert_eq!(verify(recording.text()), expected);
}

#[test]
fn an_altered_match_names_the_first_bad_check() {
    let tick_33 = r#"{"tick":33,"#;
    assert_eq!(bad_tick(sound().replace(tick_33, r#""do":33"#, r#""do":34"#)), Some(40));
    assert_eq!(bad_tick(sound().replace(tick_33, "[", r#"[{"seat":0,"do":1},"#)), Some(40));
    assert_eq!(bad_tick(sound().replace(tick_33, r#"{"seat":0,"do":33}"#, "")), Some(40));
    assert_eq!(bad_tick(sound().replace(tick_33, "33", "34")), Some(40));
    assert_eq!(bad_tick(sound().replace("{", r#""seed":7"#, r#""seed":8"#)), Some(10));
    assert_eq!(bad_tick(sound().replace("{", r#""spice":0"#, r#""spice":1"#)), Some(10));
    assert_eq!(bad_tick(sound().without(tick_33)), Some(40));
    assert_eq!(bad_tick(Recording::new(40, 60).without(r#"{"snapshot":40,"#)), Some(50));
}

#[test]
fn a_hash_is_compared_even_if_its_ticks_line_was_deleted() {
    assert_eq!(bad_tick(sound().without(r#"{"tick":75,"#)), Some(75));
    assert_eq!(bad_tick(sound().without(r#"{"tick":30,"#)), Some(30));
    assert_eq!(bad_tick(Recording::new(0, 90).without(r#"{"tick":90,"#)), Some(90));
    assert_eq!(bad_tick(sound().without(r#"{"tick":20}"#)), None);
}

#[test]
fn the_lowest_bad_tick_is_named_though_its_line_comes_later() {
    let altered = sound().replace(r#"{"tick":24,"#, r#""do":24"#, r#""do":0"#);
    let line = altered.find(r#"{"snapshot":25,"#);
    assert!(altered.find(r#"{"check":30,"#) < line);
    let report = verify(altered.text()).unwrap();
    let (mismatch, recorded) = (report.mismatch.unwrap(), altered.hashes[&25]);
    let own = mismatch.simulated.unwrap();
    assert_ne!(own, recorded);
    let expected = format!("the log has the hash {recorded}, and the re-simulation gives {own}");
    assert_eq!(mismatch.to_string(), format!("tick 25 (line {}): {expected}", line + 1));
    assert_eq!(report.last_tick, 100);
}

#[test]
fn a_snapshot_must_match_its_own_hash_and_the_players() {
    let data = |recording: &Recording, start| {
        recording.lines[recording.find(start)].split_once(r#""data""#).unwrap().1.to_owned()
    };
    let (at_40, at_50) = (r#"{"snapshot":40,"#, r#"{"snapshot":50,"#);
    for target in [at_40, at_50] {
        let recording = Recording::new(40, 100);
        let (own, other) = (data(&recording, target), data(&recording, r#"{"snapshot":75,"#));
        let report = verify(recording.replace(target, &own, &other).text()).unwrap();
        assert_eq!(report.hash.is_none(), target == at_40);
        let mismatch = report.mismatch.unwrap();
        assert!(target.contains(&mismatch.tick.to_string()));
        assert!(mismatch.to_string().ends_with("data does not match its hash"), "{mismatch}");
    }
    assert_eq!(bad_tick(sound().replace(at_50, "ada", "eve")), Some(50));
}

#[test]
fn a_snapshot_of_tick_0_is_compared_with_the_header() {
    let mut recording = Recording::new(0, 10);
    let other = Recording::new(1, 1).lines[1].replace(r#""snapshot":1"#, r#""snapshot":0"#);
    recording.lines.insert(1, other);
    assert_eq!(bad_tick(recording), Some(0));
}

#[test]
fn skipped_events_and_disputes_are_counted() {
    let strays = r#"[{"seat":5,"do":1},{"seat":0,"do":"Fly"},"#;
    let log = sound().replace(r#"{"tick":33,"#, "[", strays).text();
    let report = verify(log + "{\"dispute\":90,\"between\":[0,1]}\n{\"chat\":\"gg\"}\n").unwrap();
    assert_eq!((report.ok(), report.skipped_events, report.disputes), (true, 2, 1));
    assert!(!report.cut);
}

#[test]
fn a_mismatch_says_so_when_the_assets_differ() {
    let own = format!(r#""assets":"{}""#, tickwire_sim::StateHash::of(b"\xc0"));
    let other = format!(r#""assets":"{}""#, tickwire_sim::StateHash::of(b"another map"));
    let with_other = |recording: Recording| recording.replace(r#"{"tickwire""#, &own, &other);
    let upset = || Recording::of::<Blend>(0, 60, Some(25));
    let said =
        |recording: Recording| verify(recording.text()).unwrap().mismatch.unwrap().to_string();
    assert!(said(with_other(upset())).ends_with("other assets than the game has here"));
    assert!(!said(upset()).contains("assets"));
    assert!(verify(with_other(Recording::new(0, 60)).text()).unwrap().ok());
}
