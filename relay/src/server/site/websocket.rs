//! One client's WebSocket. Each binary message is one message of the protocol.

use futures_util::{Sink, SinkExt, Stream, StreamExt};
use tickwire_protocol::wire::limits::MAX_MESSAGE_TO_RELAY_BYTES;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::sync::mpsc::Sender;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};

use super::driver::Input;
use super::http::{Request, respond};
use super::outlet::{self, Drain};
use crate::ConnectionId;
use crate::limits::HELLO_TIME;

pub async fn serve(socket: TcpStream, id: ConnectionId, inputs: Sender<Input>) -> Option<()> {
    let (sink, mut stream) = upgrade(socket).await?.split();
    let hello = tokio::time::timeout(HELLO_TIME, receive(&mut stream)).await.ok()??;
    let (outlet, drain) = outlet::channel();
    inputs.send(Input::Connected(id, outlet, hello)).await.ok()?;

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

async fn upgrade(mut socket: TcpStream) -> Option<WebSocketStream<TcpStream>> {
    let mut early = Vec::new();
    let request = Request::read(&mut socket, &mut early).await?;
    let Some(key) = request.header("sec-websocket-key") else {
        let text = "This is a Tickwire relay. Play on it with: tickwire play --connect HOST:PORT";
        respond(&mut socket, "426 Upgrade Required", text).await;
        return None;
    };
    // Otherwise any page that a player visits could use a relay on their own machine or network.
    let foreign =
        |origin: &str| origin.split_once("://").map(|(_, host)| host) != request.header("host");
    if request.header("origin").is_some_and(foreign) {
        respond(&mut socket, "403 Forbidden", "Pages from other origins cannot use this relay.")
            .await;
        return None;
    }
    let response = format!(
        "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\
         Sec-WebSocket-Accept: {}\r\n\r\n",
        derive_accept_key(key.as_bytes())
    );
    socket.write_all(response.as_bytes()).await.ok()?;
    let config = WebSocketConfig::default()
        .read_buffer_size(1024)
        .write_buffer_size(4096)
        .max_frame_size(Some(MAX_MESSAGE_TO_RELAY_BYTES))
        .max_message_size(Some(MAX_MESSAGE_TO_RELAY_BYTES));
    Some(WebSocketStream::from_partially_read(socket, early, Role::Server, Some(config)).await)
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
