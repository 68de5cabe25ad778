//! The ranking panel.

use std::fmt::Display;

use tickwire_sim::{Player, Seat};

use crate::buttons::Buttons;
use crate::layout::Layout;
use crate::{Colour, Input, Point, Rect, Scene, Transform, theme};

const ROW_HEIGHT: f32 = 24.0;
/// Rows close up to this before any is left out. 32 then fit in a window of the natural size.
const MIN_ROW_HEIGHT: f32 = 20.0;
pub(crate) const COLUMN_WIDTH: f32 = 204.0;
const HEADING_HEIGHT: f32 = 25.0;
const BEST_HEIGHT: f32 = 20.0;
const PADDING: f32 = 5.0;
const HEADING_TEXT: f32 = 11.0;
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

/// How many lines a [`Table`] has, so that the layout can reserve room for it.
#[derive(Clone, Copy)]
pub(crate) struct TableSize {
    rows: usize,
    has_best: bool,
}

impl TableSize {
    /// The height of a panel of this `width` whose columns have at most `max_rows`.
    pub fn height(self, width: f32, max_rows: usize) -> f32 {
        let rows = self.rows.div_ceil(columns(width)).min(max_rows);
        self.frame_height() + rows as f32 * MIN_ROW_HEIGHT
    }

    fn frame_height(self) -> f32 {
        HEADING_HEIGHT + PADDING + if self.has_best { BEST_HEIGHT } else { 0.0 }
    }
}

fn columns(width: f32) -> usize {
    ((width / COLUMN_WIDTH) as usize).max(1)
}

/// The contents of the ranking panel on one frame.
pub(crate) struct Table<'a> {
    rows: Vec<Row<'a>>,
    /// The name of the scores' column.
    score: &'a str,
    best: Option<u32>,
}

struct Row<'a> {
    place: usize,
    rank: &'a Rank,
    player: &'a Player,
}

impl<'a> Table<'a> {
    pub fn new(
        ranks: &'a [Rank],
        players: &'a [Player],
        score: &'a str,
        best: Option<u32>,
    ) -> Self {
        let mut by_seat = [None; 256];
        for player in players {
            by_seat[player.seat.index()] = Some(player);
        }
        let seated = ranks.iter().filter_map(|rank| Some((rank, by_seat[rank.seat.index()]?)));
        let rows = seated.zip(1..).map(|((rank, player), place)| Row { place, rank, player });
        Self { rows: rows.collect(), score, best }
    }

    /// `None` for an empty table, which takes no room in the layout.
    pub fn size(&self) -> Option<TableSize> {
        let size = TableSize { rows: self.rows.len(), has_best: self.best.is_some() };
        (size.rows > 0).then_some(size)
    }
}

/// The panel. Where rows are left out, its heading opens it over the game, a page at a time.
#[derive(Default)]
pub(crate) struct Ranking {
    /// The page that it is open at.
    page: Option<usize>,
    buttons: Buttons<Press>,
}

#[derive(Clone, Copy)]
pub(crate) enum Press {
    Row(Seat),
    TurnTo(Option<usize>),
    Background,
}

impl Ranking {
    /// Returns what `input` has pressed, if it landed on the panel.
    pub fn input(&mut self, input: Input) -> Option<Press> {
        let press = self.buttons.pressed_with_any_button(input);
        match press {
            Some(Press::TurnTo(page)) => self.page = page,
            // A press anywhere else means that the player is playing again, so close the panel.
            None if input.is_fresh() => self.page = None,
            _ => {}
        }
        press
    }

    /// Closes the panel and drops its buttons, so that a hidden panel takes no presses.
    pub fn hide(&mut self) {
        *self = Self::default();
    }

    /// Draws as many rows as fit, `own` always among them unless the panel is open. The panel is
    /// only as large as those rows.
    pub fn draw(&mut self, scene: &mut Scene, layout: &Layout, table: Table, own: Option<Seat>) {
        let (Some(place), Some(size)) = (layout.ranking, table.size()) else {
            return self.hide();
        };
        let room = if self.page.is_some() { layout.between_bars() } else { place };
        let rows_height = room.height - size.frame_height();
        let most_rows = ((rows_height / MIN_ROW_HEIGHT + 0.01) as usize).max(1);
        let Table { mut rows, score, best } = table;
        let capacity = columns(room.width) * most_rows;
        let skipped = self.page.unwrap_or(0).min((rows.len() - 1) / capacity) * capacity;
        rows.drain(..skipped);
        let hidden = rows.len().saturating_sub(capacity);
        let own_index = rows.iter().position(|row| Some(row.rank.seat) == own);
        if let Some(index) = own_index.filter(|&index| index >= capacity && self.page.is_none()) {
            rows.swap(capacity - 1, index);
        }
        rows.truncate(capacity);

        let per_column = rows.len().div_ceil(columns(room.width));
        let row_height =
            (rows_height / per_column as f32).floor().clamp(MIN_ROW_HEIGHT, ROW_HEIGHT);
        let column_count = rows.len().div_ceil(per_column);
        let width = (room.width - 2.0 * PADDING) / columns(room.width) as f32;
        let height = size.frame_height() + per_column as f32 * row_height;
        let panel = Rect { width: column_count as f32 * width + 2.0 * PADDING, height, ..room };
        (if self.page.is_some() { theme::card } else { theme::panel })(scene, panel);
        self.buttons = Buttons::default();
        self.buttons.add(layout, panel, Press::Background);

        let column = |index: usize| panel.x + PADDING + index as f32 * width;
        for (index, row) in rows.iter().enumerate() {
            let y = panel.y + HEADING_HEIGHT + (index % per_column) as f32 * row_height;
            let rect = Rect::new(column(index / per_column), y, width, row_height);
            row.draw(scene, rect, Some(row.rank.seat) == own, size.rows);
            self.buttons.add(layout, rect, Press::Row(row.rank.seat));
        }
        let turn = match (self.page, hidden) {
            (None, 0) => None,
            (Some(_), 0) => Some(("close".to_owned(), None)),
            (page, _) => Some((format!("{hidden} more"), Some(page.map_or(0, |page| page + 1)))),
        };
        for index in 0..column_count {
            let (x, y) = (column(index), panel.y + 14.0);
            let (words, ink) = match &turn {
                Some((words, _)) if index == 0 => (words.as_str(), theme::ACCENT),
                _ => ("Player", theme::MUTED),
            };
            scene.text(words, (x + 8.0, y), HEADING_TEXT, ink).bold();
            let name = scene.text(score, (x + width - 8.0, y), HEADING_TEXT, theme::MUTED);
            name.bold().right_aligned().max_width(width * 0.55);
        }
        if let Some((_, page)) = turn {
            let heading = Rect { height: HEADING_HEIGHT, ..panel };
            self.buttons.add(layout, heading.inset(-PADDING), Press::TurnTo(page));
        }
        if let Some(best) = best {
            let at =
                (panel.right() - PADDING - 8.0, panel.bottom() - PADDING - BEST_HEIGHT / 2.0 + 1.0);
            scene
                .text(format_args!("Your best: {best}"), at, HEADING_TEXT, theme::MUTED)
                .right_aligned();
        }
    }
}

impl Row<'_> {
    fn draw(&self, scene: &mut Scene, rect: Rect, is_own: bool, total: usize) {
        let place_width = if total > 99 { 30.0 } else { 23.0 };
        let (colour, ink) = match self.player.away {
            true => (theme::FAINT, theme::FAINT),
            false => (self.rank.colour, theme::TEXT),
        };
        if is_own {
            scene.rounded_rect(rect.inset(1.0), 6.0, colour.faded(0.16));
            scene.outline(rect.inset(1.0), 6.0, 1.0, colour.faded(0.55));
        }
        let (x, y) = (rect.x + place_width, rect.centre().y);
        if self.place == 1 {
            crown(scene, Point::new(x - 8.0, y));
        } else {
            let ink = if is_own { ink } else { theme::FAINT };
            scene.text(self.place, (x - 1.0, y), 11.0, ink).right_aligned();
        }
        scene.circle((x + 10.0, y), 4.5, colour);

        let right = rect.right() - 8.0;
        let score_width = theme::bold_width(&self.rank.score, NAME_TEXT);
        let score_width = score_width.min(rect.width / 2.0);
        let score = scene.text(&self.rank.score, (right, y), NAME_TEXT, ink);
        score.right_aligned().max_width(rect.width / 2.0).bold = is_own;
        let name = scene.text(&self.player.name, (x + 20.0, y), NAME_TEXT, ink);
        name.max_width(right - score_width - x - 24.0).bold = is_own;
    }
}

fn crown(scene: &mut Scene, centre: Point) {
    let corners = [(-6, 5), (-7, -4), (-3, 0), (0, -6), (3, 0), (7, -4), (6, 5)];
    scene.transformed(Transform::at(centre), |scene| scene.polygon(corners, theme::WARNING));
}
