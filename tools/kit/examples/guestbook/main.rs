//! A guestbook, whose window is all its own: its title, icon, font, music, keys and text field.

use serde::{Deserialize, Serialize};
use tickwire::ui::{Action, Asset, Colour, Controls, Font, Frame, Hint, Image, Input, Key, Part};
use tickwire::ui::{Rect, Shell, Sound, View, asset};
use tickwire::{Args, Event, Game, Invalid, Plain, Step};

const MAX_LINES: usize = 8;
const MAX_CHARS: usize = 40;

/// The latest lines, oldest first.
#[derive(Clone, Serialize, Deserialize)]
struct Guestbook(Vec<String>);

impl Game for Guestbook {
    const NAME: &str = "guestbook";
    type Settings = ();
    type Command = String;
    type Assets = ();
    type Effect = ();

    fn new(_: &(), _seed: u64) -> Result<(Self, ()), Invalid> {
        Ok((Guestbook(Vec::new()), ()))
    }

    fn step(&mut self, step: &mut Step<Self>) {
        for event in step.events() {
            if let Event::Do { seat, command } = event {
                let home = step.player(*seat).and_then(|it| it.data_as::<String>());
                let line = format!("{command} ({})", home.unwrap_or_default());
                self.0.push(line.chars().take(2 * MAX_CHARS).collect());
            }
        }
        self.0.drain(..self.0.len().saturating_sub(MAX_LINES));
    }
}

#[derive(Default)]
struct Page {
    home: String,
    stamp: Image,
    font: Font,
    tune: Sound,
    /// What is being typed, while the field has the keyboard.
    draft: Option<String>,
}

impl Page {
    fn load(args: &Args) -> Result<Self, Invalid> {
        Ok(Page {
            home: args.value("home")?.unwrap_or("nowhere".into()),
            stamp: Image::load(asset!("stamp.png"))?.nearest(),
            font: Font::load(Asset::new("DejaVu Serif", dejavu::serif::italic()))?,
            tune: Sound::load(asset!("tune.ogg"))?.volume(0.5),
            draft: None,
        })
    }
}

impl View<Guestbook> for Page {
    const KEYS: &[Hint] = &[
        Hint::new("Enter", "write"),
        Hint::new("A", "go to the annex"),
        Hint::new("X", "leave"),
    ];
    const SHELL: Shell = Shell::STANDARD
        .key(Action::Save, Some(Key::S))
        .key(Action::Sync, None)
        .without(Part::TopBar)
        .without(Part::MenuBots);

    fn wants_text(&self) -> bool {
        self.draft.is_some()
    }

    fn join_data(&self, _player: u8) -> Option<Plain> {
        Plain::encode(&self.home).ok()
    }

    fn input(&mut self, input: Input, controls: &mut Controls<Guestbook>) {
        match (&mut self.draft, input.pressed(), input) {
            (Some(draft), _, Input::Text { character }) if draft.chars().count() < MAX_CHARS => {
                draft.push(character);
            }
            (Some(draft), Some(Key::Backspace), _) => _ = draft.pop(),
            (Some(_), Some(Key::Enter), _) => controls.send(self.draft.take().unwrap_or_default()),
            (Some(_), Some(Key::Escape), _) => self.draft = None,
            (None, Some(Key::Enter), _) => self.draft = Some(String::new()),
            (None, Some(Key::A), _) => controls.change_room("annex".parse().unwrap(), None),
            (None, Some(Key::X), _) => controls.act(Action::Leave),
            _ => {}
        }
    }

    fn draw(&mut self, frame: Frame<Guestbook>) {
        let (scene, area, ink) = (frame.scene, frame.area, Colour::hex(0x33281c));
        scene.play_music(self.tune);
        scene.rounded_rect(area, 12.0, Colour::hex(0xf3e9d2));
        let corner = Rect::new(area.right() - 80.0, area.y + 16.0, 64.0, 64.0);
        scene.image(self.stamp, corner, Colour::hex(0xc0392b));
        let draft = self.draft.as_ref().map(|draft| format!("{draft}_"));
        let lines = frame.sight.predicted.after.0.iter().chain(&draft);
        for (line, row) in lines.zip(1_u8..) {
            let at = (area.x + 24.0, area.y + 32.0 * f32::from(row));
            scene.text(line, at, 20.0, ink).font(self.font);
        }
    }
}

fn main() -> std::process::ExitCode {
    tickwire::app::<Guestbook>()
        .view_with(Page::load)
        .title("The Guestbook")
        .about("Leave a line for the others")
        .version("2.1")
        .icon(asset!("stamp.png"))
        .option("home", "Where you come from")
        .run()
}
