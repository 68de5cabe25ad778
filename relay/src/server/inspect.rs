//! The inspect port: a room's stream as text, for telnet, nc, wget and curl.

use std::io;
use std::net::IpAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use base64::{Engine, engine::general_purpose::STANDARD};
use bytes::Bytes;
use http_body_util::{BodyExt, StreamBody};
use hyper::{Method, StatusCode, Version, header};
use tickwire_protocol::{Label, Password};
use tickwire_sim::Invalid;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc::{Sender, WeakSender};
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::inputs::Input;
use super::origins::{Host, Origins};
use super::reader_queue::Subscription;
use super::requests::{Request, Response, answer_one, credentials, header_text, text, with};
use super::worker::{accept, stretch};
use crate::hub::survey::{Reader, Withheld};
use crate::limits::MAX_INSPECT_READERS;
use crate::places::Places;

/// An HTTP client speaks at once, or after TCP has resent a lost request, which takes over 200 ms.
/// One that is silent for this long is a terminal.
const SILENCE: Duration = Duration::from_millis(600);
/// The shortest between two switches of room, each of which costs a snapshot.
const SWITCH_PAUSE: Duration = Duration::from_millis(200);
/// A terminal that has closed its side is sent a blank line after this long without any other.
const QUIET_UNTIL_PROBE: Duration = Duration::from_secs(2);

/// How long a terminal that is being shown nothing has to name a room.
const TYPING_TIME: Duration = Duration::from_secs(60);

static STRETCHING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

/// What every reader of one port has in common.
pub struct Port {
    pub origins: Arc<Origins>,
    pub handshake_time: Duration,
}

/// A room, or with `None` the busiest, and its password.
type Choice = (Option<Label>, Option<Password>);

pub async fn accept_readers(listener: TcpListener, port: Port, inputs: WeakSender<Input>) {
    let port = Arc::new(port);
    let task = |socket, place| {
        let (inputs, port) = (inputs.upgrade(), port.clone());
        async move { (serve(&port, socket, &inputs?).await, place).0 }
    };
    accept(listener, Places::new(MAX_INSPECT_READERS, MAX_INSPECT_READERS / 4), task).await;
}

async fn serve(port: &Port, mut socket: TcpStream, inputs: &Sender<Input>) -> Option<()> {
    let mut start = [0; 64];
    let peeked = timeout(SILENCE, socket.peek(&mut start)).await;
    let typed = &mut start[..peeked.unwrap_or(Ok(0)).ok()?];
    let from = socket.peer_addr().ok()?.ip();
    if [&b"GET "[..], b"HEAD ", b"POST ", b"PUT "].iter().any(|method| typed.starts_with(method)) {
        serve_http(port, inputs, socket, from).await
    } else {
        socket.read_exact(typed).await.ok()?;
        serve_terminal(inputs, socket, from, typed).await
    }
}

/// `None` means that the relay is stopping.
async fn subscribe(
    inputs: &Sender<Input>,
    choice: Result<Choice, Invalid>,
    from: IpAddr,
) -> Option<Result<Subscription, Withheld>> {
    let Ok((room, password)) = choice else { return Some(Err(Withheld::NoSuchRoom)) };
    let ask = async |room, seal| {
        let (reader, (reply, subscription)) =
            (Reader { room, password: password.clone(), seal, from }, oneshot::channel());
        inputs.send(Input::Subscribe(reader, reply)).await.ok()?;
        subscription.await.ok()
    };
    let Some(password) = &password else { return ask(room, None).await };
    // One at a time, so that a guesser's next password is turned away before it is stretched.
    let _turn = STRETCHING.lock().await;
    match ask(room, None).await? {
        Err(Withheld::Unstretched(room, salt)) => {
            let seal = stretch(password.clone(), room.clone(), salt).await?;
            ask(Some(room), Some(seal)).await
        }
        answer => Some(answer),
    }
}

async fn serve_http(
    port: &Port,
    inputs: &Sender<Input>,
    mut socket: TcpStream,
    from: IpAddr,
) -> Option<()> {
    let (port_is_on, granted) = (socket.local_addr().ok()?.ip(), OnceLock::new());
    let answer = async |request: Request| {
        if request.method() != Method::GET {
            return Some(text(
                StatusCode::METHOD_NOT_ALLOWED,
                "The inspect port only answers GET.",
            ));
        }
        if request.headers().contains_key(header::HOST)
            && let host = Host::parse(header_text(&request, header::HOST))?
            && let Err(words) = port.origins.check_name(&host, port_is_on)
        {
            return Some(text(StatusCode::FORBIDDEN, &words));
        }
        let name = Some(request.uri().path().trim_matches('/')).filter(|name| !name.is_empty());
        let choice = name.map(str::parse).transpose().map(|room| (room, password(&request)));
        Some(match subscribe(inputs, choice, from).await? {
            Ok(subscription) => {
                granted.get_or_init(|| subscription);
                stream_head()
            }
            Err(Withheld::NoSuchRoom) => text(StatusCode::NOT_FOUND, NO_SUCH_ROOM),
            Err(Withheld::TooManyGuesses) => text(StatusCode::TOO_MANY_REQUESTS, TOO_MANY_GUESSES),
            Err(Withheld::Password | Withheld::Unstretched(..)) => {
                let words = "The room has a password: give it with any user name.";
                let response = text(StatusCode::UNAUTHORIZED, words);
                with(response, header::WWW_AUTHENTICATE, r#"Basic realm="room""#)
            }
        })
    };
    answer_one(&mut socket, port.handshake_time, &|request| Box::pin(answer(request))).await?;
    let (mut reader, mut writer) = socket.split();
    let hung_up = async { while reader.read(&mut [0; 256]).await.is_ok_and(|count| count > 0) {} };
    write_stream(&mut writer, &mut granted.into_inner()?, "\n", hung_up).await
}

/// In HTTP/1.0 a body of unknown length is not chunked, so the lines can follow as they are.
fn stream_head() -> Response {
    let mut response = Response::new(StreamBody::new(futures_util::stream::empty()).boxed());
    *response.version_mut() = Version::HTTP_10;
    with(response, header::CONTENT_TYPE, "text/plain; charset=us-ascii")
}

/// The password of basic authentication, whatever the user's name.
fn password(request: &Request) -> Option<Password> {
    let pair = STANDARD.decode(credentials(request, "basic")?.trim()).ok()?;
    str::from_utf8(&pair).ok()?.split_once(':')?.1.parse().ok()
}

async fn serve_terminal(
    inputs: &Sender<Input>,
    mut socket: TcpStream,
    from: IpAddr,
    typed: &[u8],
) -> Option<()> {
    let (mut reader, mut writer) = socket.split();
    let mut keyboard = Keyboard::default();
    // What is shown if the room that was typed cannot be.
    let mut fallback = Some((None, None));
    let mut choice =
        keyboard.type_in(typed).unwrap_or_else(|| Ok(fallback.take().unwrap_or_default()));
    let current = loop {
        match subscribe(inputs, choice.clone(), from).await? {
            Ok(mut current) => {
                fallback = choice.ok().map(|(_, password)| (current.room(), password));
                let entered = next_room(&mut reader, &mut keyboard);
                let Some(next) = write_stream(&mut writer, &mut current, "\r\n", entered).await?
                else {
                    break current;
                };
                choice = next;
            }
            Err(withheld) => {
                let words = match withheld {
                    Withheld::NoSuchRoom => NO_SUCH_ROOM,
                    Withheld::Password | Withheld::Unstretched(..) => {
                        "The room has a password: type its name, a space and the password."
                    }
                    Withheld::TooManyGuesses => TOO_MANY_GUESSES,
                };
                // Followed by a header, these words read as a banner and do a capture no harm.
                timeout(TYPING_TIME, write_line(&mut writer, words.as_bytes(), "\r\n"))
                    .await
                    .ok()?
                    .ok()?;
                choice = match fallback.take() {
                    Some(earlier) => Ok(earlier),
                    None => {
                        timeout(TYPING_TIME, next_room(&mut reader, &mut keyboard)).await.ok()??
                    }
                };
            }
        }
    };
    // nc closes its side when its input ends, and goes on reading. Only a write tells it from a
    // reader who has gone, and who would otherwise hold a place for as long as the room is quiet.
    loop {
        let next = tokio::time::timeout(QUIET_UNTIL_PROBE, current.lines.next()).await;
        let line = next.unwrap_or(Some(Bytes::new()))?;
        tokio::select! {
            written = write_line(&mut writer, &line, "\r\n") => written.ok()?,
            () = current.lines.abandoned() => return None,
        }
    }
}

/// The next name that is entered. `None` means that no more will be.
async fn next_room(
    reader: &mut (impl AsyncRead + Unpin),
    keyboard: &mut Keyboard,
) -> Option<Result<Choice, Invalid>> {
    loop {
        let mut keys = [0; 256];
        let count = reader.read(&mut keys).await.ok().filter(|count| *count > 0)?;
        if let Some(room) = keyboard.type_in(&keys[..count]) {
            tokio::time::sleep(SWITCH_PAUSE).await;
            return Some(room);
        }
    }
}

const NO_SUCH_ROOM: &str = "No such room is open.";
const TOO_MANY_GUESSES: &str =
    "Too many wrong passwords have come from this address: try again in a minute.";

/// Writes whole lines until `interruption` completes, and returns its result. `None` means that
/// the stream has ended, or that the reader has gone or fallen too far behind.
async fn write_stream<T>(
    writer: &mut (impl AsyncWrite + Unpin),
    Subscription { so_far, lines }: &mut Subscription,
    ending: &str,
    interruption: impl Future<Output = T>,
) -> Option<T> {
    let writing = async {
        for line in std::mem::take(so_far) {
            write_line(writer, line.to_json().as_bytes(), ending).await.ok()?;
        }
        tokio::pin!(interruption);
        loop {
            tokio::select! {
                result = &mut interruption => return Some(result),
                line = lines.next() => write_line(writer, &line?, ending).await.ok()?,
            }
        }
    };
    tokio::select! {
        result = writing => result,
        () = lines.abandoned() => None,
    }
}

async fn write_line(
    writer: &mut (impl AsyncWrite + Unpin),
    line: &[u8],
    ending: &str,
) -> io::Result<()> {
    writer.write_all(&[line, ending.as_bytes()].concat()).await
}

/// Picks room names and passwords out of what a terminal sends.
#[derive(Default)]
struct Keyboard {
    line: Vec<u8>,
    /// Bytes still to skip of a telnet command, such as the options that PuTTY offers.
    skip: u8,
}

impl Keyboard {
    /// The last line that `bytes` complete with Enter.
    fn type_in(&mut self, bytes: &[u8]) -> Option<Result<Choice, Invalid>> {
        const MAX_BYTES: usize = 2 * Label::MAX_CHARS + 4 * Password::MAX_CHARS;
        const COMMAND: u8 = 255;
        let mut entered = None;
        for &byte in bytes {
            match byte {
                _ if self.skip > 0 => self.skip -= 1,
                COMMAND => self.skip = 2,
                b'\r' | b'\n' if !self.line.is_empty() => {
                    entered = Some(read_choice(&String::from_utf8_lossy(&std::mem::take(
                        &mut self.line,
                    ))));
                }
                b'\x08' | b'\x7f' => drop(self.line.pop()),
                b' '.. if self.line.len() <= MAX_BYTES => self.line.push(byte),
                _ => {}
            }
        }
        entered
    }
}

fn read_choice(line: &str) -> Result<Choice, Invalid> {
    let line = line.trim_start();
    let (room, password) = line.split_once(' ').unwrap_or((line, ""));
    Ok((Some(room.parse()?), password.parse().ok()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_through_telnet_options_and_backspaces() {
        let mut keyboard = Keyboard::default();
        assert_eq!(keyboard.type_in(b"\xff\xfb\x1f\xff\xfb \xff\xfb'\r\nduex"), None);
        assert_eq!(keyboard.type_in(b"\x7fl\r\0"), Some(Ok(("duel".parse().ok(), None))));
        assert_eq!(
            keyboard.type_in("den \u{e9} b\n".as_bytes()),
            Some(Ok(("den".parse().ok(), "\u{e9} b".parse().ok())))
        );
        assert!(keyboard.type_in(b"../x\n").unwrap().is_err());
    }
}
