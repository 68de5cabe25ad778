//! Pirates and Space, in real windows and with real keys and a real pointer.

use serde_json::{Value, json};

use crate::support::{Mouse, Player, Relay, User, list};

impl Player<'_> {
    fn ship(&self, tick: u64) -> Value {
        list(&self.user.state(&self.log, tick)["ships"])[0].clone()
    }

    fn aims_sails_and_fires(&self) {
        let aim = |command: &Value| command["Aim"].as_u64();
        self.cause(|window| window.point(224, 200), |it| aim(it).is_some_and(|it| it < 128));
        self.cause(|window| window.point(224, 50), |it| aim(it).is_some_and(|it| it > 128));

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
