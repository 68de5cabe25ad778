//! The stream's lines, byte by byte. Logs outlive programs, so none of this text may change.

use tickwire_protocol::{Checkpoint, Line, LineError};
use tickwire_sim::{Event, LeaveReason, Plain, Player, PlayerId, Seat, StateHash, TickEvents};

/// The start of SHA-256 over "abc".
const ABC: &str = "ba7816bf8f01cfea414140de5dae2223";
const HEADER: &str = r#"{"tickwire":1,"room":"den","game":"tally","rules":3,"rate":10,"seats":32,"check_every":20,"seed":18446744073709551615,"settings":{"height":40,"width":60},"grace_ms":3000,"epoch":2,"has_owner":true,"assets":"ba7816bf8f01cfea414140de5dae2223"}"#;

fn parse(text: &str) -> Line {
    Line::parse(text).unwrap().unwrap()
}

fn assert_form(line: &Line, text: &str) {
    assert_eq!(line.to_json(), text);
    assert_eq!(&parse(text), line);
}

fn tick(tick: u64, events: Vec<Event<Plain>>, sync: bool) -> Line {
    Line::Tick(tick, TickEvents { events, sync })
}

fn command(seat: u8, json: &str) -> Event<Plain> {
    Event::Do { seat: Seat(seat), command: serde_json::from_str(json).unwrap() }
}

fn join(seat: u8, name: &str) -> Event<Plain> {
    Event::Join { seat: Seat(seat), name: name.parse().unwrap(), id: PlayerId::of(b"abc") }
}

#[test]
fn a_header_keeps_every_key() {
    let line = parse(HEADER);
    assert_eq!(line.to_json(), HEADER);
    let Line::Header(header) = line else { panic!("{line:?}") };
    assert_eq!((header.room.as_str(), header.game.as_str(), header.rules), ("den", "tally", 3));
    assert_eq!((header.rate, header.seats, header.check_every), (10, 32, 20));
    assert_eq!((header.seed, header.grace_ms, header.epoch), (u64::MAX, 3000, 2));
}

#[test]
fn every_event_has_its_form() {
    assert_form(&tick(130, vec![], false), r#"{"tick":130}"#);
    assert_form(&tick(Line::MAX_TICK, vec![], true), r#"{"tick":9007199254740991,"sync":true}"#);
    for (event, text) in [
        (join(0, "ada"), &*format!(r#"{{"seat":0,"join":"ada","id":"{ABC}"}}"#)),
        (command(1, r#"{"Turn":"Up"}"#), r#"{"seat":1,"do":{"Turn":"Up"}}"#),
        (command(1, "null"), r#"{"seat":1,"do":null}"#),
        (command(1, r#"{"y":[-1,true],"x":2}"#), r#"{"seat":1,"do":{"x":2,"y":[-1,true]}}"#),
        (Event::Away { seat: Seat(2) }, r#"{"seat":2,"away":true}"#),
        (Event::Back { seat: Seat(2) }, r#"{"seat":2,"back":true}"#),
        (Event::Leave { seat: Seat(3), reason: LeaveReason::Quit }, r#"{"seat":3,"leave":"quit"}"#),
        (
            Event::Leave { seat: Seat(254), reason: LeaveReason::Timeout },
            r#"{"seat":254,"leave":"timeout"}"#,
        ),
    ] {
        let line = tick(7, vec![event.clone(), event], true);
        assert_form(&line, &format!(r#"{{"tick":7,"events":[{text},{text}],"sync":true}}"#));
    }
}

#[test]
fn checks_disputes_and_snapshots_have_their_forms() {
    let hash = StateHash::of(b"abc");
    assert_form(&Line::Check(130, hash), &format!(r#"{{"check":130,"hash":"{ABC}"}}"#));
    assert_form(&Line::Dispute(40, vec![Seat(0), Seat(2)]), r#"{"dispute":40,"between":[0,2]}"#);

    let mut player = Player::new(Seat(1), "bo".parse().unwrap(), PlayerId::of(b"abc"));
    (player.commands, player.away) = (9, true);
    let roster = vec![player].try_into().unwrap();
    let snapshot = vec![0x1f, 0x8b, 8, 0xff].into();
    let players = format!(r#"[{{"seat":1,"name":"bo","id":"{ABC}","commands":9,"away":true}}]"#);
    assert_form(
        &Line::Snapshot(Checkpoint { tick: 120, hash, roster, snapshot }),
        &format!(r#"{{"snapshot":120,"hash":"{ABC}","players":{players},"data":"H4sI/w=="}}"#),
    );
}

#[test]
fn text_is_written_as_printable_ascii() {
    let line = tick(1, vec![join(0, "é蛇🐍"), command(0, r#""\u001b\u007f\n\"""#)], false);
    let name = r"\u00e9\u86c7\ud83d\udc0d";
    let events = format!(
        r#"{{"seat":0,"join":"{name}","id":"{ABC}"}},{{"seat":0,"do":"\u001b\u007f\n\""}}"#
    );
    assert_form(&line, &format!(r#"{{"tick":1,"events":[{events}]}}"#));
}

#[test]
fn only_busy_sync_and_check_ticks_are_written() {
    let Line::Header(header) = parse(HEADER) else { panic!() };
    let written = |tick, events, sync| Line::for_tick(&header, tick, &TickEvents { events, sync });
    assert_eq!(written(19, vec![], false), None);
    assert_eq!(written(20, vec![], false), Some(tick(20, vec![], false)));
    assert_eq!(written(21, vec![], true), Some(tick(21, vec![], true)));
    assert_eq!(written(22, vec![join(0, "a")], false), Some(tick(22, vec![join(0, "a")], false)));
}

#[test]
fn a_typed_line_needs_no_ids_and_no_order() {
    let typed = r#" { "events": [ { "join": "abc", "seat": 4 } ], "tick": 3 } "#;
    assert_eq!(parse(typed), tick(3, vec![join(4, "abc")], false));
}

#[test]
fn unknown_keys_and_kinds_are_skipped() {
    for text in ["{}", r#"{"chat":"hi","hash":7,"events":0}"#] {
        assert_eq!(Line::parse(text), Ok(None), "{text}");
    }
    let newer =
        r#"{"tick":5,"data":{},"players":3,"events":[{"weather":true},{"seat":1,"do":2,"n":0.5}]}"#;
    assert_eq!(parse(newer), tick(5, vec![command(1, "2")], false));
    let check = format!(r#"{{"check":10,"hash":"{ABC}","events":"many"}}"#);
    assert_eq!(parse(&check), Line::Check(10, StateHash::of(b"abc")));
    let kicked = Event::Leave { seat: Seat(1), reason: LeaveReason::Other };
    let text = r#"{"tick":5,"events":[{"seat":1,"leave":"banished"}]}"#;
    assert_eq!(parse(text), tick(5, vec![kicked], false));
}

#[test]
fn another_format_is_refused_naming_both_versions() {
    let error = Line::parse(r#"{"tickwire":2,"rate":"fast"}"#).unwrap_err();
    assert_eq!(error, LineError::Version(2));
    assert_eq!(error.to_string(), "the log is in format 2, and this program reads format 1");
}

#[test]
fn a_line_cut_at_any_byte_is_not_json() {
    let busy = tick(12, vec![join(0, "蛇"), command(0, r#"{"a":[-12,null]}"#)], true).to_json();
    for text in [HEADER, &busy, r#"{"tick":"wrong","tick":1.5}"#] {
        for end in 0..text.len() {
            for glued in ["", "Connection closed by foreign host."] {
                let cut = format!("{}{glued}", &text[..end]);
                assert!(matches!(Line::parse(&cut), Err(LineError::NotJson(_))), "{cut}");
            }
        }
    }
}

#[test]
fn wrong_contents_are_refused_with_the_cause() {
    let event = |keys: &str| format!(r#"{{"tick":1,"events":[{{{keys}}}]}}"#);
    let snapshot = |keys: &str| format!(r#"{{"snapshot":1,"hash":"{ABC}",{keys}}}"#);
    let twins = r#""data":"","players":[{"seat":1,"name":"a"},{"seat":1,"name":"b"}]"#;
    for (text, expected) in [
        (r#"{"tick":null}"#, "null"),
        (r#"{"tick":-1}"#, "-1"),
        (r#"{"tick":1,"tick":2}"#, "duplicate field `tick`"),
        (r#"{"tick":9007199254740992}"#, "at most 9007199254740991"),
        (r#"{"tick":1,"events":{}}"#, "a list of events"),
        (r#"{"tickwire":"1"}"#, "string"),
        (r#"{"tickwire":1}"#, "missing field `room`"),
        (r#"{"check":10}"#, "missing field `hash`"),
        (r#"{"check":10,"hash":"9f"}"#, "32 hexadecimal digits"),
        (&HEADER.replace(r#""rate":10"#, r#""rate":0"#), "rate must be from 1"),
        (&HEADER.replace("den", "../x"), "the name of a room"),
        (&event(r#""do":1"#), "lacks its `seat`"),
        (&event(r#""seat":256,"do":1"#), "256"),
        (&event(r#""seat":0,"do":1.5"#), "floating point"),
        (&event(r#""seat":0,"join":"a","do":1"#), "only one of"),
        (&event(r#""seat":0,"join":"seventeen letters""#), "at most 16"),
        (&snapshot(r#""data":"!""#), "not base64"),
        (&snapshot(twins), "seat 1 is listed twice"),
    ] {
        let Err(LineError::Malformed(cause)) = Line::parse(text) else { panic!("{text}") };
        assert!(cause.to_string().contains(expected), "{text}: {cause}");
    }
}

#[test]
fn an_error_does_not_repeat_a_long_value() {
    let text = format!(r#"{{"tick":"{}"}}"#, "蛇".repeat(100_000));
    let cause = Line::parse(&text).unwrap_err().to_string();
    assert!(cause.chars().count() < 210 && cause.contains("expected u64"), "{cause}");
}

#[test]
fn a_near_miss_of_a_known_key_is_refused_naming_both() {
    let check = format!(r#"{{"check":4,"hash":"{ABC}"}}"#);
    let sorted = r#"{"events":[],"sync":true,"tick":3}"#;
    let busy = tick(3, vec![join(0, "ada"), command(0, "1")], true).to_json();
    let players = r#"[{"seat":1,"name":"bo","commands":9}]"#;
    let snapshot =
        format!(r#"{{"snapshot":1,"hash":"{ABC}","players":{players},"paused":true,"data":""}}"#);
    for (line, meant, slips) in [
        (&*check, "check", &["Check", "CHECK", "chek", "checks", "cehck", "chack", "check "][..]),
        (&check, "hash", &["Hash", "hsah"]),
        (sorted, "tick", &["Tick", "tik"]),
        (&busy, "tick", &["Tick", "ticks"]),
        (&busy, "events", &["event", "Events", "Event", "vents", "evnets"]),
        (&busy, "sync", &["synch"]),
        (&busy, "do", &["Do", "od"]),
        (&busy, "join", &["jion", "joins"]),
        (&busy, "id", &["ID"]),
        (&busy, "seat", &["Seat"]),
        (HEADER, "tickwire", &["Tickwire", "tick_wire"]),
        (HEADER, "seed", &["Seed", "sed"]),
        (HEADER, "settings", &["setting"]),
        (HEADER, "grace_ms", &["graceMs", "grace-ms"]),
        (&snapshot, "snapshot", &["snapShot"]),
        (&snapshot, "players", &["player"]),
        (&snapshot, "paused", &["pause"]),
        (&snapshot, "commands", &["command"]),
    ] {
        for slip in slips {
            let text = line.replacen(&format!("{meant:?}"), &format!("{slip:?}"), 1);
            let Err(LineError::Malformed(cause)) = Line::parse(&text) else { panic!("{text}") };
            let expected = format!("the key {slip:?} looks like a mistyped {meant:?}");
            assert!(cause.to_string().starts_with(&expected), "{text}: {cause}");
        }
    }
}

#[test]
fn other_words_are_not_taken_for_slips() {
    let busy = tick(3, vec![command(0, r#"{"Seat":1,"event":2}"#)], false).to_json();
    let snapshot = format!(
        r#"{{"snapshot":1,"hash":"{ABC}","players":[{{"seat":1,"name":"bo"}}],"data":""}}"#
    );
    for key in ["lap", "desync", "kick", "cause", "to", ""] {
        assert_eq!(Line::parse(&format!(r#"{{"{key}":1,"data":2,"checks":3}}"#)), Ok(None));
        for (line, before) in
            [(HEADER, "room"), (&busy, "events"), (&busy, "do"), (&snapshot, "name")]
        {
            let newer = line.replace(&format!("{before:?}"), &format!("{key:?}:1,{before:?}"));
            assert_eq!(parse(&newer), parse(line), "{newer}");
        }
    }
    assert_eq!(parse(r#"{"tick":3,"ticks":9}"#), tick(3, vec![], false));
}
