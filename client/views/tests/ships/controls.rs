//! Each control, by the commands that reach the relay.

use tickwire_games::ships::Command::{Aim, Choose, Fire, Thrust};
use tickwire_games::ships::{Class, Command, Turn};
use tickwire_games::{pirates::Pirates, space::Space};
use tickwire_ui::{Button, Input, Key, Point, Stick};

use crate::live::{Bundled, Live};

fn beside<G: Bundled>(live: &mut Live<G>, offset: (i32, i32)) -> Point {
    let name = live.own_name();
    live.frame().tags()[&*name] + offset
}

fn tap<G: Bundled>(live: &mut Live<G>, key: Key) -> Vec<Command> {
    live.press(key);
    live.input(Input::KeyDown { key, repeat: true });
    live.release(key);
    live.sent()
}

fn touch<G: Bundled>(live: &mut Live<G>, finger: u64, at: Point) {
    live.input(Input::FingerDown { finger, at });
    live.input(Input::FingerUp { finger, at });
}

fn drag<G: Bundled>(live: &mut Live<G>, finger: u64, from: (i32, i32), by: (i32, i32)) {
    live.input(Input::FingerDown { finger, at: from.into() });
    live.input(Input::FingerMove { finger, at: Point::from(from) + by });
}

fn keys_steer<G: Bundled>() {
    let mut live = Live::<G>::new(1, 0);
    assert_eq!(live.sent(), []);
    let turn = |way| [Command::Turn(way), Command::Turn(Turn::None)];
    for (keys, commands) in [
        ([Key::W, Key::Up], [Thrust(true), Thrust(false)]),
        ([Key::A, Key::Left], turn(Turn::Left)),
        ([Key::D, Key::Right], turn(Turn::Right)),
        ([Key::Space; 2], [Fire(true), Fire(false)]),
    ] {
        for key in keys {
            assert_eq!(tap(&mut live, key), commands, "{key:?}");
        }
    }
    live.press(Key::W);
    live.press(Key::Up);
    live.release(Key::W);
    assert_eq!(live.sent(), [Thrust(true)]);
    live.input(Input::FocusLost);
    assert_eq!(live.sent(), [Thrust(false)]);
}

#[test]
fn keys_steer_in_both_games() {
    keys_steer::<Pirates>();
    keys_steer::<Space>();
}

#[test]
fn numbers_and_bumpers_choose_a_ship_in_space_only() {
    let mut live = Live::<Space>::new(1, 0);
    for (key, class) in [
        (Key::Digit2, Class::Scout),
        (Key::Digit3, Class::Gunship),
        (Key::Digit1, Class::Fighter),
        (Key::Digit4, Class::Lancer),
        (Key::Tab, Class::Fighter),
    ] {
        assert_eq!(tap(&mut live, key), [Choose(class)]);
    }
    assert_eq!(tap(&mut Live::<Pirates>::new(1, 0), Key::Digit1), []);
}

fn mouse_aims_and_fires<G: Bundled>() {
    let mut live = Live::<G>::new(1, 0);
    for (offset, commands) in [((0, 200), &[Aim(64)][..]), ((1, 220), &[]), ((-90, 0), &[Aim(128)])]
    {
        let at = beside(&mut live, offset);
        live.input(Input::PointerMove { at });
        assert_eq!(live.sent(), commands, "{offset:?}");
    }
    let at = beside(&mut live, (-90, 0));
    live.input(Input::PointerDown { at, button: Button::Left });
    assert_eq!(live.sent(), [Fire(true)]);
    live.input(Input::PointerUp { at, button: Button::Left });
    assert_eq!(live.sent(), [Fire(false)]);
    let by_key = [Command::Turn(Turn::Left), Command::Turn(Turn::None)];
    assert_eq!(tap(&mut live, Key::A), by_key, "a resting pointer does not take over again");
}

#[test]
fn the_mouse_aims_and_fires_in_both_games() {
    mouse_aims_and_fires::<Pirates>();
    mouse_aims_and_fires::<Space>();
}

#[test]
fn a_whirling_pointer_sends_one_aim_a_tick_and_the_last_is_not_lost() {
    let mut live = Live::<Space>::new(1, 0);
    let (ship, first) = (beside(&mut live, (0, 0)), live.sight().predicted.tick);
    for step in 0..600u16 {
        live.input(Input::PointerMove {
            at: ship + Point::from_angle(f32::from(step) / 9.0) * 99.0,
        });
        if step % 5 == 0 {
            live.frame();
        }
    }
    live.input(Input::PointerMove { at: ship + (0, -99) });
    let (ticks, sent) = (live.sight().predicted.tick - first, live.sent());
    assert!((ticks - 3..=ticks + 2).contains(&(sent.len() as u64)), "{} in {ticks}", sent.len());
    assert_eq!(sent.last(), Some(&Aim(192)));
}

#[test]
fn fingers_tap_to_fire_and_drag_to_sail_and_do_both_at_once() {
    let mut live = Live::<Pirates>::new(1, 0);
    let at = beside(&mut live, (0, -150));
    touch(&mut live, 1, at);
    assert_eq!(live.sent(), [Aim(192), Fire(true), Fire(false)]);

    drag(&mut live, 2, (100, 500), (20, 0));
    assert_eq!(live.sent(), [Aim(0), Thrust(true)]);
    let at = beside(&mut live, (0, 150));
    touch(&mut live, 3, at);
    assert_eq!(live.sent(), [Aim(64), Fire(true), Fire(false), Aim(0)]);
    live.input(Input::FingerUp { finger: 2, at });
    assert_eq!(live.sent(), [Thrust(false)]);
}

#[test]
fn a_tap_during_the_reload_still_fires_at_its_place() {
    for frames in [4, 30, 42] {
        let mut live = Live::<Pirates>::new(1, 0);
        drag(&mut live, 1, (100, 500), (20, 0));
        live.press(Key::Space);
        live.release(Key::Space);
        live.film(frames);
        let at = beside(&mut live, (0, 300));
        touch(&mut live, 2, at);
        let shots = live.film(64 - frames).shots();
        assert!(shots.iter().any(|(_, way)| (1.0..2.2).contains(way)), "{frames}: {shots:?}");
    }
}

#[test]
fn thumbs_fly_fire_and_pick_a_ship_in_space() {
    let mut live = Live::<Space>::new(1, 0);
    drag(&mut live, 1, (100, 500), (0, 20));
    assert_eq!(live.sent(), [Aim(64)]);
    live.input(Input::FingerMove { finger: 1, at: (100, 590).into() });
    drag(&mut live, 2, (900, 500), (-800, 0));
    assert_eq!(live.sent(), [Thrust(true), Fire(true)]);
    let card = live.frame().place_of("Lancer");
    touch(&mut live, 3, card);
    assert_eq!(live.sent(), [Choose(Class::Lancer)]);
    live.input(Input::FocusLost);
    assert_eq!(live.sent(), [Thrust(false), Fire(false)]);
}

#[test]
fn the_left_stick_turns_and_drives_and_the_right_one_aims() {
    let mut live = Live::<Space>::new(1, 0);
    let mut lean = |stick, lean: (f32, f32)| {
        live.input(Input::Lean { stick, lean: lean.into() });
        live.sent()
    };
    assert_eq!(lean(Stick::Left, (0.3, 0.3)), [Aim(32)]);
    assert_eq!(lean(Stick::Left, (0.7, 0.7)), [Thrust(true)]);
    assert_eq!(lean(Stick::Right, (-1.0, 0.0)), [Aim(128)]);
    assert_eq!(lean(Stick::Left, (0.0, 0.0)), [Thrust(false)]);
    assert_eq!(lean(Stick::Right, (0.0, 0.0)), []);
    assert_eq!(lean(Stick::Left, (0.0, -0.5)), [Aim(192)], "the stick is no arrow key");
}
