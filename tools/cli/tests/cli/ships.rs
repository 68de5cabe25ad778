//! Pirates and Space, in real windows and with real keys and a real pointer.

use serde_json::{Value, json};

use crate::support::{Mouse, Relay, Stream, User, Window, list, number, wait_for, wait_until};

struct Player<'a> {
    user: &'a User,
    window: Window<'a>,
    log: Stream,
    seat: Value,
}

impl<'a> Player<'a> {
    /// Takes a seat, and waits until the window knows of it.
    fn join(user: &'a User, relay: &Relay, game: &str) -> Self {
        let options = format!("play {game} --connect {} --name ada --json", relay.listen);
        let window = Window::open(user, &options);
        // A watcher's zoom must not get in the way of joining.
        [Mouse::WheelDown, Mouse::WheelUp].into_iter().for_each(|notch| window.click(notch));
        window.press("space");
        let log = relay.log(game);
        let seat = log.await_event("join", 1)["seat"].take();
        let player = Self { user, window, log, seat };
        wait_until("a key to turn the ship", || {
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
    fn cause(&self, action: impl FnOnce(&Window), is_it: impl Fn(&Value) -> bool) -> u64 {
        let since = self.log.last_tick();
        action(&self.window);
        wait_for("a command", || self.tick_of(since, &is_it))
    }

    #[track_caller]
    fn sends(&self, action: impl FnOnce(&Window), command: Value) -> u64 {
        self.cause(action, |sent| *sent == command)
    }

    fn ship(&self, tick: u64) -> Value {
        list(&self.user.state(&self.log, tick)["ships"])[0].clone()
    }

    fn aims_sails_and_fires(&self) {
        let aim = |command: &Value| command["Aim"].as_u64();
        self.cause(|window| window.point(224, 50), |it| aim(it).is_some_and(|it| it > 128));
        self.cause(|window| window.point(224, 330), |it| aim(it).is_some_and(|it| it < 128));

        let fired = self.sends(|window| window.hold_button(Mouse::Left), json!({"Fire": true}));
        self.sends(|window| window.release_button(Mouse::Left), json!({"Fire": false}));
        assert_eq!(
            (&self.ship(fired - 1)["fired"], &self.ship(fired)["fired"]),
            (&json!(0), &json!(1))
        );

        let from = self.sends(|window| window.hold("w"), json!({"Thrust": true}));
        self.log.play_on(5);
        let to = self.sends(|window| window.release("w"), json!({"Thrust": false}));
        assert_ne!(self.ship(from)["position"], self.ship(to)["position"]);
        self.sends(|window| window.click(Mouse::Right), json!({"Thrust": true}));
    }

    fn quits(self) {
        self.log.play_on(5);
        let account = self.window.quit_with("q Return").json();
        assert!(!self.log.agreement_with(&account).is_empty() && account["repairs"] == 0);
        self.user.verify(&self.log);
    }
}

#[test]
fn pirates_is_played_with_the_pointer_and_keys() {
    let user = User::new();
    let relay = Relay::start(&user, "pirates");
    let ada = Player::join(&user, &relay, "pirates");
    ada.aims_sails_and_fires();
    ada.quits();
}

#[test]
fn space_is_played_with_the_pointer_and_with_keys_alone() {
    let user = User::new();
    let relay = Relay::start(&user, "space");
    let ada = Player::join(&user, &relay, "space");
    ada.aims_sails_and_fires();
    ada.sends(|window| window.press("Right"), json!({"Turn": "Right"}));
    ada.sends(|window| window.press("space"), json!({"Fire": true}));
    ada.sends(|window| window.press("3"), json!({"Choose": "Gunship"}));
    ada.log.play_on(31);
    assert_eq!(ada.ship(ada.log.last_tick())["class"], "Gunship");
    ada.quits();
}
