//! One connection to the clients' TCP port: perhaps TLS, then requests, then perhaps a WebSocket.

use std::any::Any;
use std::convert::Infallible;
use std::pin::pin;
use std::sync::{Arc, OnceLock};

use hyper::StatusCode;
use hyper::service::service_fn;
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::Site;
use crate::places::{Place, Source};
use crate::server::inputs::Input;
use crate::server::limits::HTTP_REUSE_TIME;
use crate::server::requests::{self, NOT_HTTP, Request, refusal, with_defaults};
use crate::server::websockets::{self, Opened};

/// With TLS or without. It is boxed so that hyper is compiled once.
trait Stream: Any + AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: Any + AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

pub async fn serve(site: Arc<Site>, mut socket: TcpStream, place: Place) -> Option<()> {
    let time_limit = site.limits.handshake_time;
    let mut first = [0];
    timeout(time_limit, socket.peek(&mut first)).await.ok()?.ok()?;
    if first[0].is_ascii_uppercase() {
        return serve_http(&site, Box::new(socket), place).await;
    }
    #[cfg(feature = "webtransport")]
    if let Some(tls) = site.secure.as_ref().and_then(|secure| secure.tls.as_ref()) {
        let socket = timeout(time_limit, tls.accept(socket)).await.ok()?.ok()?;
        return serve_http(&site, Box::new(socket), place).await;
    }
    socket.write_all(&refusal(StatusCode::BAD_REQUEST, NOT_HTTP)).await.ok()?;
    // Closing with unread input would reset the connection, and could lose that answer.
    socket.shutdown().await.ok()?;
    timeout(time_limit, tokio::io::copy(&mut socket, &mut tokio::io::sink())).await.ok().map(drop)
}

async fn serve_http(site: &Site, socket: Box<dyn Stream>, mut place: Place) -> Option<()> {
    let upgrade = OnceLock::new();
    let upgrade_slot = &upgrade;
    let answer = |request: Request| async move {
        let response = with_defaults(site.answer(&request).await);
        if response.status() == StatusCode::SWITCHING_PROTOCOLS {
            upgrade_slot.get_or_init(|| (forwarded_for(&request), hyper::upgrade::on(request)));
        }
        Ok::<_, Infallible>(response)
    };
    {
        let mut requests = pin!(
            requests::server(site.limits.handshake_time)
                .serve_connection(TokioIo::new(socket), service_fn(answer))
                .with_upgrades()
        );
        if timeout(HTTP_REUSE_TIME, &mut requests).await.is_err() {
            requests.as_mut().graceful_shutdown();
            timeout(HTTP_REUSE_TIME, requests).await.ok()?.ok()?;
        }
    }
    let (client, socket) = upgrade.into_inner()?;
    if let Some(client) = client.filter(|_| place.is_proxy()) {
        place = place.exchange(client)?;
    }
    let (stream, early) = take_over(socket.await.ok()?)?;
    let opened = Box::new(Opened { stream, early, place });
    site.directory.send(Input::WebSocket(opened)).await
}

/// Takes a connection from hyper and from the runtime, with what has followed its request.
fn take_over(socket: Upgraded) -> Option<(websockets::Stream, Vec<u8>)> {
    let parts = socket.downcast::<TokioIo<Box<dyn Stream>>>().ok()?;
    let socket: Box<dyn Any> = parts.io.into_inner();
    let stream = match socket.downcast() {
        Ok(plain) => websockets::Stream::plain(*plain),
        #[cfg(feature = "webtransport")]
        Err(other) => websockets::Stream::encrypted(*other.downcast().ok()?),
        #[cfg(not(feature = "webtransport"))]
        Err(_) => return None,
    };
    Some((stream.ok()?, parts.read_buf.to_vec()))
}

/// The address that the nearest proxy has added. Any before it are the client's own word.
fn forwarded_for(request: &Request) -> Option<Source> {
    let list = request.headers().get_all("x-forwarded-for").iter().next_back()?.to_str().ok()?;
    list.rsplit(',').next()?.trim().parse().ok().map(Source::of)
}
