//! The panel of each player's delay and backlog, which shows who is lagging.

use std::{cmp::Reverse, time::Duration};

use tickwire_client::{Client, Lateness};
use tickwire_sim::Player;

use super::{TEXT, UNKNOWN, draw_panel, row, rows_in, span};
use crate::{Rect, Scene, theme};

/// A player this far behind the room is marked. It is more than a round trip to the far side of
/// the world.
const LAGGING: Duration = Duration::from_millis(400);
/// A client that paces its ticks often holds one, which is no sign of trouble.
const USUAL_BACKLOG_TICKS: u32 = 1;

const DELAY_WIDTH: f32 = 50.0;
const BACKLOG_WIDTH: f32 = 50.0;
const MARK_WIDTH: f32 = 12.0;
/// How faint the rows are while no fresh figures can arrive.
const STALE_OPACITY: f32 = 0.5;

/// Worst first.
pub struct Players<'a>(Vec<Row<'a>>);

struct Row<'a> {
    player: &'a Player,
    /// The relay has none for a player with no connection.
    lateness: Option<Lateness>,
    /// Their round trip and their backlog together.
    behind: Duration,
    own: bool,
}

impl<'a> Players<'a> {
    pub fn of(client: &'a Client<impl ?Sized>) -> Self {
        let (Some(header), Some(sight)) = (client.header(), client.dyn_sight()) else {
            return Self(Vec::new());
        };
        let mut by_seat = [None; 256];
        for &lateness in client.lateness() {
            by_seat[lateness.seat.index()] = Some(lateness);
        }
        let mut rows = Vec::from_iter(sight.roster().players().iter().map(|player| {
            let lateness = by_seat[player.seat.index()];
            let behind = lateness.map_or(Duration::ZERO, |lateness| {
                let backlog_ticks = lateness.backlog_ticks.saturating_sub(USUAL_BACKLOG_TICKS);
                delay(lateness) + header.duration_of(backlog_ticks.into())
            });
            Row { player, lateness, behind, own: client.seat() == Some(player.seat) }
        }));
        rows.sort_by_key(|row| Reverse((row.player.away, row.behind)));
        Self(rows)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Draws the worst rows that fit in `panel`, then the player's own and a count of the rest.
    pub fn draw(self, scene: &mut Scene, panel: Rect, fresh: bool) {
        let (mut rows, fitting) = (self.0, rows_in(panel.height));
        let shown = if rows.len() > fitting { fitting.saturating_sub(1) } else { rows.len() };
        if let Some(own) = rows.iter().position(|row| row.own).filter(|&own| own >= shown)
            && shown > 1
        {
            rows.swap(shown - 1, own);
        }
        let hidden = rows.split_off(shown);

        let heading = draw_panel(scene, panel, "PLAYERS");
        for (title, indent) in [("delay", BACKLOG_WIDTH), ("backlog", 0.0)] {
            let at = (heading.right() - indent, heading.centre().y);
            scene.text(title, at, TEXT, theme::MUTED).right_aligned();
        }
        scene.faded(if fresh { 1.0 } else { STALE_OPACITY }, |scene| {
            for (index, player) in rows.iter().enumerate() {
                player.draw(scene, row(panel, index));
            }
            if !hidden.is_empty() {
                draw_rest(scene, row(panel, shown), &hidden);
            }
        });
    }
}

impl Row<'_> {
    fn is_lagging(&self) -> bool {
        self.player.away || self.behind >= LAGGING
    }

    fn draw(&self, scene: &mut Scene, rect: Rect) {
        let ink = match (self.player.away, self.is_lagging()) {
            (true, _) => theme::DANGER,
            (false, true) => theme::WARNING,
            (false, false) => theme::TEXT,
        };
        let (mut x, y) = (rect.x, rect.centre().y);
        if self.own {
            let band = Rect { x: x - 5.0, width: rect.width + 10.0, ..rect };
            scene.rounded_rect(band, 4.0, theme::ACCENT.faded(0.14));
        }
        // Colour is not the only mark, so that colour-blind players see it too.
        if self.is_lagging() {
            scene.polygon([(x, y + 4.0), (x + 4.5, y - 4.0), (x + 9.0, y + 4.0)], ink);
            x += MARK_WIDTH;
        }
        let room = rect.right() - BACKLOG_WIDTH - DELAY_WIDTH - x;
        scene.text(&self.player.name, (x, y), TEXT, ink).max_width(room);

        let delay = match self.lateness {
            _ if self.player.away => "away".to_owned(),
            Some(lateness) => span(delay(lateness)),
            None => UNKNOWN.to_owned(),
        };
        let backlog = self.lateness.map_or(UNKNOWN.to_owned(), |it| it.backlog_ticks.to_string());
        scene.text(delay, (rect.right() - BACKLOG_WIDTH, y), TEXT, ink).right_aligned();
        let backlog = scene.text(backlog, (rect.right(), y), TEXT, ink);
        backlog.right_aligned().max_width(BACKLOG_WIDTH - 4.0);
    }
}

fn draw_rest(scene: &mut Scene, rect: Rect, hidden: &[Row]) {
    let (words, ink) = match hidden.iter().filter(|row| row.is_lagging()).count() {
        0 => (format!("{} more", hidden.len()), theme::MUTED),
        lagging => (format!("{} more, {lagging} lagging", hidden.len()), theme::WARNING),
    };
    scene.text(words, (rect.x, rect.centre().y), TEXT, ink).max_width(rect.width);
}

fn delay(lateness: Lateness) -> Duration {
    Duration::from_millis(lateness.round_trip_ms.into())
}
