//! A connection in a program's own loop, with a ticket, two local players, chat and a result.

use serde_json::json;

use super::{Language, source};
use crate::support::{Relay, TICKET_SECRET, User, ticket};

const SEEN: [&str; 5] =
    ["chat ada 0 héllo <b>", "effect mark 500", "notice seated", "player u1 2", "result number"];

fn relay_and_ticket(user: &User) -> (Relay<'_>, String) {
    user.write("key", TICKET_SECRET);
    (Relay::start(user, "--ticket-key key"), ticket("u1", json!({"game": "sampler", "local": 2})))
}

#[test]
fn in_csharp() {
    let user = User::new();
    let (relay, ticket) = relay_and_ticket(&user);
    let mut program = Language::CSharp.sampler(&user, &format!("use {} {ticket}", relay.listen));
    assert_eq!(Vec::from_iter(user.spawn(&mut program).wait().success().out.lines()), SEEN);
    assert!(relay.log("den").await_event("leave", 2)["leave"] == "quit");
}

#[test]
fn in_node_where_the_wasm_also_survives_an_exception() {
    let user = User::new();
    let (relay, ticket) = relay_and_ticket(&user);
    let script = format!(
        "const {{ play }} = await import({}); console.log((await play('{}', {{ ticket: '{ticket}' }})).join('\\n'));",
        json!(source("js/tests/play.js")),
        relay.listen
    );
    let mut node = user.command("node", "--experimental-websocket --input-type=module --eval");
    let said = user.spawn(node.arg(script).env("FAULT", "crash")).wait().success().out;
    assert!(SEEN.iter().chain(&["report crash"]).all(|line| said.contains(line)), "{said}");
    assert!(relay.log("den").await_event("leave", 2)["leave"] == "quit");
}
