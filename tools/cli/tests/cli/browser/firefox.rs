//! The page in headless Firefox, driven over WebDriver BiDi.

use std::net::TcpStream;

use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use super::{CHECKS_COMPARED, Table};
use crate::support::{PATIENCE, Process, User, number, wait_for, wait_until};

/// All but loopback goes to a proxy that is not there.
const PREFERENCES: &str = r#"
    user_pref("network.proxy.type", 1); user_pref("network.proxy.failover_direct", false);
    user_pref("network.proxy.http", "127.0.0.1"); user_pref("network.proxy.http_port", 1);
    user_pref("network.proxy.ssl", "127.0.0.1"); user_pref("network.proxy.ssl_port", 1);
"#;

pub struct Firefox {
    process: Process,
    socket: WebSocket<TcpStream>,
    context: Value,
    errors: Vec<Value>,
}

impl Firefox {
    pub fn start(user: &User) -> Self {
        std::fs::create_dir(user.path("profile")).unwrap();
        user.write("profile/user.js", PREFERENCES);
        let run = "exec $(command -v firefox || command -v firefox-esr) --headless --profile profile --remote-debugging-port 0";
        let process = user.spawn(user.command("sh", "-c").arg(run));
        let place = process.says("WebDriver BiDi listening on ws://");
        let stream = TcpStream::connect(&place).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let (socket, _) = tungstenite::client(format!("ws://{place}/session"), stream).unwrap();
        let mut firefox = Self { process, socket, context: Value::Null, errors: Vec::new() };
        firefox.call("session.new", json!({"capabilities": {}}));
        firefox.context =
            firefox.call("browsingContext.create", json!({"type": "tab"}))["context"].take();
        let context = firefox.context.clone();
        firefox.call(
            "session.subscribe",
            json!({"events": ["log.entryAdded"], "contexts": [context]}),
        );
        let viewport = json!({"width": 560, "height": 420});
        firefox
            .call("browsingContext.setViewport", json!({"context": context, "viewport": viewport}));
        firefox
    }

    pub fn open(mut self, url: &str) -> Self {
        self.call(
            "browsingContext.navigate",
            json!({"context": self.context, "url": url, "wait": "complete"}),
        );
        self
    }

    fn account(&mut self) -> Value {
        let script = "JSON.stringify(window.tickwire?.account() ?? null)";
        let params = json!({"expression": script, "target": {"context": self.context}, "awaitPromise": false});
        self.call("script.evaluate", params)["result"]["value"].as_str().unwrap().parse().unwrap()
    }

    fn press(&mut self, key: &str) {
        let actions = json!([
            {"type": "keyDown", "value": key}, {"type": "pause", "duration": 100}, {"type": "keyUp", "value": key},
        ]);
        let actions = json!([{"type": "key", "id": "keyboard", "actions": actions}]);
        self.call("input.performActions", json!({"context": self.context, "actions": actions}));
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        let request = json!({"id": 1, "method": method, "params": params});
        self.socket.send(Message::text(request.to_string())).unwrap();
        loop {
            let mut message: Value =
                serde_json::from_slice(&self.socket.read().unwrap().into_data()).unwrap();
            match message["type"].as_str().unwrap() {
                "success" => return message["result"].take(),
                "event" if is_page_error(&message["params"]) => self.errors.push(message),
                "event" => {}
                _ => panic!("{request}: {message}"),
            }
        }
    }
}

/// The page drops its half-open WebSocket if WebTransport connects first. Firefox logs that as a
/// script's error, which it is not.
fn is_page_error(entry: &Value) -> bool {
    entry["type"] == "javascript" && !entry["text"].to_string().contains(" ws://")
}

impl Drop for Firefox {
    fn drop(&mut self) {
        self.process.terminate();
    }
}

#[test]
#[ignore = "it needs Firefox"]
fn every_game_plays_on_the_same_hashes_as_native_bots() {
    for game in ["snake", "pirates", "space", "sandbox", "duel", "legion"] {
        let user = User::new();
        let table = Table::start(&user, game, "");
        let mut firefox = Firefox::start(&user).open(&table.url(""));
        let first_seen =
            wait_for("a state", || firefox.account()["last_tick"].as_u64().filter(|it| *it > 0));
        wait_until("the game to move", || number(&firefox.account()["last_tick"]) > first_seen + 5);
        firefox.press(" ");
        wait_until("a seat", || firefox.account()["seat"].is_u64());
        // Legion's orders are clicks.
        wait_until("a command to run", || {
            firefox.press("a");
            game == "legion" || number(&firefox.account()["applied"]) > 0
        });
        let account = wait_for("the page to agree with the room", || {
            Some(firefox.account())
                .filter(|it| table.log.agreement_with(it).len() > 2 * CHECKS_COMPARED)
        });
        assert!(
            account["repairs"] == 0 && firefox.errors.is_empty(),
            "{account}\n{:?}",
            firefox.errors
        );
        table.compare_with_bots(&[account]);
    }
}
