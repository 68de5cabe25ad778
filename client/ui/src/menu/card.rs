//! How the menu looks.

use tickwire_sim::Name;

use super::{Menu, Note, entry::Entry, without_ticket};
use crate::theme::field;
use crate::{
    Action, Colour, Device, Hint, Point, Rect, Scene, Switches, hints, layout::Layout, theme,
};

const WIDTH: f32 = 440.0;
const PADDING: f32 = 18.0;
/// The distance from one row to the next. The smaller value fits the smallest window.
const PITCH: (f32, f32) = (28.0, 46.0);
const MIN_LABEL_WIDTH: f32 = 48.0;
const WIDE_LABEL_WIDTH: f32 = 108.0;
const ROW_GAP: f32 = 5.0;
/// The width of the button that shares a row with the address.
const ROOMS_WIDTH: f32 = 74.0;
const CORNER: f32 = 7.0;
const NOTE_LINES: usize = 3;
const NOTE_TEXT: f32 = 12.5;
const LINE_HEIGHT: f32 = 17.0;
const NOTE_HEIGHT: f32 = NOTE_LINES as f32 * LINE_HEIGHT + 10.0;
const KEYS: &[Hint] = &[
    Hint::new("↑ ↓", "move"),
    Hint::new("Enter", "choose"),
    Hint::new("Esc", "back"),
    Hint::new("Stick", "move").on(Device::Gamepad),
    Hint::new("A", "choose").on(Device::Gamepad),
    Hint::new("Start", "back").on(Device::Gamepad),
];
/// Rows are this far apart for a finger, if there is room.
const TOUCH_PITCH: f32 = 56.0;

/// The part of a row that holds its value.
pub fn value_of(row: Rect) -> Rect {
    let label_width = (row.width * 0.22).round().max(MIN_LABEL_WIDTH);
    Rect { x: row.x + label_width, width: row.width - label_width, ..row }.inset(3.0)
}

/// Whether `at` is on one of the arrows at the ends of a row's value.
pub fn is_on_arrow(row: Rect, at: Point) -> bool {
    let value = value_of(row);
    at.x >= value.x && (at.x - value.centre().x).abs() > value.width / 2.0 - row.height
}

impl Menu {
    /// Draws it over whatever is in the scene, if it is open.
    pub fn draw(&mut self, scene: &mut Scene, switches: &Switches) {
        if !self.is_open {
            return;
        }
        let layout = Layout::of(scene.size());
        let (foot, rows): (Vec<_>, Vec<_>) = self
            .entries()
            .into_iter()
            .filter(|entry| *entry != Entry::Rooms)
            .partition(|entry| entry.is_in_foot());
        // A low window does without the heading, the keys and the gaps between groups.
        let roomy = layout.window.height >= 520.0;
        let (head, gap, keys) = if roomy { (62.0, 10.0, 44.0) } else { (PADDING, 2.0, 0.0) };
        let is_touched = switches.device == Device::Touch;
        let (keys, most) = if is_touched { (0.0, TOUCH_PITCH) } else { (keys, PITCH.1) };
        let (fixed, count) = (head + 3.0 * gap + NOTE_HEIGHT + keys, rows.len() as f32 + 1.0);
        let pitch = ((layout.window.height - 24.0 - fixed) / count).floor().clamp(PITCH.0, most);
        let size = Point::new(WIDTH.min(layout.window.width - 16.0).floor(), fixed + count * pitch);
        let corner = layout.window.centre() - size / 2.0;
        let card = Rect::new(corner.x.round(), corner.y.round(), size.x, size.y);

        let mut row = Rect { y: card.y + head, height: pitch - ROW_GAP, ..card.inset(PADDING) };
        let mut places = Vec::new();
        for entry in rows {
            if entry == Entry::Join {
                let width = row.width - ROOMS_WIDTH - ROW_GAP;
                places.push((entry, Rect { width, ..row }));
                places.push((
                    Entry::Rooms,
                    Rect { x: row.right() - ROOMS_WIDTH, width: ROOMS_WIDTH, ..row },
                ));
            } else {
                places.push((entry, row));
            }
            let is_starting = self.rooms.as_ref().is_some_and(|rooms| rooms.is_starting);
            let ends_group = match entry {
                Entry::Resume | Entry::Name | Entry::Join => true,
                Entry::Quick | Entry::NewRoom | Entry::Unlisted | Entry::Start => true,
                Entry::Password => !is_starting,
                _ => entry == Entry::Back && is_starting,
            };
            row.y += pitch + if ends_group { gap } else { 0.0 };
        }
        for (entry, (start, end)) in foot.into_iter().zip([(0.0, 0.34), (0.34, 0.76), (0.76, 1.0)])
        {
            let [x, next] = [start, end].map(|at| (row.x + at * (row.width + ROW_GAP)).round());
            places.push((entry, Rect { x, width: next - x - ROW_GAP, ..row }));
        }

        scene
            .rect(scene.bounds(), theme::BACKGROUND.faded(if self.can_resume { 0.7 } else { 1.0 }));
        scene.transformed(layout.zoom, |scene| {
            theme::card(scene, card);
            if roomy {
                let heading = match &self.rooms {
                    Some(rooms) if rooms.is_starting => &format!("New room at {}", rooms.address),
                    Some(rooms) => &format!("Rooms at {}", rooms.address),
                    None => &self.program,
                };
                let text = scene.text(heading, (row.x + 2.0, card.y + 32.0), 22.0, theme::TEXT);
                text.bold().max_width(row.width);
            }
            if keys > 0.0 {
                let bar = Rect { y: card.bottom() - keys, height: 1.0, ..card };
                scene.rect(bar, theme::EDGE);
                let keys = &hints::of(KEYS, switches.device)[..if self.can_resume { 3 } else { 2 }];
                hints::draw(scene, keys, Rect { y: bar.y + 9.0, ..bar });
            }
            for &(entry, rect) in &places {
                let hovered = self
                    .pointer
                    .filter(|_| !is_touched)
                    .is_some_and(|at| rect.contains(layout.zoom.undo(at)));
                self.draw_entry(scene, entry, rect, hovered, switches);
            }
            let height = card.bottom() - keys - row.bottom();
            self.draw_note(scene, Rect { y: row.bottom(), height, ..row }, switches.device);
        });
        self.places = places.into_iter().map(|(entry, rect)| (entry, layout.to_px(rect))).collect();
    }

    fn draw_entry(
        &self,
        scene: &mut Scene,
        entry: Entry,
        rect: Rect,
        hovered: bool,
        switches: &Switches,
    ) {
        let focused = entry == self.focus;
        scene.rounded_rect(rect, CORNER, Colour::WHITE.faded(if hovered { 0.1 } else { 0.045 }));
        if focused {
            scene.rounded_rect(rect, CORNER, theme::ACCENT.faded(0.13));
            scene.outline(rect, CORNER, 1.5, theme::ACCENT);
        }
        let y = rect.centre().y;
        let is_setting = matches!(
            entry,
            Entry::Game | Entry::Name | Entry::Show | Entry::Search | Entry::Setting | Entry::Value
        );
        let ink = if is_setting && !focused { theme::MUTED } else { theme::TEXT };
        scene.text(entry.label(), (rect.x + 13.0, y), theme::BODY_TEXT, ink);

        let (value, end) = (value_of(rect), Point::new(rect.right() - 18.0, y));
        let arrows = if focused { theme::ACCENT } else { theme::FAINT };
        match entry {
            Entry::Game | Entry::Nearby | Entry::Show | Entry::Room | Entry::Setting => {
                let is_on = match entry {
                    Entry::Nearby => !self.nearby.found.is_empty(),
                    Entry::Room => self.rooms.as_ref().is_some_and(|it| it.shown().is_some()),
                    _ => true,
                };
                let (words, ink) =
                    (self.offer_of(entry), if is_on { theme::TEXT } else { theme::MUTED });
                let text =
                    scene.text(words.unwrap_or_default(), value.centre(), theme::BODY_TEXT, ink);
                text.centred().max_width(value.width - 60.0);
                if entry == Entry::Game {
                    text.bold();
                }
                if self.has_others(entry) {
                    chevron(scene, Point::new(value.x + 15.0, y), -1.0, arrows);
                }
                chevron(scene, end, 1.0, arrows);
            }
            Entry::Name => {
                field(scene, value, &self.typed_name, "your name", focused, 50.0);
                let count = format!("{}/{}", self.typed_name.chars().count(), Name::MAX_CHARS);
                scene.text(count, (value.right() - 9.0, y), 11.0, theme::FAINT).right_aligned();
            }
            Entry::Join => {
                let shown = without_ticket(&self.address);
                let rest = if shown.len() < self.address.len() { " and a ticket" } else { "" };
                field(scene, value, &format!("{shown}{rest}"), "the host's address", focused, 10.0);
            }
            Entry::Search | Entry::Password | Entry::RoomName | Entry::Value => {
                let Some(rooms) = &self.rooms else { return };
                let x = rect.x + WIDE_LABEL_WIDTH;
                let dots = "•".repeat(rooms.password.chars().count());
                let (text, prompt) = match (entry, self.settings().get(self.setting)) {
                    (Entry::Search, _) => (&rooms.search, "any name"),
                    (Entry::RoomName, _) => (&rooms.new_name, "its name"),
                    (Entry::Value, Some((_, value))) => (value, ""),
                    _ => (&dots, "none"),
                };
                let value = Rect { x, width: value.right() - x, ..value };
                field(scene, value, text, prompt, focused, 10.0);
            }
            Entry::Unlisted => {
                switch(scene, end, self.rooms.as_ref().is_some_and(|it| it.is_unlisted))
            }
            Entry::Sound => switch(scene, end, !switches.muted),
            Entry::Fullscreen => switch(scene, end, switches.fullscreen),
            Entry::Bots | Entry::Host | Entry::Quick | Entry::NewRoom | Entry::Start => {
                chevron(scene, end, 1.0, arrows)
            }
            Entry::Resume | Entry::Quit | Entry::Rooms | Entry::Back => {}
        }
    }

    fn draw_note(&self, scene: &mut Scene, rect: Rect, device: Device) {
        let action = if self.focus == Entry::Sound { Action::Mute } else { Action::Fullscreen };
        let key = self.shell.key_for(action).filter(|_| device == Device::Keyboard);
        let rooms = self.rooms.as_ref().filter(|_| self.focus == Entry::Room);
        let help = rooms.map(|rooms| rooms.position()).unwrap_or_default()
            + &self.focus.help(key.map(|key| scene.key_label(key)));
        let (words, colour) = match &self.note {
            Some(Note::News(words)) => (words.as_str(), theme::ACCENT),
            Some(Note::Problem(words)) => (words.as_str(), theme::DANGER),
            None => (help.as_str(), theme::MUTED),
        };
        let lines = theme::wrap(words, NOTE_TEXT, rect.width, NOTE_LINES);
        for (index, line) in lines.iter().enumerate() {
            let down = (index as f32 - (lines.len() - 1) as f32 / 2.0) * LINE_HEIGHT;
            let text = scene.text(line, rect.centre() + (0.0, down), NOTE_TEXT, colour);
            text.centred().max_width(rect.width + PADDING);
        }
    }
}

fn chevron(scene: &mut Scene, centre: Point, way: f32, colour: Colour) {
    let points = [(-2.5, -5.0), (2.5, 0.0), (-2.5, 5.0)].map(|(x, y)| centre + (x * way, y));
    scene.line(points, 2.0, colour);
}

fn switch(scene: &mut Scene, end: Point, on: bool) {
    let track = Rect::around(end - (7.0, 0.0), (28.0, 16.0));
    scene.rounded_rect(track, 8.0, if on { theme::ACCENT } else { theme::FAINT.faded(0.6) });
    let (x, colour) = if on { (6.0, theme::BACKGROUND) } else { (-6.0, theme::MUTED) };
    scene.circle(track.centre() + (x, 0.0), 5.5, colour);
}
