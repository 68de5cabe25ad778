//! Paths that drop large datagrams, die in one direction, or lose the client's address.

use serde_json::Value;

use crate::support::{Machine, Process, Relay, Stream, User, number, wait_for};

const RELAY: &str = "10.7.0.1";

/// A relay's machine and a client's, with the relay running.
fn network<'a>(user: &'a User, options: &str) -> (Machine<'a>, Machine<'a>, Process) {
    let server = Machine::new(user);
    let client = server.attach("port0", "10.7.0.2/24");
    server.shell(&format!("ip address add {RELAY}/24 dev port0"));
    let relay = server.start(&format!("relay {options} --listen {RELAY}:12346 --logs logs"));
    relay.says("Logs go to");
    (server, client, relay)
}

/// Drops what matches `rule` as it arrives, so that its sender is told nothing.
fn drop_arriving(machine: &Machine, rule: &str) {
    machine.shell(&format!(
        "nft add table ip t && nft 'add chain ip t c {{ type filter hook input priority 0; }}'
         nft add rule ip t c {rule} drop"
    ));
}

fn log(user: &User) -> Stream {
    Stream::at(wait_for("a log", || {
        let files = std::fs::read_dir(user.path("logs")).unwrap().map(|file| file.unwrap().path());
        files.filter(|path| path.extension().is_some_and(|it| it == "jsonl")).max()
    }))
}

/// Stops the one bot, which must have kept its seat and lost no command, and returns its account.
fn unharmed(bots: Process, log: &Stream) -> Value {
    log.await_event("do", log.events("do").len() + 3);
    let bot = Relay::dismiss(bots).remove(0);
    log.await_event("leave", 1);
    assert_eq!(
        (log.events("join").len(), log.events("do").len() as u64),
        (1, number(&bot["sent"]))
    );
    bot
}

#[test]
fn where_large_datagrams_are_dropped_a_large_state_arrives_all_the_same() {
    let user = User::new();
    let (_server, client, _relay) = network(&user, "sandbox --set bodies=1000");
    let _first = client.start(&format!("bots sandbox --connect ws://{RELAY}"));
    log(&user).await_line("snapshot", 1);
    drop_arriving(&client, "udp length gt 1000");
    for (scheme, carrier) in [("", "WebSocket"), ("udp://", "UDP")] {
        let joins = log(&user).events("join").len();
        let bots = client.start(&format!("bots sandbox --json --connect {scheme}{RELAY}"));
        log(&user).await_event("join", joins + 1);
        let bot = &Relay::dismiss(bots)[0];
        assert!(bot["reconnects"] == 0 && number(&bot["first_tick"]) > 0, "{bot}");
        // On a busy machine WebSocket can be slower than the fall to small datagrams.
        assert!(bot["carrier"] == carrier || bot["carrier"] == "UDP", "{bot}");
    }
}

#[test]
fn when_udp_dies_towards_the_relay_alone_the_client_moves_to_websocket_and_loses_nothing() {
    let user = User::new();
    let (server, client, _relay) = network(&user, "");
    let (bots, log) = (client.start(&format!("bots --json --connect {RELAY}")), log(&user));
    log.await_event("do", 1);
    drop_arriving(&server, "meta l4proto udp");
    log.await_event("back", 1);
    let bot = unharmed(bots, &log);
    assert!(bot["carrier"] == "WebSocket" && bot["reconnects"] == 1, "{bot}");
}

#[test]
fn a_client_whose_own_address_changes_keeps_its_link() {
    let user = User::new();
    let (_server, client, _relay) = network(&user, "");
    let (bots, log) = (client.start(&format!("bots --json --connect udp://{RELAY}")), log(&user));
    log.await_event("do", 1);
    client.shell("ip address del 10.7.0.2/24 dev eth0 && ip address add 10.7.0.9/24 dev eth0");
    log.play_on(40);
    assert_eq!(unharmed(bots, &log)["reconnects"], 0);
}
