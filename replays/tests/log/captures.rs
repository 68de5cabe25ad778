//! Logs as people save them, and as crashes leave them.

use std::io::{Cursor, Read, Write};

use flate2::{Compression, write::GzEncoder};
use tickwire_replay::{Ticks, Timeline};
use tickwire_sim::{Rng, Tick};

use crate::games::games;
use crate::recording::{CLOSED, Recording, gzip, state, verify};

const TELNET: &str = "Trying 127.0.0.1...\nConnected to localhost.\nEscape character is '^]'.\n";
const PUTTY: &str = "=~=~=~=~=~=~=~=~= PuTTY log 2030.01.02 03:04:05 =~=~=~=~=~=~=~=~=\r\n";

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
}

/// Plays a timeline to its end, and gives the tick there.
fn last_on_timeline(log: &[u8]) -> Result<Tick, tickwire_replay::Error> {
    let mut timeline = Timeline::spool(&games(), log, Cursor::new(Vec::new()))?;
    timeline.seek(u64::MAX);
    timeline.work(u64::MAX)?;
    Ok(timeline.spot(timeline.position()).tick)
}

#[test]
fn every_way_of_saving_gives_the_same_match() {
    let text = Recording::new(40, 100).text();
    let expected = verify(&text).unwrap();
    assert!(expected.ok() && !expected.cut && expected.checks == 9, "{expected:?}");
    let telnet = format!("{TELNET}{text}{CLOSED}");
    let (front, back) = text.split_at(500);
    let captures: [(&str, Vec<u8>); 15] = [
        ("telnet", telnet.clone().into()),
        ("PuTTY", format!("{PUTTY}{}", text.replace('\n', "\r\n")).into()),
        ("CR CR LF", telnet.replace('\n', "\r\r\n").into()),
        ("CR NUL LF", telnet.replace('\n', "\r\0\n").into()),
        ("LF CR NUL", telnet.replace('\n', "\n\r\0").into()),
        ("blank lines", text.replace('\n', "\n\n \t\n").into()),
        ("no last ending", text.trim_end().into()),
        ("glued message", format!("{}{CLOSED}", text.trim_end()).into()),
        ("Latin-1 banner", [b"Verbindung \xfcber localhost\n", text.as_bytes()].concat()),
        ("byte-order mark", format!("\u{feff}{text}").into()),
        ("UTF-16 LE", utf16(&telnet.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("UTF-16 BE", utf16(&text, u16::to_be_bytes)),
        ("gzip", gzip(&telnet)),
        ("gzip members", [gzip(front), gzip(back)].concat()),
        ("gzipped UTF-16", gzip(utf16(&text, u16::to_le_bytes))),
    ];
    for (name, capture) in captures {
        assert_eq!(verify(&capture).as_ref(), Ok(&expected), "{name}");
        assert_eq!(last_on_timeline(&capture).unwrap(), 100, "{name}");
    }
}

#[test]
fn a_reader_may_give_one_byte_at_a_time() {
    struct Trickle<'a>(&'a [u8]);
    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.by_ref().take(1).read(buffer)
        }
    }
    let text = Recording::new(0, 30).text();
    for log in [gzip(&text), utf16(&text, u16::to_le_bytes)] {
        assert_eq!(tickwire_replay::verify(&games(), Trickle(&log)).ok(), verify(&text).ok());
    }
}

/// The last tick that has a whole line in `text`, unless not even the header is whole.
fn last_whole_tick(recording: &Recording, text: &str) -> Option<Tick> {
    let whole = text.lines().zip(&recording.lines).filter(|(line, full)| line == full);
    let tick = |line: &str| {
        let keys: serde_json::Value = serde_json::from_str(line).unwrap();
        keys["tick"].as_u64().or(keys["snapshot"].as_u64()).unwrap_or(0)
    };
    whole.map(|(line, _)| tick(line)).max()
}

#[test]
fn a_log_cut_at_any_byte_plays_its_whole_ticks() {
    let recording = Recording::new(20, 40);
    let text = recording.text();
    for end in 0..=text.len() {
        let cut = &text[..end];
        let Some(last) = last_whole_tick(&recording, cut) else {
            assert!(verify(cut).unwrap_err().starts_with("not a Tickwire log"), "{cut}");
            continue;
        };
        let mid_line = !cut.ends_with('\n') && !text[end..].starts_with('\n');
        let half_a_unit = [utf16(cut, u16::to_le_bytes), vec![b'x']].concat();
        for log in [cut.into(), format!("{cut}{CLOSED}").into_bytes(), half_a_unit] {
            let report = verify(&log).unwrap();
            assert_eq!(
                (report.ok(), report.last_tick, report.cut),
                (true, last, mid_line),
                "{cut}"
            );
            assert!(last == 0 || report.hash == Some(recording.hashes[&last]), "{cut}");
            assert_eq!(last_on_timeline(&log).unwrap(), last);
        }
    }
}

#[test]
fn a_gzipped_log_cut_at_any_byte_plays_all_that_was_flushed() {
    let recording = Recording::new(0, 40);
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    let (mut text, mut flushes) = (String::new(), Vec::new());
    for line in &recording.lines {
        writeln!(encoder, "{line}").unwrap();
        encoder.flush().unwrap();
        text += &format!("{line}\n");
        flushes.push((encoder.get_ref().len(), last_whole_tick(&recording, &text).unwrap()));
    }
    let gzipped = encoder.finish().unwrap();
    for end in 0..=gzipped.len() {
        let result = verify(&gzipped[..end]);
        match flushes.iter().rfind(|(length, _)| *length <= end) {
            None => assert!(result.is_ok_and(|report| report.cut) || end < flushes[0].0 - 4),
            Some(&(_, flushed)) => {
                let report = result.unwrap();
                assert!(report.ok() && report.last_tick >= flushed, "{end}: {report:?}");
                assert_eq!(report.hash, Some(recording.hashes[&report.last_tick]));
                assert_eq!(report.cut, end < gzipped.len());
                assert_eq!(last_on_timeline(&gzipped[..end]).unwrap(), report.last_tick);
            }
        }
    }
}

#[test]
fn a_capture_can_be_appended_to_one_cut_at_any_byte() {
    let (first, second) = (Recording::new(0, 12), Recording::new(50, 60));
    let text = first.text();
    for end in first.lines[0].len()..=text.len() {
        let last = last_whole_tick(&first, &text[..end]).unwrap();
        for between in ["", "\u{feff}", TELNET, &format!("{CLOSED}{PUTTY}")] {
            let log = format!("{}{between}{}", &text[..end], second.text());
            let states = state(&log, Ticks::All).unwrap();
            assert_eq!(states.lines().count() as u64, last + 1 + 11, "{log}");
            assert_eq!(verify(&log).unwrap().hash, Some(second.hashes[&60]));

            let mut timeline = Timeline::open(&games(), Cursor::new(log)).unwrap();
            for position in [last, last + 11] {
                timeline.seek(position);
                assert!(timeline.work(100).unwrap());
            }
        }
    }
}

#[test]
fn what_a_terminal_glues_to_a_cut_line_is_no_slip() {
    let recording = Recording::new(20, 26);
    let (text, header) = (recording.text(), &recording.lines[0]);
    let cut_header = &header[..=header.find('}').unwrap()];
    for end in header.len()..=text.len() {
        let last = last_whole_tick(&recording, &text[..end]).unwrap();
        for glued in [
            "\n",
            "^C",
            "^]\ntelnet> quit\n",
            "\x1b[0m[ada@den ~]$ grep '\"tick\":' \"${LOG}\" | wc\n",
            "wget: “match.log” saved [512]\n",
            "\n# {\"check\":4}\n",
            "\n{\"file\":\"-\",\"ok\":true,\"checks\":3}\n",
            cut_header,
        ] {
            let log = format!("{}{glued}", &text[..end]);
            assert_eq!(verify(&log).map(|report| report.last_tick), Ok(last), "{log}");
        }
    }
}

#[test]
fn a_cut_line_may_be_longer_than_the_junk_allowed() {
    let text = Recording::new(0, 30).text();
    let log = format!(r#"{text}{{"snapshot":30,"data":"{}{CLOSED}"#, "A".repeat(2 << 20));
    assert!(verify(log).is_ok_and(|report| report.ok() && report.cut));
}

#[test]
fn no_mutation_makes_a_reader_panic_and_the_readers_agree() {
    let text = Recording::new(0, 40).text() + &Recording::new(70, 90).text();
    let mut rng = Rng::new(15);
    let mut below = |bound: usize| rng.below(bound as u32) as usize;
    let (mut played, mut refused) = (0, 0);
    for round in 0..1500 {
        let mut log = if round % 8 == 0 { gzip(&text) } else { text.clone().into_bytes() };
        for _ in 0..=below(3) {
            let (at, from) = (below(log.len()), below(log.len()));
            let span = from..log.len().min(from + below(80));
            match below(5) {
                0 => log[at] = below(256) as u8,
                1 => log[at] = b"0123456789{}\",\n"[below(15)],
                2 => drop(log.drain(span)),
                3 => drop(log.splice(at..at, log[span].to_vec())),
                _ => {
                    let mut lines: Vec<_> = log.split(|byte| *byte == b'\n').collect();
                    let count = lines.len();
                    lines.swap(at % count, from % count);
                    log = lines.join(&b'\n');
                }
            }
        }
        match (verify(&log), state(&log, Ticks::Last), last_on_timeline(&log)) {
            (Ok(report), Ok(printed), on_timeline) => {
                assert!(printed.contains(&report.hash.unwrap().to_string()), "round {round}");
                assert_eq!(on_timeline.unwrap(), report.last_tick, "round {round}");
                played += 1;
            }
            (verified, printed, _) => {
                let passed = verified.is_ok_and(|report| report.ok());
                assert!(!passed && printed.is_err(), "round {round}");
                refused += 1;
            }
        }
    }
    assert!(played > 50 && refused > 50, "{played} played, {refused} refused");
}
