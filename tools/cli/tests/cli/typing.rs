//! Names, addresses and variables as people type them either work, or get a message with the cause.

use crate::support::{Relay, User, lasting_address, wait_for};

#[test]
fn capitals_a_query_a_bare_port_and_an_empty_variable_work() {
    let user = User::new();
    let mut command = user.tickwire("relay Snake --listen 0 --inspect 127.0.0.1:0");
    let command = command.env("TICKWIRE_METRICS", "").env("TICKWIRE_MAX_ROOMS", "");
    let relay = Relay::of(&user, user.spawn(command));
    assert!(relay.listen.ip().is_loopback());
    let link = format!("HTTP://{}/?room=den", relay.listen);
    let account =
        user.run(&format!("bots SNAKE --json --seconds 0 --connect {link}")).success().json();
    assert_eq!(account["bots"][0]["room"], "den");
}

#[test]
fn a_wrong_type_a_namesake_and_a_misspelt_variable_are_named() {
    let user = User::new();
    user.run("demo --set width=big").refuses(&["width", "\"big\"", "default is 60", "wrong type"]);
    let serve = format!("relay --listen {} --inspect 127.0.0.1:0", lasting_address());
    user.spawn(user.tickwire(&serve).env("TICKWIRE_PASSWORD", "")).wait().refuses(&["password"]);

    let process = user.spawn(user.tickwire(&serve).env("TICKWIRE_MAX_ROOM", "3"));
    process
        .says("TICKWIRE_MAX_ROOM is no option, and is ignored: did you mean TICKWIRE_MAX_ROOMS?");
    let relay = Relay::of(&user, process);
    let bots = relay.bots("--room Den");
    wait_for("the room", || relay.room("Den"));
    relay.bots("--room den").wait().refuses(&["no room den, but there is Den"]);
    Relay::dismiss(bots);
}
