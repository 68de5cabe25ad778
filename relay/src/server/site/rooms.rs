//! `/rooms`: the open rooms, as JSON.

use bytes::Bytes;
use serde_json::{Value, json};
use tickwire_protocol::Line;
use tokio::sync::mpsc::WeakSender;
use tokio::sync::{Mutex, oneshot};
use tokio::time::Instant;

use crate::server::driver::Input;
use crate::server::limits::{MAX_ROOM_LIST_BYTES, ROOM_LIST_TIME};
use crate::summary::Summary;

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
        if bytes < MAX_ROOM_LIST_BYTES || summary.standing {
            let room = room(summary).to_string();
            bytes += room.len();
            rooms.push(room);
        }
    }
    format!(r#"{{"rooms":[{}]}}"#, rooms.join(","))
}

fn room(Summary { header, standing, spectators, players }: &Summary) -> Value {
    let players = players.iter().map(|player| json!({"seat": player.seat, "name": player.name}));
    json!({
        "room": header.room,
        "game": header.game,
        "rules": header.rules,
        "rate": header.rate,
        "seats": header.seats,
        "standing": standing,
        "spectators": spectators,
        "players": Vec::from_iter(players),
        "header": serde_json::from_str::<Value>(&Line::Header(header.clone()).to_json()).ok(),
    })
}
