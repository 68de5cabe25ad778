//! What each device sends.

use tickwire_games::sandbox::Command::{Build, Drive, Face, Grapple, Laser, Release, Remove};
use tickwire_games::sandbox::{Bearing, Command, Item, Piece, Plan, Site, Throttle};
use tickwire_games::ships::Turn;
use tickwire_ui::{Button, Device, Input, Key, Point, Stick};

use crate::live::{ADA, Live};

fn desk() -> Live {
    Live::new((1280, 800), 0, 0)
}

#[track_caller]
fn plan(commands: &[Command]) -> Plan {
    let [Build(plan)] = *commands else { panic!("{commands:?}") };
    plan
}

#[test]
fn keys_drive_and_the_right_button_faces_the_pointer_and_only_changes_are_sent() {
    let mut live = desk();
    for x in 0..50 {
        live.input(Input::PointerMove { at: Point::from((x * 10, 100)) });
        live.film(1);
    }
    assert_eq!(live.sent(), []);
    let at = live.beside(0, 8);
    live.input(Input::PointerDown { at, button: Button::Right });
    assert_eq!(live.sent(), [Face(Bearing(90))]);
    live.input(Input::PointerUp { at, button: Button::Right });
    [Key::W, Key::A].into_iter().for_each(|key| live.press(key));
    live.input(Input::KeyDown { key: Key::W, repeat: true });
    live.input(Input::FocusLost);
    [Key::S, Key::D].into_iter().for_each(|key| live.press(key));
    let (turn, stop) = (Command::Turn, Drive(Throttle::Stop));
    let sent = live.sent();
    assert_eq!(sent[..3], [turn(Turn::None), Drive(Throttle::Forward), turn(Turn::Left)]);
    assert!(sent[3..5].contains(&stop) && sent[3..5].contains(&turn(Turn::None)));
    assert_eq!(sent[5..], [Drive(Throttle::Reverse), turn(Turn::Right)]);
}

#[test]
fn a_click_builds_removes_lets_go_or_fires() {
    let mut live = desk();
    let at = live.beside(7, 0);
    live.tap_key(Key::Digit1);
    live.click(at);
    assert!(matches!(plan(&live.sent()), Plan { item: Item::Crate, site: Site::Ground(..), .. }));
    let built = Piece::of(live.game().built_by(ADA).next().unwrap()).id;

    live.click(live.place_of("beam").unwrap());
    [0.5, 0.5, -2.0].into_iter().for_each(|notches| live.input(Input::Wheel { notches }));
    live.click(at + (0, 30));
    assert_eq!(plan(&live.sent()), Plan { item: Item::Beam, joint: 5, site: Site::On(built, 10) });

    live.click(live.place_of("laser").unwrap());
    live.input(Input::PointerMove { at });
    live.tap_key(Key::E);
    live.film(3);
    live.click(at);
    live.film(3);
    live.press(Key::R);
    live.film(40);
    live.click(live.px(live.game().find(built).unwrap().position()));
    live.release(Key::R);
    assert_eq!(live.sent(), [Grapple(Bearing(0)), Release, Remove(built)]);
    live.click(live.beside(0, -8));
    assert_eq!(live.sent(), [Laser(Some(Bearing(270))), Laser(None)]);
}

#[test]
fn a_sweeping_laser_is_aimed_at_most_once_a_tick() {
    let mut live = desk();
    let centre = live.beside(0, 0);
    live.input(Input::PointerDown { at: centre + (200, 0), button: Button::Left });
    for step in 0..600u16 {
        live.input(Input::PointerMove {
            at: centre + Point::from_angle(f32::from(step) / 100.0) * 200.0,
        });
        live.film(usize::from(step % 10 == 0));
    }
    assert!((25..=32).contains(&live.sent().len()));
}

#[test]
fn fingers_do_everything_on_a_phone_either_way_up() {
    for size in [(390, 844), (844, 390)] {
        let mut live = Live::new(size, 0, 0);
        live.input(Input::Using { device: Device::Touch });
        live.film(60);
        let choose = |live: &mut Live, label| live.tap(live.place_of(label).unwrap());
        let at = live.beside(6, 0);
        (0..2).for_each(|_| choose(&mut live, "crate"));
        live.input(Input::FingerDown { finger: 1, at: at - (0, 40) });
        live.input(Input::FingerMove { finger: 1, at });
        assert_eq!(live.sent(), []);
        live.input(Input::FingerUp { finger: 1, at });
        assert_eq!(plan(&live.sent()).joint, 1);
        let built = Piece::of(live.game().built_by(ADA).next().unwrap()).id;

        choose(&mut live, "hook");
        live.tap(at);
        assert_eq!(live.sent(), [Grapple(Bearing(0))]);
        live.tap(at);
        choose(&mut live, "remove");
        live.tap(live.px(live.game().find(built).unwrap().position()));
        assert_eq!(live.sent(), [Release, Remove(built)]);
        choose(&mut live, "laser");
        live.tap(live.beside(0, -3));
        assert_eq!(live.sent(), [Laser(Some(Bearing(270))), Laser(None)]);

        let back = live.place_of("back").unwrap();
        let stick = Point::new(70.0, back.y);
        live.input(Input::FingerDown { finger: 2, at: stick });
        live.input(Input::FingerMove { finger: 2, at: stick + (50, 0) });
        assert_eq!(live.sent(), [Drive(Throttle::Forward), Face(Bearing(0))]);
        live.input(Input::FingerDown { finger: 3, at: back });
        assert_eq!(live.sent(), [Drive(Throttle::Reverse), Face(Bearing(180))]);
    }
}

#[test]
fn a_gamepad_points_builds_and_drives() {
    let mut live = desk();
    live.input(Input::Lean { stick: Stick::Right, lean: Point::new(0.0, -1.0) });
    live.film(1);
    live.tap_key(Key::Space);
    assert_eq!(live.sent(), [Laser(Some(Bearing(270))), Laser(None)]);

    live.input(Input::Lean { stick: Stick::Right, lean: Point::ZERO });
    live.press(Key::Shift);
    [Key::Tab, Key::Tab, Key::Right, Key::Space].into_iter().for_each(|key| live.tap_key(key));
    let nose = Site::On(Piece::of(live.vehicle()).id, 2);
    assert_eq!(plan(&live.sent()), Plan { item: Item::Beam, joint: 1, site: nose });
    live.input(Input::Lean { stick: Stick::Left, lean: Point::new(0.0, 1.0) });
    assert_eq!(live.sent(), [Drive(Throttle::Forward), Face(Bearing(90))]);
}
