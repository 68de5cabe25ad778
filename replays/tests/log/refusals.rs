//! Input that cannot be played, and the words that say why.

use std::io::{self, Cursor, Read};

use tickwire_replay::{Error, Ticks, Timeline};

use crate::games::games;
use crate::recording::{CLOSED, Recording, gzip, state, verify};

/// The error, which is the same from every reader.
fn refusal(log: impl AsRef<[u8]>) -> String {
    let error = verify(&log).unwrap_err();
    assert_eq!(state(&log, Ticks::Last).unwrap_err(), error);
    let timeline = Timeline::spool(&games(), log.as_ref(), Cursor::new(Vec::new()));
    assert_eq!(
        timeline.map_or_else(|why| why.to_string(), |it| it.damage().unwrap().to_string()),
        error
    );
    error
}

fn with_line(index: usize, line: &str) -> String {
    let mut recording = Recording::new(0, 30);
    recording.lines.insert(index, line.into());
    recording.text()
}

fn with_header(from: &str, to: &str) -> String {
    Recording::new(0, 30).replace(r#"{"tickwire""#, from, to).text()
}

#[test]
fn another_version_is_refused_naming_both() {
    assert_eq!(
        refusal(with_header(r#""rules":1"#, r#""rules":9"#)),
        "line 1: the log needs rules 9 of blend, and this program has rules 1, 2"
    );
    assert_eq!(
        refusal(with_header(r#""tickwire":1"#, r#""tickwire":2"#)),
        "line 1: the log is in format 2, and this program reads format 1"
    );
    assert_eq!(
        refusal(with_header(r#""game":"blend""#, r#""game":"chess""#)),
        "line 1: the log is of the game chess, and this program knows awkward, blend"
    );
}

#[test]
fn bad_settings_are_named() {
    let error = refusal(with_header(r#""spice":0"#, r#""spice":"hot""#));
    assert_eq!(
        error,
        r#"line 1: setting spice: "hot" does not fit, where the default is 0: it has the wrong type"#
    );
}

#[test]
fn a_bad_line_in_the_middle_gives_its_number() {
    for (line, cause) in [
        (r#"{"tick":4,"ev"#, "it is damaged: EOF while parsing"),
        ("Connection closed by foreign host.", "it is damaged: it is not a JSON object"),
        (r#"{"tick":4} and more"#, "it is damaged: trailing characters"),
        (r#"{"tick":4}{"tick":5}"#, "it holds more than one JSON object"),
        (r#"{"tick":"four"}"#, "invalid type: string"),
        (r#"{"tick":3}"#, "ticks must rise, but tick 3 follows tick 3"),
        (r#"{"tick":1000000000000000}"#, "tick 1000000000000000 is more than 1000000 past tick 3"),
    ] {
        let error = refusal(format!("Banner\n\n{}", with_line(3, line)));
        assert!(error.starts_with(&format!("line 6: {cause}")), "{error}");
    }
}

#[test]
fn wrong_contents_are_refused_in_the_last_line_too() {
    let log = Recording::new(0, 30).text() + r#"{"check":30}"#;
    assert!(refusal(log).contains("missing field `hash`"));
}

#[test]
fn lines_without_line_feeds_do_not_pass_for_an_empty_match() {
    let log = Recording::new(0, 30).text().replace('\n', "\r");
    assert_eq!(refusal(log), "line 1: it holds more than one JSON object");
}

#[test]
fn ticks_need_a_header() {
    let error = refusal(Recording::new(0, 30).without(r#"{"tickwire""#).text());
    assert_eq!(error, "line 1: no header stands above it, and a log starts with one");
}

#[test]
fn a_slip_in_the_header_is_named() {
    let error = refusal(format!("Banner\n{}", with_header(r#""rate":10,"#, r#""rate":10"#)));
    assert!(error.starts_with("line 2: it is damaged: expected `,` or `}`"), "{error}");
}

#[test]
fn a_check_too_late_to_compare_is_an_error() {
    let recording = Recording::new(0, 10);
    let check = &recording.lines[recording.find(r#"{"check":10,"#)];
    let log = |tick| format!("{}{{\"tick\":{tick}}}\n{check}\n", recording.text());
    assert_eq!(verify(log(3010)).unwrap().checks, 2);
    assert!(refusal(log(3011)).contains("too long after tick 10 to be compared"));
}

#[test]
fn reading_ahead_is_bounded_in_bytes_too() {
    let recording = Recording::new(0, 10);
    let padding = "x".repeat(1 << 20);
    let ticks = (11..80).map(|tick| format!("{{\"tick\":{tick},\"note\":\"{padding}\"}}\n"));
    let check = &recording.lines[recording.find(r#"{"check":10,"#)];
    let log = recording.text() + &String::from_iter(ticks) + check;
    assert!(verify(log).unwrap_err().contains("too long after tick 10 to be compared"));
}

#[test]
fn a_file_that_is_no_log_is_refused_in_plain_words() {
    for empty in [&b""[..], b"\n\r\n", &gzip("")] {
        assert_eq!(refusal(empty), "not a Tickwire log: it is empty");
    }
    for other in [&b"\x89PNG\r\n\x1a\n\0\0"[..], b"{\"a\":1}\n", b"[1]", b"{\n\"tickwire\":1\n}"] {
        assert!(refusal(other).starts_with("not a Tickwire log: it has no header"));
    }
    let mut damaged = gzip(Recording::new(0, 30).text());
    let checksum = damaged.len() - 8;
    damaged[checksum] ^= 1;
    assert!(refusal(damaged).starts_with("cannot read the log"));
}

#[test]
fn endless_input_is_given_up() {
    struct Endless(&'static [u8]);
    impl Read for Endless {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let length = buffer.len().min(self.0.len());
            buffer[..length].copy_from_slice(&self.0[..length]);
            Ok(length)
        }
    }
    let log = Recording::new(0, 30).text();
    for (start, repeated, cause) in [
        ("", &[0; 4096][..], "no header"),
        ("", b"y\n", "no header"),
        ("", b"\n", "no header"),
        ("", b"{\"level\":\"info\"}\n", "no header"),
        (&log, &[0; 4096], "longer than 12 MiB"),
        (&log, b"y\n", "damaged"),
        (&log, b"\n", "blank lines"),
    ] {
        let endless = || start.as_bytes().chain(Endless(repeated));
        let error = tickwire_replay::verify(&games(), endless()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        let spooled = Timeline::spool(&games(), endless(), Cursor::new(Vec::new()));
        assert!(!spooled.is_ok_and(|timeline| timeline.damage().is_none()));
    }
}

#[test]
fn a_full_disk_is_not_blamed_on_the_log() {
    let log = Recording::new(0, 30).text();
    let spooled = Timeline::spool(&games(), log.as_bytes(), Cursor::new([0; 100]));
    assert!(matches!(spooled, Err(Error::Write(_))));
    let printed = tickwire_replay::state(&games(), log.as_bytes(), Ticks::Last, &mut [0; 9][..]);
    assert!(matches!(printed, Err(Error::Write(_))));
}

#[test]
fn a_timeline_has_a_limit_on_its_parts() {
    let log = Recording::new(0, 0).text().repeat(10_001);
    let error = Timeline::open(&games(), Cursor::new(log)).err().unwrap();
    assert_eq!(error.to_string(), "line 10001: a timeline holds at most 10000 parts");
}

#[test]
fn a_mistyped_last_line_does_not_pass_for_a_cut_one() {
    let recording = Recording::new(0, 30);
    let (text, number) = (recording.text(), recording.lines.len() + 1);
    for (line, cause) in [
        (r#"{"check":30,"hash":"HASH",}"#, "no comma before"),
        (r#"{"check":30,"hash":"HASH",} // the end"#, "column 55"),
        (r#"{"check":30 "hash":"HASH"}"#, "expected `,` or `}`"),
        (r#"{"check":30,"hash":"HASH"]"#, "expected `,` or `}`"),
        (r#"{"check":30,"hash":"HASH}"#, "EOF while parsing a string"),
        (r#"{"check":30,"hash":"HASH”}"#, "curly"),
        ("{“check”:30,“hash”:“HASH”}", "curly"),
        ("{'check':30,'hash':'HASH'}", "key must be a string"),
        (r#"{check:30,hash:"HASH"}"#, "key must be a string"),
        (r#""check":30,"hash":"HASH"}"#, "not a JSON object"),
        (r#"[{"check":30,"hash":"HASH"}]"#, "not a JSON object"),
        ("\u{a0}{\"check\":30,\"hash\":\"HASH\"}", "at column 1"),
        (r#"{"tick":31,"events":[{"seat":0,"do":1}}"#, "expected `,` or `]`"),
        (r#"{"tick":31},"events":[{"seat":0,"do":1}]}"#, "trailing characters"),
        (r#"{"tick":31,"sync":True}"#, "expected value"),
        (r#"{"Check":30,"hash":"HASH"}"#, r#"a mistyped "check""#),
    ] {
        let line = line.replace("HASH", &recording.hashes[&30].to_string());
        for below in ["", "\n", &format!("\n{CLOSED}"), &format!("\n{text}")] {
            let error = refusal(format!("{text}{line}{below}"));
            let is_named = error.starts_with(&format!("line {number}: ")) && error.contains(cause);
            assert!(is_named, "{line}: {error}");
        }
    }
    let latin_1 = b"{\"tick\":31,\"events\":[{\"seat\":1,\"join\":\"Zo\xeb\"}]}";
    assert!(refusal([text.as_bytes(), latin_1].concat()).ends_with("it is not UTF-8"));
}

#[test]
fn a_last_object_spread_over_several_lines_is_refused() {
    let recording = Recording::new(0, 30);
    for (lines, at) in [
        ("{\n  \"tick\": 31\n}", 2),
        ("{\"tick\":31,\n\"events\":[]}", 2),
        ("{\"tick\":31,\"events\":[\n{\"seat\":0,\"do\":1}\n]}", 3),
    ] {
        let error = refusal(recording.text() + lines);
        assert!(error.starts_with(&format!("line {}: ", recording.lines.len() + at)), "{error}");
    }
}

#[test]
fn curly_quotes_throughout_are_named() {
    let error = refusal(Recording::new(0, 30).text().replace('"', "”"));
    assert!(error.starts_with("line 1: ") && error.contains("curly"), "{error}");
}

#[test]
fn what_comes_before_a_damaged_line_still_plays() {
    let log = with_line(12, r#"{"tick":"soon"}"#);
    let mut timeline = Timeline::spool(&games(), log.as_bytes(), Cursor::new(Vec::new())).unwrap();
    assert!(timeline.damage().unwrap().to_string().starts_with("line 13"));
    assert!((5..30).contains(&timeline.end()), "{}", timeline.end());
    timeline.seek(u64::MAX);
    assert!(timeline.work(100).unwrap());
}
