//! The operator's requests about people: kicks, bans and announcements.

use std::net::IpAddr;

use hyper::{Method, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};
use tickwire_protocol::{ChatText, Label};
use tickwire_sim::{AccountId, Invalid, PlayerId, Seat};

use super::refusal::Refusal;
use super::{bad_request, body};
use crate::bans::Banned;
use crate::places::Source;
use crate::server::ban_list::{Ban, BanChange};
use crate::server::directory::Directory;
use crate::server::requests::Request;
use crate::server::store::unix_time;
use crate::store::record::rfc3339;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Kick {
    /// Or an account.
    name: String,
    seat: Option<Seat>,
}

/// Names an account, a player's id, an address, or else somebody in a room.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct BanRequest {
    account: Option<AccountId>,
    player: Option<PlayerId>,
    address: Option<IpAddr>,
    room: Option<Label>,
    name: Option<String>,
    seat: Option<Seat>,
    /// Whether to ban the address of the one in the room too.
    with_address: bool,
    seconds: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Say {
    text: String,
}

fn conflict(why: Invalid) -> Refusal {
    Refusal::new(StatusCode::CONFLICT, why)
}

pub async fn kick(room: Label, request: Request, directory: &Directory) -> Result<Value, Refusal> {
    let Kick { name, seat } = body(request).await?;
    tracing::info!(%room, ?name, "the operator asks for a kick");
    let answer = json!({"kicked": name});
    let kicked = directory.with_hub(move |hub, now| hub.kick(&room, &name, seat, now)).await;
    kicked.ok_or_else(Refusal::stopping)?.map(|()| answer).map_err(conflict)
}

pub async fn say(
    room: Option<Label>,
    request: Request,
    directory: &Directory,
) -> Result<Value, Refusal> {
    let text: ChatText = body::<Say>(request).await?.text.parse().map_err(bad_request)?;
    let heard = directory.with_hub(move |hub, now| hub.say(room.as_ref(), &text, now)).await;
    Ok(json!({"heard_by": heard.ok_or_else(Refusal::stopping)?.map_err(conflict)?}))
}

/// `GET` lists the bans, `POST` adds one and `DELETE` lifts one.
pub async fn bans(request: Request, directory: &Directory) -> Result<Value, Refusal> {
    let change = match *request.method() {
        Method::GET => None,
        Method::DELETE => Some(BanChange::Remove(named(&body(request).await?)?)),
        _ => Some(BanChange::Add(new_bans(body(request).await?, directory).await?)),
    };
    change.iter().for_each(|_| tracing::info!("the operator asks for a change of the bans"));
    let listed = directory.bans(change).await.map_err(conflict)?.into_iter().map(|ban| {
        let mut listed = json!(ban);
        listed["until"] = json!(ban.until.map(rfc3339));
        listed
    });
    Ok(json!({"bans": Vec::from_iter(listed)}))
}

fn named(request: &BanRequest) -> Result<Banned, Refusal> {
    match (&request.account, request.player, request.address, &request.room) {
        (Some(account), None, None, None) => Ok(Banned::Account(account.clone())),
        (None, Some(id), None, None) => Ok(Banned::Player(id)),
        (None, None, Some(address), None) => Ok(Banned::Address(Source::of(address).ip())),
        _ => Err(bad_request("name one account, player or address")),
    }
}

async fn new_bans(request: BanRequest, directory: &Directory) -> Result<Vec<Ban>, Refusal> {
    let until = request.seconds.map(|seconds| unix_time().saturating_add(seconds));
    let (Some(room), Some(name), seat) = (request.room.clone(), request.name.clone(), request.seat)
    else {
        return Ok(vec![Ban { who: named(&request)?, name: None, until }]);
    };
    let found = directory.with_hub(move |hub, _| hub.identify(&room, &name, seat)).await;
    let (who, name, address) = found.ok_or_else(Refusal::stopping)?.map_err(conflict)?;
    if request.with_address && address.is_none() {
        return Err(conflict(Invalid::new("they are away, so their address is not known")));
    }
    let all =
        [who].into_iter().chain(address.filter(|_| request.with_address).map(Banned::Address));
    Ok(all.map(|who| Ban { who, name: name.clone(), until }).collect())
}
