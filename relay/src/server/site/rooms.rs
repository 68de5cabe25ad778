//! `/rooms/NAME`: any one room, as JSON.

use hyper::StatusCode;
use serde_json::json;

use crate::hub::survey::Summary;
use crate::server::directory::Directory;
use crate::server::requests::{Response, json_body, text};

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

pub fn stopping() -> Response {
    text(StatusCode::SERVICE_UNAVAILABLE, "The relay is stopping.")
}
