//! What the HTTP ports share: hyper's settings, and the usual responses.

use std::convert::Infallible;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::StatusCode;
use hyper::header::{self, HeaderName, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::limits::MAX_REQUEST_BYTES;

pub type Request = hyper::Request<hyper::body::Incoming>;
pub type Response = hyper::Response<BoxBody<Bytes, Infallible>>;

pub const NOT_HTTP: &str = "This is a Tickwire relay, and that was no HTTP request.";

/// A client has `time_limit` to send the head of each request.
pub fn server(time_limit: Duration) -> http1::Builder {
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(time_limit);
    builder.max_buf_size(MAX_REQUEST_BYTES).half_close(true);
    builder
}

/// Answers one request, and leaves the socket open. If `answer` gives `None`, nothing is sent.
pub async fn answer_one<'a>(
    socket: &mut TcpStream,
    time_limit: Duration,
    answer: &(dyn Fn(Request) -> BoxFuture<'a, Option<Response>> + Sync),
) -> Option<()> {
    let service = service_fn(|request| async move {
        answer(request).await.map(with_defaults).ok_or(std::fmt::Error)
    });
    // hyper writes to memory, since it shuts down the writer that it is given.
    let mut bytes = Vec::new();
    let io = TokioIo::new(tokio::io::join(&mut *socket, &mut bytes));
    match server(time_limit).keep_alive(false).serve_connection(io, service).await {
        Ok(()) => {}
        Err(error) if error.is_user() => return None,
        Err(_) => bytes = refusal(StatusCode::BAD_REQUEST, NOT_HTTP),
    }
    timeout(time_limit, socket.write_all(&bytes)).await.ok()?.ok()
}

/// A response for a connection that has made no request, which hyper cannot answer.
pub fn refusal(status: StatusCode, line: &str) -> Vec<u8> {
    format!("HTTP/1.1 {status}\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\n{line}\n")
        .into()
}

/// Adds the headers that keep a browser from guessing a response's type, and from caching it.
pub fn with_defaults(mut response: Response) -> Response {
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

/// The credentials in a request's `Authorization` header, if they are of this scheme.
pub fn credentials<'a>(request: &'a Request, scheme: &str) -> Option<&'a str> {
    let value = request.headers().get(header::AUTHORIZATION)?;
    let (given, credentials) = str::from_utf8(value.as_bytes()).ok()?.split_once(' ')?;
    given.eq_ignore_ascii_case(scheme).then_some(credentials)
}

/// Empty if it is missing or is not text.
pub fn header_text(request: &Request, name: HeaderName) -> &str {
    request.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

pub fn with(mut response: Response, name: HeaderName, value: &str) -> Response {
    response.headers_mut().extend(value.parse().ok().map(|value: HeaderValue| (name, value)));
    response
}

pub fn empty(status: StatusCode) -> Response {
    let mut response = Response::default();
    *response.status_mut() = status;
    response
}

pub fn body(status: StatusCode, content_type: &str, bytes: Bytes) -> Response {
    with(empty(status).map(|_| Full::new(bytes).boxed()), header::CONTENT_TYPE, content_type)
}

pub fn text(status: StatusCode, line: &str) -> Response {
    body(status, "text/plain; charset=utf-8", format!("{line}\n").into())
}

pub fn json_body(bytes: Bytes) -> Response {
    body(StatusCode::OK, "application/json", bytes)
}
