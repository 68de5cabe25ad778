//! One game in several languages, in one room.

use std::process::Command;

use super::{Language, built, source};
use crate::support::{Relay, Signal, Stream, User, list, number};

/// Each joins from the snapshot of those before it, agrees with the room, and verifies every log.
fn play_together(user: &User, game: &str, programs: &[&dyn Fn(&str) -> Command]) -> Stream {
    let relay = Relay::start(user, "");
    let mut players = Vec::new();
    for (index, program) in programs.iter().enumerate() {
        let options =
            format!("bots --json --check-every 5 --record log-{index} --connect {}", relay.listen);
        players.push(user.spawn(&mut program(&options)));
        relay.log(game).await_event("join", index + 1);
        relay.log(game).play_on(30);
    }
    let log = relay.log(game);
    for (index, bot) in players.into_iter().flat_map(Relay::dismiss).enumerate() {
        assert!(log.agreement_with(&bot).len() >= 5 && number(&bot["applied"]) > 0, "{bot}");
        assert!(index == 0 || number(&bot["first_tick"]) > 0, "{bot}");
    }
    let logs = Vec::from_iter((0..programs.len()).map(|index| format!("log-{index}"))).join(" ");
    let states = Vec::from_iter(programs.iter().map(|program| {
        let verdicts = user.spawn(&mut program(&format!("verify --json {logs}"))).wait().success();
        assert!(verdicts.json_lines().iter().all(|verdict| number(&verdict["checks"]) > 0));
        user.spawn(&mut program("state log-0")).wait().success().out
    }));
    assert!(states.iter().all(|state| *state == states[0]), "{states:?}");
    log
}

#[test]
fn tug_of_war_in_four_languages_shares_a_room_whichever_opens_it() {
    let mut names = ["tug-rust", "tug-c", "tug-csharp", "tug-js"];
    for _ in 0..2 {
        let user = User::new();
        let programs = names.map(|name| {
            let user = &user;
            move |arguments: &str| user.command(built(name), arguments)
        });
        play_together(&user, "tug", &programs.each_ref().map(|it| it as _));
        names.reverse();
    }
    let lines = |file| std::fs::read_to_string(source(file)).unwrap().lines().count();
    assert!(lines("js/examples/tug.ts") < 40 && lines("c/examples/tug.c") < 120);
}

#[test]
fn every_kind_of_field_the_random_numbers_and_the_results_are_the_same_in_each() {
    let user = User::new();
    let programs = Language::ALL.map(|language| {
        let user = &user;
        move |arguments: &str| language.sampler(user, arguments)
    });
    let log = play_together(&user, "sampler", &programs.each_ref().map(|it| it as _));
    assert!(!log.lines("result").is_empty());

    #[derive(serde::Deserialize)]
    struct Start {
        rng: tickwire::Rng,
    }
    let state =
        user.spawn(&mut programs[0]("state log-0 --tick 0")).wait().success().json()["state"]
            .take();
    let seed = number(&log.lines("tickwire")[0]["seed"]);
    assert_eq!(serde_json::from_value::<Start>(state).unwrap().rng, tickwire::Rng::new(seed));
}

#[test]
fn a_planted_desync_is_repaired_and_explained_by_field_and_each_can_referee() {
    const TOKEN: &str = "--referee-token whistle-of-the-referee";
    for name in ["tug-c", "tug-csharp", "tug-js"] {
        let user = User::new();
        let (relay, tug) = (Relay::start(&user, TOKEN), |arguments: &str| {
            user.spawn(&mut user.command(built(name), arguments))
        });
        let referee = tug(&format!("referee --connect {} {TOKEN}", relay.listen));
        referee.says("On call");
        let bot = tug(&format!(
            "bots --json --check-every 5 --corrupt-at 60 --reports . --connect {}",
            relay.listen
        ));
        let report = bot.says(" diff ");
        bot.says("back in step");
        let account = bot.stop(Signal::SIGINT).success().json();
        assert_eq!(list(&account["bots"])[0]["repairs"], 1, "{name}");
        let explained = tug(&format!("diff {report}")).wait().success().out;
        assert!(explained.contains("wins[1]"), "{name}: {explained}");
    }
}
