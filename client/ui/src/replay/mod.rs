//! A log on screen, with a timeline under it.

mod budget;
mod playback;
mod stages;
#[cfg(test)]
mod tests;
mod tray;

use std::time::Duration;

use tickwire_replay::{Games, Timeline};
use tickwire_sim::Invalid;

use crate::{
    Button, Device, Hint, Input, Key, Point, Rect, Scene, Screen, Shell, buttons::Buttons, hints,
    pads::PadKeys, stage::Chrome, stand_ins::StandIns, theme, toasts::Toasts, top_bar::TopBar,
};
use playback::{Action, Playback, State};
use stages::Stages;
use tray::Tray;

const SHORT_JUMP_S: i64 = 5;
const LONG_JUMP_S: i64 = 60;

const HINTS: &[Hint] = &[
    Hint::new("Space", "pause"),
    Hint::new("< >", "step"),
    Hint::new("← →", "jump 5 s"),
    Hint::new("PgUp PgDn", "1 min"),
    Hint::new("Home End", "start, end"),
    Hint::new("↓ ↑", "speed"),
    Hint::new("Q or Esc", "quit"),
    Hint::new("A", "pause").on(Device::Gamepad),
    Hint::new("← →", "jump 5 s").on(Device::Gamepad),
    Hint::new("↓ ↑", "speed").on(Device::Gamepad),
];

/// Plays a log, with pause, single steps, speeds from 1/4 to 64, and a bar that seeks. It is
/// silent above normal speed.
///
/// Its title ends in the tick and one of `playing`, `paused`, `seeking` and `ended`, as in
/// `Tickwire replay: den, tick 120, paused`.
pub struct ReplayScreen {
    playback: Playback,
    stages: Stages,
    /// Where the controls were last drawn.
    tray: Option<Tray>,
    buttons: Buttons<Key>,
    pad_keys: PadKeys,
    device: Device,
    stand_ins: StandIns,
    pointer: Option<Point>,
    toasts: Toasts,
    wants_quit: bool,
}

impl ReplayScreen {
    /// Starts playing from the timeline's position. It fails if a part's game has no view.
    pub fn new(timeline: Timeline, games: &Games) -> Result<Self, Invalid> {
        let stages = Stages::new(games, &timeline)?;
        let mut toasts = Toasts::default();
        if let Some(damage) = timeline.damage() {
            toasts.show(format!("only the start of the log plays: {damage}"), theme::WARNING);
        }
        let playback = Playback::new(timeline);
        let (buttons, pad_keys, device, stand_ins) = Default::default();
        Ok(Self {
            playback,
            stages,
            tray: None,
            buttons,
            pad_keys,
            device,
            stand_ins,
            pointer: None,
            toasts,
            wants_quit: false,
        })
    }

    /// Returns whether the key is one of the replay's own.
    fn key(&mut self, key: Key, repeat: bool) -> bool {
        let action = match key {
            Key::Q | Key::Escape => {
                self.wants_quit = true;
                return true;
            }
            Key::Space | Key::Menu if repeat => return true,
            Key::Space | Key::Menu => Action::Toggle,
            Key::Comma => Action::Step(-1),
            Key::Period => Action::Step(1),
            Key::Left => Action::JumpSeconds(-SHORT_JUMP_S),
            Key::Right => Action::JumpSeconds(SHORT_JUMP_S),
            Key::PageUp => Action::JumpSeconds(-LONG_JUMP_S),
            Key::PageDown => Action::JumpSeconds(LONG_JUMP_S),
            Key::Home => Action::Seek(0),
            Key::End => Action::Seek(u64::MAX),
            Key::Down | Key::Minus => Action::Slower,
            Key::Up | Key::Plus => Action::Faster,
            _ => return false,
        };
        self.playback.act(action);
        true
    }

    /// Returns whether the press was on a control.
    fn press(&mut self, at: Point) -> bool {
        let end = self.playback.timeline().end();
        let Some(action) = self.tray.and_then(|tray| tray.action_at(at, end)) else { return false };
        self.playback.dragging = matches!(action, Action::Seek(_));
        self.playback.act(action);
        true
    }

    fn point(&mut self, at: Point) {
        self.pointer = Some(at);
        if let Some(tray) = self.tray.filter(|_| self.playback.dragging) {
            self.playback.act(Action::Seek(tray.position_at(at, self.playback.timeline().end())));
        }
    }

    /// Returns whether the input was for the replay's own controls.
    fn take(&mut self, input: Input) -> bool {
        let mut taken = false;
        match input {
            Input::KeyDown { key, repeat } => taken = self.key(key, repeat),
            Input::PointerDown { at, button: Button::Left } => {
                self.pointer = Some(at);
                taken = self.press(at);
            }
            Input::PointerMove { at } => self.point(at),
            Input::PointerUp { at, button: Button::Left } => {
                self.point(at);
                self.playback.dragging = false;
            }
            Input::FocusLost => (self.playback.dragging, self.pointer) = (false, None),
            _ => {}
        }
        taken
    }
}

impl Screen for ReplayScreen {
    fn input(&mut self, input: Input) {
        self.device.follow(input);
        self.pad_keys.of(input).into_iter().for_each(|stand_in| self.input(stand_in));
        let taken = match (self.buttons.pressed(input), input) {
            (Some(key), _) => self.key(key, false),
            // The stick is for the camera.
            (None, Input::Lean { .. }) => false,
            (None, _) => {
                self.stand_ins.of(input).into_iter().filter(|&it| self.take(it)).count() > 0
            }
        };
        if !taken {
            self.stages.input(input, &self.playback);
        }
    }

    fn draw(&mut self, scene: &mut Scene, elapsed: Duration) {
        self.toasts.age(elapsed);
        let Self { playback, stages, .. } = self;
        playback.advance(elapsed, |timeline| stages.collect_effects(timeline));

        let jumped = playback.take_jump();
        let timeline = playback.timeline();
        let (parts, part) = (timeline.parts(), timeline.spot(timeline.position()).part);
        let header = &parts[part].header;
        let mut detail = format!("replay of {}", header.game);
        if parts.len() > 1 {
            detail += &format!(" · part {} of {}", part + 1, parts.len());
        }
        let state = playback.state();
        let colour = match state {
            State::Playing => theme::ACCENT,
            State::Paused | State::Seeking => theme::WARNING,
            State::Ended => theme::FAINT,
        };
        let (title, status) = (header.room.as_str(), (state.word(), colour));
        let is_touched = self.device == Device::Touch;
        let buttons: &[_] = if is_touched { &[("quit", Key::Q)] } else { &[] };
        let top_bar = TopBar { title, detail: &detail, status, on_status: None, buttons };
        let chrome = Chrome {
            device: self.device,
            shell: Shell::STANDARD,
            hints: &hints::of(HINTS, self.device),
            is_replay: true,
            jumped,
            tray_height: tray::height(self.device),
            shows_ranking: true,
            banner: None,
            shows_goal: false,
            best: None,
        };

        let layout = stages.draw(scene, playback, elapsed, &chrome);
        if playback.speed() > 0 || state == State::Seeking {
            scene.silence();
        }
        let tray = Tray::new(&layout);
        scene.transformed(layout.zoom, |scene| {
            self.buttons = top_bar.draw(scene, &layout);
            if let Some(error) = playback.error() {
                draw_error(scene, layout.area, &error.to_string());
            } else if let Some(damage) = timeline.damage().filter(|_| state == State::Ended) {
                draw_error(scene, layout.area, &damage.to_string());
            }
            self.toasts.draw(scene, layout.area);
        });
        tray.draw(scene, playback, self.pointer.filter(|_| !is_touched));
        self.tray = Some(tray);
    }

    fn title(&self) -> String {
        let timeline = self.playback.timeline();
        let spot = timeline.spot(timeline.position());
        let room = &timeline.parts()[spot.part].header.room;
        let (program, state) = (self.stages.program(), self.playback.state().word());
        format!("{program} replay: {room}, tick {}, {state}", spot.tick)
    }

    fn wants_quit(&self) -> bool {
        self.wants_quit
    }
}

fn draw_error(scene: &mut Scene, area: Rect, cause: &str) {
    const LINE_HEIGHT: f32 = 21.0;
    let width = area.width.min(480.0);
    let text_width = width - 40.0;
    let lines = theme::wrap(cause, theme::BODY_TEXT, text_width, 4);
    let card = Rect::around(area.centre(), (width, 104.0 + lines.len() as f32 * LINE_HEIGHT));
    theme::card(scene, card);
    let x = card.centre().x;
    let heading =
        scene.text("The log cannot be played here", (x, card.y + 32.0), 20.0, theme::DANGER);
    heading.bold().centred().max_width(text_width);
    for (index, line) in lines.iter().enumerate() {
        let at = (x, card.y + 66.0 + index as f32 * LINE_HEIGHT);
        scene.text(line, at, theme::BODY_TEXT, theme::TEXT).centred().max_width(text_width);
    }
    let at = (x, card.bottom() - 26.0);
    let advice = scene.text("Seek elsewhere to go on", at, theme::SMALL_TEXT, theme::MUTED);
    advice.centred().max_width(text_width);
}
