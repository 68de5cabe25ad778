//! Taking a state out of a log, to go on from it.

use tickwire_protocol::Line;
use tickwire_replay::{Error, checkpoint};
use tickwire_sim::{Seat, Tick};

use crate::games::games;
use crate::recording::{Recording, gzip, verify};

#[test]
fn a_tick_comes_from_the_last_part_that_has_it_with_that_parts_header() {
    let first = Recording::new(0, 60);
    let second = Recording::new(20, 40).replace(r#"{"tickwire""#, r#""epoch":0"#, r#""epoch":1"#);
    let log = gzip(first.text() + &second.text());
    let at = |tick| {
        let (header, found) = checkpoint(&games(), &log[..], tick).unwrap();
        (header.epoch, found.tick, found.hash)
    };
    assert_eq!(at(None), (1, 40, second.hashes[&40]));
    assert_eq!(at(Some(22)), (1, 22, second.hashes[&22]));
    assert_eq!(at(Some(41)), (0, 41, first.hashes[&41]));
    assert_eq!(at(Some(0)), (0, 0, first.hashes[&0]));
    let refusal = checkpoint(&games(), &log[..], Some(61)).unwrap_err();
    assert_eq!(refusal.to_string(), "the log has no tick 61: it runs from tick 0 to 60");
}

#[test]
fn a_match_goes_on_from_a_checkpoint_with_its_players() {
    let recording = Recording::new(0, 60);
    let (header, found) = checkpoint(&games(), recording.text().as_bytes(), Some(25)).unwrap();
    let ada = found.roster.get(Seat(0)).unwrap();
    assert_eq!((ada.name.as_str(), ada.commands), ("ada", 8));

    let mut lines = vec![Line::Header(header).to_json(), Line::Snapshot(found).to_json()];
    lines.extend_from_slice(&recording.lines[recording.find(r#"{"tick":27"#)..]);
    let report = verify(lines.join("\n")).unwrap();
    assert_eq!((report.ok(), report.hash), (true, Some(recording.hashes[&60])));
}

/// From tick 33 on, the log's events no longer lead to its hashes, as after a change of rules.
fn altered(last: Tick) -> Recording {
    Recording::new(0, last).replace(r#"{"tick":33,"#, r#""do":33"#, r#""do":34"#)
}

/// The contradicted tick and the snapshot to use instead, if the state is refused.
fn objection(log: &str, tick: Option<Tick>) -> Option<(Tick, Option<Tick>)> {
    match checkpoint(&games(), log.as_bytes(), tick).err()? {
        Error::Contradicted { mismatch, snapshot, .. } => Some((mismatch.tick, snapshot)),
        error => panic!("{error}"),
    }
}

#[test]
fn a_log_with_a_mismatch_gives_only_the_states_that_it_confirms() {
    let recording = altered(63);
    let log = recording.text();
    for tick in 0..=63 {
        let expected = match tick {
            31..=37 => Some((40, Some(25))),
            // Nothing is compared after tick 60.
            38..=40 | 61.. => Some((40, Some(50))),
            41..=49 => Some((50, Some(50))),
            _ => None,
        };
        assert_eq!(objection(&log, Some(tick)), expected, "tick {tick}");
        if let Ok((_, found)) = checkpoint(&games(), log.as_bytes(), Some(tick)) {
            assert_eq!(found.hash, recording.hashes[&tick]);
        }
    }
    assert_eq!(objection(&log, None), Some((40, Some(50))));
    assert_eq!(objection(&altered(60).text(), None), None);
    assert_eq!(objection(&Recording::new(0, 63).text(), None), None);
}

#[test]
fn another_part_confirms_nothing_and_can_hide_a_snapshot() {
    let later = Recording::new(70, 80).text();
    let log = altered(63).text() + &later;
    assert_eq!(objection(&log, Some(62)), Some((40, Some(70))));
    assert_eq!(objection(&log, Some(75)), None);
    assert_eq!(objection(&(altered(63).text() + &Recording::new(70, 72).text()), Some(70)), None);

    let log = altered(63).text() + &Recording::new(49, 52).without(r#"{"snapshot":50"#).text();
    assert_eq!(objection(&log, Some(62)), Some((40, Some(49))));
}

#[test]
fn a_snapshot_that_does_not_load_is_neither_used_nor_offered() {
    let log = altered(50).without(r#"{"snapshot":25"#);
    let log = log.replace(r#"{"snapshot":50"#, r#""data":"H4sI"#, r#""data":"AAAA"#).text();
    assert_eq!(objection(&log, Some(50)), Some((50, None)));
    let error = checkpoint(&games(), log.as_bytes(), None).unwrap_err().to_string();
    assert!(error.ends_with("without a new RULES, or the log was altered"), "{error}");
}
