//! Hiding, freezing, reloading and duplicating a tab.

use serde_json::json;

use super::{Chromium, Table};
use crate::support::{User, number, wait_for, wait_until};

/// Nine seconds of Snake, which is more than silence and the grace time together.
const PAST_GRACE_TICKS: u64 = 90;

#[test]
#[ignore = "it is slow, so `tools/test --full` runs it"]
fn a_hidden_tab_keeps_its_seat_and_a_frozen_one_recovers() {
    let user = User::new();
    let (table, chromium) = (Table::start(&user, "snake", ""), Chromium::start(&user));
    let tabs = ["webtransport", "websocket"].map(|carrier| {
        let tab = chromium.tab().open(&table.url(&format!("#carrier={carrier}")));
        tab.join();
        tab
    });
    let _in_front = chromium.tab();
    for tab in &tabs {
        tab.await_true("document.hidden");
        tab.run("window.beats = 0; setInterval(() => beats++, 50)");
    }
    table.log.play_on(PAST_GRACE_TICKS);
    for tab in &tabs {
        assert!(number(&tab.run("beats")) < PAST_GRACE_TICKS / 2, "its timers were not throttled");
        table.await_agreement(tab);
    }
    assert!(table.log.events("leave").is_empty(), "{}", table.log.text());

    let set = |state| {
        tabs.iter()
            .for_each(|tab| drop(tab.call("Page.setWebLifecycleState", json!({"state": state}))))
    };
    set("frozen");
    table.log.await_event("leave", 2);
    let joins = table.log.events("join").len();
    set("active");
    table.log.await_event("join", joins + 2);
    let accounts = tabs.each_ref().map(|tab| table.await_agreement(tab));
    table.compare_with_bots(&accounts);
}

#[test]
fn a_reload_keeps_the_seat_and_a_duplicated_tab_is_another_player() {
    let user = User::new();
    let (table, chromium) = (Table::start(&user, "snake", ""), Chromium::start(&user));
    let tab = chromium.tab().open(&table.url(""));
    let seat = tab.join();
    // On a busy machine a reload can outlast the grace time, and the seat is then rightly lost.
    wait_until("a reload to keep the seat", || {
        let joins = table.log.events("join").len();
        tab.reload();
        tab.await_drawn("bot-1");
        let is_kept = tab.account()["seat"] == seat;
        if !is_kept {
            tab.join();
        }
        table.steer(&tab);
        is_kept && table.log.events("join").len() == joins
    });

    // Like a duplicate, a tab that the page opens starts with a copy of its session storage.
    tab.call(
        "Runtime.evaluate",
        json!({"expression": "void open('about:blank')", "userGesture": true}),
    );
    let target = wait_for("the second tab", || {
        let targets = chromium.call(None, "Target.getTargets", json!({})).unwrap();
        targets["targetInfos"].as_array()?.iter().find(|it| it.get("openerId").is_some()).cloned()
    });
    let second = super::Tab::attach(&chromium, &target["targetId"]).open(&table.url(""));
    assert_ne!(second.join(), seat);
    assert_eq!(table.await_agreement(&tab)["seat"], seat);
}

#[test]
fn a_tab_that_is_closed_or_discarded_and_opened_again_is_the_same_player() {
    /// Makes the tab slow to tell another that its player is taken, as a busy tab is.
    const ANSWER_LATE: &str = "{
        const channel = BroadcastChannel.prototype, { postMessage } = channel;
        channel.postMessage = function (data) { setTimeout(() => postMessage.call(this, data), 400); };
    }";
    /// A discarded tab gets no `pagehide`. This must run before the page adds its own listener.
    const SKIP_PAGEHIDE: &str = "addEventListener('pagehide', it => it.stopImmediatePropagation())";
    let user = User::new();
    let table = Table::start(&user, "snake", "--grace 600000 --allow-origin http://games.test");
    let chromium = Chromium::start(&user);
    // The second is a page over plain HTTP, which has no locks.
    let plain = format!("http://games.test:{}/", table.relay.listen.port());
    for url in [table.url(""), plain] {
        let first = chromium.tab().prepare(SKIP_PAGEHIDE).open(&url);
        let seat = first.join();
        first.run(ANSWER_LATE);
        let beside = chromium.tab().open(&url);
        assert_ne!(beside.join(), seat);
        first.close();
        beside.await_true("isSecureContext || localStorage['tickwire.open.1'] == 'yes'");
        assert_eq!(chromium.tab().open(&url).await_seat(), seat);
    }
}
