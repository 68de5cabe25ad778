//! Rooms as the operator sees them: what is stored, overlaid with what is in memory.

use std::collections::BTreeMap;

use hyper::StatusCode;
use serde::Serialize;
use serde_json::{Value, json};
use tickwire_protocol::Label;
use tickwire_sim::{Name, Tick};

use super::refusal::Refusal;
use crate::hub::survey::Summary;
use crate::server::directory::Directory;
use crate::store::record::{Record, rfc3339};
use crate::store::survey::StoredRoom;

#[derive(Serialize)]
struct Listed {
    room: Label,
    state: State,
    game: Option<Label>,
    has_password: Option<bool>,
    standing: bool,
    tick: Option<Tick>,
    players: Vec<Name>,
    spectators: usize,
    played_s: u64,
    /// Only a survey knows it.
    stored_bytes: Option<u64>,
    stored_at: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    /// In this relay's memory.
    Open,
    Stored,
    Closed,
    Unreadable,
}

impl Listed {
    fn new(room: Label, state: State) -> Self {
        let (game, has_password, standing, tick, players, spectators) = Default::default();
        let (played_s, stored_bytes, stored_at) = Default::default();
        Self {
            room,
            state,
            game,
            has_password,
            standing,
            tick,
            players,
            spectators,
            played_s,
            stored_bytes,
            stored_at,
        }
    }

    fn stored(stored: StoredRoom) -> Self {
        Self {
            game: stored.game,
            has_password: Some(stored.has_password),
            tick: stored.tick,
            played_s: stored.played_ms / 1000,
            stored_bytes: Some(stored.bytes),
            stored_at: (stored.touched > 0).then(|| rfc3339(stored.touched)),
            ..Self::new(stored.room, if stored.is_closed { State::Closed } else { State::Stored })
        }
    }

    fn in_memory(stored: Option<Self>, summary: Summary) -> Self {
        Self {
            state: State::Open,
            game: Some(summary.header.game),
            has_password: Some(summary.has_password),
            standing: summary.is_standing,
            tick: Some(summary.tick),
            players: summary.players.into_iter().map(|player| player.name).collect(),
            spectators: summary.spectators,
            played_s: summary.played_ms / 1000,
            ..stored.unwrap_or_else(|| Self::new(summary.header.room, State::Open))
        }
    }
}

pub async fn all(directory: &Directory) -> Result<Value, Refusal> {
    let survey = directory.stored().await.map_err(Refusal::unavailable)?;
    let unreadable =
        survey.unreadable.into_iter().map(|(room, _)| Listed::new(room, State::Unreadable));
    let stored = survey.rooms.into_iter().map(Listed::stored).chain(unreadable);
    let mut rooms = BTreeMap::from_iter(stored.map(|listed| (listed.room.clone(), listed)));
    let summaries = directory.in_memory().await.ok_or_else(Refusal::stopping)?;
    for summary in summaries.into_iter().filter(|summary| summary.is_in_memory) {
        let listed = Listed::in_memory(rooms.remove(&summary.header.room), summary);
        rooms.insert(listed.room.clone(), listed);
    }
    Ok(json!({"rooms": Vec::from_iter(rooms.into_values())}))
}

/// The same for one room, with the saves that it can be restored to.
pub async fn one(room: &Label, directory: &Directory) -> Result<Value, Refusal> {
    let record = directory.record(room).await.map_err(Refusal::unavailable)?;
    let stored = record.as_ref().and_then(|record| StoredRoom::of(record, 0));
    let stored = stored.map(|stored| Listed { stored_bytes: None, ..Listed::stored(stored) });
    let listed = match directory.summary(room).await.ok_or_else(Refusal::stopping)? {
        Some(summary) => Listed::in_memory(stored, summary),
        None => stored.ok_or_else(|| {
            Refusal::new(StatusCode::NOT_FOUND, format!("there is no room {room}"))
        })?,
    };
    let mut answer = json!(listed);
    answer["saves"] = record.iter().flat_map(saves).collect();
    Ok(answer)
}

/// The latest first.
fn saves(record: &Record) -> Vec<Value> {
    let mut saves = Vec::new();
    for it in &record.matches {
        let state =
            match (record.current_match().is_some_and(|current| current.id == it.id), it.has_ended)
            {
                (true, _) => "current",
                (_, true) => "ended",
                (_, false) => "set aside",
            };
        let (game, rules) = it.origin.as_ref().map(|origin| (&origin.game, origin.rules)).unzip();
        saves.extend(it.saves.iter().map(|save| {
            json!({
                "save": save.number, "at": rfc3339(save.at), "tick": save.tick, "played_s": save.played_ms / 1000,
                "match": state, "game": game, "rules": rules, "has_password": it.seal.is_some(),
            })
        }));
    }
    saves.sort_by_key(|save| std::cmp::Reverse(save["save"].as_u64()));
    saves
}
