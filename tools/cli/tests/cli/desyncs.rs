//! Repair, the referee, reports and `diff`, and `check`.

use serde_json::Value;

use crate::support::{Process, Relay, Signal, Stream, User, list};

/// Starts a bot that damages its state at tick `at`.
fn damaged_bot(relay: &Relay, at: u64) -> Process {
    relay.bots(&format!("--corrupt-at {at} --reports reports"))
}

/// Waits for a bot's repair and report, and returns its account, which must end on the log's hash.
#[track_caller]
fn repaired(bot: Process, log: &Stream) -> Value {
    bot.says("back in step");
    bot.says("to see what differed");
    log.play_on(30);
    let account = bot.stop(Signal::SIGINT).success().json()["bots"][0].clone();
    log.play_on(1);
    let is_own = |check: &&Value| account["checks"].get(check["check"].to_string()).is_some();
    let last = log.lines("check").iter().rfind(is_own).unwrap().clone();
    assert_eq!(account["checks"][last["check"].to_string()], last["hash"]);
    assert_eq!((&account["repairs"], list(&account["reports"]).len()), (&1.into(), 1));
    account
}

fn diff(user: &User, account: &Value) -> String {
    user.run_on("diff", account["reports"][0].as_str().unwrap()).success().out
}

#[test]
fn one_of_three_or_of_two_is_repaired_and_diff_names_the_tick_and_the_field() {
    for (others, check_every) in [(2, 3), (1, 3), (2, 1)] {
        let user = User::new();
        let relay = Relay::start(&user, &format!("--rate 40 --check-every {check_every}"));
        let sound = relay.bots(&format!("--count {others}"));
        let log = relay.log("snake");
        log.await_event("join", others);
        // It comes one tick before a check, so play has next to no time to undo it.
        let at = (log.last_tick() + 300).next_multiple_of(check_every) - 1;
        let account = repaired(damaged_bot(&relay, at), &log);
        Relay::dismiss(sound);
        user.verify(&log);
        assert!(log.lines("dispute").is_empty());

        let said = diff(&user, &account);
        assert!(
            said.contains(&format!("first bad tick is {at}")) && said.contains("linux"),
            "{said}"
        );
        assert!(["snakes[", "apples[", "rng."].iter().any(|path| said.contains(path)), "{said}");
    }
}

#[test]
fn a_referee_has_a_wrong_majority_repaired() {
    let user = User::new();
    // Between rarer checks, play could happen to undo the damage.
    let relay = Relay::start(&user, "--referee --rate 40 --check-every 1");
    let sound = relay.bots("");
    let log = relay.log("snake");
    log.await_event("join", 1);
    let at = log.last_tick() + 300;
    // The same damage at the same tick makes the two agree with each other.
    let majority = [damaged_bot(&relay, at), damaged_bot(&relay, at)];
    let [first, second] = majority.map(|bot| repaired(bot, &log));
    assert_eq!(diff(&user, &first), diff(&user, &second));
    Relay::dismiss(sound);
    user.verify(&log);
}

#[test]
fn diff_refuses_a_log_that_is_no_report() {
    let user = User::new();
    user.write("match.jsonl", user.run("demo --rate 30").success().out);
    user.run("diff match.jsonl").refuses(&["match.jsonl", "report"]);
}

fn check_every_game(user: &User, options: &str) {
    let help = user.run("--help").success().out;
    for game in help.split_once("Games: ").unwrap().1.trim().split(", ") {
        let said = user.run(&format!("check {game} {options}")).success().out;
        assert!(said.contains(game), "{said}");
    }
}

#[test]
fn every_bundled_game_passes_a_short_check() {
    let user = User::new();
    check_every_game(&user, "--matches 1 --ticks 250");
    user.run("check snake --set width=2").refuses(&["width", "3 to 255"]);
}

#[test]
#[ignore = "it is slow, so `tools/test --full` runs it"]
fn every_bundled_game_passes_a_long_check() {
    check_every_game(&User::new(), "--matches 2");
}
