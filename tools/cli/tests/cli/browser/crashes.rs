//! A game that panics, in the page and in a native client beside it.

use tickwire::client::{Connection, Notice};

use super::{Chromium, built_page};
use crate::support::{Relay, User, wait_for, wait_until};

#[expect(dead_code, reason = "only its game is used")]
#[rustfmt::skip]
#[path = "../../../../kit/examples/brittle.rs"]
mod brittle;

#[test]
fn the_page_and_a_native_client_survive_a_fatal_command_twice_and_report_it() {
    let user = User::new();
    let built = built_page("TICKWIRE_TEST_BRITTLE", "tools/kit", &["--example", "brittle"]);
    std::os::unix::fs::symlink(built, user.path("web")).unwrap();
    let (relay, chromium) = (Relay::start(&user, "--web web"), Chromium::start(&user));
    let tab = chromium.tab().open(&format!("http://{}/#room=brittle&game=brittle", relay.listen));
    let seat = tab.join();

    let mut native = Connection::<brittle::Brittle>::open(&relay.listen.to_string()).unwrap();
    wait_until("the native client to watch", || (native.update(), native.confirmed().is_some()).1);
    for round in 1..=2 {
        tab.press("KeyX");
        let notice = wait_for("a crash", || {
            native.update();
            native.poll_notice().filter(|notice| matches!(notice, Notice::Crashed(_)))
        });
        let tick = native.poll_crash().unwrap().tick();
        assert_eq!(notice, Notice::Crashed(tick));
        relay.process.says(&format!("without its commands room=brittle tick={tick} "));
        tab.await_drawn("the last command did not run");
        wait_until("the page to play on", || tab.account()["last_tick"].as_u64() > Some(tick + 30));
        tab.press("KeyS");
        wait_until("the next command", || {
            native.update();
            native.confirmed().is_some_and(|state| state.game().0 == 3 * round)
        });
    }
    assert_eq!(tab.account()["seat"], seat);
    assert_eq!(relay.metric("crashes_total{outcome=\"recovered\"}"), 2.0);

    // The page's policy keeps its scripts from fetching the report's link.
    tab.press("Escape");
    tab.await_text("Save the crash's report");
    let download = serde_json::json!({"behavior": "allow", "downloadPath": user.path("")});
    tab.call("Page.setDownloadBehavior", download);
    tab.click("#report");
    let report = wait_for("the report", || std::fs::read(user.path("crash.jsonl")).ok());
    let games = tickwire::replay::Games::new().add::<brittle::Brittle>().clone();
    let said = tickwire::replay::diff(&games, &report[..]).unwrap().to_string();
    assert!(
        ["divide by zero", "brittle.rs:", "wasm32"].iter().all(|it| said.contains(it)),
        "{said}"
    );
    assert!(said.ends_with(r#""do":0}]}"#), "{said}");

    tab.drop_file(&user.path("crash.jsonl"));
    tab.click("#leave-for-log");
    tab.await_drawn("Seek elsewhere to go on");
}
