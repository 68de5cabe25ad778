//! The admin API, through `tickwire admin`.

use std::net::TcpStream;

use serde_json::{Value, json};

use crate::support::{
    Answer, Nats, Relay, Signal, Stream, User, list, number, wait_for, wait_until,
};

const DEN: &str = "--room den --rate 100";

fn den(relay: &Relay, action: &str) -> Value {
    relay.admin(&format!("--json {action}")).success().json()
}

/// On the disk, and then in NATS.
fn in_each_store(test: impl Fn(&User, &Relay)) {
    let user = User::new();
    test(&user, &Relay::start(&user, "--idle-time 100ms"));
    let nats = Nats::start(&user);
    test(&user, &nats.relay("a", "--idle-time 100ms"));
}

/// A save is written a little after its room's last player has left.
fn await_saves(relay: &Relay, room: &str) -> Value {
    wait_for("a save", || {
        Some(den(relay, &format!("rooms {room}"))["saves"].take()).filter(|it| !list(it).is_empty())
    })
}

#[test]
fn rooms_lists_the_open_and_the_stored_and_shows_one_with_its_saves() {
    in_each_store(|_, relay| {
        let left_at = relay.visit("pirates --room den --password sesame");
        relay.process.says("the room has left memory room=den");
        assert!(number(&await_saves(relay, "den")[0]["tick"]) >= left_at);
        let _bot = relay.bots("");
        relay.await_players("snake", 1);
        let row = |room: &Value| {
            json!(["room", "state", "game", "has_password", "players"].map(|key| &room[key]))
        };
        assert_eq!(
            Vec::from_iter(list(&den(relay, "rooms")["rooms"]).iter().map(row)),
            [
                json!(["den", "stored", "pirates", true, []]),
                json!(["snake", "open", "snake", false, ["bot-1"]])
            ]
        );
        let table = relay.admin("rooms den").success().out;
        assert!(
            table.contains("den   stored  pirates  yes") && table.contains("current"),
            "{table}"
        );
        relay.admin("rooms nest").refuses(&["there is no room nest"]);
    });
}

#[test]
fn close_sends_the_players_away_and_frees_the_name_and_restore_undoes_it() {
    in_each_store(|_, relay| {
        let bot = relay.bots(&format!("{DEN} --password sesame"));
        let played = number(&relay.await_players("den", 1)["tick"]);
        assert_eq!(den(relay, "close den")["state"], "closed");
        assert!(bot.wait().exits(2).err.contains("the operator has closed the room"));
        relay.visit("pirates --room den");

        let restored = den(relay, "restore den");
        assert!(restored["game"] == "snake" && number(&restored["tick"]) >= played, "{restored}");
        relay.bots("pirates --room den").wait().refuses(&["has a password"]);
        relay.admin("close nest").refuses(&["there is no room nest"]);
    });
}

#[test]
fn reset_starts_afresh_under_the_same_password_and_restore_takes_a_save_s_number() {
    in_each_store(|_, relay| {
        let played = relay.visit(&format!("{DEN} --password sesame"));
        let reset = den(relay, "reset den");
        assert!(reset["tick"] == 0 && reset["has_password"] == true, "{reset}");
        let ended = list(&reset["saves"]).iter().find(|save| save["match"] == "ended").unwrap();
        relay.admin("restore den --save 99").refuses(&["room den has no save 99"]);
        for _ in 0..2 {
            let restored = den(relay, &format!("restore den --save {}", ended["save"]));
            assert!(number(&restored["tick"]) >= played);
        }
        assert!(relay.visit("--room den --password sesame") > played);
    });
}

#[test]
fn players_follow_a_reset_of_the_standing_room() {
    let user = User::new();
    let relay = Relay::start(&user, "");
    let _bots = relay.bots("--count 2");
    relay.await_players("snake", 2);
    relay.admin("reset snake").success();
    wait_until("the new match", || relay.await_players("snake", 2)["header"]["epoch"] != 0);
}

#[test]
fn password_guards_a_running_room_with_its_stream_and_log_and_opens_it_again() {
    in_each_store(|user, relay| {
        let _bot = relay.bots(DEN);
        relay.await_players("den", 1);
        let wget =
            user.spawn(&mut user.command("wget", &format!("-t 1 -O - {}/den", relay.inspect)));
        Stream::at(wget.out_path()).await_line("tickwire", 1);

        assert_eq!(den(relay, "password den sesame")["players"], json!(["bot-1"]));
        wget.wait();
        wait_until("a private log", || user.mode(relay.log("den")) == 0o600);
        relay.bots("--room den").wait().refuses(&["has a password"]);
        relay.visit("--room den --password sesame");
        relay.admin("password den").refuses(&["or --remove"]);
        assert_eq!(den(relay, "password den --remove")["has_password"], false);
        relay.visit("--room den");
    });
}

#[test]
fn nothing_works_without_the_token_and_no_message_holds_it() {
    let user = User::new();
    let relay = Relay::start(&user, "--log-level debug --password sesame");
    relay.visit("--password sesame");
    let at = relay.admin_address();
    let saves = await_saves(&relay, "snake");
    for action in
        ["rooms", "close snake", "reset snake", "restore snake", "password snake --remove"]
    {
        user.run(&format!("admin --at {at} {action}")).refuses(&["--admin-token"]);
        user.run(&format!("admin --at {at} --admin-token swordfis {action}"))
            .refuses(&["not the relay's admin token"]);
    }
    for target in [
        "GET /rooms",
        "GET /rooms/snake",
        "POST /rooms/snake/close",
        "POST /rooms/snake/reset",
        "POST /rooms/snake/restore",
        "PUT /rooms/snake/password",
        "DELETE /rooms/snake/password",
        "POST /rooms/snake/kick",
        "POST /rooms/snake/say",
        "POST /say",
        "POST /bans",
        "POST /drain",
    ] {
        let status =
            |port, headers| Answer::ask(&TcpStream::connect(port).unwrap(), target, headers).status;
        assert_eq!(status(at, &[]), 401, "{target}");
        let is_served = status(relay.listen, &["Authorization: Bearer swordfish"]) == 200;
        assert!(!is_served || target.starts_with("GET"), "the clients' port serves {target}");
    }
    assert_eq!(den(&relay, "rooms snake")["saves"], saves);
    assert!(!relay.process.stop(Signal::SIGTERM).success().err.contains("swordfis"));
    user.run("relay --admin 127.0.0.1:0").refuses(&["--admin-token"]);
}
