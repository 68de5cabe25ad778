//! The handshake that opens a WebSocket.

use hyper::{StatusCode, header};
use tungstenite::handshake::derive_accept_key;

use crate::server::requests::{Request, Response, empty, header_text, text, with};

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
