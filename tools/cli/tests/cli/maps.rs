//! `--map`, from a player's file to those who join, to logs and to NATS.

use serde_json::json;

use crate::support::{Nats, Relay, Signal, Stream, User, number, wait_until};

const ROOM: &str = "legion --room den --set units=200";

/// A map of 140 by 140 cells with a wall in it, which is too large for a room's settings.
fn user_with_map() -> User {
    let cell = |x, y| if x == 70 && y > 20 { '@' } else { '.' };
    let rows = (0..140).map(|y| (0..140).map(|x| cell(x, y)).chain(['\n']).collect::<String>());
    let user = User::new();
    user.write(
        "wall.map",
        format!("type octile\nheight 140\nwidth 140\nmap\n{}", String::from_iter(rows)),
    );
    user
}

fn maps_in(stream: &Stream) -> usize {
    stream.lines("content").iter().filter(|line| line["data"].is_string()).count()
}

#[test]
fn a_joiner_is_sent_the_map_and_keeps_it_and_every_log_plays_without_the_file() {
    let user = user_with_map();
    let relay = Relay::start(&user, "");
    let creator = relay.bots(&format!("{ROOM} --map wall.map"));
    relay.await_players("den", 1);
    let joiner = relay.bots(&format!("{ROOM} --record joiner.jsonl"));
    let (log, recording) = (relay.log("den"), Stream::at(user.path("joiner.jsonl")));
    log.await_line("check", 1);
    recording.await_line("check", 1);
    Relay::dismiss(joiner);
    Relay::dismiss(creator);
    std::fs::remove_file(user.path("wall.map")).unwrap();

    let hash = recording.lines("tickwire")[0]["content"].as_str().unwrap().to_owned();
    assert!(user.path(&format!("data/tickwire/maps/{hash}.gz")).exists());
    for stream in [&log, &recording] {
        assert_eq!(maps_in(stream), 1);
        user.verify(stream);
    }
    let resumed = relay.visit("--room again --from joiner.jsonl");
    assert!(resumed > recording.last_tick() && maps_in(&relay.log("again")) == 1);
}

#[test]
fn a_typed_scenario_takes_its_map_from_the_command_line() {
    let user = user_with_map();
    let mut header = json!({"tickwire": 1, "room": "a", "game": "legion", "rules": 1, "rate": 20,
        "seats": 16, "check_every": 20, "settings": {"units": 200}});
    user.write("typed.jsonl", format!("{header}\n{}\n", json!({"tick": 5})));
    let hash = |options: &str| {
        user.run(&format!("state typed.jsonl {options}")).success().json()["hash"].clone()
    };
    assert_ne!(hash(""), hash("--map wall.map"));

    header["content"] = "0".repeat(32).into();
    user.write("named.jsonl", format!("{header}\n"));
    user.run("verify named.jsonl").refuses(&["is missing", "--map"]);
    user.run("verify named.jsonl --map wall.map").refuses(&["its map is 0000", "the given one"]);
}

#[test]
fn a_map_that_cannot_be_used_is_refused_with_the_cause() {
    let user = user_with_map();
    user.write("huge.map", vec![b'.'; (4 << 20) + 1]);
    user.write("short.map", user.read("wall.map").replace("height 140", "height 150"));
    for (arguments, cause) in [
        ("legion --map absent.map", "cannot open the map"),
        ("legion --map huge.map", "at most 4 MiB"),
        ("legion --map short.map", "short.map"),
        ("snake --map wall.map", "snake takes no map"),
    ] {
        user.run(&format!("demo {arguments}")).refuses(&[cause]);
    }
}

#[test]
fn nats_stores_a_map_once_and_another_relay_goes_on_with_it() {
    let user = user_with_map();
    let nats = Nats::start(&user);
    let first = nats.relay("a", "");
    let played = first.visit(&format!("{ROOM} --map wall.map"));
    first.visit("legion --room other --set units=200 --map wall.map");
    first.process.stop(Signal::SIGTERM).success();
    std::fs::remove_file(user.path("wall.map")).unwrap();

    let maps = nats.call(async |jetstream| {
        let filter = json!({"subjects_filter": "tickwire.save.@map.>"});
        let info: serde_json::Value =
            jetstream.request("STREAM.INFO.TICKWIRE_ROOMS", &filter).await.unwrap();
        info["state"]["subjects"].as_object().unwrap().len()
    });
    assert_eq!((maps, maps_in(&nats.stream("den"))), (1, 0));

    let second = nats.relay("b", "");
    let newcomer = User::new();
    let bots = format!("bots {ROOM} --json --seconds 0.5 --connect {}", second.listen);
    let account = newcomer.run(&bots).success().json();
    assert!(number(&account["bots"][0]["last_tick"]) > played);
    wait_until("its log to hold the map", || maps_in(&second.log("den")) == 1);
}

#[test]
fn check_plays_on_the_map_that_it_is_given() {
    let user = user_with_map();
    let check = "check legion --matches 1 --ticks 20 --set units=20000";
    user.run(check).success();
    user.run(&format!("{check} --map wall.map")).refuses(&["the map has room for"]);
    user.run("check legion --matches 1 --ticks 20 --set units=200 --map wall.map").success();
}
