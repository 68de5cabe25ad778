//! The room's name, how things stand, and the buttons that a touch screen has for keys.

use crate::{
    Colour, Rect, Scene,
    buttons::Buttons,
    layout::{Layout, MARGIN},
    theme,
};

const TITLE_TEXT: f32 = 16.0;
const DETAIL_TEXT: f32 = 13.0;
/// What the title and the status need together.
const MIN_WORDS_WIDTH: f32 = 170.0;
const BUTTON_PADDING: f32 = 11.0;
/// A fingertip that misses a button by this much still presses it.
const BUTTON_MARGIN: f32 = 5.0;

pub struct TopBar<'a, T> {
    /// In bold at the left: the room's name.
    pub title: &'a str,
    /// Beside the title, if there is room.
    pub detail: &'a str,
    /// A word or two at the right, after a dot of this colour.
    pub status: (&'a str, Colour),
    /// What a click or a tap on the status stands for.
    pub on_status: Option<T>,
    /// From the right.
    pub buttons: &'a [(&'a str, T)],
}

impl<T: Copy> TopBar<'_, T> {
    /// Draws in the layout's units.
    pub fn draw(&self, scene: &mut Scene, layout: &Layout) -> Buttons<T> {
        let (bar, mut buttons) = (layout.top_bar, Buttons::default());
        scene.rect(bar, theme::PANEL);
        scene.rect(Rect { y: bar.bottom() - 1.0, height: 1.0, ..bar }, theme::EDGE);

        let (left, mut right, y) = (MARGIN + 2.0, bar.right() - MARGIN - 2.0, bar.centre().y);
        for &(label, meaning) in self.buttons {
            let width = (theme::text_width(label, theme::BODY_TEXT) + 2.0 * BUTTON_PADDING).round();
            let face = Rect::new(right - width, bar.y + 4.0, width, bar.height - 9.0);
            theme::button(scene, face, label, false);
            buttons.add(layout, face.inset(-BUTTON_MARGIN), meaning);
            right = face.x - 2.0 * BUTTON_MARGIN;
        }

        let (status, colour) = self.status;
        // A narrow phone has no room for the status text, so only its dot shows.
        let status = if right - left < MIN_WORDS_WIDTH { "" } else { status };
        let dot_x = right - theme::text_width(status, theme::SMALL_TEXT) - 11.0;
        scene.circle((dot_x, y), 4.0, colour);
        scene.text(status, (dot_x + 11.0, y), theme::SMALL_TEXT, theme::MUTED);
        if let Some(meaning) = self.on_status {
            buttons.add(
                layout,
                Rect { x: dot_x - 8.0, width: right - dot_x + 8.0, ..bar },
                meaning,
            );
        }

        let room = (dot_x - 12.0 - left).max(0.0);
        scene.text(self.title, (left, y), TITLE_TEXT, theme::TEXT).bold().max_width(room);
        let x = theme::bold_width(self.title, TITLE_TEXT) + 14.0;
        if x + theme::text_width(self.detail, DETAIL_TEXT) <= room {
            scene.text(self.detail, (left + x, y + 1.0), DETAIL_TEXT, theme::MUTED);
        }
        buttons
    }
}
