//! The replay screen, driven as a host drives it and read from its title and its scene.

use std::{io::Cursor, time::Duration};

use serde::{Deserialize, Serialize};
use tickwire_replay::Timeline;
use tickwire_sim::{Game, Invalid, Step};

use super::{Games, ReplayScreen, tray::clock};
use crate::Viewer;
use crate::{Button, Colour, Frame, Input, Key, Point, Scene, Screen, Shape, View};

/// Counts its ticks, and emits each as an effect.
#[derive(Clone, Serialize, Deserialize)]
struct Count<const RULES: u32>(u32);

impl<const RULES: u32> Game for Count<RULES> {
    const NAME: &str = "count";
    const RULES: u32 = RULES;
    type Settings = ();
    type Command = ();
    type Assets = ();
    type Effect = u32;

    fn new(_: &(), seed: u64) -> Result<(Self, ()), Invalid> {
        if seed == 13 { Err(Invalid::new("the seed is unlucky")) } else { Ok((Self(0), ())) }
    }

    fn step(&mut self, step: &mut Step<Self>) {
        self.0 += 1;
        step.emit(self.0);
    }
}

/// Writes down all that it has been given.
#[derive(Default)]
struct Witness {
    effects: Vec<u32>,
    keys: Vec<Key>,
    jumps: u32,
}

impl<const RULES: u32> View<Count<RULES>> for Witness {
    fn draw(&mut self, Frame { scene, sight, effects, jumped, .. }: Frame<Count<RULES>>) {
        self.effects.extend(effects);
        self.jumps += u32::from(jumped);
        let now = sight.confirmed;
        let count = now.before.0 as f32 + (now.after.0 - now.before.0) as f32 * now.blend;
        for text in [
            format!("rules {RULES} at {count:.2}"),
            format!("effects {:?}", self.effects),
            format!("{} jumps at {} Hz", self.jumps, sight.rate),
            format!("keys {:?}", self.keys),
        ] {
            scene.text(text, (0, 0), 1.0, Colour::WHITE);
        }
    }

    fn input(&mut self, input: Input, _: &mut crate::Controls<Count<RULES>>) {
        self.keys.extend(input.pressed());
    }
}

fn part(rules: u32, seed: u64, ticks: u64) -> String {
    let room = r#""room":"den","game":"count","rate":10,"seats":1,"check_every":10"#;
    format!("{{\"tickwire\":1,{room},\"rules\":{rules},\"seed\":{seed}}}\n{{\"tick\":{ticks}}}\n")
}

fn timeline(log: String) -> (Timeline, Games) {
    let mut games = Games::new();
    games
        .extend::<Count<1>>(Viewer::of::<Count<1>, Witness>())
        .extend::<Count<2>>(Viewer::of::<Count<2>, Witness>());
    (Timeline::open(&games, Cursor::new(log)).unwrap(), games)
}

/// At this size a unit of the layout is not a pixel.
const WINDOW: Point = Point::new(1920.0, 1200.0);

struct Host {
    screen: ReplayScreen,
    scene: Scene,
}

impl Host {
    fn new(log: String) -> Self {
        let (timeline, games) = timeline(log);
        let screen = ReplayScreen::new(timeline, &games).unwrap();
        let mut host = Self { screen, scene: Scene::new(WINDOW) };
        host.frame(0);
        host
    }

    fn frame(&mut self, elapsed_ms: u64) {
        self.scene = Scene::new(WINDOW);
        self.screen.draw(&mut self.scene, Duration::from_millis(elapsed_ms));
    }

    /// Frames of 1/8 s, which floats hold exactly.
    fn play(&mut self, seconds: u64) -> String {
        (0..seconds * 8).for_each(|_| self.frame(125));
        self.state()
    }

    fn send(&mut self, input: Input) -> String {
        self.screen.input(input);
        self.frame(0);
        while self.state().ends_with("seeking") {
            self.frame(0);
        }
        self.state()
    }

    fn press(&mut self, key: Key) -> String {
        self.send(Input::KeyDown { key, repeat: false })
    }

    fn state(&self) -> String {
        self.screen.title().strip_prefix("count replay: den, ").unwrap().to_owned()
    }

    #[track_caller]
    fn assert_shows(&self, wanted: &str) {
        let texts = self.scene.items().iter().filter_map(|item| match &item.shape {
            Shape::Text(text) => Some(text.content.as_str()),
            _ => None,
        });
        let texts: Vec<_> = texts.collect();
        assert!(texts.contains(&wanted), "{wanted} is not among {texts:?}");
    }

    /// The point this far along the bar, found as a player finds it: in the picture.
    fn on_bar(&self, fraction: f32) -> Point {
        let found = self.scene.items().iter().find_map(|item| match item.shape {
            Shape::Fill { rect, radius } if radius > 0.0 && rect.width > 100.0 * rect.height => {
                Some(item.transform.apply((rect.x + rect.width * fraction, rect.centre().y)))
            }
            _ => None,
        });
        found.unwrap()
    }
}

#[test]
fn it_plays_in_real_time_and_moves_between_ticks() {
    let mut host = Host::new(part(1, 0, 1000));
    host.frame(25);
    host.assert_shows("rules 1 at 0.25");
    host.frame(100);
    host.assert_shows("rules 1 at 1.25");
    assert_eq!(host.play(10), "tick 102, playing");
    host.assert_shows("rules 1 at 101.25");
    host.frame(3_600_000);
    host.assert_shows("rules 1 at 106.25");
}

#[test]
fn a_pause_rests_on_a_whole_tick_and_steps_go_both_ways() {
    let mut host = Host::new(part(1, 0, 1000));
    host.frame(125);
    assert_eq!(host.press(Key::Space), "tick 2, paused");
    host.send(Input::KeyDown { key: Key::Space, repeat: true });
    assert_eq!(host.play(1), "tick 2, paused");
    host.assert_shows("rules 1 at 2.00");
    assert_eq!(host.press(Key::Period), "tick 3, paused");
    for expected in [2, 1, 0, 0] {
        assert_eq!(host.press(Key::Comma), format!("tick {expected}, paused"));
        host.assert_shows(&format!("rules 1 at {expected}.00"));
    }
    host.press(Key::Space);
    assert_eq!(host.play(1), "tick 10, playing");
    assert_eq!(host.press(Key::Period), "tick 11, paused");
}

#[test]
fn speeds_run_from_a_quarter_to_64() {
    let mut host = Host::new(part(1, 0, 10_000));
    (0..9).for_each(|_| _ = host.press(Key::Down));
    host.assert_shows("1/4×");
    assert_eq!(host.play(4), "tick 10, playing");
    (0..9).for_each(|_| _ = host.press(Key::Up));
    host.assert_shows("64×");
    assert_eq!(host.play(2), "tick 1290, playing");
}

#[test]
fn keys_jump_and_space_starts_again_from_the_end() {
    let mut host = Host::new(part(1, 0, 1000));
    for (key, expected) in [
        (Key::PageDown, "tick 600, playing"),
        (Key::Right, "tick 650, playing"),
        (Key::PageUp, "tick 50, playing"),
        (Key::Home, "tick 0, playing"),
        (Key::Left, "tick 0, playing"),
        (Key::End, "tick 1000, ended"),
        (Key::Left, "tick 950, playing"),
    ] {
        assert_eq!(host.press(key), expected);
    }
    assert_eq!(host.play(9), "tick 1000, ended");
    host.assert_shows("rules 1 at 1000.00");
    assert_eq!(host.press(Key::Space), "tick 0, playing");
}

#[test]
fn the_bar_seeks_both_ways_and_holds_time_while_dragged() {
    let mut host = Host::new(part(1, 0, 1000));
    let (quarter, most) = (host.on_bar(0.25), host.on_bar(0.8));
    assert_eq!(host.send(Input::PointerMove { at: most }), "tick 0, playing");
    host.assert_shows("1:20 · tick 800");
    let button = Button::Left;
    assert_eq!(host.send(Input::PointerDown { at: most, button }), "tick 800, playing");
    assert_eq!(host.play(1), "tick 800, playing");
    assert_eq!(host.send(Input::PointerMove { at: Point::new(-50.0, 0.0) }), "tick 0, playing");
    assert_eq!(host.send(Input::PointerUp { at: quarter, button }), "tick 250, playing");
    host.send(Input::PointerMove { at: most });
    assert_eq!(host.play(1), "tick 260, playing");
    host.assert_shows("0:26");
    let elsewhere = Input::PointerDown { at: WINDOW * 0.5, button };
    assert_eq!(host.send(elsewhere), "tick 260, playing");
}

#[test]
fn a_view_is_told_the_rate_and_of_a_seek_by_finger_but_not_of_a_step() {
    let mut host = Host::new(part(1, 0, 1000));
    host.play(1);
    host.press(Key::Period);
    host.press(Key::Comma);
    host.assert_shows("1 jumps at 10 Hz");
    let at = host.on_bar(0.02);
    assert_eq!(host.send(Input::FingerDown { finger: 4, at }), "tick 20, paused");
    host.assert_shows("2 jumps at 10 Hz");
}

#[test]
fn the_buttons_step_play_and_set_the_speed() {
    let mut host = Host::new(part(1, 0, 1000));
    let (left, right) = (host.on_bar(0.0), host.on_bar(1.0));
    let mut click = |from: Point, x: f32| {
        let at = from + Point::new(x, 28.0) * 1.25;
        host.send(Input::PointerDown { at, button: Button::Left });
        host.send(Input::PointerUp { at, button: Button::Left })
    };
    assert_eq!(click(left, 71.0), "tick 1, paused");
    assert_eq!(click(left, 7.0), "tick 0, paused");
    assert_eq!(click(left, 39.0), "tick 0, playing");
    for x in [-7.0, -7.0, -79.0] {
        click(right, x);
    }
    assert_eq!(host.play(1), "tick 20, playing");
}

#[test]
fn a_long_seek_takes_several_frames_and_can_be_replaced() {
    let mut host = Host::new(part(1, 0, 900_000));
    host.screen.input(Input::KeyDown { key: Key::End, repeat: false });
    host.frame(16);
    assert_eq!(host.state(), "tick 0, seeking");
    host.assert_shows("tick 900000");
    assert_eq!(host.press(Key::Home), "tick 0, playing");
}

#[test]
fn effects_show_once_each_and_only_in_normal_play() {
    let mut host = Host::new(part(1, 0, 1000));
    host.frame(250);
    host.frame(0);
    host.assert_shows("effects [1, 2, 3]");
    for key in [Key::Right, Key::Period, Key::Comma, Key::Space, Key::Up, Key::Up] {
        host.press(key);
    }
    assert_eq!(host.play(1), "tick 93, playing");
    host.press(Key::Down);
    host.frame(100);
    host.assert_shows("effects [1, 2, 3, 94, 95]");
}

#[test]
fn each_part_is_shown_by_the_view_of_its_own_rules() {
    let mut host = Host::new(part(1, 0, 4) + &part(2, 0, 100));
    assert_eq!(host.play(1), "tick 5, playing");
    host.assert_shows("rules 2 at 5.00");
    host.assert_shows("replay of count · part 2 of 2");
    host.press(Key::Home);
    host.assert_shows("rules 1 at 0.00");

    let mut games = Games::new();
    games.extend::<Count<1>>(Viewer::of::<Count<1>, Witness>());
    let refusal = ReplayScreen::new(timeline(part(2, 0, 1)).0, &games).err().unwrap();
    assert_eq!(refusal.to_string(), "this program has no view for rules 2 of count");
}

#[test]
fn an_error_is_shown_in_words_and_the_rest_stays_playable() {
    let mut host = Host::new(part(1, 0, 4) + &part(1, 13, 4) + &part(1, 0, 7));
    assert_eq!(host.play(1), "tick 4, paused");
    host.assert_shows("line 3: the seed is unlucky");
    assert_eq!(host.press(Key::End), "tick 7, paused");
    assert!(host.screen.playback.error().is_none());
}

#[test]
fn q_and_escape_quit_and_other_keys_reach_the_view() {
    for key in [Key::Q, Key::Escape] {
        let mut host = Host::new(part(1, 0, 10));
        host.press(Key::F);
        host.press(Key::Left);
        host.assert_shows("keys [F]");
        assert!(!host.screen.wants_quit());
        host.press(key);
        assert!(host.screen.wants_quit());
    }
}

#[test]
fn times_have_the_digits_of_the_whole_log() {
    let shown = |time, length| clock(Duration::from_secs(time), Duration::from_secs(length));
    assert_eq!([shown(65, 599), shown(65, 600)], ["1:05", "01:05"]);
    assert_eq!([shown(65, 3600), shown(3725, 36_000)], ["0:01:05", "01:02:05"]);
}
