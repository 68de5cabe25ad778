//! What earlier releases have stored opens whole. `tests/stored/README.md` says what is there.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::{Nats, Relay, Signal, Stream, User, Window, list, repository, wait_until};

fn version_1() -> PathBuf {
    repository().join("tools/cli/tests/stored/version-1")
}

fn user_of_version_1() -> User {
    let user = User::new();
    user.spawn(user.command("cp", "-R").arg(version_1().join("data")).arg(".")).wait().success();
    fs::rename(user.path("data"), user.path("old")).unwrap();
    fs::create_dir(user.path("data")).unwrap();
    fs::rename(user.path("old"), user.path("data/tickwire")).unwrap();
    user
}

/// A bot plays on in the room, which had this hash at this tick when the old relay stopped.
#[track_caller]
fn goes_on(user: &User, relay: &Relay, room: &str, options: &str, (tick, hash): (u64, &str)) {
    relay.visit(&format!("--room {room} {options} --record {room}.log"));
    assert_eq!(relay.reopened_at(room), tick);
    let then = user.run(&format!("state --tick {tick} {room}.log")).success().json();
    assert_eq!(then["hash"], hash);
}

#[test]
fn rooms_and_their_passwords_open_from_the_disk() {
    let user = user_of_version_1();
    let relay = Relay::start(&user, "");
    relay.bots("--room yard").wait().refuses(&["has a password"]);
    relay.bots("--room den --password sesame").wait().refuses(&["that is not it"]);
    goes_on(&user, &relay, "snake", "", (41, "35667754153e30d0fcc6a2f33c6b0708"));
    goes_on(&user, &relay, "yard", "--password sesame", (151, "d8c3ac07ae54db61b7fd80e29a742351"));
    assert_eq!(relay.reopened_at("den"), 44);

    let folder = user.path(&relay.process.says("Logs go to "));
    let said = relay.process.stop(Signal::SIGTERM).success().err;
    assert!(!said.contains("damaged") && !said.contains("ERROR"), "{said}");
    let names = fs::read_dir(&folder).unwrap().map(|file| file.unwrap().file_name());
    let is_guarded = |name: &str| name.contains("-20261229-") && !name.starts_with("snake");
    let old = names.filter(|name| is_guarded(name.to_str().unwrap()));
    assert_eq!(Vec::from_iter(old.map(|name| user.mode(folder.join(name)))), [0o600; 3]);
}

#[test]
fn a_player_has_their_name_their_seat_and_their_report() {
    let user = user_of_version_1();
    let relay = Relay::start(&user, "");
    let window = Window::open(
        &user,
        &format!("play --connect {} --room den --password letmein --json", relay.listen),
    );
    assert_eq!(relay.await_players("den", 1)["players"][0]["away"], false);
    let account = window.quit_with("m q Return").json();
    assert!(account["name"] == "mira" && account["seat"] == 0, "{account}");
    assert!(relay.log("den").events("join").is_empty());
    // The key has turned the sound on, so it was off.
    assert!(user.read("data/tickwire/preferences.json").contains(r#""muted":false"#));

    let said = user.run("diff data/tickwire/reports/snake-desync-20-l4Lkyn.jsonl").success().out;
    assert!(said.contains("first bad tick is 15"), "{said}");
}

#[test]
fn rooms_and_their_passwords_open_from_nats_and_no_longer_expire() {
    let user = User::new();
    let nats = Nats::start(&user);
    nats.call(async |jetstream| {
        let streams = fs::read(version_1().join("nats/streams.json")).unwrap();
        for config in list(&serde_json::from_slice(&streams).unwrap()) {
            let subject = format!("STREAM.CREATE.{}", config["name"].as_str().unwrap());
            let answer: Value = jetstream.request(subject, config).await.unwrap();
            assert!(answer["error"].is_null(), "{answer}");
        }
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        for message in Stream::at(version_1().join("nats/messages.jsonl")).lines("subject") {
            let mut headers = async_nats::HeaderMap::new();
            for (name, value) in message["headers"].as_object().unwrap() {
                headers.insert(name.as_str(), text(value));
            }
            let (subject, payload) = (text(&message["subject"]), text(&message["payload"]).into());
            jetstream.publish_with_headers(subject, headers, payload).await.unwrap().await.unwrap();
        }
    });
    let relay = nats.relay("a", "");
    assert_eq!(nats.info("TICKWIRE")["config"]["max_age"], 0);
    goes_on(&user, &relay, "snake", "", (30, "98b4e2f246afe0be48d20552379d3009"));

    // A room that nobody asks for is saved too, before other rooms' logs can push its own out.
    wait_until("a save", || relay.admin("--json rooms yard").success().json()["tick"] == 121);
    nats.call(async |jetstream| {
        let history = jetstream.get_stream("TICKWIRE").await.unwrap();
        history.purge().filter("tickwire.room.yard").await.unwrap();
    });
    relay.bots("--room yard").wait().refuses(&["has a password"]);
    goes_on(&user, &relay, "yard", "--password sesame", (121, "9321270c39e418354821bb9b2f081917"));
}
