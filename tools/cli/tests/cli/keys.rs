//! A relay's lasting key, and clients who accept no other.

use crate::support::{Nats, Relay, Signal, User};

#[test]
fn the_key_outlasts_a_restart_and_only_its_owner_can_read_it() {
    let user = User::new();
    let relay = Relay::start(&user, "--logs logs");
    let key = relay.key();
    let said = relay.process.stop(Signal::SIGTERM).success().err;
    assert!(!said.contains(user.read("logs/.rooms/relay.key").trim()));
    assert_eq!(user.mode("logs/.rooms/relay.key"), 0o600);
    assert_eq!(Relay::start(&user, "--logs logs").key(), key);

    let made = Relay::start(&user, "--relay-key made.key").key();
    let upper = user.read("made.key").trim().to_uppercase();
    user.write("typed.key", format!("\u{feff}{upper}\r\n"));
    assert!(made != key && Relay::start(&user, "--relay-key typed.key").key() == made);
    user.write("bad.key", "-----BEGIN PRIVATE KEY-----\n");
    let refused = user.run("relay --listen 127.0.0.1:0 --inspect 127.0.0.1:0 --relay-key bad.key");
    refused.refuses(&["bad.key", "64 hexadecimal digits"]);
}

#[test]
fn a_client_with_the_key_refuses_whoever_else_answers_on_every_carrier() {
    let (user, other) = (User::new(), User::new());
    let (relay, impostor) = (Relay::start(&user, ""), Relay::start(&other, ""));
    for scheme in ["udp", "ws", "https"] {
        let bot = |at: &Relay| {
            let link = format!("{scheme}://{}#key={}", at.listen, relay.key());
            user.run(&format!("bots --seconds 0.2 --connect {link}"))
        };
        bot(&relay).success();
        bot(&impostor).refuses(&["not the relay whose key was given"]);
    }
    assert_eq!(impostor.room("snake").unwrap()["tick"], 0, "it has had no hello");
    user.run(&format!("bots --connect {}#key=abc", relay.listen)).refuses(&["43 letters"]);
}

#[test]
fn https_never_believes_a_port_without_tls() {
    let user = User::new();
    let relay = Relay::start(&user, "");
    for fragment in ["", "/#room=snake"] {
        user.run(&format!("bots --connect https://{}{fragment}", relay.listen))
            .refuses(&["speaks no TLS"]);
    }
}

#[test]
fn a_cluster_shares_one_key_which_a_client_follows_to_another_relay() {
    let user = User::new();
    let nats = Nats::start(&user);
    let relays = ["a", "b"].map(|name| nats.relay(name, ""));
    assert_eq!(relays[0].key(), relays[1].key());
    for relay in &relays {
        user.run(&format!("bots --seconds 0.2 --connect {}#key={}", relay.listen, relays[0].key()))
            .success();
    }
}
