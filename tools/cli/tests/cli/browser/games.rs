//! Each game in the page, beside native bots.

use serde_json::json;

use super::{Chromium, Table, page_folder};
use crate::support::User;

const MAX_DOWNLOAD_BYTES: u64 = 900_000;

fn is_played_over_both_carriers(game: &str) {
    let user = User::new();
    let (table, chromium) = (Table::start(&user, game, ""), Chromium::start(&user));
    let accounts = ["WebTransport", "WebSocket"].map(|carrier| {
        let tab = chromium.tab().open(&table.url(&format!("#carrier={}", carrier.to_lowercase())));
        tab.await_drawn("bot-1");
        tab.join();
        table.steer(&tab);
        let account = table.await_agreement(&tab);
        assert_eq!(account["carrier"], carrier);
        // The next tab is to be another player.
        tab.run("localStorage.clear()");
        tab.close();
        account
    });
    table.compare_with_bots(&accounts);
}

#[test]
fn snake_is_played_over_both_carriers() {
    is_played_over_both_carriers("snake");
}

#[test]
fn pirates_is_played_over_both_carriers() {
    is_played_over_both_carriers("pirates");
}

#[test]
fn space_is_played_over_both_carriers() {
    is_played_over_both_carriers("space");
}

#[test]
fn sandbox_is_played_over_both_carriers() {
    is_played_over_both_carriers("sandbox");
}

#[test]
fn a_gamepad_plays_and_the_game_is_heard() {
    const DEVICES: &str = "
        window.pad = { index: 1, mapping: 'standard', buttons: Array.from({ length: 16 }, () => ({ pressed: false })), axes: [0, 0, 0, 0] };
        navigator.getGamepads = () => [null, pad];
        const { start } = AudioBufferSourceNode.prototype;
        AudioBufferSourceNode.prototype.start = function (when) {
            window.isHeard ||= this.buffer.getChannelData(0).some(sample => sample > 0.01);
            start.call(this, when);
        };";
    let user = User::new();
    let (table, chromium) = (Table::start(&user, "space", ""), Chromium::start(&user));
    let tab = chromium.tab().prepare(DEVICES).open(&table.url(""));
    tab.await_drawn("press space to join");
    tab.run("pad.buttons[0].pressed = true");
    let lean = || drop(tab.run("pad.axes[0] = pad.axes[0] > 0 ? -1 : 1"));
    table.await_command(&tab, lean, |command| command.get("Fire").is_none());

    // A browser allows sound only after a key or a click.
    table.await_command(&tab, || tab.click_at((200.0, 200.0)), |_| true);
    tab.run("pad.buttons[0].pressed = false");
    let fire = || drop(tab.run("pad.buttons[7].pressed = !pad.buttons[7].pressed"));
    table.await_command(&tab, fire, |command| *command == json!({"Fire": true}));
    tab.run("pad.buttons[7].pressed = true");
    tab.await_true("window.isHeard");
    tab.run("pad.buttons[9].pressed = true");
    tab.await_element("#menu");
}

#[test]
fn a_resting_trigger_of_an_unknown_gamepad_neither_steers_nor_blocks_the_pointer() {
    const PAD: &str = "
        window.pad = { index: 0, mapping: '', buttons: [{ pressed: false }], axes: [0, -1, -1, 0, 0, -1] };
        navigator.getGamepads = () => [pad];";
    let user = User::new();
    let (table, chromium) = (Table::start(&user, "pirates", ""), Chromium::start(&user));
    let tab = chromium.tab().prepare(PAD).open(&table.url(""));
    tab.join();
    table.await_agreement(&tab);
    assert_eq!(tab.account()["sent"], 0);
    table.await_command(&tab, || tab.click_at((100.0, 300.0)), |it| it.get("Aim").is_some());

    tab.run("pad.axes[1] = 0; new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))");
    table.await_command(&tab, || drop(tab.run("pad.axes[0] = 1")), |it| it.get("Thrust").is_some());
}

#[test]
#[ignore = "it needs the page's slow build, so `tools/test --full` runs it"]
fn the_download_is_small_and_all_from_the_relay() {
    let user = User::new();
    let (table, chromium) = (Table::start(&user, "snake", ""), Chromium::start(&user));
    let tab = chromium.tab().open(&table.url(""));
    tab.join();
    tab.press("Escape");
    tab.await_text("bot-1");

    // Art and sounds are fetched only by those who open the menu or play their game.
    let mut art = Vec::new();
    for event in tab.events("Network.requestWillBeSent") {
        let file = event["request"]["url"].as_str().unwrap().strip_prefix(&table.url(""));
        if file.unwrap_or_else(|| panic!("{event}")).starts_with("asset-") {
            art.push(event["requestId"].clone());
        }
    }
    let mut loads = tab.events("Network.loadingFinished");
    loads.retain(|load| !art.contains(&load["requestId"]));
    let fetched_bytes: f64 = loads.iter().map(|it| it["encodedDataLength"].as_f64().unwrap()).sum();
    let files = std::fs::read_dir(page_folder()).unwrap().map(Result::unwrap);

    let files = files.filter(|file| !file.file_name().to_str().unwrap().starts_with("asset-"));
    let zipped = files.filter(|file| file.path().extension().is_some_and(|ending| ending == "br"));
    let stored_bytes: u64 = zipped.map(|file| file.metadata().unwrap().len()).sum();
    println!("{fetched_bytes} bytes were fetched, headers included; the folder has {stored_bytes}");
    // The fetches have headers on top, and lack only the worker's few bytes.
    assert!((stored_bytes..MAX_DOWNLOAD_BYTES).contains(&(fetched_bytes as u64)));
}
