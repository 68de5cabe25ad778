//! The chat in the shell.

use tickwire_ui::{Button, Input, Key};

use crate::{Table, WINDOWS, playing, says, score, texts};

const CHAT_KEY: Key = Key::Function(4);

fn write(table: &mut Table, text: &str) {
    text.chars().for_each(|character| table.input(Input::Text { character }));
}

fn rival_says(table: &mut Table, text: &str) {
    table.peers[1].client.say(&"bo".parse().unwrap(), text).unwrap();
    table.run_ms(1000);
}

fn with_rival() -> Table {
    let mut table = playing();
    table.seat_rival("bo");
    table.run_ms(1000);
    table
}

#[test]
fn a_line_is_typed_without_steering_and_is_heard_and_fades() {
    let mut table = with_rival();
    table.tap(CHAT_KEY);
    [Key::Space, Key::Q, Key::Up].into_iter().for_each(|key| table.tap(key));
    write(&mut table, "<b>hi</b>\u{1b}x");
    [Key::Backspace, Key::Enter].into_iter().for_each(|key| table.tap(key));
    assert!(score(&mut table) == 0 && !table.screen.wants_text() && !says(&mut table, "quit the"));
    assert_eq!(table.peers[1].client.poll_chat().unwrap().text.as_str(), "<b>hi</b>");
    assert!(says(&mut table, "<b>hi</b>"));
    table.run_ms(13_000);
    assert!(!says(&mut table, "<b>hi</b>"));
    table.tap(CHAT_KEY);
    assert!(says(&mut table, "<b>hi</b>"));
}

#[test]
fn a_player_is_muted_by_the_keys_and_unmuted_by_a_click() {
    let mut table = with_rival();
    rival_says(&mut table, "rude");
    [CHAT_KEY, Key::Up, Key::Tab, Key::Escape].into_iter().for_each(|key| table.tap(key));
    rival_says(&mut table, "ruder");
    assert!(!says(&mut table, "rude"));

    table.tap(CHAT_KEY);
    let at = texts(&table.scene((1280, 800))).iter().find(|it| it.0 == "unmute").unwrap().1;
    table.input(Input::PointerDown { at, button: Button::Left });
    rival_says(&mut table, "sorry");
    assert!(says(&mut table, "sorry") && !says(&mut table, "ruder"));
}

#[test]
fn a_line_that_comes_too_soon_stays_in_the_field() {
    let mut table = with_rival();
    for _ in 0..6 {
        table.tap(CHAT_KEY);
        write(&mut table, "again");
        table.tap(Key::Enter);
    }
    assert!(table.screen.wants_text() && says(&mut table, "wait a second"));
}

#[test]
fn the_longest_line_with_no_spaces_shows_whole_in_every_window() {
    let mut table = with_rival();
    rival_says(&mut table, &"語".repeat(200));
    for size in WINDOWS {
        let scene = table.scene(size);
        let shown = texts(&scene).into_iter().filter(|it| scene.bounds().contains(it.1));
        let lengths = Vec::from_iter(shown.map(|it| it.0.matches('語').count()));
        assert!(
            lengths.iter().sum::<usize>() == 200 && lengths.iter().all(|it| *it < 40),
            "{size:?}"
        );
    }
}
