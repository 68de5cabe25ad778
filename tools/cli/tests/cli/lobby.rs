//! How strangers find each other: the list of rooms, and quick play.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::{Answer, Nats, Relay, User, list, wait_until};

#[test]
fn the_list_covers_a_cluster_and_has_filters_and_pages() {
    let user = User::new();
    let nats = Nats::start(&user);
    let relays = ["a", "b"].map(|name| nats.relay(name, ""));
    let _bots = [
        relays[0].bots("duel --room Full-ring --count 4"),
        relays[1].bots("duel --room ring --count 2"),
        relays[1].bots("pirates --room cove --password sesame"),
        relays[0].bots("duel --room hidden-ring --unlisted"),
    ];
    relays[0].log("hidden-ring").await_event("join", 1);
    for (room, players) in [("Full-ring", 4), ("ring", 2), ("cove", 1)] {
        relays[0].await_players(room, players);
    }
    let rooms =
        |options| user.run(&format!("rooms --connect {} {options}", relays[0].listen)).success();
    for (options, wanted) in [
        ("--json", "Full-ring ring cove snake"),
        ("--json duel", "Full-ring ring"),
        ("--json duel --free 2", "ring"),
        ("--json --search L-R", "Full-ring"),
        ("--json --no-password", "Full-ring ring snake"),
        ("--json duel --per-page 1 --page 2", "ring"),
        ("--json --page 9", ""),
    ] {
        // A relay that is slow to answer is left out of the list.
        wait_until(&format!("`rooms {options}` to list {wanted:?}"), || {
            let answer = rooms(options).json();
            let names = list(&answer["rooms"]).iter().map(|room| room["room"].as_str().unwrap());
            Vec::from_iter(names).join(" ") == wanted
        });
    }
    wait_until("a table", || rooms("pirates").out.contains("cove  pirates  1 of 64  password"));
    assert_eq!(Answer::to(relays[0].listen, "/rooms?gmae=duel", &[]).status, 400);
    relays[1].visit("--room hidden-ring");
}

#[test]
fn two_hundred_who_ask_three_relays_at_once_fill_the_fewest_rooms_or_one_more() {
    let user = User::new();
    let nats = Nats::start(&user);
    let relays = ["a", "b", "c"].map(|name| nats.relay(name, ""));
    // A visit outlasts a heartbeat, so the relays then know each other and agree on a matchmaker.
    relays.iter().for_each(|relay| _ = relay.visit("duel --room warm-up"));
    let asking = relays.iter().zip([67, 67, 66]);
    let bots = Vec::from_iter(
        asking.map(|(relay, count)| relay.bots(&format!("snake --quick --count {count}"))),
    );
    wait_until("everybody to be seated", || {
        relays.iter().map(|it| it.metric("players")).sum::<f64>() == 200.0
    });
    wait_until("everybody to have caught up", || {
        let rooms = Answer::to(relays[0].listen, "/rooms", &[]).json();
        let players = list(&rooms["rooms"]).iter().flat_map(|room| list(&room["players"]));
        players.filter(|player| player["delay_ms"].is_u64()).count() == 200
    });
    let mut rooms = BTreeMap::<String, Vec<Value>>::new();
    for bot in bots.into_iter().flat_map(Relay::dismiss) {
        assert!(bot["seat"].is_u64(), "{bot}");
        rooms.entry(bot["room"].to_string()).or_default().push(bot["seat"].clone());
    }
    assert!(rooms.len() <= 200_usize.div_ceil(32) + 1, "{rooms:?}");
}
