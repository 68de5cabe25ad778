//! `/rooms`: the listed rooms in the memory of this relay and of the others in its cluster.

use std::cmp::Reverse;
use std::sync::Arc;

use hyper::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tickwire_protocol::{Label, Line, RoomFilter};
use tickwire_sim::{Name, Player, Seat, Tick};
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::rooms::stopping;
use crate::hub::survey::Summary;
use crate::server::directory::Directory;
use crate::server::limits::{MAX_LISTED_ROOMS, MAX_ROOM_LIST_BYTES, ROOM_LIST_TIME};
use crate::server::requests::{Response, json_body, text};

/// Of a room with a password it shows no names, settings or seed.
#[derive(Serialize, Deserialize)]
pub struct Row {
    room: Label,
    game: Label,
    rules: u32,
    rate: u16,
    seats: u8,
    standing: bool,
    has_password: bool,
    locked: bool,
    tick: Tick,
    spectators: usize,
    players: Vec<Seated>,
    header: Option<Value>,
}

#[derive(Serialize, Deserialize)]
struct Seated {
    seat: Seat,
    name: Option<Name>,
    away: bool,
    delay_ms: Option<u16>,
    backlog_ticks: Option<u32>,
}

/// The latest rows and when they were made. However many ask, the rooms are asked only now and then.
#[derive(Default)]
pub struct List(Mutex<Option<(Instant, Arc<[Row]>)>>);

impl List {
    pub async fn answer(&self, query: &str, directory: &Directory) -> Response {
        let filter: RoomFilter = match serde_urlencoded::from_str(query) {
            Ok(filter) => filter,
            Err(why) => {
                return text(StatusCode::BAD_REQUEST, &format!("The filter is wrong: {why}."));
            }
        };
        let Some(rows) = self.rows(directory).await else { return stopping() };
        let search = filter.search.to_lowercase();
        let mut rows = Vec::from_iter(rows.iter().filter(|row| row.passes(&filter, &search)));
        let per_page =
            filter.per_page.map_or(MAX_LISTED_ROOMS, |it| it.get().min(MAX_LISTED_ROOMS));
        // The page opens on the standing room, so that is always on the first.
        if let Some(place) = rows.iter().position(|row| row.standing).filter(|it| *it >= per_page) {
            rows[per_page - 1..=place].rotate_right(1);
        }
        let (page, pages) =
            (filter.page.map_or(1, usize::from), rows.len().div_ceil(per_page).max(1));
        let shown = rows.chunks(per_page).nth(page - 1).unwrap_or_default();
        let head = json!({"total": rows.len(), "page": page, "pages": pages}).to_string();
        json_body(format!(r#"{{"rooms":{},{}"#, to_json(shown.iter().copied()), &head[1..]).into())
    }

    /// Busiest first. `None` means that the relay is stopping.
    async fn rows(&self, directory: &Directory) -> Option<Arc<[Row]>> {
        let mut latest = self.0.lock().await;
        if latest.as_ref().is_none_or(|(made, _)| made.elapsed() >= ROOM_LIST_TIME) {
            let (own, others) = tokio::join!(directory.in_memory(), directory.others_rooms());
            let (own, mut rows) = (own?, others?);
            for summary in own.iter().filter(|summary| !summary.header.unlisted) {
                match rows
                    .iter_mut()
                    .find(|row| summary.is_standing && row.room == summary.header.room)
                {
                    Some(elsewhere) => elsewhere.standing = true,
                    None => rows.push(Row::of(summary)),
                }
            }
            rows.sort_by_cached_key(|it| {
                (Reverse((it.players.len(), it.standing)), it.room.clone())
            });
            *latest = Some((Instant::now(), rows.into()));
        }
        latest.as_ref().map(|(_, rows)| rows.clone())
    }
}

impl Row {
    fn passes(&self, filter: &RoomFilter, search: &str) -> bool {
        let empty = usize::from(self.seats).saturating_sub(self.players.len());
        filter.game.as_ref().is_none_or(|game| *game == self.game)
            && filter.rules.is_none_or(|rules| rules == self.rules)
            && filter.has_password.is_none_or(|has| has == self.has_password)
            && usize::from(filter.free) <= if self.locked { 0 } else { empty }
            && self.room.as_str().to_lowercase().contains(search)
    }

    /// What to tell another relay of the cluster, whose standing room may be another.
    #[cfg(feature = "cluster")]
    pub async fn all_as_json(directory: &Directory) -> Option<String> {
        let mut own = directory.in_memory().await?;
        own.retain(|summary| summary.is_in_memory && !summary.header.unlisted);
        own.sort_by_key(|summary| Reverse(summary.players.len()));
        let rows = Vec::from_iter(own.iter().map(|it| Self { standing: false, ..Self::of(it) }));
        Some(to_json(rows.iter()))
    }

    fn of(summary: &Summary) -> Self {
        let Summary { ref header, has_password, .. } = *summary;
        let player = |player: &Player| {
            let late = summary.lateness.iter().find(|late| late.seat == player.seat);
            Seated {
                seat: player.seat,
                name: (!has_password).then(|| player.name.clone()),
                away: player.away,
                delay_ms: late.map(|late| late.round_trip_ms),
                backlog_ticks: late.map(|late| late.backlog_ticks),
            }
        };
        let line = serde_json::from_str(&Line::Header(header.clone()).to_json());
        Self {
            room: header.room.clone(),
            game: header.game.clone(),
            rules: header.rules,
            rate: header.rate,
            seats: header.seats,
            standing: summary.is_standing,
            has_password,
            locked: summary.is_locked,
            tick: summary.tick,
            spectators: summary.spectators,
            players: summary.players.iter().map(player).collect(),
            header: line.ok().filter(|_| !has_password),
        }
    }
}

/// Leaves out the rows that do not fit, but for the standing room's.
fn to_json<'a>(rows: impl Iterator<Item = &'a Row>) -> String {
    let mut bytes = 0;
    let texts = rows.filter_map(|row| {
        let text = serde_json::to_string(row).ok()?;
        bytes += text.len() + 1;
        (bytes <= MAX_ROOM_LIST_BYTES || row.standing).then_some(text)
    });
    format!("[{}]", Vec::from_iter(texts).join(","))
}
