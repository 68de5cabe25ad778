//! One client's WebSocket. Each binary message is one message of the protocol.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Weak};
use std::task::{Context, Poll};

use futures_util::{Stream, StreamExt};
use hyper::{StatusCode, header};
use tickwire_protocol::wire::limits::MAX_MESSAGE_TO_RELAY_BYTES;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::tcp::OwnedWriteHalf;
use tokio::sync::mpsc::Sender;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};

use super::{Request, Response, empty, header_text, text, with};
use crate::Limits;
use crate::places::Source;
use crate::server::driver::{Input, next_connection_id};
use crate::server::outlet::{self, Drain};

/// A frame that closes the connection, and gives no reason.
const CLOSE: [u8; 2] = [0x88, 0];

/// The way out.
pub enum Writer {
    Plain(Arc<OwnedWriteHalf>),
    Encrypted(Box<dyn AsyncWrite + Send + Unpin>),
}

pub fn is_asked_for(request: &Request) -> bool {
    request.headers().contains_key(header::SEC_WEBSOCKET_KEY)
}

pub fn accept(request: &Request) -> Response {
    if !header_text(request, header::UPGRADE).eq_ignore_ascii_case("websocket") {
        let words =
            "A WebSocket needs its Upgrade and Connection headers: let the proxy pass them.";
        return text(StatusCode::BAD_REQUEST, words);
    }
    let key = derive_accept_key(header_text(request, header::SEC_WEBSOCKET_KEY).as_bytes());
    let response = with(empty(StatusCode::SWITCHING_PROTOCOLS), header::UPGRADE, "websocket");
    with(with(response, header::CONNECTION, "Upgrade"), header::SEC_WEBSOCKET_ACCEPT, &key)
}

pub async fn serve(
    (reader, writer): (Box<dyn AsyncRead + Send + Unpin>, Writer),
    from: Source,
    limits: &Limits,
    inputs: Sender<Input>,
) -> Option<()> {
    let config = WebSocketConfig::default()
        .read_buffer_size(512)
        .write_buffer_size(0)
        .max_frame_size(Some(MAX_MESSAGE_TO_RELAY_BYTES))
        .max_message_size(Some(MAX_MESSAGE_TO_RELAY_BYTES));
    let (id, (outlet, drain)) = (next_connection_id(), outlet::channel(limits.silence_time));
    let socket = tokio::io::join(reader, Replies(drain.clone()));
    let mut stream = WebSocketStream::from_raw_socket(socket, Role::Server, Some(config)).await;
    let hello = tokio::time::timeout(limits.handshake_time, receive(&mut stream)).await.ok()??;
    inputs.send(Input::Connected(id, from.ip(), outlet, hello)).await.ok()?;

    let read = async {
        while let Some(message) = receive(&mut stream).await {
            inputs.send(Input::Message(id, message)).await.map_err(io::Error::other)?;
        }
        inputs.send(Input::Disconnected(id)).await.map_err(io::Error::other)
    };
    // It waits for both, since closing with unread input would reset the connection, and could
    // lose the last words.
    tokio::select! {
        _ = futures_util::future::try_join(read, write(writer, &drain)) => {}
        () = drain.abandoned() => {}
    }
    inputs.send(Input::Disconnected(id)).await.ok()
}

/// The next message. Text is passed on too, so that its sender is told what is wrong.
async fn receive(
    stream: &mut (impl Stream<Item = Result<Message, Error>> + Unpin),
) -> Option<bytes::Bytes> {
    loop {
        if let message @ (Message::Binary(_) | Message::Text(_)) = stream.next().await?.ok()? {
            return Some(message.into_data());
        }
    }
}

async fn write(mut writer: Writer, drain: &Drain) -> io::Result<()> {
    let shortcut = match &writer {
        Writer::Plain(socket) => Arc::downgrade(socket),
        Writer::Encrypted(_) => Weak::new(),
    };
    while let Some(frames) = drain.next_frames(&shortcut).await {
        writer.write(&frames).await?;
    }
    writer.write(&CLOSE).await
}

impl Writer {
    async fn write(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Encrypted(socket) => socket.write_all(bytes).await.and(socket.flush().await),
            Self::Plain(socket) => {
                while !bytes.is_empty() {
                    socket.writable().await?;
                    match socket.try_write(bytes) {
                        Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                        written => bytes = &bytes[written?..],
                    }
                }
                Ok(())
            }
        }
    }
}

/// Takes the frames with which the reader answers pings. Closing is left to [`write()`].
struct Replies(Drain);

impl AsyncWrite for Replies {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context, frames: &[u8]) -> Poll<io::Result<usize>> {
        let is_taken = frames.starts_with(&CLOSE[..1]) || self.0.push_frames(frames);
        Poll::Ready(if is_taken {
            Ok(frames.len())
        } else {
            Err(io::ErrorKind::OutOfMemory.into())
        })
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
