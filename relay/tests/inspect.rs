//! The bytes of the inspect port's HTTP, which scripts read without an HTTP client.

#![cfg(feature = "server")]

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::time::Duration;

use tickwire_relay::{Config, Relay};

fn relay(handshake_time: Duration) -> Relay {
    let header = r#"{"room":"den","game":"g","rules":1,"rate":10,"seats":2,"check_every":10}"#;
    let mut config = Config::default();
    config.inspect = Some((Ipv4Addr::LOCALHOST, 0).into());
    config.standing_room = Some(serde_json::from_str(header).unwrap());
    config.limits.handshake_time = handshake_time;
    Relay::start(config).unwrap()
}

/// The response's status, and the first line of its body.
fn ask(relay: &Relay, request: &str) -> (String, String) {
    let mut socket = TcpStream::connect(relay.inspect_address().unwrap()).unwrap();
    socket.write_all(request.as_bytes()).unwrap();
    let mut lines = BufReader::new(socket).lines().map(Result::unwrap);
    let status = lines.next().unwrap().split(' ').nth(1).unwrap().to_owned();
    (status, lines.skip_while(|line| !line.is_empty()).nth(1).unwrap())
}

#[test]
fn the_stream_follows_the_head_without_chunks() {
    let relay = relay(Duration::from_mins(1));
    for request in ["GET /den?x HTTP/1.1\r\nHost: localhost\r\n\r\n", "GET / HTTP/1.0\n\n"] {
        let (status, line) = ask(&relay, request);
        assert_eq!(status, "200");
        assert!(line.starts_with(r#"{"tickwire":1,"room":"den""#), "{line}");
    }
}

#[test]
fn a_request_that_is_malformed_too_long_or_too_slow_is_refused_in_words() {
    let (patient, hasty) = (relay(Duration::from_mins(1)), relay(Duration::from_secs(1)));
    let too_long = format!("GET / HTTP/1.1\r\nCookie: {}", "x".repeat(16 << 10));
    for (relay, request) in [
        (&patient, "GET / nonsense\r\n\r\n"),
        (&patient, &too_long),
        (&hasty, "GET / HTTP/1.1\r\n"),
    ] {
        let (status, line) = ask(relay, request);
        assert_eq!(status, "400");
        assert!(line.contains("no HTTP request"), "{line}");
    }
}
