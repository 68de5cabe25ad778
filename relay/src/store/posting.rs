//! A result as the webhook is sent it.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::record::{UnixTime, rfc3339};
use crate::MatchResult;

/// It is stored before it is first sent, so every repeat is the same.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Posting {
    /// Its `webhook-id`.
    pub id: String,
    /// Its JSON.
    pub body: String,
}

impl Posting {
    /// That of a result which was settled at `now`.
    pub fn of(result: &MatchResult, now: UnixTime) -> Self {
        let MatchResult { header, tick, outcome, players, vouched, .. } = result;
        let mut players = json!(players);
        for player in players.as_array_mut().into_iter().flatten() {
            player.as_object_mut().map(|player| player.remove("id"));
        }
        let data = json!({
            "room": header.room, "game": header.game, "tick": tick, "outcome": outcome,
            "players": players, "vouched": vouched.name(),
        });
        let body = json!({"type": "match.result", "timestamp": rfc3339(now), "data": data});
        Self { id: result.id(), body: body.to_string() }
    }
}
