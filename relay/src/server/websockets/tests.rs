//! Real sockets on loopback, under a virtual clock.

use std::io::Write;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::Duration;

use tickwire_protocol::wire::ToClient;
use tungstenite::protocol::{Role, WebSocket};

use super::*;
use crate::places::{Places, Source};

/// An empty message, masked with zeros.
const MESSAGE: &[u8] = b"\x82\x80\0\0\0\0";

struct Rig {
    sockets: WebSockets,
    poll: mio::Poll,
    clients: Vec<TcpStream>,
}

impl Rig {
    /// Each client has sent `early` along with its request.
    fn with_clients(count: usize, early: &[u8]) -> Self {
        let (limits, poll) = (Limits::default(), mio::Poll::new().unwrap());
        let (mut sockets, places) = (WebSockets::new(limits), Places::within(&limits));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let clients = Vec::from_iter((0..count).map(|_| {
            let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
            let (socket, _) = listener.accept().unwrap();
            socket.set_nonblocking(true).unwrap();
            let (stream, place) = (Stream::around(socket), places.take(Source::LOCAL).unwrap());
            sockets.adopt(
                Opened { stream, early: early.into(), place },
                poll.registry(),
                Time::ZERO,
            );
            client
        }));
        Self { sockets, poll, clients }
    }

    fn receive(&mut self, now: Time) -> Vec<Event> {
        self.sockets.receive(now);
        std::iter::from_fn(|| self.sockets.poll_event()).collect()
    }

    fn held_bytes(&self) -> usize {
        self.sockets.sockets.iter().map(|(_, socket)| socket.queue.held_bytes()).sum()
    }
}

#[test]
fn what_comes_with_a_request_is_read_a_share_at_a_time() {
    let (mut rig, mut messages) = (Rig::with_clients(40, &MESSAGE.repeat(2000)), 0);
    while rig.sockets.is_busy() {
        let events = rig.receive(Time::ZERO);
        assert!(events.len() < 2 * READ_AT_ONCE_BYTES / MESSAGE.len());
        messages += events.iter().filter(|event| matches!(event, Event::Message(..))).count();
    }
    assert_eq!(messages, 40 * 2000);
}

#[test]
fn downloads_share_one_budget() {
    let mut rig = Rig::with_clients(40, MESSAGE);
    for event in rig.receive(Time::ZERO) {
        let Event::Connected(id, _) = event else { continue };
        (0..200).for_each(|_| rig.sockets.send(id, Lane::Bulk, vec![0; 1000].into()));
    }
    let before = rig.held_bytes();
    rig.sockets.flush(Time::ZERO);
    let written_bytes = before - rig.held_bytes();
    assert!((WRITTEN_AT_ONCE_BYTES..3 * WRITTEN_AT_ONCE_BYTES).contains(&written_bytes));
    assert!(rig.sockets.is_busy());
}

#[test]
fn one_who_had_stopped_reading_before_their_hello_is_closed_too() {
    let mut rig = Rig::with_clients(1, b"");
    while !rig.sockets.sockets[0].is_blocked {
        rig.sockets.sockets[0].queue.answer_ping(&[0; 4000]);
        rig.sockets.write(0, 1, Time::ZERO);
    }
    rig.clients[0].write_all(MESSAGE).unwrap();
    let mut ready = mio::Events::with_capacity(4);
    while rig.receive(Time::ZERO).is_empty() {
        rig.poll.poll(&mut ready, Some(Duration::from_secs(20))).unwrap();
        assert!(!ready.is_empty(), "the hello has not arrived");
        ready.iter().for_each(|event| rig.sockets.handle_readiness(event));
    }
    let events = rig.receive(Time::ZERO + Limits::default().silence_time);
    assert!(matches!(events[..], [Event::Stalled(_)]) && rig.sockets.is_empty());
}

#[test]
fn one_who_breaks_the_framing_is_told_why_and_counted() {
    let mut rig = Rig::with_clients(1, &[MESSAGE, b"\x82\0"].concat());
    let events = rig.receive(Time::ZERO);
    assert!(matches!(events[2..], [Event::Refused(_), Event::Disconnected(_)]));
    rig.sockets.flush(Time::ZERO);
    let mut client = WebSocket::from_raw_socket(rig.clients.remove(0), Role::Client, None);
    let told = ToClient::decode(&client.read().unwrap().into_data()).unwrap();
    assert_eq!(told, ToClient::Refused("a WebSocket's frames must be masked".into()));
    assert!(client.read().unwrap().is_close() && rig.sockets.is_empty());
}
