//! WebTransport and TLS, with the relay's own certificates and with an operator's.

use std::net::UdpSocket;

use serde_json::{Value, json};
use tickwire::client::Address;
use tickwire::{Header, Plain};
use tickwire_games::snake::Snake;
use web_transport_quinn::ClientBuilder;
use web_transport_quinn::proto::ConnectRequest;

use crate::support::{
    Answer, Process, Relay, Signal, User, certify, lasting_address, list, wait_for,
};

const FAST: &str = "--rate 40 --check-every 4";

fn bot_trusting(user: &User, name: &str, options: &str) -> Process {
    let mut command = user.tickwire(&format!("bots --json --connect {options}"));
    user.spawn(command.env("SSL_CERT_FILE", format!("{name}-ca.pem")))
}

fn hashes(relay: &Relay) -> Vec<Value> {
    list(&Answer::to(relay.listen, "/transport", &[]).json()["hashes"]).to_vec()
}

/// The bots, which have joined, play on and leave with the room's hashes and on their first link.
fn agree(relay: &Relay, bots: impl IntoIterator<Item = Process>, carriers: &[&str]) {
    let log = relay.log("snake");
    log.play_on(40);
    for (bot, carrier) in bots.into_iter().flat_map(Relay::dismiss).zip(carriers) {
        assert_eq!(bot["carrier"], *carrier);
        assert!(bot["reconnects"] == 0 && !log.agreement_with(&bot).is_empty(), "{bot}");
    }
}

/// Whether a session opens for a page that has these hashes and this origin.
fn opens(relay: &Relay, hashes: &[Value], origin: &str) -> bool {
    let hashes = hashes.iter().map(|hash| hex::decode(hash.as_str().unwrap()).unwrap()).collect();
    let url = format!("https://127.0.0.1:{}/any/path", relay.listen.port() + 1);
    let mut request = ConnectRequest::new(url.parse::<url::Url>().unwrap());
    request.headers.insert("origin", origin.parse().unwrap());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        let client = ClientBuilder::new().with_server_certificate_hashes(hashes).unwrap();
        client.connect(request).await.is_ok()
    })
}

#[test]
fn bots_on_every_carrier_hold_the_same_hashes() {
    let user = User::new();
    certify(&user, "relay");
    let relay = Relay::start(&user, &format!("{FAST} --cert relay.pem --key relay.key"));
    let transport = Answer::to(relay.listen, "/transport", &[]);
    assert_eq!(transport.json(), json!({"port": relay.listen.port() + 1, "hashes": []}));
    assert_eq!(transport.header("cache-control"), Some("no-store"));
    let bots = ["udp", "ws", "wss", "https"].map(|scheme| {
        bot_trusting(&user, "relay", &format!("{scheme}://{} --lag 40 --loss 5", relay.listen))
    });
    relay.log("snake").await_event("join", 4);
    agree(&relay, bots, &["UDP", "WebSocket", "WebSocket, TLS", "WebTransport"]);
}

#[test]
fn where_webtransport_is_out_of_reach_a_link_falls_back_to_wss() {
    let user = User::new();
    certify(&user, "relay");
    let relay = Relay::start(&user, &format!("{FAST} --cert relay.pem --key relay.key"));
    let bot =
        bot_trusting(&user, "relay", &format!("https://{}/nowhere/#room=snake", relay.listen));
    relay.log("snake").await_event("join", 1);
    agree(&relay, [bot], &["WebSocket, TLS"]);
    let forced = bot_trusting(&user, "relay", &format!("https://{}/nowhere/", relay.listen));
    forced.wait().refuses(&["no relay's page"]);
}

#[test]
fn an_address_with_tls_gives_no_link_and_no_list_of_rooms_without() {
    let mut header = Header::for_game::<Snake>(&Plain::default(), 0).unwrap();
    header.room = "den".parse().unwrap();
    let user = User::new();
    let relay = Relay::start(&user, "");
    let (page, key) = (format!("https://{}/", relay.listen), relay.key());
    let address: Address = format!("{page}#key={key}").parse().unwrap();
    assert_eq!(address.link(&header), format!("{page}#room=den&game=snake&key={key}"));
    assert_eq!(address.get("rooms").unwrap_err().kind(), std::io::ErrorKind::Unsupported);
}

#[test]
fn a_renewal_drops_nobody() {
    let user = User::new();
    let relay = Relay::start(&user, &format!("{FAST} --renew-every 5000"));
    let connect = || {
        user.start(&format!("bots --json --connect https://{}#key={}", relay.listen, relay.key()))
    };
    let (early, log) = (connect(), relay.log("snake"));
    log.await_event("join", 1);
    let before = hashes(&relay);
    let after = wait_for("a renewal", || Some(hashes(&relay)).filter(|now| *now != before));
    assert_eq!(after[0], before[1]);
    let origin = format!("http://{}", relay.listen);
    assert!(opens(&relay, &before, &origin) && !opens(&relay, &before[..1], &origin));
    let late = connect();
    log.await_event("join", 2);
    agree(&relay, [early, late], &["WebTransport"; 2]);
}

#[test]
fn webtransport_is_for_the_relays_own_page_and_those_allowed() {
    let user = User::new();
    let relay = Relay::start(&user, "--allow-origin https://friend.example");
    let on_port = |port: u16| format!("http://127.0.0.1:{port}");
    for (origin, is_allowed) in [
        (on_port(relay.listen.port()), true),
        ("https://friend.example".into(), true),
        (on_port(relay.listen.port() + 1), false),
        (format!("http://elsewhere.example:{}", relay.listen.port()), false),
    ] {
        assert_eq!(opens(&relay, &hashes(&relay), &origin), is_allowed, "{origin}");
    }
}

#[test]
fn a_certificate_must_be_trusted_and_can_be_replaced() {
    let user = User::new();
    ["relay", "new"].into_iter().for_each(|name| certify(&user, name));
    let relay = Relay::start(&user, &format!("{FAST} --cert relay.pem --key relay.key"));
    let bot = |authority, scheme: &str, options: &str| {
        bot_trusting(&user, authority, &format!("{scheme}://{} {options}", relay.listen))
    };
    let early = bot("relay", "wss", "");
    relay.log("snake").await_event("join", 1);

    // Half of a new pair leaves the old one in use.
    user.write("relay.pem", user.read("new.pem"));
    for refused in ["wss", "https"].map(|scheme| bot("new", scheme, "")) {
        refused.wait().refuses(&["no authority that this system trusts"]);
    }
    relay.process.says("the old certificate stays in use");
    user.write("relay.key", user.read("new.key"));
    let late = bot("new", "https", "");
    relay.log("snake").await_event("join", 2);
    agree(&relay, [early, late], &["WebSocket, TLS", "WebTransport"]);
}

#[test]
fn a_bot_finds_the_new_certificate_of_a_restarted_relay() {
    let user = User::new();
    let relay = Relay::at(&user, lasting_address(), "");
    let bot =
        user.start(&format!("bots --json --connect https://{}#key={}", relay.listen, relay.key()));
    relay.log("snake").await_event("join", 1);
    relay.process.stop(Signal::SIGTERM).success();
    let again = Relay::at(&user, relay.listen, "");
    again.await_players("snake", 1);
    assert_eq!(bot.stop(Signal::SIGINT).success().json()["bots"][0]["reconnects"], 1);
}

#[test]
fn bad_files_and_a_taken_port_are_named() {
    let user = User::new();
    ["a", "b"].into_iter().for_each(|name| certify(&user, name));
    user.write("broken.pem", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n");
    for (files, words) in [
        ("--cert none.pem --key a.key", ["none.pem", "No such file"]),
        ("--cert a.key --key a.key", ["a.key", "no certificate"]),
        ("--cert broken.pem --key a.key", ["broken.pem", "not usable"]),
        ("--cert a.pem --key a.pem", ["a.pem", "no unencrypted private key"]),
        ("--cert a.pem --key b.key", ["b.key", "not the key"]),
        ("--cert a.pem", ["--key", "required"]),
    ] {
        user.run(&format!("relay --listen 127.0.0.1:0 --inspect 127.0.0.1:0 {files}"))
            .refuses(&words);
    }
    // The port before the taken one may be another test's, which is an error of its own.
    let ended = wait_for("a free port before a taken one", || {
        let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
        let port = taken.local_addr().unwrap().port() - 1;
        let ended = user.run(&format!("relay --listen 127.0.0.1:{port} --inspect 127.0.0.1:0"));
        (!ended.err.contains("listen for clients")).then_some(ended)
    });
    ended.refuses(&["WebTransport", "in use"]);
}
