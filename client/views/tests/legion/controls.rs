//! What the mouse, the keys and fingers send.

use tickwire_games::legion::{CELL, Command, Town, Unit};
use tickwire_ui::{Button, Device, Input, Key, Point};

use crate::live::{DESK, Live, OWN, PHONE, SMALL};

impl Live {
    /// The living units that a command is for.
    #[track_caller]
    fn obeying(&self, command: &Command) -> Vec<u32> {
        let (Command::Move { units, .. } | Command::Attack { units, .. } | Command::Halt { units }) =
            command;
        ids(self.game().units().iter().copied().filter(|unit| units.contains(unit.id)))
    }

    /// Finds out who is selected, by halting them.
    fn selected(&mut self) -> Vec<u32> {
        self.press(Key::H);
        self.sent().first().map(|command| self.obeying(command)).unwrap_or_default()
    }

    fn home(&self) -> Town {
        *self.game().towns().iter().find(|town| town.side == OWN).unwrap()
    }

    fn nearest_foreign_town(&self) -> Town {
        let others = self.game().towns().iter().filter(|town| town.side != OWN);
        *others.min_by_key(|town| town.at.distance_squared(self.home().at)).unwrap()
    }

    /// The corners of a box around the left of the army, and those who are well inside and outside.
    fn left_wing(&self) -> ([Point; 2], [Vec<u32>; 2]) {
        let (home, reach) = (self.home().at, 14.0 * self.to_screen().scale());
        let corners = [(-reach, -reach), (0.0, reach)].map(|offset| self.px(home) + offset);
        let wing =
            |sign| ids(self.army().into_iter().filter(|it| (it.at.x - home.x) * sign > CELL));
        (corners, [wing(-1), wing(1)])
    }

    #[track_caller]
    fn assert_splits(&self, command: &Command, [inside, outside]: [Vec<u32>; 2]) {
        let obeying = self.obeying(command);
        assert!(!inside.is_empty() && inside.iter().all(|id| obeying.contains(id)));
        assert!(!outside.is_empty() && !outside.iter().any(|id| obeying.contains(id)));
    }
}

fn ids(units: impl IntoIterator<Item = Unit>) -> Vec<u32> {
    units.into_iter().map(|unit| unit.id).collect()
}

#[test]
fn a_newcomer_attacks_the_nearest_town_with_one_click() {
    let mut live = Live::new(DESK, SMALL);
    let (town, army) = (live.nearest_foreign_town(), ids(live.army()));
    assert!(live.scene.bounds().inset(40.0).contains(live.px(town.at)));
    live.click(Button::Right, live.px(town.at) + (5.0, 5.0));
    let [command] = &live.sent()[..] else { panic!("one order was given") };
    assert!(matches!(*command, Command::Attack { to, queue: false, .. } if to == town.at));
    assert_eq!(live.obeying(command), army);
}

#[test]
fn a_drag_selects_and_a_right_click_moves_and_shift_queues() {
    let mut live = Live::new(DESK, SMALL);
    let (([from, to], wings), home) = (live.left_wing(), live.home().at);
    live.drag(Button::Left, from, to);
    live.click(Button::Right, live.px(home));
    live.holding(Key::Shift, |live| live.click(Button::Right, live.px(home)));
    let [first, second] = &live.sent()[..] else { panic!("two orders were given") };
    assert!(matches!(*first, Command::Move { to, queue: false, .. } if to.is_within(home, 8)));
    assert!(matches!(second, Command::Move { queue: true, .. }));
    live.assert_splits(first, wings);
}

#[test]
fn a_click_selects_one_and_a_double_click_its_kind_and_a_group_brings_them_back() {
    let mut live = Live::new(DESK, SMALL);
    let unit = live.army()[5];
    live.click(Button::Left, live.px(unit.at));
    live.holding(Key::Shift, |live| live.press(Key::Digit3));
    assert_eq!(live.selected(), [unit.id]);

    let kin = ids(live.army().into_iter().filter(|it| it.kind == unit.kind));
    (0..2).for_each(|_| live.click(Button::Left, live.px(unit.at)));
    assert_eq!(live.selected(), kin);

    live.click(Button::Left, live.px(live.nearest_foreign_town().at));
    assert!(live.selected().is_empty());
    live.press(Key::Digit3);
    assert_eq!(live.selected(), [unit.id]);
}

#[test]
fn a_finger_deselects_drags_a_box_and_taps_an_order() {
    let mut live = Live::new(PHONE, SMALL);
    let town = live.nearest_foreign_town().at;
    live.tap(live.place_of("none").unwrap());
    live.tap(live.px(town));
    assert_eq!(live.sent(), []);

    let ([from, to], wings) = live.left_wing();
    live.swipe(from, to);
    live.tap(live.px(town));
    let [command] = &live.sent()[..] else { panic!("one order was given") };
    assert!(matches!(*command, Command::Attack { to, .. } if to == town));
    live.assert_splits(command, wings);
}

#[test]
fn two_fingers_zoom_and_pan_and_give_no_order() {
    let mut live = Live::new(PHONE, SMALL);
    // From nearer, the map's edge does not stop the camera.
    live.press(Key::Z);
    live.input(Input::Using { device: Device::Touch });
    live.film(60);
    let (before, middle) = (live.to_screen(), Point::new(200.0, 400.0));
    let spans = [(1, -40.0, -80.0), (2, 40.0, 80.0)];
    for (finger, x, _) in spans {
        live.input(Input::FingerDown { finger, at: middle + (x, 0.0) });
    }
    for (finger, _, x) in spans {
        live.input(Input::FingerMove { finger, at: middle + (x, 30.0) });
    }
    for (finger, _, x) in spans {
        live.input(Input::FingerUp { finger, at: middle + (x, 30.0) });
    }
    assert_eq!(live.sent(), []);
    let after = live.to_screen();
    assert!((after.scale() / before.scale() - 2.0).abs() < 0.01);
    assert!((after.apply(before.undo(middle)) - middle - (0.0, 30.0)).length() < 1.0);
}
