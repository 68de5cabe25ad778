//! How the driver waits: for whatever comes first, or in a crowd for its next turn.

use std::io;
use std::sync::Arc;
use std::task::{Wake, Waker};
use std::time::Duration;

use mio::net::UdpSocket;
use mio::{Events, Interest, Poll, Registry, Token};
use tickwire_protocol::Time;

use crate::server::limits::TURN_PAUSE;
use crate::server::websockets::WebSockets;

/// Lower tokens belong to WebSockets. The UDP socket and the channels are read at every turn, so
/// their events only end a wait.
const DATAGRAMS: Token = Token(usize::MAX);
const CHANNELS: Token = Token(usize::MAX - 1);
const MAX_EVENTS: usize = 1024;

pub struct Waiting {
    poll: Poll,
    events: Events,
    /// Ends a wait from another thread.
    pub waker: Waker,
    pub watches_datagrams: bool,
}

struct PollWaker(mio::Waker);

impl Wake for PollWaker {
    fn wake(self: Arc<Self>) {
        self.0.wake().expect("a waker works for as long as it lives");
    }
}

impl Waiting {
    pub fn new() -> io::Result<Self> {
        let poll = Poll::new()?;
        let waker = Arc::new(PollWaker(mio::Waker::new(poll.registry(), CHANNELS)?)).into();
        Ok(Self {
            poll,
            events: Events::with_capacity(MAX_EVENTS),
            waker,
            watches_datagrams: false,
        })
    }

    pub fn registry(&self) -> &Registry {
        self.poll.registry()
    }

    /// Polling a socket costs the kernel time for each datagram, so in a crowd the driver stops
    /// polling it. Returns false if the change failed.
    pub fn watch_datagrams(&mut self, socket: &mut UdpSocket, is_wanted: bool) -> bool {
        let changed = match (self.watches_datagrams, is_wanted) {
            (false, true) => self.registry().register(socket, DATAGRAMS, Interest::READABLE),
            (true, false) => self.registry().deregister(socket),
            _ => Ok(()),
        };
        self.watches_datagrams = is_wanted == changed.is_ok();
        changed.is_ok()
    }

    /// Waits for at most `time_limit`, and tells `websockets` which of them are ready.
    pub fn wait(&mut self, time_limit: Duration, websockets: &mut WebSockets) {
        match self.poll.poll(&mut self.events, Some(time_limit)) {
            Ok(()) => self.events.iter().for_each(|event| websockets.handle_readiness(event)),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => panic!("the relay cannot wait for its sockets: {error}"),
        }
    }
}

/// The arrival time to give input that came between two turns: halfway between them. After a stall
/// it is near the end, so that the rooms see the whole stall and skip it instead of catching up.
pub fn likely_arrival(last_turn: Time, now: Time) -> Time {
    let gap = now - last_turn;
    last_turn + (gap - TURN_PAUSE.min(gap / 2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_counts_from_between_two_turns_but_from_the_end_of_a_hold_up() {
        let at = |ms: u64| Time::from_micros(ms * 1000);
        assert_eq!(likely_arrival(at(100), at(108)), at(104));
        assert_eq!(likely_arrival(at(100), at(1900)) + TURN_PAUSE, at(1900));
    }
}
