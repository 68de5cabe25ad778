//! What `check` and a room make of each language's faults.

use super::Language;
use crate::support::{Ended, Relay, User, wait_until};

fn check(language: Language, fault: &str) -> Ended {
    let user = User::new();
    let mut check = language.sampler(&user, "check --matches 1 --ticks 100");
    user.spawn(check.env("FAULT", fault)).wait()
}

#[track_caller]
fn finds(language: Language, fault: &str, words: &[&str]) {
    let said = check(language, fault).exits(1).out;
    assert!(words.iter().all(|word| said.contains(word)), "{language:?}, {fault}: {said}");
}

#[test]
fn check_finds_an_uninitialised_field_and_an_unsaved_one_in_c() {
    assert!(check(Language::C, "none").success().out.starts_with("sampler: ok"));
    finds(Language::C, "usual", &["marks[0].height"]);
    finds(Language::C, "unsaved", &["missing from the snapshot", ".height"]);
}

#[test]
#[ignore = "it is slow, so `tools/test --full` runs it"]
fn check_finds_a_string_s_hash_code_and_an_unsaved_field_in_csharp() {
    check(Language::CSharp, "none").success();
    finds(Language::CSharp, "usual", &["differs between processes", "marks[0].height"]);
    finds(Language::CSharp, "unsaved", &[".height", "Save"]);
    finds(Language::CSharp, "null", &["note is null", "Mark.Fields"]);
    finds(Language::CSharp, "outcome", &["the planted outcome"]);
}

#[test]
#[ignore = "it is slow, so `tools/test --full` runs it"]
fn check_finds_math_random_a_global_and_a_fraction_in_javascript() {
    check(Language::JavaScript, "none").success();
    finds(Language::JavaScript, "usual", &["random numbers", "marks[0].height"]);
    finds(Language::JavaScript, "unsaved", &["a global", ".height"]);
    finds(Language::JavaScript, "fraction", &["state.marks[", "no whole number"]);
}

#[test]
fn an_exception_in_a_step_is_a_crash_that_the_room_survives_and_diff_explains() {
    for language in Language::ALL {
        let user = User::new();
        let relay = Relay::start(&user, "");
        let run =
            |arguments: &str| user.spawn(language.sampler(&user, arguments).env("FAULT", "crash"));
        let bots = run(&format!("bots --rate 120 --reports . --connect {}", relay.listen));
        let report = bots.says(" diff ");
        wait_until("the room to recover", || {
            relay.metric(r#"crashes_total{outcome="recovered"}"#) >= 1.0
        });
        let explained = run(&format!("diff {report}")).wait().out;
        assert!(
            explained.contains("the planted crash") && explained.contains("1000"),
            "{explained}"
        );
        assert!(!bots.err().contains("panicked"), "{}", bots.err());
    }
}

#[test]
fn a_wrong_setting_is_named() {
    for language in Language::ALL {
        let user = User::new();
        for (setting, words) in [
            ("goal=0", "goal must be above 0"),
            ("goal=x", "a whole number"),
            ("gaol=1", "it has goal"),
        ] {
            let mut bots =
                language.sampler(&user, &format!("bots --connect 127.0.0.1:1 --set {setting}"));
            user.spawn(&mut bots).wait().refuses(&[words]);
        }
    }
}
