//! Who gets into a room that has a password.

use std::time::Duration;

use crate::support::{FRIEND, Relay, STRANGER, hello};

#[test]
fn a_guesser_is_soon_told_nothing_and_shuts_out_nobody_who_is_in() {
    let mut relay = Relay::within(|_| ());
    relay.dial(STRANGER, &hello("den", 0, Some("right")));
    for _ in 0..20 {
        assert_eq!(relay.knock(STRANGER, &hello("den", 1, None)), "wrong password");
    }
    for guess in 0..10 {
        assert_eq!(
            relay.knock(STRANGER, &hello("den", 1, Some(&guess.to_string()))),
            "wrong password"
        );
    }
    let [wrong, right] =
        ["10", "right"].map(|guess| relay.knock(STRANGER, &hello("den", 1, Some(guess))));
    assert!(
        wrong == right && wrong.contains("too many wrong passwords") && !wrong.starts_with("later"),
        "{right}"
    );
    assert_eq!(relay.knock(STRANGER, &hello("den", 0, Some("right"))), "welcome");
    assert_eq!(relay.knock(FRIEND, &hello("den", 2, Some("right"))), "welcome");
    relay.run(Duration::from_secs(6));
    assert_eq!(relay.knock(STRANGER, &hello("den", 1, Some("right"))), "welcome");
}

#[test]
fn a_proof_opens_no_other_room_and_nobody_without_one_replaces_an_empty_room() {
    let mut relay = Relay::within(|_| ());
    for room in ["den", "nest"] {
        let founder = relay.sit(&hello(room, 0, Some("same")));
        relay.hang_up(founder);
    }
    let mut thief = hello("den", 1, Some("same"));
    thief.hello.header.room = "nest".parse().unwrap();
    thief.hello.unfit = true;
    assert_eq!(relay.knock(STRANGER, &thief), "wrong password");
    assert_eq!(relay.knock(FRIEND, &hello("nest", 0, Some("same"))), "welcome");
}
