//! The room's chat: its last lines over the game, and a field to say one.

use std::collections::VecDeque;
use std::time::Duration;

use tickwire_client::{Chat, ChatText, Client, Refusal, Speaker};
use tickwire_sim::{Name, PlayerId};

use crate::buttons::Buttons;
use crate::layout::Layout;
use crate::{Colour, Device, Input, Key, Rect, Scene, theme};

const KEPT_LINES: usize = 32;
/// The most lines shown while the field is closed. More would hide the game.
const PASSING_LINES: usize = 4;
const LIFE: Duration = Duration::from_secs(12);
const FADE_OUT: Duration = Duration::from_millis(600);

/// Passing lines end this far above the middle of a touch screen, where the player is.
const PLAYER_CLEARANCE: f32 = 40.0;
const MAX_WIDTH: f32 = 420.0;
const TEXT: f32 = 13.0;
const LINE_HEIGHT: f32 = 18.0;
const MAX_ROWS_OF_A_LINE: usize = 12;
const PADDING: f32 = 8.0;
const FIELD_HEIGHT: f32 = 34.0;
const BUTTON_WIDTH: f32 = 68.0;

#[derive(Default)]
pub struct ChatBox {
    /// Each with its age, latest first. Those of muted players stay, so that they can be unmuted.
    lines: VecDeque<(Chat, Duration)>,
    /// What is being typed, while the field is open.
    draft: Option<String>,
    /// The line that Tab mutes.
    picked: Option<usize>,
    buttons: Buttons<Press>,
}

#[derive(Clone, Copy)]
enum Press {
    Send,
    Mute(PlayerId),
    /// Anywhere else on the panel, which must not close it.
    Panel,
}

impl ChatBox {
    pub fn is_open(&self) -> bool {
        self.draft.is_some()
    }

    pub fn open(&mut self) {
        (self.draft, self.picked) = (Some(String::new()), None);
    }

    pub fn follow(&mut self, client: &mut Client<impl ?Sized>, elapsed: Duration) {
        self.lines.iter_mut().for_each(|(_, age)| *age += elapsed);
        while let Some(line) = client.poll_chat() {
            self.lines.truncate(KEPT_LINES - 1);
            self.lines.push_front((line, Duration::ZERO));
            self.picked = self.picked.map(|picked| (picked + 1).min(self.lines.len() - 1));
        }
        self.draft.take_if(|_| client.status().has_ended());
    }

    /// Takes an input while the field is open. A line that is refused stays in it.
    pub fn input(
        &mut self,
        client: &mut Client<impl ?Sized>,
        name: &Name,
        input: Input,
    ) -> Result<(), Refusal> {
        let Some(draft) = &mut self.draft else { return Ok(()) };
        let key = if let Input::KeyDown { key, .. } = input { Some(key) } else { None };
        let press = match input.pressed() {
            Some(Key::Enter) => Some(Press::Send),
            Some(Key::Tab) => {
                let line = self.picked.and_then(|picked| self.lines.get(picked));
                line.and_then(|(line, _)| Some(Press::Mute(line.from.as_ref()?.id)))
            }
            _ => self.buttons.pressed(input),
        };
        match (press, key, input) {
            (Some(Press::Send), ..) => {
                if !draft.trim().is_empty() {
                    client.say(name, draft)?;
                }
                self.draft = None;
            }
            (Some(Press::Mute(id)), ..) => client.mute(id, !client.is_muted(id)),
            (Some(Press::Panel), ..) => {}
            (_, Some(Key::Backspace), _) => _ = draft.pop(),
            (_, Some(Key::Up), _) => {
                let next = self.picked.map_or(0, |picked| picked + 1);
                self.picked = Some(next).filter(|next| *next < self.lines.len()).or(self.picked);
            }
            (_, Some(Key::Down), _) => self.picked = self.picked.and_then(|it| it.checked_sub(1)),
            (_, Some(Key::Escape), _)
            | (.., Input::PointerDown { .. } | Input::FingerDown { .. } | Input::PadDown { .. }) => {
                self.draft = None
            }
            (.., Input::Text { character }) if draft.chars().count() < ChatText::MAX_CHARS => {
                draft.push(if character.is_control() { ' ' } else { character })
            }
            _ => {}
        }
        Ok(())
    }

    pub fn draw(
        &mut self,
        scene: &mut Scene,
        layout: &Layout,
        (device, has_banner): (Device, bool),
        client: &Client<impl ?Sized>,
    ) {
        let (is_open, area) = (self.is_open(), layout.area);
        let width = (layout.window.width - 2.0 * area.x).min(MAX_WIDTH).floor();
        let foot = if is_open { FIELD_HEIGHT + PADDING } else { 0.0 };
        // The foot of a touch screen is for the thumbs and the keyboard, and a banner stands there too.
        let is_at_top = device == Device::Touch || has_banner;
        let column = Rect { width, ..area };
        let space = if is_open { column } else { free_space(column, scene.reserved(), is_at_top) };
        let mut most_height = space.height.min(area.height * if is_open { 0.5 } else { 0.35 });
        if device == Device::Touch && !is_open {
            most_height = most_height.min(area.centre().y - PLAYER_CLEARANCE - space.y);
        }
        let inner = width - 2.0 * PADDING - if is_open { BUTTON_WIDTH } else { 0.0 };
        let rows = self.rows(client, inner, most_height - foot);
        let height = rows.iter().map(Row::height).sum::<f32>() + foot + PADDING;
        let y = if is_at_top { space.y } else { space.bottom() - height };
        let panel = Rect::new(area.x, y.round(), width, height);

        self.buttons = Buttons::default();
        if let Some(draft) = &self.draft {
            theme::card(scene, panel);
            let y = panel.bottom() - foot;
            let field = Rect::new(panel.x + PADDING, y, inner - PADDING, FIELD_HEIGHT);
            let can_pick = device == Device::Keyboard && !rows.is_empty();
            let prompt =
                if can_pick { "Say something, or mute with ↑ and Tab" } else { "Say something" };
            theme::field(scene, field, draft, prompt, true, 10.0);
            let send = Rect { x: field.right() + PADDING, width: BUTTON_WIDTH, ..field };
            theme::button(scene, send, "send", false);
            self.buttons.add(layout, panel, Press::Panel);
            self.buttons.add(layout, send, Press::Send);
        }
        let mut y = panel.bottom() - foot - PADDING / 2.0;
        for row in &rows {
            y -= row.height();
            let rect = Rect { y, height: row.height(), ..panel };
            let left = if is_open { FADE_OUT } else { LIFE.saturating_sub(row.age) };
            scene.faded(left.div_duration_f32(FADE_OUT), |scene| {
                if !is_open {
                    let ground = Rect { width: row.width().min(width), ..rect };
                    scene.rounded_rect(ground.inset(1.0), 6.0, theme::BACKGROUND.faded(0.78));
                } else if self.picked == Some(row.index) {
                    scene.rounded_rect(rect.inset(2.0), 6.0, theme::ACCENT.faded(0.13));
                }
                row.draw(scene, rect, inner);
            });
            if let Some(speaker) = row.speaker.filter(|_| is_open) {
                let button =
                    Rect { x: rect.right() - PADDING - BUTTON_WIDTH, width: BUTTON_WIDTH, ..rect };
                let at = (button.centre().x, y + 3.0 + LINE_HEIGHT / 2.0);
                let label = if row.is_muted { "unmute" } else { "mute" };
                scene.text(label, at, theme::SMALL_TEXT, theme::MUTED).centred();
                self.buttons.add(layout, button, Press::Mute(speaker));
            }
        }
    }

    /// As many as fit, latest first. They scroll back to show the one that is picked.
    fn rows(&self, client: &Client<impl ?Sized>, width: f32, mut room: f32) -> Vec<Row> {
        let skipped = self.picked.filter(|_| self.is_open()).map_or(0, |it| it.saturating_sub(1));
        let mut rows = Vec::new();
        for (index, (line, age)) in self.lines.iter().enumerate().skip(skipped) {
            let is_muted = line.from.as_ref().is_some_and(|from| client.is_muted(from.id));
            if !self.is_open() && (is_muted || *age >= LIFE || rows.len() == PASSING_LINES) {
                continue;
            }
            let (name, colour) = match &line.from {
                Some(Speaker { name, seat: Some(_), .. }) => (name.to_string(), theme::ACCENT),
                Some(Speaker { name, .. }) => (name.to_string(), theme::MUTED),
                None => ("relay".into(), theme::WARNING),
            };
            let indent = theme::bold_width(&name, TEXT).min(width * 0.45).round() + PADDING;
            let text = if is_muted { "is muted" } else { line.text.as_str() };
            let is_watching = line.from.as_ref().is_some_and(|from| from.seat.is_none());
            let text = format!("{}{text}", if is_watching { "(watching) " } else { "" });
            let lines = theme::wrap(&text, TEXT, width - indent, MAX_ROWS_OF_A_LINE);
            let is_own =
                |from: &&Speaker| from.seat.is_some() && client.seats().contains(&from.seat);
            let speaker =
                line.from.as_ref().filter(|from| is_muted || !is_own(from)).map(|from| from.id);
            let row = Row { index, age: *age, speaker, is_muted, name, colour, indent, lines };
            room -= row.height();
            if room < 0.0 && !rows.is_empty() {
                break;
            }
            rows.push(row);
        }
        rows
    }
}

/// The highest or the lowest part of `column` that no panel crosses and that has room for a line. If
/// there is none it is the whole column, since a line over a panel is better than no line.
fn free_space(column: Rect, panels: impl Iterator<Item = Rect>, is_highest: bool) -> Rect {
    let mut panels =
        Vec::from_iter(panels.filter(|it| it.x < column.right() && column.x < it.right()));
    panels.sort_by(|a, b| a.y.total_cmp(&b.y));
    panels.push(Rect { y: column.bottom(), ..column });
    let mut top = column.y;
    let gaps = panels.into_iter().map(|panel| {
        let gap = Rect { y: top, height: panel.y.min(column.bottom()) - top, ..column };
        top = top.max(panel.bottom());
        gap
    });
    let mut roomy = gaps.filter(|gap| gap.height >= LINE_HEIGHT + 2.0 * PADDING);
    if is_highest { roomy.next() } else { roomy.last() }.unwrap_or(column)
}

/// A line of chat, laid out.
struct Row {
    index: usize,
    age: Duration,
    speaker: Option<PlayerId>,
    is_muted: bool,
    name: String,
    colour: Colour,
    indent: f32,
    lines: Vec<String>,
}

impl Row {
    fn height(&self) -> f32 {
        self.lines.len().max(1) as f32 * LINE_HEIGHT + 6.0
    }

    fn width(&self) -> f32 {
        let widths = self.lines.iter().map(|line| theme::text_width(line, TEXT));
        widths.fold(0.0, f32::max) + self.indent + 2.0 * PADDING
    }

    /// The name has a column of its own, so that no text can pass for somebody else's line.
    fn draw(&self, scene: &mut Scene, rect: Rect, width: f32) {
        let (x, y) = (rect.x + PADDING, rect.y + 3.0 + LINE_HEIGHT / 2.0);
        scene.text(&self.name, (x, y), TEXT, self.colour).bold().max_width(self.indent - 2.0);
        let ink = if self.is_muted { theme::FAINT } else { theme::TEXT };
        for (index, line) in self.lines.iter().enumerate() {
            let at = (x + self.indent, y + index as f32 * LINE_HEIGHT);
            scene.text(line, at, TEXT, ink).max_width(width - self.indent + PADDING);
        }
    }
}
