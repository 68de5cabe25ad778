//! `/rooms`: the open rooms, as JSON.

use bytes::Bytes;
use serde_json::{Value, json};
use tickwire_protocol::Line;
use tickwire_sim::Player;
use tokio::sync::mpsc::WeakSender;
use tokio::sync::{Mutex, oneshot};
use tokio::time::Instant;

use crate::hub::survey::Summary;
use crate::server::driver::Input;
use crate::server::limits::{MAX_ROOM_LIST_BYTES, ROOM_LIST_TIME};

/// The latest list and when it was made. However many ask, the rooms are asked only now and then.
#[derive(Default)]
pub struct Rooms(Mutex<Option<(Instant, Bytes)>>);

impl Rooms {
    /// `None` means that the relay is stopping.
    pub async fn list(&self, inputs: &WeakSender<Input>) -> Option<Bytes> {
        let mut latest = self.0.lock().await;
        if latest.as_ref().is_none_or(|(made, _)| made.elapsed() >= ROOM_LIST_TIME) {
            let (reply, summaries) = oneshot::channel();
            inputs.upgrade()?.send(Input::Summarise(reply)).await.ok()?;
            let list = to_json(&summaries.await.ok()?);
            *latest = Some((Instant::now(), list.into()));
        }
        latest.as_ref().map(|(_, list)| list.clone())
    }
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
