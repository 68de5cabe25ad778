//! A seated player at a window, of a game in which A turns left.

use serde_json::{Value, json};

use super::{Mouse, Relay, Stream, User, Window, number, wait_for, wait_until};

pub struct Player<'a> {
    pub user: &'a User,
    pub window: Window<'a>,
    pub log: Stream,
    seat: Value,
}

impl<'a> Player<'a> {
    /// Takes a seat, and waits until the window knows of it.
    pub fn join(user: &'a User, relay: &Relay, game: &str) -> Self {
        let options = format!("play {game} --connect {} --name ada --json", relay.listen);
        let window = Window::open(user, &options);
        // A watcher's zoom must not get in the way of joining.
        [Mouse::WheelDown, Mouse::WheelUp].into_iter().for_each(|notch| window.click(notch));
        window.press("space");
        let log = relay.log(game);
        let seat = log.await_event("join", 1)["seat"].take();
        let player = Self { user, window, log, seat };
        wait_until("a key to turn the player", || {
            player.window.press("a");
            player.tick_of(0, |command| *command == json!({"Turn": "Left"})).is_some()
        });
        player
    }

    fn tick_of(&self, since: u64, is_it: impl Fn(&Value) -> bool) -> Option<u64> {
        let events = self.log.events("do").into_iter();
        let ticks = events.filter(|event| event["seat"] == self.seat && is_it(&event["do"]));
        ticks.map(|event| number(&event["tick"])).find(|&tick| tick > since)
    }

    /// Does `action`, and returns the tick of the command that it must cause.
    #[track_caller]
    pub fn cause(&self, action: impl FnOnce(&Window), is_it: impl Fn(&Value) -> bool) -> u64 {
        let since = self.log.last_tick();
        action(&self.window);
        wait_for("a command", || self.tick_of(since, &is_it))
    }

    #[track_caller]
    pub fn sends(&self, action: impl FnOnce(&Window), command: Value) -> u64 {
        self.cause(action, |sent| *sent == command)
    }

    pub fn quits(self) {
        self.log.play_on(5);
        let account = self.window.quit_with("q Return").json();
        assert!(!self.log.agreement_with(&account).is_empty() && account["repairs"] == 0);
        self.user.verify(&self.log);
    }
}
