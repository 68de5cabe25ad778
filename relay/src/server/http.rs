//! The little HTTP that the inspect and metrics ports speak: one GET for each connection.

use std::time::Duration;

use base64::{Engine, engine::general_purpose::STANDARD};
use tickwire_protocol::Password;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::limits::MAX_REQUEST_BYTES;

pub struct Request {
    pub method: String,
    /// Without its query.
    pub path: String,
    pub host: Option<String>,
    /// From basic authentication, whatever the user's name.
    pub password: Option<Password>,
}

impl Request {
    /// Reads a request's head, of which `buffer` may hold the start, and leaves what follows it
    /// there. Anything else is answered with an error.
    pub async fn read(
        socket: &mut TcpStream,
        buffer: &mut Vec<u8>,
        patience: Duration,
    ) -> Option<Self> {
        let read = async {
            while buffer.len() <= MAX_REQUEST_BYTES {
                if let Some(request) = Self::parse(buffer).ok()? {
                    return Some(request);
                }
                buffer.reserve(1024);
                socket.read_buf(buffer).await.ok().filter(|count| *count > 0)?;
            }
            None
        };
        let request = tokio::time::timeout(patience, read).await.ok().flatten();
        if request.is_none() {
            refuse(socket).await;
        }
        request
    }

    fn parse(buffer: &mut Vec<u8>) -> Result<Option<Self>, httparse::Error> {
        let mut headers = [httparse::EMPTY_HEADER; 100];
        let mut parsed = httparse::Request::new(&mut headers);
        let httparse::Status::Complete(length) = parsed.parse(buffer)? else { return Ok(None) };
        let header =
            |name| parsed.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
        let request = Self {
            method: parsed.method.unwrap_or_default().to_owned(),
            path: parsed
                .path
                .and_then(|path| path.split('?').next())
                .unwrap_or_default()
                .to_owned(),
            host: header("host").map(|host| String::from_utf8_lossy(host.value).into_owned()),
            password: header("authorization").and_then(|header| password(header.value)),
        };
        buffer.drain(..length);
        Ok(Some(request))
    }
}

fn password(authorization: &[u8]) -> Option<Password> {
    let (scheme, coded) = str::from_utf8(authorization).ok()?.split_once(' ')?;
    let pair =
        STANDARD.decode(coded.trim()).ok().filter(|_| scheme.eq_ignore_ascii_case("basic"))?;
    str::from_utf8(&pair).ok()?.split_once(':')?.1.parse().ok()
}

/// The head of a response after which the connection closes. Each of `more` ends in CRLF.
pub fn head(status: &str, content_type: &str, more: &str) -> String {
    format!(
        "HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\n{more}\
         X-Content-Type-Options: nosniff\r\nCache-Control: no-store\r\nConnection: close\r\n\r\n"
    )
}

/// The same for text.
pub fn text_head(status: &str) -> String {
    let challenge =
        if status.starts_with("401") { "WWW-Authenticate: Basic realm=\"room\"\r\n" } else { "" };
    head(status, "text/plain; charset=us-ascii", challenge)
}

/// Answers what is no request.
pub async fn refuse(socket: &mut TcpStream) {
    let text = "This is a Tickwire relay, and that was no HTTP request.";
    respond(socket, "400 Bad Request", text).await;
}

/// Answers with one line of text.
pub async fn respond(socket: &mut TcpStream, status: &str, text: &str) {
    // The connection closes next whether or not this arrives.
    let _ = socket.write_all(format!("{}{text}\n", text_head(status)).as_bytes()).await;
}
