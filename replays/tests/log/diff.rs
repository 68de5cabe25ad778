//! What `diff` makes of a report.

use std::{cell::Cell, rc::Rc};

use tickwire_games::snake::Snake;
use tickwire_protocol::{Desync, Line};
use tickwire_sim::{Game, StateHash, TickEvents};

use crate::recording::{CLOSED, Recording, gzip};
use crate::reports::{AGREED, BAD, FAILED, Farm, History, diff, events};

type Right = Farm<0>;
type Wrong = Farm<1>;

fn report() -> Desync {
    History::of::<Wrong>().report(&History::of::<Right>())
}

fn ending_in(bytes: Vec<u8>) -> Desync {
    History::of::<Right>().ending_in(bytes).report(&History::of::<Right>())
}

#[track_caller]
fn assert_says<G: Game>(report: &Desync, phrases: &[&str]) {
    let said = diff::<G>(report.to_text()).unwrap().to_string();
    for phrase in phrases {
        assert!(said.contains(phrase), "{phrase:?} is not in:\n{said}");
    }
}

#[test]
fn a_machine_that_was_right_names_the_tick_and_the_field() {
    let expected = r#"A client failed the check of tick 40 in room farm (farm, rules 1).
  build:    tickwire 0.1.0, release
  platform: linux arm, 32-bit, little-endian

The states at tick 40:
  grain
    client: 41
    room:   40

Re-simulating here gives the room's hash.
The first bad tick is 34.
  {"tick":34,"events":[{"seat":0,"do":{"Turn":"Up"}}]}

Likely cause: something peculiar to that client."#;
    let mut report = report();
    assert_says::<Right>(&report, &[expected]);
    report.room_state = None;
    assert_says::<Right>(&report, &[expected]);
}

#[test]
fn a_sparse_trace_gives_the_narrowest_range() {
    for (kept, range) in [
        (&[32, 36, 38][..], 33..=36),
        (&[33, 34], 34..=34),
        (&[32], 33..=FAILED),
        (&[], AGREED + 1..=FAILED),
    ] {
        let mut report = report();
        report.account.trace.retain(|tick, _| kept.contains(tick));
        report.account.trace.extend([1, 99].map(|stray| (stray, StateHash::of(b""))));
        assert_eq!(diff::<Right>(report.to_text()).unwrap().first_bad_tick(), range);
    }
}

#[test]
fn a_build_that_shares_the_fault_says_so() {
    let mut report = report();
    let phrases = ["shares the fault", "one of 31 to 40", "on a machine that was right"];
    assert_says::<Wrong>(&report, &phrases);
    assert_says::<Wrong>(&report, &["client: 41\n    room:   40"]);
    report.room_state = None;
    assert_says::<Wrong>(&report, &["The room's state is unknown: the report lacks it."]);
}

#[test]
fn a_check_on_every_tick_is_exact_whichever_side_this_build_is_on() {
    let mut report = report();
    report.account.agreed = FAILED - 1;
    for diff in [diff::<Right>, diff::<Wrong>, diff::<Farm<2>>] {
        assert_eq!(diff(report.to_text()).unwrap().first_bad_tick(), FAILED..=FAILED);
    }
}

#[test]
fn a_third_result_points_to_check_unless_the_assets_explain_it() {
    let mut report = report();
    assert_says::<Farm<2>>(&report, &["neither", "not deterministic", "Run `check`"]);
    let Line::Header(header) = &mut report.log[0] else { panic!() };
    header.assets = Some(StateHash::of(b"another map"));
    assert_says::<Farm<2>>(&report, &["Likely cause: other assets."]);
}

#[test]
fn floats_order_and_shared_state_are_named_as_causes() {
    let floats = History::of::<Farm<1, f32>>().report(&History::of::<Farm<0, f32>>());
    assert_says::<Farm<0, f32>>(&floats, &["Likely cause: floats."]);

    let shuffled = Right { grain: 40, herd: vec![7, 5, 6], extra: () };
    let order = ending_in(rmp_serde::to_vec_named(&shuffled).unwrap());
    assert_says::<Right>(&order, &["herd[0]", "Likely cause: hash-map order."]);

    type Sharing<const SLIP: u32> = Farm<SLIP, Rc<Cell<u32>>>;
    let shared = History::of::<Sharing<1>>().report(&History::of::<Sharing<0>>());
    assert_says::<Sharing<0>>(&shared, &["copies\nrunning ahead"]);
}

#[test]
fn snake_is_compared_in_its_readable_form() {
    let deaf = |tick| if tick == BAD { TickEvents::default() } else { events(tick) };
    let report = History::with::<Snake>(deaf).report(&History::of::<Snake>());
    let found = diff::<Snake>(report.to_text()).unwrap();
    assert!(found.paths().any(|path| path == "snakes[0].heading"), "{found}");
    assert!(found.paths().any(|path| path == "snakes[0].body[0]"), "{found}");
    assert_eq!((found.tick(), found.first_bad_tick()), (FAILED, BAD..=BAD));
}

#[test]
fn a_state_that_does_not_load_is_compared_as_well_as_it_can_be() {
    let invalid = Right { grain: 5000, herd: vec![5, 6, 7], extra: () };
    let invalid = ending_in(rmp_serde::to_vec_named(&invalid).unwrap());
    assert_says::<Right>(&invalid, &["the barn cannot hold that", "client: 5000", "damaged"]);

    let mistyped = serde_json::json!({"grain": "lots", "herd": [5, 6, 7], "extra": null});
    let mistyped = ending_in(rmp_serde::to_vec_named(&mistyped).unwrap());
    assert_says::<Right>(&mistyped, &["as they are saved:\n  grain\n    client: \"lots\""]);

    for bytes in [vec![], vec![0xdd, 0xff, 0xff, 0xff, 0xff], vec![0x91; 1 << 20]] {
        assert_says::<Right>(&ending_in(bytes), &["only as bytes", "<bytes>\n    client: length"]);
    }

    let room = History::of::<Snake>();
    let mut packed = room.states[&FAILED].as_bytes().to_vec();
    packed[2] = 0;
    let report = History::of::<Snake>().ending_in(packed).report(&room);
    assert_says::<Snake>(&report, &["<bytes>[2]\n    client: 0\n    room:   60", "width"]);
}

#[test]
fn a_report_is_read_however_it_was_saved() {
    let text = report().to_text();
    let expected = diff::<Wrong>(&text).unwrap().to_string();
    let utf16 = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let pasted = format!("Here is the report:\n\n{}{CLOSED}", text.trim_end());
    for saved in [gzip(&text), utf16, pasted.into_bytes()] {
        assert_eq!(diff::<Wrong>(saved).unwrap().to_string(), expected);
    }
}

#[test]
fn a_report_cut_anywhere_is_explained_or_refused() {
    let text = report().to_text();
    let account_end = text.find("\n{\"own_state").unwrap();
    for length in 0..text.len() {
        let found = diff::<Right>(&text[..length]).map(|found| found.first_bad_tick());
        assert_eq!(found.ok(), (length >= account_end).then_some(BAD..=BAD), "{length}");
    }
}

#[test]
fn text_in_a_report_stays_text() {
    let mut report = report();
    report.account.build = "\x1b[2J\n\u{202e}".repeat(100_000);
    let said = diff::<Right>(report.to_text()).unwrap().to_string();
    assert!(said.len() < 2000 && said.bytes().all(|byte| matches!(byte, b'\n' | b' '..=b'~')));
}

#[test]
fn what_is_no_report_is_refused_with_the_cause() {
    let text = report().to_text();
    let edited = |from, to| text.replacen(from, to, 1);
    for (report, cause) in [
        (Recording::new(0, 20).text(), "not a desync or crash report: it has no `desync` line"),
        (text.repeat(2), "it has a second header, on line 9"),
        (edited(r#""desync":40"#, r#""desync":30"#), "its failed check, 30, is not after tick 30"),
        (edited(r#""desync":40"#, r#""desync":18446744073709551615"#), "more than 1000000 ticks"),
        (edited(r#""agreed":30"#, r#""agreed":"x""#), "line 6: invalid type: string"),
        (edited(r#"_state":40,"data":"H"#, r#"_state":40,"data":"!"#), "line 7: `data` is not"),
        (edited(r#""rules":1"#, r#""rules":2"#), "needs rules 2 of farm"),
    ] {
        let said = diff::<Right>(report).unwrap_err();
        assert!(said.contains(cause), "{said}");
    }
}
