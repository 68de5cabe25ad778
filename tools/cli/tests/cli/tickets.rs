//! A relay that admits by tickets.

use rcgen::{KeyPair, PKCS_ECDSA_P256_SHA256, PKCS_ED25519};
use serde_json::{Value, json};

use crate::support::{
    Nats, Process, Relay, Signal, Stream, TICKET_SECRET, User, Window, list, number, sign, ticket,
    wait_until,
};

const KEY: &str = "--ticket-key key --log-level debug";

fn guarded<'a>(user: &'a User, options: &str) -> Relay<'a> {
    user.write("key", format!("{TICKET_SECRET}\n"));
    Relay::start(user, &format!("{KEY} {options}"))
}

fn bot(relay: &Relay, ticket: &str) -> Process {
    relay.bots(&format!("--ticket {ticket}"))
}

/// Whether any of the user's files, which include all that their programs said, has `secret`.
fn has_leaked(user: &User, secret: &str) -> bool {
    let mut grep = user.command("grep", "-rqF --exclude=key --exclude=*.conf -e");
    user.spawn(grep.args([secret, "."])).wait().code != Some(1)
}

#[test]
fn each_kind_of_key_admits_its_own_tickets_and_names_the_fault_of_others() {
    let pair = |algorithm| {
        let pair = KeyPair::generate_for(algorithm).unwrap();
        (pair.serialize_pem(), pair.public_key_pem())
    };
    let secret = |text: &str| (text.to_owned(), format!("{text}\r\n"));
    for (algorithm, (private, public), (forger, _)) in [
        ("HS256", secret(TICKET_SECRET), secret("another secret, of thirty-two bytes")),
        ("EdDSA", pair(&PKCS_ED25519), pair(&PKCS_ED25519)),
        ("ES256", pair(&PKCS_ECDSA_P256_SHA256), pair(&PKCS_ECDSA_P256_SHA256)),
    ] {
        let user = User::new();
        user.write("key", public);
        let relay = Relay::start(&user, KEY);
        let claims =
            json!({"sub": "u1", "game": "snake", "room": "den", "name": "ada", "data": [7]});
        let mut old = claims.clone();
        old["exp"] = 1000.into();
        let good = sign(&claims, algorithm, &private);
        for (ticket, options, cause) in [
            (sign(&claims, algorithm, &forger), "", "forged"),
            (sign(&old, algorithm, &private), "", "has expired"),
            (sign(&claims, "none", ""), "", "unsigned"),
            (sign(&claims, "HS512", &TICKET_SECRET.repeat(2)), "", "algorithm HS512"),
            (good.clone(), "--room nest", "for room den, not nest"),
            (good.clone(), "pirates", "for the game snake, not pirates"),
        ] {
            relay.bots(&format!("{options} --ticket {ticket}")).wait().refuses(&[cause]);
            assert!(!has_leaked(&user, ticket.split('.').nth(1).unwrap()));
        }
        relay.bots("").wait().refuses(&["only clients that bring a ticket"]);

        let link = format!("http://{}/#ticket={good}", relay.listen);
        user.run(&format!("bots --seconds 0.5 --connect {link}")).success();
        let join = relay.log("den").await_event("join", 1);
        assert_eq!(json!([join["join"], join["account"], join["data"]]), json!(["ada", "u1", [7]]));
        user.write("metrics", relay.metrics());
        assert_eq!(relay.turned_away("ticket"), 6);
        relay.process.stop(Signal::SIGTERM).success();
        assert!(good.split('.').skip(1).all(|part| !has_leaked(&user, part)));
        assert!(has_leaked(&user, "u1") && !has_leaked(&user, TICKET_SECRET));
    }
}

#[test]
fn a_window_with_the_same_account_takes_over_the_seat_of_a_bot() {
    let user = User::new();
    let relay = guarded(&user, "");
    let ticket = ticket("u1", json!({"seat": 3}));
    let first = bot(&relay, &ticket);
    let log = relay.log("den");
    assert_eq!(log.await_event("join", 1)["seat"], 3);
    let window =
        Window::open(&user, &format!("play --json --connect {} --ticket {ticket}", relay.listen));
    first.wait().exits(2);
    log.play_on(10);
    assert!(log.events("join").len() == 1 && log.events("leave").is_empty());
    assert_eq!(window.quit_with("q Return").json()["seat"], 3);
}

#[test]
fn a_watcher_gets_no_tick_early_through_another_relay_or_by_telnet() {
    const DELAY_TICKS: u64 = 30;
    let user = User::new();
    user.write("key", TICKET_SECRET);
    let nats = Nats::start(&user);
    let relays = ["a", "b"].map(|name| nats.relay(name, KEY));
    let _player = bot(&relays[0], &ticket("u1", json!({"spectator_delay": 3})));
    let log = relays[0].log("den");
    let watching = ticket("u2", json!({"seat": false}));
    let watcher = relays[1].bots(&format!("--ticket {watching} --record seen"));
    let wget = format!("-t 1 -O - {}/den", relays[0].inspect);
    let wget = user.spawn(&mut user.command("wget", &wget));
    let mut telnet = relays[0].telnet();
    std::io::Write::write_all(telnet.keyboard(), b"den\n").unwrap();

    let streams = [&user.path("seen"), wget.out_path(), telnet.out_path()].map(Stream::at);
    let reach = |stream: &Stream| {
        let ticks = ["check", "snapshot", "tick"]
            .map(|key| stream.lines(key).pop().map(|it| it[key].clone()));
        ticks.iter().flatten().filter_map(Value::as_u64).max().unwrap_or(0)
    };
    wait_until("each to have seen two seconds", || {
        let seen = streams.each_ref().map(reach);
        let now = number(&relays[0].admin("--json rooms den").success().json()["tick"]);
        assert!(
            seen.iter().all(|seen| *seen == 0 || seen + DELAY_TICKS <= now + 1),
            "{seen:?} at {now}"
        );
        seen.iter().all(|seen| *seen >= 20)
    });
    assert!(list(&watcher.stop(Signal::SIGINT).success().json()["bots"])[0]["seat"].is_null());
    assert_eq!(log.events("join").len(), 1);
}
