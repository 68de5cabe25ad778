//! The clients' TCP port: the web client's files, a little JSON, and WebSocket.

pub mod connection;
mod files;
mod list;
mod rooms;
mod websocket;

use std::path::PathBuf;
use std::sync::Arc;

use hyper::{Method, StatusCode, header};
use serde_json::json;

use super::directory::Directory;
use super::origins::{Host, Origins};
use super::requests::{Request, Response, body, header_text, json_body, text, with};
#[cfg(feature = "webtransport")]
use super::secure::Secure;
use crate::Limits;
use files::Files;
use list::List;
pub use list::Row;
use rooms::stopping;

const ONE_ROOM: &str = "/rooms/";
const NO_CLIENT_PAGE: &str = include_str!("no_client.html");
/// That page has a style and nothing else.
const NO_CLIENT_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

pub struct Site {
    directory: Directory,
    origins: Arc<Origins>,
    limits: Limits,
    files: Option<Arc<Files>>,
    list: List,
    #[cfg(feature = "webtransport")]
    secure: Option<Secure>,
}

impl Site {
    pub fn new(
        directory: Directory,
        origins: Arc<Origins>,
        web: Option<PathBuf>,
        limits: Limits,
    ) -> Self {
        Self {
            directory,
            origins,
            limits,
            files: web.map(|folder| Arc::new(Files::new(folder))),
            list: List::default(),
            #[cfg(feature = "webtransport")]
            secure: None,
        }
    }

    #[cfg(feature = "webtransport")]
    pub fn secured(self, secure: Secure) -> Self {
        Self { secure: Some(secure), ..self }
    }

    async fn answer(&self, request: &Request) -> Response {
        if ![Method::GET, Method::HEAD].contains(request.method()) {
            let refusal = text(StatusCode::METHOD_NOT_ALLOWED, "A relay answers GET and HEAD.");
            return with(refusal, header::ALLOW, "GET, HEAD");
        }
        let is_upgrade = websocket::is_asked_for(request);
        if let (false, path @ ("/healthz" | "/readyz")) = (is_upgrade, request.uri().path()) {
            return match self.directory.with_hub(|hub, _| hub.is_draining()).await {
                Some(true) if path == "/readyz" => {
                    text(StatusCode::SERVICE_UNAVAILABLE, "The relay is draining.")
                }
                Some(_) => text(StatusCode::OK, "ok"),
                None => stopping(),
            };
        }
        let Some(host) = Host::parse(header_text(request, header::HOST)) else {
            return text(StatusCode::BAD_REQUEST, "The request names no host.");
        };
        let has_origin = request.headers().contains_key(header::ORIGIN);
        let origin = has_origin.then(|| header_text(request, header::ORIGIN));
        // A WebSocket with no origin is no browser's, and may call the relay what it likes.
        if (has_origin || !is_upgrade)
            && let Err(words) = self.origins.check_request(origin, &host)
        {
            return text(StatusCode::FORBIDDEN, &words);
        }
        let response = match request.uri().path() {
            _ if is_upgrade => return websocket::accept(request),
            "/rooms" => {
                self.list.answer(request.uri().query().unwrap_or(""), &self.directory).await
            }
            "/transport" => json_body(self.transport().to_string().into()),
            path if path.starts_with(ONE_ROOM) => {
                rooms::one(&path[ONE_ROOM.len()..], &self.directory).await
            }
            path => self.file(path, request, &host).await,
        };
        let response = with(response, header::VARY, "Origin, Accept-Encoding");
        match origin {
            Some(origin) => with(response, header::ACCESS_CONTROL_ALLOW_ORIGIN, origin),
            None => response,
        }
    }

    async fn file(&self, path: &str, request: &Request, host: &Host) -> Response {
        let name = if path == "/" { "index.html" } else { path.strip_prefix('/').unwrap_or("") };
        let found = match &self.files {
            Some(files) => files.answer(name, request).await,
            None => None,
        };
        match found {
            Some(response) => with(response, header::CONTENT_SECURITY_POLICY, &self.policy(host)),
            None if name == "index.html" => {
                let page = NO_CLIENT_PAGE.replace("{host}", &host.to_string());
                let page = body(StatusCode::OK, "text/html; charset=utf-8", page.into());
                with(page, header::CONTENT_SECURITY_POLICY, NO_CLIENT_POLICY)
            }
            None => text(StatusCode::NOT_FOUND, "The relay has no such file."),
        }
    }

    /// What the page may load and connect to. `'self'` covers WebSocket. A site that could put the
    /// page in a frame could open rooms through it, so only those that are allowed may.
    fn policy(&self, host: &Host) -> String {
        let framers: String = self.origins.allowed().map(|origin| format!(" {origin}")).collect();
        let mut policy = format!(
            "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data:; \
             object-src 'none'; base-uri 'none'; form-action 'none'; \
             frame-ancestors 'self'{framers}; connect-src 'self'",
        );
        // The room may move to a relay that has not even started yet.
        if self.origins.is_in_cluster() {
            return policy + " http: https: ws: wss:";
        }
        if let Some(port) = self.webtransport_port() {
            for host in [host].into_iter().chain(self.origins.public_host()) {
                // A policy has no way to name an IPv6 address.
                let name = if host.name.starts_with('[') { "*" } else { &host.name };
                policy += &format!(" https://{name}:{port}");
            }
        }
        policy
    }

    fn webtransport_port(&self) -> Option<u16> {
        #[cfg(feature = "webtransport")]
        if let Some(secure) = &self.secure {
            return Some(secure.port);
        }
        None
    }

    fn transport(&self) -> serde_json::Value {
        #[cfg(feature = "webtransport")]
        if let Some(secure) = &self.secure {
            return json!({"port": secure.port, "hashes": secure.hashes()});
        }
        json!({})
    }
}
