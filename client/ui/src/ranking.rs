//! The ranking panel.

use std::fmt::Display;

use tickwire_sim::{Player, Seat};

use crate::{Colour, Point, Rect, Scene, Transform, theme};

pub(crate) const ROW_HEIGHT: f32 = 26.0;
/// Rows close up to this before any is left out. 32 then fit in a window of the natural size.
const MIN_ROW_HEIGHT: f32 = 20.0;
pub(crate) const MIN_COLUMN_WIDTH: f32 = 180.0;
const HEADING_HEIGHT: f32 = 34.0;
const PADDING: f32 = 6.0;
const NAME_TEXT: f32 = 13.0;

/// One row of a ranking. The shell adds the place and the player's name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rank {
    /// Whose row it is.
    pub seat: Seat,
    /// The colour that the game draws them in.
    pub colour: Colour,
    /// Their score, in a few characters: "42", or "7 / 2".
    pub score: String,
}

impl Rank {
    /// A row for the player in `seat`.
    pub fn new(seat: Seat, colour: Colour, score: impl Display) -> Self {
        Self { seat, colour, score: score.to_string() }
    }
}

/// The height of a panel with room for this many whole rows.
pub(crate) fn height(rows: f32) -> f32 {
    HEADING_HEIGHT + rows.floor() * ROW_HEIGHT + PADDING
}

struct Row<'a> {
    place: usize,
    rank: &'a Rank,
    player: &'a Player,
    own: bool,
}

/// Draws as many rows as fit in `panel`, the player's own always among them. Returns where
/// each went. The panel's ground is only as tall as its rows.
pub(crate) fn draw(
    scene: &mut Scene,
    panel: Rect,
    ranks: &[Rank],
    players: &[Player],
    own: Option<Seat>,
) -> Vec<(Seat, Rect)> {
    let mut by_seat = [None; 256];
    for player in players {
        by_seat[player.seat.index()] = Some(player);
    }
    let seated = ranks.iter().filter_map(|rank| Some((rank, by_seat[rank.seat.index()]?)));
    let mut rows: Vec<_> = seated
        .zip(1..)
        .map(|((rank, player), place)| Row { place, rank, player, own: own == Some(rank.seat) })
        .collect();

    let columns = ((panel.width / (MIN_COLUMN_WIDTH + 20.0)) as usize).max(1);
    let room = panel.height - height(0.0);
    let per_column = rows.len().div_ceil(columns).min((room / MIN_ROW_HEIGHT) as usize).max(1);
    let row_height = (room / per_column as f32).floor().clamp(MIN_ROW_HEIGHT, ROW_HEIGHT);
    let (total, shown) = (rows.len(), rows.len().min(columns * per_column));
    if let Some(own) = rows.iter().position(|row| row.own).filter(|&index| index >= shown) {
        rows.swap(shown - 1, own);
    }
    rows.truncate(shown);

    let needed = height(0.0) + per_column as f32 * row_height;
    theme::panel(scene, Rect { height: needed.min(panel.height), ..panel });
    heading(scene, panel, total - shown);
    let width = (panel.width - 2.0 * PADDING) / columns as f32;
    let place_width = if total > 99 { 32.0 } else { 25.0 };
    let mut places = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let x = panel.x + PADDING + (index / per_column) as f32 * width;
        let y = panel.y + HEADING_HEIGHT + (index % per_column) as f32 * row_height;
        let rect = Rect::new(x, y, width, row_height);
        row.draw(scene, rect, place_width);
        places.push((row.rank.seat, rect));
    }
    if rows.is_empty() {
        let at = (panel.x + 14.0, panel.y + HEADING_HEIGHT + ROW_HEIGHT / 2.0);
        scene.text("nobody is playing yet", at, theme::SMALL_TEXT, theme::FAINT);
    }
    places
}

fn heading(scene: &mut Scene, panel: Rect, hidden: usize) {
    let y = panel.y + 19.0;
    scene.text("RANKING", (panel.x + 14.0, y), 11.0, theme::MUTED).bold();
    if hidden > 0 {
        let at = (panel.right() - 14.0, y);
        scene.text(format_args!("{hidden} more"), at, 11.0, theme::FAINT).right_aligned();
    }
}

impl Row<'_> {
    fn draw(&self, scene: &mut Scene, rect: Rect, place_width: f32) {
        let (colour, ink) = match self.player.away {
            true => (theme::FAINT, theme::FAINT),
            false => (self.rank.colour, theme::TEXT),
        };
        if self.own {
            scene.rounded_rect(rect.inset(1.0), 6.0, colour.faded(0.16));
            scene.outline(rect.inset(1.0), 6.0, 1.0, colour.faded(0.55));
        }
        let (x, y) = (rect.x + place_width, rect.centre().y);
        if self.place == 1 {
            crown(scene, Point::new(x - 8.0, y));
        } else {
            let ink = if self.own { ink } else { theme::FAINT };
            scene.text(self.place, (x - 1.0, y), 11.0, ink).right_aligned();
        }
        scene.circle((x + 12.0, y), 5.0, colour);

        let right = rect.right() - 8.0;
        let score_width = theme::bold_width(&self.rank.score, NAME_TEXT);
        let score_width = score_width.min(rect.width / 2.0);
        let score = scene.text(&self.rank.score, (right, y), NAME_TEXT, ink);
        score.right_aligned().max_width(rect.width / 2.0).bold = self.own;
        let name = scene.text(&self.player.name, (x + 24.0, y), NAME_TEXT, ink);
        name.max_width(right - score_width - x - 28.0).bold = self.own;
    }
}

fn crown(scene: &mut Scene, centre: Point) {
    let corners = [(-6, 5), (-7, -4), (-3, 0), (0, -6), (3, 0), (7, -4), (6, 5)];
    scene.transformed(Transform::at(centre), |scene| scene.polygon(corners, theme::WARNING));
}
