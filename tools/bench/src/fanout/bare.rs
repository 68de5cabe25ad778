//! The floor: a loop with no protocol, which wakes once a frame to read all and write all.

use std::collections::HashSet;
use std::io::{IoSlice, IoSliceMut, Read, Write};
use std::net::{SocketAddrV4, TcpListener, TcpStream, UdpSocket};
use std::os::fd::AsRawFd;
use std::time::{Duration, Instant};

use nix::sys::epoll::{Epoll, EpollCreateFlags, EpollEvent, EpollFlags, EpollTimeout};
use nix::sys::socket::{
    Backlog, MsgFlags, MultiHeaders, SockaddrIn, listen, recvmmsg, sendmmsg, setsockopt, sockopt,
};

use super::RATE;

const BATCH: usize = 256;
/// A client's first packet, so that the others need no lookup.
pub const HELLO: &[u8] = b"?";

fn each_frame(mut work: impl FnMut()) {
    let began = Instant::now();
    for frame in 0.. {
        std::thread::sleep((Duration::from_secs(frame) / RATE).saturating_sub(began.elapsed()));
        work();
    }
}

pub fn udp(frame_bytes: usize) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    setsockopt(&socket, sockopt::RcvBuf, &(4 << 20)).unwrap();
    println!("{}", socket.local_addr().unwrap());
    let (fd, frame, mut slots) = (socket.as_raw_fd(), vec![0; frame_bytes], [[0; 64]; BATCH]);
    let (mut known, mut clients) = (HashSet::new(), Vec::new());
    each_frame(|| {
        let mut count = BATCH;
        while count == BATCH {
            let mut headers = MultiHeaders::<SockaddrIn>::preallocate(BATCH, None);
            let mut slices = slots.each_mut().map(|slot| [IoSliceMut::new(slot)]);
            let read = recvmmsg(fd, &mut headers, &mut slices, MsgFlags::MSG_DONTWAIT, None);
            count = 0;
            for message in read.into_iter().flatten() {
                count += 1;
                if message.bytes == HELLO.len()
                    && known.insert(message.address.map(SocketAddrV4::from))
                {
                    clients.push(message.address);
                }
            }
        }
        let slices = [[IoSlice::new(&frame)]; BATCH];
        for clients in clients.chunks(BATCH) {
            let mut headers = MultiHeaders::preallocate(BATCH, None);
            sendmmsg(fd, &mut headers, &slices, clients, [], MsgFlags::empty()).unwrap();
        }
    });
}

pub fn tcp(frame_bytes: usize) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    listen(&listener, Backlog::MAXCONN).unwrap();
    println!("{}", listener.local_addr().unwrap());
    let (epoll, frame) = (Epoll::new(EpollCreateFlags::empty()).unwrap(), vec![0; frame_bytes]);
    let (mut clients, mut events) = (Vec::<TcpStream>::new(), vec![EpollEvent::empty(); 1 << 14]);
    each_frame(|| {
        while let Ok((client, _)) = listener.accept() {
            client.set_nodelay(true).and(client.set_nonblocking(true)).unwrap();
            let flags = EpollFlags::EPOLLIN | EpollFlags::EPOLLET;
            epoll.add(&client, EpollEvent::new(flags, clients.len() as u64)).unwrap();
            clients.push(client);
        }
        let count = epoll.wait(&mut events, EpollTimeout::ZERO).unwrap();
        for event in &events[..count] {
            let _ = clients[event.data() as usize].read(&mut [0; 256]);
        }
        clients.iter_mut().for_each(|client| drop(client.write(&frame)));
    });
}
