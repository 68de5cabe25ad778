//! The little HTTP that the inspect port speaks, beside telnet: one GET, then a stream.

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::limits::{HELLO_TIME, MAX_REQUEST_BYTES};

pub struct Request {
    pub method: String,
    /// Without its query.
    pub path: String,
    pub host: Option<String>,
}

impl Request {
    /// Reads a request's head, of which `buffer` may hold the start, and leaves what follows it
    /// there. Anything else is answered with an error.
    pub async fn read(socket: &mut TcpStream, buffer: &mut Vec<u8>) -> Option<Self> {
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
        let request = tokio::time::timeout(HELLO_TIME, read).await.ok().flatten();
        if request.is_none() {
            refuse(socket).await;
        }
        request
    }

    fn parse(buffer: &mut Vec<u8>) -> Result<Option<Self>, httparse::Error> {
        let mut headers = [httparse::EMPTY_HEADER; 100];
        let mut parsed = httparse::Request::new(&mut headers);
        let httparse::Status::Complete(length) = parsed.parse(buffer)? else { return Ok(None) };
        let host = parsed.headers.iter().find(|header| header.name.eq_ignore_ascii_case("host"));
        let request = Self {
            method: parsed.method.unwrap_or_default().to_owned(),
            path: parsed
                .path
                .and_then(|path| path.split('?').next())
                .unwrap_or_default()
                .to_owned(),
            host: host.map(|host| String::from_utf8_lossy(host.value).into_owned()),
        };
        buffer.drain(..length);
        Ok(Some(request))
    }
}

/// The head of a response whose text runs until the connection closes.
pub fn text_head(status: &str) -> String {
    format!(
        "HTTP/1.1 {status}\r\nContent-Type: text/plain; charset=us-ascii\r\n\
         X-Content-Type-Options: nosniff\r\nCache-Control: no-store\r\nConnection: close\r\n\r\n"
    )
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
