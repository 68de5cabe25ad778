//! The page in real headless Chromium, against the `tickwire` binary.

mod chat;
mod chromium;
mod crashes;
mod duel;
mod embedded;
mod firefox;
mod games;
mod guestbook;
mod legion;
mod lobby;
mod menu;
mod network;
mod production;
mod tab;
mod tabs;
mod touch;

use std::fmt::Display;
use std::process::Command;
use std::sync::OnceLock;

use serde_json::Value;

use crate::support::{Process, Relay, Stream, User, number, repository, wait_for, wait_until};
pub use chromium::Chromium;
pub use firefox::Firefox;
pub use tab::Tab;

/// Enough to tell a client that follows the room from one that loaded a snapshot and stopped.
const CHECKS_COMPARED: usize = 3;

/// The folder of the page. `tools/test` builds it beforehand, and a test on its own does so here.
fn page_folder() -> &'static str {
    static BUILT: OnceLock<String> = OnceLock::new();
    BUILT.get_or_init(|| built_page("TICKWIRE_TEST_PAGE", "tools/cli", &[]))
}

fn built_page(variable: &str, source: &str, options: &[&str]) -> String {
    std::env::var(variable).unwrap_or_else(|_| {
        let folder = format!("{}/{variable}", env!("CARGO_TARGET_TMPDIR"));
        let mut web = Command::new(repository().join("tools/web"));
        web.arg(repository().join(source)).args(["--out", &folder, "--locked"]);
        let built = web.args(options).output().unwrap();
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        folder
    })
}

/// A relay that serves the page, with native bots in its standing room.
struct Table<'a> {
    relay: Relay<'a>,
    bots: Process,
    log: Stream,
}

impl<'a> Table<'a> {
    fn start(user: &'a User, game: &str, options: &str) -> Self {
        Self::at(user, "127.0.0.1:0", game, options)
    }

    fn at(user: &'a User, listen: impl Display, game: &str, options: &str) -> Self {
        std::os::unix::fs::symlink(page_folder(), user.path("web")).unwrap();
        let relay = Relay::at(user, listen, &format!("{game} --web web --check-every 5 {options}"));
        let bots = relay.bots(&format!("{game} --count 2"));
        let log = relay.log(game);
        log.await_event("join", 2);
        Self { relay, bots, log }
    }

    fn url(&self, fragment: &str) -> String {
        format!("http://{}/{fragment}", self.relay.listen)
    }

    /// A new tab that watches the standing room, with the menu open and the rooms listed.
    #[track_caller]
    fn open_menu<'c>(&self, chromium: &'c Chromium) -> Tab<'c> {
        let tab = chromium.tab().open(&self.url(""));
        tab.await_drawn("press space to join");
        tab.click("#show-rooms");
        tab.await_element("#rooms a");
        tab
    }

    /// Has the page do `action` once, which must cause a command of its seat that passes `is_it`.
    #[track_caller]
    fn await_command(&self, tab: &Tab, action: impl FnOnce(), is_it: impl Fn(&Value) -> bool) {
        let (seat, since) = (tab.await_seat(), self.log.last_tick());
        tab.await_drawn("playing");
        action();
        wait_until("the page's command to run", || {
            self.log.events("do").iter().any(|event| {
                event["seat"] == seat && number(&event["tick"]) > since && is_it(&event["do"])
            })
        });
    }

    /// Has the page steer with the keyboard, as every bundled game allows.
    #[track_caller]
    fn steer(&self, tab: &Tab) {
        self.await_command(tab, || tab.press("KeyA"), |_| true);
    }

    /// Waits until the page has agreed with the room on some more checks. Returns its account.
    #[track_caller]
    fn await_agreement(&self, tab: &Tab) -> Value {
        let since = self.log.last_tick();
        wait_for("the page to agree with the room", || {
            let account = tab.account();
            assert_eq!(account["repairs"], 0, "{account}");
            let agreed = self.log.agreement_with(&account);
            let count = agreed.iter().filter(|&&tick| tick > since).count();
            (count >= CHECKS_COMPARED).then_some(account)
        })
    }

    /// Holds the hashes in these accounts against those that each native bot worked out itself.
    #[track_caller]
    fn compare_with_bots(self, accounts: &[Value]) {
        for bot in Relay::dismiss(self.bots) {
            for account in accounts {
                let checks = account["checks"].as_object().unwrap().iter();
                let shared =
                    checks.filter_map(|(tick, hash)| Some((hash, bot["checks"].get(tick)?)));
                let (own, native): (Vec<_>, Vec<_>) = shared.unzip();
                assert!(own.len() >= CHECKS_COMPARED && own == native, "{account}\n{bot}");
            }
        }
    }
}
