//! What an operator can do about people, and draining.

use serde_json::json;

use crate::support::{Answer, Nats, Relay, Signal, TICKET_SECRET, User, list, ticket, wait_until};

#[test]
fn kick_frees_the_seat_of_one_player_for_good() {
    let user = User::new();
    let relay = Relay::start(&user, "");
    let bots = relay.bots("--count 2");
    relay.await_players("snake", 2);
    relay.admin("kick snake nobody").refuses(&["nobody"]);
    assert_eq!(relay.admin("kick snake bot-2").success().out, "Kicked bot-2\n");
    let log = relay.log("snake");
    assert_eq!(log.await_event("leave", 1)["leave"], "kicked");
    log.play_on(20);
    assert_eq!(relay.await_players("snake", 1)["players"][0]["name"], "bot-1");
    assert_eq!(log.events("join").len(), 2);
    drop(bots);
}

#[test]
fn a_ban_holds_across_a_cluster_until_it_is_lifted() {
    let user = User::new();
    user.write("key", TICKET_SECRET);
    let nats = Nats::start(&user);
    let relays = ["a", "b"].map(|name| nats.relay(name, "--ticket-key key"));
    let options = |room| format!("--ticket {}", ticket("u1", json!({"room": room, "name": "ada"})));
    let [here, there] = [(0, "den"), (1, "nest")].map(|(at, room)| {
        let bot = relays[at].bots(&options(room));
        relays[at].await_players(room, 1);
        bot
    });
    assert!(relays[0].admin("ban den ada").success().out.contains("u1"));
    assert!([here, there].into_iter().all(|bot| bot.wait().exits(2).err.contains("banned")));
    relays[1].bots(&options("cove")).wait().refuses(&["banned"]);
    relays[1].admin("ban --account u1 --remove").success();
    relays[1].visit(&options("cove"));
}

#[test]
fn the_ban_of_an_address_outlives_the_relay_and_one_for_a_time_ends() {
    let user = User::new();
    let relay = Relay::start(&user, "");
    relay.admin("ban --address 127.0.0.1").success();
    relay.process.stop(Signal::SIGKILL);

    let relay = Relay::start(&user, "");
    relay.bots("").wait().refuses(&["banned"]);
    relay.admin("ban --address 127.0.0.1 --for 1s").success();
    wait_until("the ban to end", || {
        list(&relay.admin("--json ban").success().json()["bans"]).is_empty()
    });
    wait_until("a way in", || relay.bots("--seconds 0.2").wait().code == Some(0));
}

#[test]
fn a_draining_relay_plays_on_opens_no_room_and_is_not_ready() {
    let user = User::new();
    let relay = Relay::start(&user, "");
    let status = |path| Answer::to(relay.listen, path, &[]).status;
    let bot = relay.bots("--room den");
    relay.await_players("den", 1);
    assert_eq!(status("/readyz"), 200);
    assert!(relay.admin("drain").success().out.starts_with("Draining"));
    assert_eq!([status("/readyz"), status("/healthz")], [503, 200]);
    relay.bots("--room nest").wait().refuses(&["out of service"]);
    relay.visit("--room den");
    relay.admin("drain --cancel").success();
    relay.visit("--room nest");
    assert!(status("/readyz") == 200 && Relay::dismiss(bot)[0]["reconnects"] == 0);
}
