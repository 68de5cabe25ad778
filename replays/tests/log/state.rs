//! What `state` prints.

use tickwire_replay::Ticks;
use tickwire_sim::{StateHash, Tick};

use crate::games::{Awkward, Blend};
use crate::recording::{Recording, state};

fn hashes(log: &str, ticks: Ticks) -> Vec<(Tick, StateHash)> {
    let read = |line| {
        let keys: serde_json::Value = serde_json::from_str(line).unwrap();
        (keys["tick"].as_u64().unwrap(), keys["hash"].as_str().unwrap().parse().unwrap())
    };
    state(log, ticks).unwrap().lines().map(read).collect()
}

#[test]
fn a_header_alone_gives_tick_0() {
    let log = r#"{"tickwire":1,"room":"a","game":"blend","rules":1,"rate":10,"seats":8,"check_every":10,"seed":7}"#;
    let hash = StateHash::of(b"\x81\xa3mix\x07");
    let expected = format!("{{\"tick\":0,\"hash\":\"{hash}\",\"state\":{{\"mix\":7}}}}\n");
    assert_eq!(state(log, Ticks::Last).unwrap(), expected);
}

#[test]
fn parts_play_in_order_and_a_tick_means_its_last_occurrence() {
    let (first, second) = (Recording::new(0, 60), Recording::new(20, 40));
    let log = first.text() + &second.text();
    let all: Vec<_> = first.hashes.clone().into_iter().chain(second.hashes.clone()).collect();
    assert_eq!(hashes(&log, Ticks::All), all);
    assert_eq!(hashes(&log, Ticks::Last), [(40, second.hashes[&40])]);
    assert_eq!(hashes(&log, Ticks::One(22)), [(22, second.hashes[&22])]);
    assert_eq!(hashes(&log, Ticks::One(41)), [(41, first.hashes[&41])]);
}

#[test]
fn a_missing_tick_is_refused_with_the_range() {
    let log = Recording::new(10, 30).text() + &Recording::new(50, 60).text();
    let refusal = |tick| state(&log, Ticks::One(tick)).unwrap_err();
    assert_eq!(refusal(9), "the log has no tick 9: it runs from tick 10 to 60");
    assert_eq!(refusal(61), "the log has no tick 61: it runs from tick 10 to 60");
    assert!(refusal(40).ends_with("falls between two parts"));
}

#[test]
fn a_snapshot_that_differs_is_loaded_at_its_own_tick() {
    let recording = Recording::of::<Blend>(0, 60, Some(25));
    assert_ne!(recording.hashes[&25], Recording::new(0, 60).hashes[&25]);
    assert_eq!(hashes(&recording.text(), Ticks::All), Vec::from_iter(recording.hashes));
}

#[test]
fn a_bad_opening_snapshot_is_an_error() {
    let log = Recording::new(40, 60).replace(r#"{"snapshot":40,"#, "H4sI", "AAAA").text();
    assert!(
        state(log, Ticks::Last).unwrap_err().starts_with("line 2: the snapshot does not unzip")
    );
}

#[test]
fn any_state_prints_as_readable_ascii_in_declaration_order() {
    let printed = state(Recording::of::<Awkward>(0, 0, None).text(), Ticks::Last).unwrap();
    let expected = concat!(
        r#"{"zone":{"[1,-2]":["Dot",{"Disc":1},{"Line":[2,3]},{"Box":{"wide":true}}]},"#,
        r#""big":-170141183460469231731687303715884105728,"#,
        r#""names":{"7":null,"\u86c7\u007f":"\ud83d\udc0d"},"#,
        r#""by_seat":{"3":null},"address":["127.0.0.1"]}}"#,
        "\n",
    );
    assert_eq!(printed.split_once(r#""state":"#).unwrap().1, expected);
}
