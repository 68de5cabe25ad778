//! The figures that F3 shows: how the link is doing, and who is lagging.
//!
//! They take the place of the ranking, so that in most windows they cover none of the game.

mod figures;
mod players;
mod rates;

use std::time::Duration;

use tickwire_client::{Client, Status};

use self::{players::Players, rates::Meter};
use super::Press;
use crate::{Action, Rect, Scene, buttons::Buttons, layout::Layout, theme};

/// Two panels of this width stand side by side in the smallest window.
const MIN_WIDTH: f32 = 180.0;
const MAX_WIDTH: f32 = 240.0;
const GAP: f32 = 6.0;
const PADDING: f32 = 10.0;
const HEADING_HEIGHT: f32 = 25.0;
const FOOT_HEIGHT: f32 = 5.0;
/// 32 players then fit under the figures in a window of the natural size.
const ROW_HEIGHT: f32 = 14.0;
const TEXT: f32 = 11.0;
/// With room for fewer than this under the figures, the players go beside them.
const MIN_STACKED_PLAYERS: usize = 8;
/// Stands for a figure that is not known.
const UNKNOWN: &str = "–";

#[derive(Default)]
pub struct Overlay {
    shown: bool,
    meter: Meter,
    /// How long a frame has lately taken to compose and to paint.
    drawing: Duration,
}

impl Overlay {
    /// The relay is asked about the other players only while the answer is on screen.
    pub fn toggle(&mut self, client: &mut Client<impl ?Sized>) {
        self.shown = !self.shown;
        client.watch_lateness(self.shown);
    }

    pub fn is_shown(&self) -> bool {
        self.shown
    }

    pub fn note_drawing(&mut self, time: Duration) {
        self.drawing = (self.drawing * 7 + time) / 8;
    }

    /// Runs on every frame, shown or not, so that the rates are there on opening.
    pub fn follow(&mut self, client: &Client<impl ?Sized>, elapsed: Duration) {
        self.meter.follow(client.stats(), elapsed);
    }

    pub fn draw(
        &self,
        scene: &mut Scene,
        layout: &Layout,
        client: &Client<impl ?Sized>,
        buttons: &mut Buttons<Press>,
    ) {
        if !self.shown {
            return;
        }
        let players = Players::of(client);
        let width = layout.ranking.map_or(MAX_WIDTH, |ranking| ranking.width);
        let (first, second) = place(layout.between_bars(), width, players.count());
        for panel in [first].into_iter().chain(second) {
            buttons.add(layout, panel, Press::Act(Action::Figures));
        }
        figures::draw(scene, first, client.stats(), self.meter.rates(), self.drawing);
        if let Some(panel) = second {
            players.draw(scene, panel, client.status() == Status::Live);
        }
    }
}

/// The panel of figures, and that of the players if there are any and a row of them fits.
fn place(room: Rect, width: f32, players: usize) -> (Rect, Option<Rect>) {
    let height = height_of(figures::COUNT);
    let rows_under = rows_in(room.height - height - GAP);
    let half = ((room.width - GAP) / 2.0).floor();
    let beside = rows_under < players.min(MIN_STACKED_PLAYERS) && half >= MIN_WIDTH;
    let width = width.min(if beside { half } else { room.width }).clamp(MIN_WIDTH, MAX_WIDTH);
    let first = Rect::new(room.right() - width, room.y, width, height);
    let (second, rows) = match beside {
        true => (Rect { x: first.x - GAP - width, ..first }, rows_in(room.height)),
        false => (Rect { y: first.bottom() + GAP, ..first }, rows_under),
    };
    let rows = rows.min(players);
    (first, (rows > 0).then(|| Rect { height: height_of(rows), ..second }))
}

fn height_of(rows: usize) -> f32 {
    HEADING_HEIGHT + rows as f32 * ROW_HEIGHT + FOOT_HEIGHT
}

fn rows_in(height: f32) -> usize {
    ((height - height_of(0)) / ROW_HEIGHT) as usize
}

/// Draws a panel with its title. Returns the rectangle of the heading's text.
fn draw_panel(scene: &mut Scene, panel: Rect, title: &str) -> Rect {
    theme::panel(scene, panel);
    let heading = Rect { y: panel.y + 7.0, ..row(panel, 0) };
    scene.text(title, (heading.x, heading.centre().y), TEXT, theme::MUTED).bold();
    heading
}

fn row(panel: Rect, index: usize) -> Rect {
    let y = panel.y + HEADING_HEIGHT + index as f32 * ROW_HEIGHT;
    Rect::new(panel.x + PADDING, y, panel.width - 2.0 * PADDING, ROW_HEIGHT)
}

fn span(span: Duration) -> String {
    match span.as_millis() {
        millis @ ..10_000 => format!("{millis} ms"),
        _ => format!("{} s", span.as_secs()),
    }
}
