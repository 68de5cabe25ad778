//! A password guards a room and its stream, and is written nowhere.

use std::io::Write;

use crate::support::{Answer, Relay, Signal, Stream, User, wait_until};

#[test]
fn a_room_and_its_stream_need_the_password_which_reaches_no_file() {
    let user = User::new();
    let relay = Relay::start(&user, "--logs logs --referee --log-level debug");
    let mut bots =
        user.tickwire(&format!("bots --json --connect {} --room den --record own", relay.listen));
    let bots = user.spawn(bots.env("TICKWIRE_PASSWORD", "open s\u{e9}same"));
    let room = relay.await_players("den", 1);
    assert!(
        room["has_password"] == true
            && room["header"].is_null()
            && room["players"][0]["name"].is_null()
    );
    relay.bots("--room den").wait().refuses(&["has a password, and none was given"]);
    relay
        .bots("--room den --password guess")
        .wait()
        .refuses(&["has a password, and that is not it"]);
    relay.bots("--password guess").wait().refuses(&["is taken", "with no password"]);

    let mut telnet = relay.telnet();
    let capture = Stream::at(telnet.out_path());
    assert_eq!(capture.await_line("tickwire", 1)["room"], "snake");
    telnet.keyboard().write_all(b"den\n").unwrap();
    wait_until("the refusal", || capture.text().contains("The room has a password"));
    assert!(!capture.text().contains(r#""den""#));
    telnet.keyboard().write_all("den open s\u{e9}same\n".as_bytes()).unwrap();
    wait_until("the stream", || capture.text().contains(r#""room":"den""#));

    assert_eq!(Answer::to(relay.inspect, "/den", &[]).status, 401);
    let mut wget = user.command("wget", &format!("-O - --user=me {}/den", relay.inspect));
    let wget = user.spawn(wget.arg("--password=open s\u{e9}same"));
    assert_eq!(Stream::at(wget.out_path()).await_line("tickwire", 1)["room"], "den");

    relay.log("den").play_on(10);
    Relay::dismiss(bots);
    assert_eq!([user.mode(relay.log("den")), user.mode("own")], [0o600; 2]);
    relay.process.stop(Signal::SIGTERM).success();
    let search = user.spawn(&mut user.command("grep", "-r -l -e same -e guess .")).wait();
    assert_eq!((search.code, search.out.as_str()), (Some(1), ""));
}

#[test]
fn a_standing_room_s_password_is_the_last_that_the_operator_gave_and_guards_the_inspect_port() {
    let user = User::new();
    for (option, password) in
        [("--password first", "first"), ("--password second", "second"), ("", "second")]
    {
        let relay = Relay::start(&user, option);
        relay.bots("").wait().refuses(&["has a password"]);
        relay.bots(&format!("--password {password} --seconds 0.3")).wait().success();
        let mut telnet = relay.telnet();
        wait_until("the question", || telnet.out().contains("The room has a password"));
        writeln!(telnet.keyboard(), "snake {password}").unwrap();
        Stream::at(telnet.out_path()).await_line("tickwire", 1);
        relay.process.stop(Signal::SIGTERM).success();
    }
}

#[test]
fn a_peer_s_inspect_port_asks_for_it_too() {
    let user = User::new();
    let peer = user.start(&format!(
        "bots {} --password sesame --inspect 127.0.0.1:0",
        crate::peers::on_loopback()
    ));
    let port = peer.says("The stream is on ").split(": ").next().unwrap().parse().unwrap();
    // The second is `me:sesame`.
    let status = |credentials| {
        Answer::to(port, "/", &[&format!("Authorization: Basic {credentials}")]).status
    };
    assert_eq!(["bWU6bm8=", "bWU6c2VzYW1l"].map(status), [401, 200]);
}
