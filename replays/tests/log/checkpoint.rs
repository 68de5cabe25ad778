//! Taking a state out of a log, to go on from it.

use tickwire_protocol::Line;
use tickwire_replay::checkpoint;
use tickwire_sim::Seat;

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
