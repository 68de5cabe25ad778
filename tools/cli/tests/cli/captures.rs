//! Whatever telnet or wget saves is a replay.

use serde_json::Value;

use crate::support::{Process, Relay, Signal, Stream, User, Window, number};

/// Starts a reader in mid-match, time and again, and kills it a little later each time.
fn capture(user: &User, start: impl Fn(&Relay) -> (Process, Stream)) {
    let relay = Relay::start(user, "--rate 50 --check-every 5");
    let _bots = relay.bots("--count 4");
    let log = relay.log("snake");
    log.await_line("snapshot", 1);

    for (ticks, signal) in [(0, Signal::SIGKILL), (7, Signal::SIGTERM), (30, Signal::SIGKILL)] {
        let (reader, capture) = start(&relay);
        let first_tick = capture.await_line("snapshot", 1)["snapshot"].clone();
        if ticks > 0 {
            capture.play_on(ticks);
        }
        reader.stop(signal);

        let verdict = user.run_on("verify --json", &capture).success().json();
        assert_eq!(verdict["first_tick"], first_tick);
        assert!(number(&verdict["checks"]) >= ticks / 30, "{verdict}");
        let last_tick = number(&verdict["last_tick"]);
        log.play_on(1);
        assert_eq!(user.state(&capture, last_tick), user.state(&log, last_tick));
        assert_shown(user, &capture, &verdict);
    }
}

fn assert_shown(user: &User, log: impl AsRef<std::path::Path>, verdict: &Value) {
    let window = Window::replay(user, log);
    window.press("End");
    window.await_title(&format!("tick {}, ended", verdict["last_tick"]));
    window.quit_with("q");
}

#[test]
fn telnet_killed_in_mid_match_leaves_a_replay() {
    capture(&User::new(), |relay| {
        let telnet = relay.telnet();
        let capture = Stream::at(telnet.out_path());
        (telnet, capture)
    });
}

#[test]
fn wget_killed_in_mid_match_leaves_a_replay() {
    let user = User::new();
    capture(&user, |relay| {
        let file = user.path("index.html");
        let _ = std::fs::remove_file(&file);
        (user.spawn(&mut user.command("wget", &relay.inspect.to_string())), Stream::at(file))
    });
}

#[test]
fn every_way_of_saving_verifies_and_is_shown() {
    let user = User::new();
    user.fetch("telnet-capture.log");
    let (text, expected) = (user.read("telnet-capture.log"), user.verify("telnet-capture.log"));
    assert!(text.starts_with("Trying 127.0.0.1"));
    let stream = &text[text.find('{').unwrap()..];
    let windows = stream.replace('\n', "\r\n");
    let putty = "=~=~=~=~=~=~= PuTTY log 2026.01.01 12:00:00 =~=~=~=~=~=~=\r\n";
    let utf16 = format!("\u{feff}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let ways: [(&str, Vec<u8>); 6] = [
        ("putty.log", format!("{putty}{windows}").into()),
        ("closed.txt", format!("{text}Connection closed by foreign host.\n").into()),
        ("notepad.txt", format!("\u{feff}{windows}").into()),
        ("powershell.txt", utf16),
        ("spaced", stream.replace('\n', "\n\n").into()),
        ("cut.jsonl", format!("{stream}{{\"tick\":900,\"eve").into()),
    ];
    for (name, bytes) in ways {
        user.write(name, bytes);
        let verdict = user.verify(name);
        for key in ["first_tick", "last_tick", "checks", "hash"] {
            assert_eq!(verdict[key], expected[key], "{key} of {name}");
        }
        assert_shown(&user, name, &verdict);
    }
}
