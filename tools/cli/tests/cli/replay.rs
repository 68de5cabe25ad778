//! `replay`, driven by keys and read off its window's title.

use std::fs::File;

use crate::support::{User, Window, wait_until};

#[test]
fn keys_pause_step_and_seek_both_ways() {
    let user = User::new();
    user.fetch("late-joins.jsonl");
    let window = Window::replay(&user, "late-joins.jsonl");
    for (keys, ending) in [
        ("comma Home", "tick 0, paused"),
        ("period period period", "tick 3, paused"),
        ("comma", "tick 2, paused"),
        ("Right Right", "tick 102, paused"),
        ("Left", "tick 52, paused"),
        ("Next", "tick 191, paused"),
        ("comma", "tick 190, paused"),
        ("Prior", "tick 0, paused"),
        ("Down Down space", ", playing"),
        ("space", ", paused"),
    ] {
        window.press(keys);
        window.await_title(ending);
    }
    window.quit_with("Escape");
}

#[test]
fn it_plays_by_itself_and_at_top_speed_gets_through_five_minutes() {
    let user = User::new();
    user.fetch("late-joins.jsonl");
    let header = user.read("late-joins.jsonl").lines().next().unwrap().to_owned();
    user.write("long", format!("{header}\n{{\"tick\":3000}}\n"));
    let piped = File::open(user.path("long")).unwrap();
    let window = Window::of(&user, user.tickwire("replay -").stdin(piped));
    wait_until("it to move", || !window.title().contains("tick 0,"));
    assert!(window.title().ends_with(", playing"));
    window.press("Up Up Up Up Up Up");
    window.await_title("tick 3000, ended");
    window.quit_with("q");
}
