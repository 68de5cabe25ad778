//! One client's WebSocket. Each binary message is one message of the protocol.

use futures_util::{Sink, SinkExt, Stream, StreamExt};
use hyper::upgrade::Upgraded;
use hyper::{StatusCode, header};
use hyper_util::rt::TokioIo;
use tickwire_protocol::wire::limits::MAX_MESSAGE_TO_RELAY_BYTES;
use tokio::sync::mpsc::Sender;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};

use super::{Request, Response, empty, header_text, text, with};
use crate::Limits;
use crate::places::Source;
use crate::server::driver::{Input, next_connection_id};
use crate::server::limits::MAX_WEBSOCKET_BUFFER_BYTES;
use crate::server::outlet::{self, Drain};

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
    socket: TokioIo<Upgraded>,
    from: Source,
    limits: &Limits,
    inputs: Sender<Input>,
) -> Option<()> {
    let config = WebSocketConfig::default()
        .read_buffer_size(1024)
        .write_buffer_size(4096)
        .max_write_buffer_size(MAX_WEBSOCKET_BUFFER_BYTES)
        .max_frame_size(Some(MAX_MESSAGE_TO_RELAY_BYTES))
        .max_message_size(Some(MAX_MESSAGE_TO_RELAY_BYTES));
    let (sink, mut stream) =
        WebSocketStream::from_raw_socket(socket, Role::Server, Some(config)).await.split();
    let hello = tokio::time::timeout(limits.handshake_time, receive(&mut stream)).await.ok()??;
    let (id, (outlet, drain)) = (next_connection_id(), outlet::channel(limits.silence_time));
    inputs.send(Input::Connected(id, from.ip(), outlet, hello)).await.ok()?;

    let read = async {
        while let Some(message) = receive(&mut stream).await {
            inputs.send(Input::Message(id, message)).await.ok()?;
        }
        Some(())
    };
    let write = async {
        // Closing with unread input would reset the connection, and could lose the last words.
        if write(sink, &drain).await.is_ok() {
            std::future::pending::<()>().await;
        }
    };
    tokio::select! {
        _ = read => {}
        () = write => {}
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

async fn write(
    mut sink: impl Sink<Message, Error = Error> + Unpin,
    drain: &Drain,
) -> Result<(), Error> {
    while let Some(first) = drain.next().await {
        sink.feed(Message::Binary(first)).await?;
        while let Some(next) = drain.try_next() {
            sink.feed(Message::Binary(next)).await?;
        }
        sink.flush().await?;
    }
    sink.close().await
}
