//! The shell on a phone, and a view that knows only keys and the pointer.

use tickwire_client::Status;
use tickwire_ui::{Controls, Device, Input, Key, Point, Stick, View};

use crate::tally::TallyView;
use crate::{Table, playing, says, score, texts};

const PHONES: [(u32, u32); 2] = [(390, 844), (844, 390)];

fn tap(table: &mut Table, size: (u32, u32), words: &str) {
    let scene = table.scene(size);
    let (_, at, _) = texts(&scene).into_iter().find(|(text, ..)| *text == words).expect(words);
    assert!(scene.bounds().contains(at), "{words} is at {at:?}");
    table.input(Input::FingerDown { finger: 1, at });
    table.input(Input::FingerUp { finger: 1, at });
    table.run_ms(1000);
}

#[test]
fn taps_join_pause_and_quit() {
    for size in PHONES {
        let mut table = Table::new(8);
        table.input(Input::Using { device: Device::Touch });
        table.run_ms(1000);
        tap(&mut table, size, "tap here to join");
        assert!(table.peers[0].client.seat().is_some());
        tap(&mut table, size, "pause");
        assert_eq!(table.peers[0].client.status(), Status::Paused);
        for words in ["resume", "quit", "stay", "quit"] {
            tap(&mut table, size, words);
        }
        assert_eq!(score(&mut table), 0, "no tap on a button reaches the view");
        assert!(!table.screen.wants_quit());
        tap(&mut table, size, "quit");
        assert!(table.screen.wants_quit());
    }
}

#[test]
fn a_finger_is_the_pointer_a_stick_is_the_arrows_and_the_hints_follow() {
    let (mut table, at) = (playing(), Point::new(300.0, 300.0));
    for finger in [1, 2] {
        table.input(Input::FingerDown { finger, at });
    }
    table.input(Input::FocusLost);
    assert_eq!(score(&mut table), 100);
    assert!(!says(&mut table, "lock seats") && !says(&mut table, "count"));
    for lean in [Point::new(0.0, -1.0), Point::ZERO] {
        table.input(Input::Lean { stick: Stick::Left, lean });
    }
    assert_eq!(score(&mut table), 111);
    assert!(!says(&mut table, "lock seats") && says(&mut table, "count"));
    table.tap(Key::Z);
    assert!(says(&mut table, "lock seats"));
}

#[test]
fn controls_made_by_hand_hold_what_they_are_given() {
    let (table, mut sent) = (playing(), Vec::new());
    let sight = table.peers[0].client.sight().unwrap();
    let held = [
        Input::KeyDown { key: Key::W, repeat: false },
        Input::PointerDown { at: Point::ZERO, button: tickwire_ui::Button::Left },
    ];
    TallyView::default().steer(&mut Controls::new(&sight, &mut sent).holding(held));
    assert_eq!(sent, [1000]);
}
