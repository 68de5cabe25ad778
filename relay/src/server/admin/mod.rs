//! The operator's API. `docs/admin.md` lists its requests.

mod listing;
mod people;
mod refusal;

use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use http_body_util::{BodyExt, Limited};
use hyper::service::service_fn;
use hyper::{Method, StatusCode, header};
use hyper_util::rt::TokioIo;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tickwire_protocol::wire::Salt;
use tickwire_protocol::{Label, Password, Time};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;

use super::directory::Directory;
use super::limits::{ADMIN_ANSWER_TIME, HTTP_REUSE_TIME, MAX_ADMINS, MAX_WRONG_TOKENS};
use super::requests::{self, Request, Response, credentials, json_body, with};
use super::worker::{accept, stretch};
use crate::hub::rate_limiter::RateLimiter;
use crate::hub::survey::Census;
use crate::limits::MAX_REQUEST_BYTES;
use crate::places::{Place, Places, Source};
use crate::{Cause, Change, Declined, Limits};
use refusal::Refusal;

struct Api {
    token: Password,
    /// For the passwords that it sets.
    salt: Salt,
    directory: Directory,
    rate_limiter: Mutex<RateLimiter>,
    started: Instant,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Restore {
    save: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct NewPassword {
    password: String,
}

pub async fn serve(listener: TcpListener, token: Password, salt: Salt, directory: Directory) {
    let limits = Limits { wrong_passwords_per_minute: MAX_WRONG_TOKENS, ..Limits::default() };
    let rate_limiter = Mutex::new(RateLimiter::new(&limits));
    let api = Arc::new(Api { token, salt, directory, rate_limiter, started: Instant::now() });
    let serve = |socket: TcpStream, place: Place| {
        let api = api.clone();
        async move {
            let answer =
                async |request| Ok::<_, Infallible>(api.answer(request, place.source()).await);
            let served = requests::server(limits.handshake_time)
                .keep_alive(false)
                .serve_connection(TokioIo::new(socket), service_fn(answer));
            timeout(HTTP_REUSE_TIME, served).await.ok()?.ok()
        }
    };
    accept(listener, Places::new(MAX_ADMINS, MAX_ADMINS / 2), serve).await;
}

impl Api {
    async fn answer(&self, request: Request, from: Source) -> Response {
        let answered = async {
            self.authorize(&request, from)?;
            let late = "the store has not answered in time, and may still make the change";
            let routed = timeout(ADMIN_ANSWER_TIME, self.route(request)).await;
            routed.map_err(|_| Refusal::new(StatusCode::GATEWAY_TIMEOUT, late))?
        };
        let (status, body) = match answered.await {
            Ok(body) => (StatusCode::OK, body),
            Err(Refusal(status, why)) => (status, json!({"error": why})),
        };
        let mut response =
            with(json_body(format!("{body}\n").into()), header::CACHE_CONTROL, "no-store");
        *response.status_mut() = status;
        match status {
            StatusCode::UNAUTHORIZED => with(response, header::WWW_AUTHENTICATE, "Bearer"),
            _ => response,
        }
    }

    fn authorize(&self, request: &Request, from: Source) -> Result<(), Refusal> {
        let unauthorized = |why| Refusal::new(StatusCode::UNAUTHORIZED, why);
        let given = credentials(request, "bearer").ok_or_else(|| {
            unauthorized("send the admin token, as `Authorization: Bearer TOKEN`")
        })?;
        let is_right = given.parse().is_ok_and(|it: Password| it == self.token);
        let mut rate_limiter = self.rate_limiter.lock().expect("nothing panics while holding it");
        rate_limiter.judge(is_right, from, Time::ZERO + self.started.elapsed()).map_err(|why| {
            match why.cause() {
                Cause::Password => unauthorized("that is not the relay's admin token"),
                _ => Refusal::new(
                    StatusCode::TOO_MANY_REQUESTS,
                    "too many wrong tokens: try again in a minute",
                ),
            }
        })
    }

    /// `POST` starts it and `DELETE` ends it. The answer says what the relay still has.
    async fn drain(&self, method: Method) -> Result<Value, Refusal> {
        let drained = self.directory.with_hub(move |hub, now| {
            if method != Method::GET {
                tracing::warn!(draining = method == Method::POST, "the operator changes whether the relay drains");
                hub.drain(method == Method::POST);
            }
            let Census { rooms, players, spectators } = hub.census(now);
            json!({"draining": hub.is_draining(), "open_rooms": rooms, "players": players, "spectators": spectators})
        });
        drained.await.ok_or_else(Refusal::stopping)
    }

    async fn route(&self, request: Request) -> Result<Value, Refusal> {
        let (method, path) = (request.method().clone(), request.uri().path().to_owned());
        let no_such = || Refusal::new(StatusCode::NOT_FOUND, "the admin API has no such request");
        let (name, action) = match Vec::from_iter(path.trim_matches('/').split('/'))[..] {
            ["rooms"] if method == Method::GET => return listing::all(&self.directory).await,
            ["bans"] if [Method::GET, Method::POST, Method::DELETE].contains(&method) => {
                return people::bans(request, &self.directory).await;
            }
            ["say"] if method == Method::POST => {
                return people::say(None, request, &self.directory).await;
            }
            ["drain"] if [Method::GET, Method::POST, Method::DELETE].contains(&method) => {
                return self.drain(method).await;
            }
            ["rooms", name] => (name, ""),
            ["rooms", name, action] => (name, action),
            _ => return Err(no_such()),
        };
        let room: Label = name.parse().map_err(bad_request)?;
        let change = match (method, action) {
            (Method::GET, "") => return listing::one(&room, &self.directory).await,
            (Method::POST, "kick") => return people::kick(room, request, &self.directory).await,
            (Method::POST, "say") => {
                return people::say(Some(room), request, &self.directory).await;
            }
            (Method::POST, "close") => Change::Close,
            (Method::POST, "reset") => Change::Reset,
            (Method::POST, "restore") => Change::Restore(body::<Restore>(request).await?.save),
            (Method::PUT, "password") => {
                let NewPassword { password } = body(request).await?;
                let password = password.parse().map_err(bad_request)?;
                let seal = stretch(password, room.clone(), self.salt).await;
                Change::Password(Some(seal.ok_or_else(Refusal::stopping)?))
            }
            (Method::DELETE, "password") => Change::Password(None),
            _ => return Err(no_such()),
        };
        match self.directory.change(&room, change).await.ok_or_else(Refusal::stopping)? {
            Ok(()) => listing::one(&room, &self.directory).await,
            Err(Declined::Impossible(why)) => Err(Refusal::new(StatusCode::CONFLICT, why)),
            Err(Declined::Later(why)) => Err(Refusal::unavailable(why)),
        }
    }
}

fn bad_request(why: impl ToString) -> Refusal {
    Refusal::new(StatusCode::BAD_REQUEST, why)
}

/// An empty body is an empty object.
async fn body<T: DeserializeOwned + Default>(request: Request) -> Result<T, Refusal> {
    let bytes = Limited::new(request.into_body(), MAX_REQUEST_BYTES).collect().await;
    let bytes = bytes.map_err(bad_request)?.to_bytes();
    if bytes.is_empty() {
        Ok(T::default())
    } else {
        serde_json::from_slice(&bytes).map_err(bad_request)
    }
}
