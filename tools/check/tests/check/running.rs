//! Calling a check, and what it says when it cannot run.

use std::{collections::BTreeMap, thread};

use serde::{Deserialize, Serialize};
use tickwire_check::{Check, Error, Fault};
use tickwire_games::snake::Snake;

use crate::support::game;

game!(Brittle {}, (), |_, step| assert!(step.tick() < 3, "it snapped"));

#[test]
#[should_panic(expected = "it snapped")]
fn assert_panics_with_the_findings() {
    Check::<Brittle>::new().assert();
}

#[test]
fn a_test_can_run_several_checks_and_look_at_each() {
    let brittle = Check::<Brittle>::new().seed(20).run().unwrap();
    assert_eq!((brittle.found[0].fault, brittle.found[0].seed), (Fault::Panic, 20));
    assert!(brittle.found[0].log.as_ref().unwrap().is_file());
    assert_eq!(Check::<Snake>::new().matches(1).ticks(10).run().unwrap().ticks, 10);
    assert_eq!(Check::<Brittle>::new().seed(20).run().unwrap(), brittle);
}

#[test]
fn bad_options_are_refused_with_the_cause() {
    let refusal = |check: Check<Snake>| check.run().unwrap_err().to_string();
    assert!(refusal(Check::new().matches(0)).ends_with("not 0 of 1000"));
    assert!(refusal(Check::new().ticks(u64::MAX)).contains("1 to 1000000 ticks"));
    assert!(refusal(Check::new().settings(BTreeMap::from([("width", 2)]))).contains("width"));
    assert!(refusal(Check::new().settings(0.5)).contains("no plain value"));
}

#[test]
fn a_check_that_no_command_got_into_does_not_pass() {
    #[derive(Serialize, Deserialize)]
    #[serde(try_from = "String")]
    struct Password(u8);
    impl TryFrom<String> for Password {
        type Error = &'static str;
        fn try_from(text: String) -> Result<Self, Self::Error> {
            if text == "open sesame" { Ok(Self(1)) } else { Err("wrong") }
        }
    }
    game!(Cave {}, Password, |_, _| {});
    let error = Check::<Cave>::new().matches(1).ticks(50).run().unwrap_err();
    assert!(error.to_string().ends_with("give the check a bot"), "{error}");
}

#[test]
fn a_check_that_cannot_be_reached_again_does_not_pass() {
    let run_on = |thread: thread::Builder| {
        thread.spawn(|| Check::<Snake>::new().run()).unwrap().join().unwrap().unwrap_err()
    };
    assert!(matches!(run_on(thread::Builder::new()), Error::Process(_)));
    let error = run_on(thread::Builder::new().name("no_such_test".into()));
    assert!(error.to_string().contains("did not reach the check"), "{error}");
}
