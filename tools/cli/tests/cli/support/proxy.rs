//! A real UDP proxy on loopback, which delays, reorders and loses what passes through it.

use std::collections::BTreeMap;
use std::net::{SocketAddr, UdpSocket};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use tickwire::Rng;

use super::PATIENCE;

pub struct Proxy {
    pub address: SocketAddr,
    running: mpsc::Sender<()>,
    thread: JoinHandle<(u64, usize)>,
}

fn socket() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}

impl Proxy {
    /// Jitter and loss apply in each direction.
    pub fn start(relay: SocketAddr, round_trip_ms: i32, jitter_ms: i32, loss_percent: u32) -> Self {
        let front = socket();
        let (address, (running, stopped)) = (front.local_addr().unwrap(), mpsc::channel());
        let thread = thread::spawn(move || {
            let (mut rng, deadline) = (Rng::new(1), Instant::now() + PATIENCE * 2);
            let mut backs = BTreeMap::<SocketAddr, UdpSocket>::new();
            // When each is due, its client, whether it goes to the relay, and its bytes.
            let mut under_way: Vec<(Instant, SocketAddr, bool, Vec<u8>)> = Vec::new();
            let (mut lost, mut largest_bytes, mut buffer) = (0, 0, vec![0; 65_536]);
            while stopped.recv_timeout(Duration::from_millis(1)) == Err(RecvTimeoutError::Timeout)
                && Instant::now() < deadline
            {
                let mut pass = |client, upward, bytes: &[u8]| {
                    largest_bytes = largest_bytes.max(bytes.len());
                    let delay_ms = round_trip_ms / 2 + rng.between(-jitter_ms, jitter_ms);
                    let due = Instant::now() + Duration::from_millis(delay_ms.try_into().unwrap());
                    if rng.chance(loss_percent, 100) {
                        lost += 1;
                    } else {
                        under_way.push((due, client, upward, bytes.to_vec()));
                    }
                };
                while let Ok((length, client)) = front.recv_from(&mut buffer) {
                    backs.entry(client).or_insert_with(socket);
                    pass(client, true, &buffer[..length]);
                }
                for (client, back) in &backs {
                    while let Ok(length) = back.recv(&mut buffer) {
                        pass(*client, false, &buffer[..length]);
                    }
                }
                for (_, client, upward, bytes) in
                    under_way.extract_if(.., |(due, ..)| *due <= Instant::now())
                {
                    let (from, to) =
                        if upward { (&backs[&client], relay) } else { (&front, client) };
                    from.send_to(&bytes, to).unwrap();
                }
            }
            (lost, largest_bytes)
        });
        Self { address, running, thread }
    }

    /// Returns how many datagrams it lost, and the size of the largest that it saw.
    pub fn stop(self) -> (u64, usize) {
        drop(self.running);
        self.thread.join().unwrap()
    }
}
