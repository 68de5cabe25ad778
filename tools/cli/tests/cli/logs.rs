//! `verify` and `state`, on the recorded matches and on logs made from them.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Stream, User, list, number, repository};

/// Each match with its first tick, last tick, hashes compared and last hash. These never change:
/// rules that would play them differently are new rules, which go beside the old.
const RECORDED: [(&str, u64, u64, u64, &str); 9] = [
    ("duel.jsonl.gz", 0, 2687, 47, "a991f3873f8ebc1939a58333d5fedc4c"),
    ("full-room.jsonl.gz", 0, 331, 35, "46c4eb101e73b1a6d116f9f9667cff99"),
    ("late-joins.jsonl", 0, 191, 22, "ba26987c2d502fec3c57fb842ce461a6"),
    ("legion.jsonl.gz", 0, 471, 25, "b34368225ad812e099f8de748ae21f85"),
    ("pirates.jsonl.gz", 0, 720, 26, "7a80dfffd3feca6333494c8590082f1a"),
    ("sandbox.jsonl.gz", 0, 900, 32, "45d7eb70e3c9c5ef52ed72ec2bb7a587"),
    ("smallest-field.jsonl", 0, 151, 17, "51e6da0b6d54bf860ec3c094cd1beb6a"),
    ("space.jsonl.gz", 0, 720, 26, "27ac39b3063a6ab119f64c6319a79b7d"),
    ("telnet-capture.log", 41, 114, 7, "2cc67ef5c102cd6cc3043e7f139aad2c"),
];
const MATCH: &str = "late-joins.jsonl";

fn user_with_match() -> User {
    let user = User::new();
    user.fetch(MATCH);
    user
}

#[test]
fn every_recorded_match_ends_on_its_pinned_hash() {
    let user = User::new();
    let folder = fs::read_dir(repository().join("replays/recorded")).unwrap();
    let names = folder.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names = BTreeSet::from_iter(names.filter(|name| !name.starts_with('.')));
    assert!(names.iter().eq(RECORDED.iter().map(|(name, ..)| name)), "{names:?}");

    for (file, first_tick, last_tick, checks, hash) in RECORDED {
        user.fetch(file);
        let mut expected = json!({"file": file, "ok": true, "first_tick": first_tick,
            "last_tick": last_tick, "checks": checks, "hash": hash});
        assert_eq!(user.verify(file), expected);
        expected["file"] = "-".into();
        assert_eq!(user.run_with_input("verify - --json", file).success().json(), expected);
    }
}

#[test]
fn a_recorded_match_tells_its_story() {
    let user = user_with_match();
    let snakes = |tick| {
        let state = user.state(MATCH, tick);
        Value::from_iter(list(&state["snakes"]).iter().map(|it| json!([it["name"], it["away"]])))
    };
    let (one, two) = (json!(["bot-1", false]), json!(["bot-2", false]));
    assert_eq!(snakes(20), json!([one, two]));
    assert_eq!(snakes(123), json!([one, two, ["bot-1", true], ["Зоя蛇", false]]));
    assert_eq!(snakes(124), json!([one, two, ["Зоя蛇", false]]));
}

#[test]
fn a_log_of_another_format_game_or_rules_is_refused_naming_both() {
    let user = user_with_match();
    for (ours, theirs, words) in [
        ("\"rules\":1", "\"rules\":99", ["rules 99", "rules 1"]),
        ("\"game\":\"snake\"", "\"game\":\"chess\"", ["chess", "snake"]),
        ("\"tickwire\":1", "\"tickwire\":99", ["format 99", "format 1"]),
    ] {
        user.write("other", user.read(MATCH).replacen(ours, theirs, 1));
        for command in ["verify", "state", "replay"] {
            user.run_on(command, "other").refuses(&words);
        }
    }
}

#[test]
fn an_altered_match_fails_at_the_first_check_that_differs() {
    let user = user_with_match();
    let turn = r#"{"seat":3,"do":{"Turn":"Left"}}"#;
    let text = user.read(MATCH);
    let line = text.lines().find(|line| line.starts_with("{\"tick\":94,")).unwrap();
    assert!(line.contains(turn));
    user.write("altered", text.replace(line, &line.replace(turn, &turn.replace("Left", "Right"))));

    let verdict = user.run("verify altered --json").exits(1).json();
    assert!(verdict["ok"] == false && verdict["bad_tick"] == 100, "{verdict}");
    assert_eq!(user.state("altered", 90), user.state(MATCH, 90));
    assert_ne!(user.state("altered", 100), user.state(MATCH, 100));
    let said = user.run("verify altered").exits(1).out;
    assert!(said.contains("FAILED at tick 100"), "{said}");

    // Every file gets its line, and the worst of them gives the exit code.
    let several = user.run(&format!("verify --json altered missing {MATCH}")).exits(2);
    let oks = Vec::from_iter(several.json_lines().iter().map(|line| line["ok"] == true));
    assert_eq!(oks, [false, false, true]);
}

#[test]
fn state_prints_the_last_tick_or_one_or_all() {
    let user = user_with_match();
    let all = user.run_with_input("state - --all", MATCH).success().json_lines();
    assert!(all.iter().map(|line| number(&line["tick"])).eq(0..=191));
    for check in Stream::at(user.path(MATCH)).lines("check") {
        assert_eq!(all[number(&check["check"]) as usize]["hash"], check["hash"]);
    }
    assert!(all[0].as_object().unwrap().keys().eq(["hash", "state", "tick"]), "{}", all[0]);
    assert_eq!(user.run_with_input("state -", MATCH).success().json(), all[191]);
    assert_eq!(user.run_with_input("state - --tick 77", MATCH).success().json(), all[77]);
    user.run_on("state --tick 192", MATCH).refuses(&["no tick 192", "0 to 191"]);
}

#[test]
fn state_ends_quietly_when_its_reader_has_seen_enough() {
    let user = User::new();
    user.fetch("full-room.jsonl.gz");
    let mut command = user.tickwire("state --all full-room.jsonl.gz");
    let mut state = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(state.stdout.take().unwrap()).lines().next();
    let ended = state.wait_with_output().unwrap();
    assert!(first.unwrap().unwrap().starts_with("{\"tick\":0,"));
    assert!(ended.status.success() && ended.stderr.is_empty(), "{ended:?}");
}

#[test]
fn the_scenario_in_the_docs_goes_as_they_say() {
    let user = User::new();
    let docs = fs::read_to_string(repository().join("docs/stream.md")).unwrap();
    let section = docs.split_once("## A scenario by hand").unwrap().1;
    let scenario = section.split_once("```json\n").unwrap().1.split_once("```").unwrap().0;
    user.write("turn.jsonl", scenario);

    let states = user.run("state turn.jsonl --all").success().json_lines();
    let heads = states.iter().map(|line| line["state"]["snakes"][0]["body"][0].clone());
    assert_eq!(Value::from_iter(heads), json!([null, [2, 6], [3, 6], [3, 5], [3, 4]]));
    assert_eq!(states[1]["state"]["snakes"][0]["heading"], "Right");
    assert!(user.run("verify turn.jsonl").success().err.contains("nothing to compare"));

    let with_hash_of = |tick: usize| json!({"check": 4, "hash": states[tick]["hash"]});
    user.write("right.jsonl", format!("{scenario}{}\n", with_hash_of(4)));
    user.write("wrong.jsonl", format!("{scenario}{}\n", with_hash_of(3)));
    user.verify("right.jsonl");
    user.run("verify wrong.jsonl").exits(1);

    let right = user.read("right.jsonl");
    for (typed, slip, words) in [
        ("\"}\n", "\",}\n", ["line 5", "comma"]),
        ("\"check\"", "“check”", ["line 5", "curly"]),
        ("\"check\"", "\"Check\"", ["line 5", "\"Check\""]),
        ("\"events\"", "\"event\"", ["line 2", "\"event\""]),
        ("\"do\"", "\"Do\"", ["line 3", "\"Do\""]),
    ] {
        user.write("slip.jsonl", right.replace(typed, slip));
        user.run("verify slip.jsonl").refuses(&words);
    }
}

#[test]
fn only_the_verdict_on_a_cut_log_says_cut() {
    let user = user_with_match();
    let mut expected = user.verify(MATCH);
    assert_eq!(expected.get("cut"), None);
    user.write(MATCH, user.read(MATCH) + "{\"tick\":900,\"eveConnection closed by foreign host.\n");
    expected["cut"] = true.into();
    assert_eq!(user.verify(MATCH), expected);
}

#[test]
fn a_file_that_is_no_log_is_refused() {
    let user = user_with_match();
    user.write("empty", "");
    user.write("prose", "Dear diary,\n");
    user.write("binary", Vec::from_iter((0..=255).cycle().take(10_000)));
    user.write("damaged", user.read(MATCH).replacen("{\"tick\":1,", "{\"ti", 1));
    for (file, cause) in [
        ("empty", "not a Tickwire log"),
        ("prose", "not a Tickwire log"),
        ("binary", "not a Tickwire log"),
        ("damaged", "line 2"),
        ("missing", "No such file"),
        (".", "directory"),
    ] {
        for command in ["verify", "state", "replay"] {
            user.run_on(command, file).refuses(&[file, cause]);
        }
    }
    user.run_with_input("verify -", "prose").refuses(&["not a Tickwire log"]);
}
