//! `/rooms` and `/rooms/NAME`: the rooms in memory, and any one room, as JSON.

use bytes::Bytes;
use hyper::StatusCode;
use serde_json::{Value, json};
use tickwire_protocol::Line;
use tickwire_sim::Player;
use tokio::sync::Mutex;
use tokio::time::Instant;

use crate::hub::survey::Summary;
use crate::server::directory::Directory;
use crate::server::limits::{MAX_LISTED_ROOMS, MAX_ROOM_LIST_BYTES, ROOM_LIST_TIME};
use crate::server::requests::{Response, json_body, text};

/// The latest list and when it was made. However many ask, the rooms are asked only now and then.
#[derive(Default)]
pub struct Rooms(Mutex<Option<(Instant, Bytes)>>);

impl Rooms {
    /// `None` means that the relay is stopping.
    pub async fn list(&self, directory: &Directory) -> Option<Bytes> {
        let mut latest = self.0.lock().await;
        if latest.as_ref().is_none_or(|(made, _)| made.elapsed() >= ROOM_LIST_TIME) {
            let list = to_json(&directory.in_memory(MAX_LISTED_ROOMS).await?);
            *latest = Some((Instant::now(), list.into()));
        }
        latest.as_ref().map(|(_, list)| list.clone())
    }
}

/// What a client needs to know of a name before it asks for the room, even if that is only stored.
pub async fn one(name: &str, directory: &Directory) -> Response {
    let no_room = || text(StatusCode::NOT_FOUND, "No room has that name.");
    let Ok(room) = name.parse() else { return no_room() };
    let Some(summary) = directory.summary(&room).await else { return stopping() };
    let (game, rules, has_password) = match summary.filter(|summary| summary.is_held) {
        Some(Summary { header, has_password, .. }) => {
            (Some(header.game), Some(header.rules), has_password)
        }
        None => match directory.record(&room).await {
            Ok(record) => {
                let Some(holder) = record.as_ref().and_then(|record| record.holder()) else {
                    return no_room();
                };
                let (game, rules) = holder.origin.clone().map(|it| (it.game, it.rules)).unzip();
                (game, rules, holder.seal.is_some())
            }
            Err(_) => {
                return text(StatusCode::SERVICE_UNAVAILABLE, "The room cannot be read just now.");
            }
        },
    };
    let answer = json!({"room": room, "game": game, "rules": rules, "has_password": has_password});
    json_body(answer.to_string().into())
}

fn to_json(summaries: &[Summary]) -> String {
    let (mut rooms, mut bytes) = (Vec::new(), 0);
    for summary in summaries {
        if bytes < MAX_ROOM_LIST_BYTES || summary.is_standing {
            let room = room(summary).to_string();
            bytes += room.len();
            rooms.push(room);
        }
    }
    format!(r#"{{"rooms":[{}]}}"#, rooms.join(","))
}

/// Of a room with a password it shows no names, settings or seed.
fn room(summary: &Summary) -> Value {
    let Summary { header, has_password, .. } = summary;
    let player = |player: &Player| {
        let late = summary.lateness.iter().find(|late| late.seat == player.seat);
        json!({
            "seat": player.seat,
            "name": (!has_password).then_some(&player.name),
            "away": player.away,
            "delay_ms": late.map(|late| late.round_trip_ms),
            "backlog_ticks": late.map(|late| late.backlog_ticks),
        })
    };
    let line = serde_json::from_str::<Value>(&Line::Header(header.clone()).to_json());
    json!({
        "room": header.room,
        "game": header.game,
        "rules": header.rules,
        "rate": header.rate,
        "seats": header.seats,
        "standing": summary.is_standing,
        "has_password": has_password,
        "tick": summary.tick,
        "spectators": summary.spectators,
        "players": Vec::from_iter(summary.players.iter().map(player)),
        "header": line.ok().filter(|_| !has_password),
    })
}

pub fn stopping() -> Response {
    text(StatusCode::SERVICE_UNAVAILABLE, "The relay is stopping.")
}
