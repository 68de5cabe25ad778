//! The inspect port: a room's stream as text, for telnet, nc, wget and curl.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tickwire_protocol::{Label, Line};
use tickwire_sim::Invalid;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::mpsc::Sender;
use tokio::sync::oneshot;

use super::driver::Input;
use super::http::{Request, respond, text_head};
use super::origins::{Host, Origins};
use super::outlet::Drain;

/// An HTTP client speaks at once. One that is silent for this long is a terminal.
const SILENCE: Duration = Duration::from_millis(200);
/// The shortest between two switches of room, each of which costs a snapshot.
const SWITCH_PAUSE: Duration = Duration::from_millis(200);
/// A terminal that has closed its side is sent a blank line after this long without any other.
const QUIET_UNTIL_PROBE: Duration = Duration::from_secs(2);

/// A room's stream so far, and its lines from now on.
pub struct Subscription {
    pub so_far: Vec<Line>,
    pub drain: Drain,
}

pub async fn serve(
    mut socket: TcpStream,
    origins: Arc<Origins>,
    inputs: Sender<Input>,
) -> Option<()> {
    let mut typed = Vec::with_capacity(64);
    let _silent = tokio::time::timeout(SILENCE, socket.read_buf(&mut typed)).await;
    if [&b"GET "[..], b"HEAD ", b"POST ", b"PUT "].iter().any(|method| typed.starts_with(method)) {
        serve_http(socket, typed, &origins, &inputs).await
    } else {
        serve_terminal(socket, &typed, &inputs).await
    }
}

async fn subscribe(inputs: &Sender<Input>, room: Option<Label>) -> Option<Subscription> {
    let (reply, subscription) = oneshot::channel();
    inputs.send(Input::Subscribe(room, reply)).await.ok()?;
    subscription.await.ok()
}

async fn serve_http(
    mut socket: TcpStream,
    mut buffer: Vec<u8>,
    origins: &Origins,
    inputs: &Sender<Input>,
) -> Option<()> {
    let request = Request::read(&mut socket, &mut buffer).await?;
    if request.method != "GET" {
        respond(&mut socket, "405 Method Not Allowed", "The inspect port only answers GET.").await;
        return None;
    }
    let port_is_on = socket.local_addr().ok()?.ip();
    if let Some(host) = &request.host
        && let Err(words) = origins.check_name(&Host::parse(host)?, port_is_on)
    {
        respond(&mut socket, "403 Forbidden", &words).await;
        return None;
    }
    let subscription = match request.path.trim_matches('/') {
        "" => subscribe(inputs, None).await,
        name => match name.parse() {
            Ok(room) => subscribe(inputs, Some(room)).await,
            Err(_) => None,
        },
    };
    let Some(mut subscription) = subscription else {
        respond(&mut socket, "404 Not Found", "No such room is open.").await;
        return None;
    };
    socket.write_all(text_head("200 OK").as_bytes()).await.ok()?;
    let (mut reader, mut writer) = socket.split();
    let hung_up = async { while reader.read(&mut [0; 256]).await.is_ok_and(|count| count > 0) {} };
    pour(&mut writer, &mut subscription, "\n", hung_up).await
}

async fn serve_terminal(mut socket: TcpStream, typed: &[u8], inputs: &Sender<Input>) -> Option<()> {
    let (mut reader, mut writer) = socket.split();
    let mut keyboard = Keyboard::default();
    let wanted = keyboard.type_in(typed);
    let mut subscription = subscribe(inputs, wanted.clone().and_then(Result::ok)).await;
    if subscription.is_none() || matches!(wanted, Some(Err(_))) {
        writer.write_all(NO_SUCH_ROOM.as_bytes()).await.ok()?;
        subscription = subscribe(inputs, None).await;
    }
    let mut current = subscription?;
    loop {
        let following = current.room();
        let entered = next_room(&mut reader, &mut keyboard);
        let Some(room) = pour(&mut writer, &mut current, "\r\n", entered).await? else { break };
        let other = match room {
            Ok(room) => subscribe(inputs, Some(room)).await,
            Err(_) => None,
        };
        current = match other {
            Some(other) => other,
            None => {
                // Followed by a header, these words read as a banner and do a capture no harm.
                writer.write_all(NO_SUCH_ROOM.as_bytes()).await.ok()?;
                subscribe(inputs, following).await?
            }
        };
    }
    // nc closes its side when its input ends, and goes on reading. Only a write tells it from a
    // reader who has gone, and who would otherwise hold a place for as long as the room is quiet.
    loop {
        let next = tokio::time::timeout(QUIET_UNTIL_PROBE, current.drain.next()).await;
        let line = next.unwrap_or(Some(Bytes::new()))?;
        tokio::select! {
            written = write_line(&mut writer, &line, "\r\n") => written.ok()?,
            () = current.drain.abandoned() => return None,
        }
    }
}

/// The next name that is entered. `None` means that no more will be.
async fn next_room(
    reader: &mut (impl AsyncRead + Unpin),
    keyboard: &mut Keyboard,
) -> Option<Result<Label, Invalid>> {
    loop {
        let mut keys = [0; 256];
        let count = reader.read(&mut keys).await.ok().filter(|count| *count > 0)?;
        if let Some(room) = keyboard.type_in(&keys[..count]) {
            tokio::time::sleep(SWITCH_PAUSE).await;
            return Some(room);
        }
    }
}

const NO_SUCH_ROOM: &str = "No such room is open.\r\n";

impl Subscription {
    fn room(&self) -> Option<Label> {
        match self.so_far.first() {
            Some(Line::Header(header)) => Some(header.room.clone()),
            _ => None,
        }
    }
}

/// Writes whole lines until `interruption` completes, and returns its result. `None` means that
/// the stream has ended, or that the reader has gone or fallen too far behind.
async fn pour<T>(
    writer: &mut (impl AsyncWrite + Unpin),
    Subscription { so_far, drain }: &mut Subscription,
    ending: &str,
    interruption: impl Future<Output = T>,
) -> Option<T> {
    let pouring = async {
        for line in std::mem::take(so_far) {
            write_line(writer, line.to_json().as_bytes(), ending).await.ok()?;
        }
        tokio::pin!(interruption);
        loop {
            tokio::select! {
                result = &mut interruption => return Some(result),
                line = drain.next() => write_line(writer, &line?, ending).await.ok()?,
            }
        }
    };
    tokio::select! {
        result = pouring => result,
        () = drain.abandoned() => None,
    }
}

async fn write_line(
    writer: &mut (impl AsyncWrite + Unpin),
    line: &[u8],
    ending: &str,
) -> io::Result<()> {
    writer.write_all(&[line, ending.as_bytes()].concat()).await
}

/// Picks room names out of what a terminal sends.
#[derive(Default)]
struct Keyboard {
    line: String,
    /// Bytes still to skip of a telnet command, such as the options that PuTTY offers.
    skip: u8,
}

impl Keyboard {
    /// The last name that `bytes` complete with Enter.
    fn type_in(&mut self, bytes: &[u8]) -> Option<Result<Label, Invalid>> {
        const COMMAND: u8 = 255;
        let mut entered = None;
        for &byte in bytes {
            match byte {
                _ if self.skip > 0 => self.skip -= 1,
                COMMAND => self.skip = 2,
                b'\r' | b'\n' if !self.line.is_empty() => {
                    entered = Some(std::mem::take(&mut self.line).trim().parse());
                }
                b'\x08' | b'\x7f' => drop(self.line.pop()),
                b' '.. if self.line.len() <= 2 * Label::MAX_CHARS => self.line.push(byte.into()),
                _ => {}
            }
        }
        entered
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_through_telnet_options_and_backspaces() {
        let mut keyboard = Keyboard::default();
        assert_eq!(keyboard.type_in(b"\xff\xfb\x1f\xff\xfb \xff\xfb'\r\nduex"), None);
        assert_eq!(keyboard.type_in(b"\x7fl\r\0"), Some("duel".parse()));
        assert!(keyboard.type_in(b"../x\n").unwrap().is_err());
    }
}
