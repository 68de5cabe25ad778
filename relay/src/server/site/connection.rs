//! One connection to the clients' TCP port: perhaps TLS, then requests, then perhaps a WebSocket.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::{Arc, OnceLock};

use hyper::StatusCode;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::{Request, Site, websocket};
use crate::limits::{HELLO_TIME, MAX_REQUEST_BYTES};
use crate::server::http;
use crate::server::limits::{HTTP_IDLE_TIME, HTTP_REUSE_TIME};

/// With TLS or without. It is boxed so that hyper is compiled once.
trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

pub async fn serve(site: Arc<Site>, mut socket: TcpStream) -> Option<()> {
    let mut first = [0];
    timeout(HTTP_IDLE_TIME, socket.peek(&mut first)).await.ok()?.ok()?;
    if first[0].is_ascii_uppercase() {
        return serve_http(&site, Box::new(socket)).await;
    }
    #[cfg(feature = "webtransport")]
    if let Some(tls) = site.secure.as_ref().and_then(|secure| secure.tls.as_ref()) {
        let socket = timeout(HELLO_TIME, tls.accept(socket)).await.ok()?.ok()?;
        return serve_http(&site, Box::new(socket)).await;
    }
    http::refuse(&mut socket).await;
    // Closing with unread input would reset the connection, and could lose that answer.
    socket.shutdown().await.ok()?;
    timeout(HELLO_TIME, tokio::io::copy(&mut socket, &mut tokio::io::sink())).await.ok().map(drop)
}

async fn serve_http(site: &Site, socket: Box<dyn Stream>) -> Option<()> {
    let upgrade = OnceLock::new();
    let upgrade_slot = &upgrade;
    let answer = |request: Request| async move {
        let response = site.answer(&request).await;
        if response.status() == StatusCode::SWITCHING_PROTOCOLS {
            upgrade_slot.get_or_init(|| hyper::upgrade::on(request));
        }
        Ok::<_, Infallible>(response)
    };
    {
        let mut requests = pin!(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(HTTP_IDLE_TIME)
                .max_buf_size(MAX_REQUEST_BYTES)
                .half_close(true)
                .serve_connection(TokioIo::new(socket), service_fn(answer))
                .with_upgrades()
        );
        if timeout(HTTP_REUSE_TIME, &mut requests).await.is_err() {
            requests.as_mut().graceful_shutdown();
            timeout(HTTP_REUSE_TIME, requests).await.ok()?.ok()?;
        }
    }
    let socket = upgrade.into_inner()?.await.ok()?;
    websocket::serve(TokioIo::new(socket), site.inputs.upgrade()?).await
}
