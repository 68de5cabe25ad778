//! Choosing a carrier: WebTransport, with WebSocket a little behind.

use std::time::Duration;

use bytes::Bytes;
use tickwire_client::Traffic;
use tickwire_protocol::Time;
use tickwire_protocol::wire::Lane;
use tickwire_sim::Invalid;

use crate::carrier::Carrier;

/// WebTransport's lead. It takes three round trips more than WebSocket, so it wins wherever it
/// works and a round trip is under 300 ms.
const HEAD_START: Duration = Duration::from_secs(1);

/// Which carriers to try.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Best,
    WebTransport,
    WebSocket,
}

impl Route {
    pub fn named(name: Option<&str>) -> Result<Self, Invalid> {
        match name {
            None => Ok(Self::Best),
            Some("webtransport") => Ok(Self::WebTransport),
            Some("websocket") => Ok(Self::WebSocket),
            Some(name) => Err(Invalid::new(format_args!(
                "there is no carrier named {name}: choose webtransport or websocket"
            ))),
        }
    }
}

/// Messages wait until there is a winner, so that the relay only ever gets one hello.
pub struct Link {
    /// The URL of the relay's page, which may be relative to this one.
    page: String,
    runners: Vec<Carrier>,
    winner: Option<Carrier>,
    web_socket_at: Option<Time>,
    waiting: Vec<(Lane, Bytes)>,
}

impl Link {
    pub fn dial(route: Route, page: &str, now: Time) -> Self {
        let first = match route {
            Route::WebSocket => Carrier::web_socket(page),
            Route::Best | Route::WebTransport => Carrier::web_transport(page, now),
        };
        let web_socket_at = (route == Route::Best).then_some(now + HEAD_START);
        Self {
            page: page.into(),
            runners: vec![first],
            winner: None,
            web_socket_at,
            waiting: Vec::new(),
        }
    }

    pub fn send(&mut self, lane: Lane, message: Bytes) {
        match &mut self.winner {
            Some(winner) => winner.send(lane, message),
            None => self.waiting.push((lane, message)),
        }
    }

    /// Sends what can be sent, and returns what has passed since the last call.
    pub fn flush(&mut self, now: Time) -> Result<Traffic, Invalid> {
        if self.winner.is_none() {
            self.race(now)?;
        }
        let Some(winner) = &mut self.winner else { return Ok(Traffic::default()) };
        winner.flush(now).map(|()| winner.take_traffic())
    }

    pub fn receive(&mut self, now: Time) -> Result<Option<Bytes>, Invalid> {
        self.winner.as_mut().map_or(Ok(None), |winner| winner.receive(now))
    }

    fn race(&mut self, now: Time) -> Result<(), Invalid> {
        let mut failure = None;
        self.runners.retain_mut(|runner| {
            let ran = runner.flush(now).and_then(|()| runner.receive(now));
            ran.map_err(|why| failure = Some(why)).is_ok()
        });
        if let Some(index) = self.runners.iter().position(Carrier::is_answered) {
            let winner = self.winner.insert(self.runners.swap_remove(index));
            self.waiting.drain(..).for_each(|(lane, message)| winner.send(lane, message));
            self.runners.clear();
        } else if self.web_socket_at.take_if(|at| now >= *at || self.runners.is_empty()).is_some() {
            self.runners.push(Carrier::web_socket(&self.page));
        }
        failure.filter(|_| self.winner.is_none() && self.runners.is_empty()).map_or(Ok(()), Err)
    }
}
