//! The inspect port: choosing a room, and readers who misbehave.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};

use socket2::{Domain, Socket, Type};

use crate::support::{PATIENCE, Relay, Signal, Stream, User, wait_until};

/// Sends `request` and returns the lines of the answer.
fn ask(address: SocketAddr, request: &str) -> impl Iterator<Item = String> + use<> {
    let mut socket = TcpStream::connect(address).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    // A relay that has no room for the reader may have hung up already.
    let _ = socket.write_all(request.as_bytes());
    BufReader::new(socket).lines().map_while(Result::ok)
}

#[test]
fn telnet_gets_the_busiest_room_and_switches_to_the_one_typed() {
    let user = User::new();
    let relay = Relay::start(&user, "--rate 40");
    let _few = relay.bots("--count 1");
    let _many = relay.bots("--count 3 --room den --rate 40");
    relay.log("snake").await_event("join", 1);
    relay.log("den").await_event("join", 3);

    let mut telnet = relay.telnet();
    let capture = Stream::at(telnet.out_path());
    assert_eq!(capture.await_line("tickwire", 1)["room"], "den");
    capture.play_on(1);
    writeln!(telnet.keyboard(), "snake").unwrap();
    assert_eq!(capture.await_line("tickwire", 2)["room"], "snake");
    writeln!(telnet.keyboard(), "nowhere").unwrap();
    assert_eq!(capture.await_line("tickwire", 3)["room"], "snake");
    assert!(capture.text().contains("No such room is open."));

    relay.process.stop(Signal::SIGTERM).success();
    telnet.wait();
    user.verify(&capture);
}

#[test]
fn http_gets_the_room_in_its_path() {
    let user = User::new();
    let relay = Relay::start(&user, "--rate 40");
    let _bots = relay.bots("--count 2 --room den --rate 40");
    relay.log("den").await_event("join", 2);

    for (path, room) in [("/", "den"), ("/den", "den"), ("/snake", "snake")] {
        let arguments = format!("-O {room}{}.log {}{path}", path.len(), relay.inspect);
        let _wget = user.spawn(&mut user.command("wget", &arguments));
        let capture = Stream::at(user.path(&format!("{room}{}.log", path.len())));
        assert_eq!(capture.await_line("tickwire", 1)["room"], room);
    }
    for (request, status) in [("GET /nowhere", "404"), ("GET /../den", "404"), ("POST /", "405")] {
        let first = ask(relay.inspect, &format!("{request} HTTP/1.1\r\n\r\n")).next().unwrap();
        assert!(first.starts_with(&format!("HTTP/1.1 {status} ")), "{request}: {first}");
    }
}

#[test]
fn a_reader_that_never_reads_holds_nobody_up() {
    /// Several times what the kernel holds for the socket below.
    const STREAM_BYTES: usize = 400_000;
    let user = User::new();
    let relay = Relay::start(&user, "--rate 240 --check-every 1");
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    // The relay's send buffer is sized by the segment, and would otherwise take megabytes.
    socket.set_tcp_mss(256).unwrap();
    socket.set_recv_buffer_size(1024).unwrap();
    socket.connect(&relay.inspect.into()).unwrap();
    let mut stalled = TcpStream::from(socket);
    stalled.set_read_timeout(Some(PATIENCE)).unwrap();
    stalled.peek(&mut [0]).unwrap();

    let bots = relay.bots("--count 16");
    let telnet = relay.telnet();
    wait_until("the other reader to be far ahead", || telnet.out().len() > STREAM_BYTES);
    Relay::dismiss(bots);
    let log = relay.log("snake");
    relay.process.stop(Signal::SIGTERM).success();
    user.verify(&log);

    let buffered = std::io::copy(&mut stalled, &mut std::io::sink()).unwrap();
    assert!(buffered < STREAM_BYTES as u64 / 2, "the reader never stalled: it got {buffered}");
}

#[test]
fn readers_who_left_a_quiet_room_give_their_places_back() {
    let user = User::new();
    let relay = Relay::start(&user, "");
    let has_place =
        || ask(relay.inspect, "snake\n").next().is_some_and(|line| line.starts_with('{'));
    let mut readers = Vec::from_iter((0..256).map(|_| ask(relay.inspect, "snake\n")));
    assert!(readers.iter_mut().all(|lines| lines.next().is_some()));
    assert!(!has_place());
    drop(readers);
    wait_until("a place to come free", has_place);
}

#[test]
fn a_reader_that_has_closed_its_own_side_goes_on_reading() {
    let user = User::new();
    let relay = Relay::start(&user, "--rate 40");
    let mut socket = TcpStream::connect(relay.inspect).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket.shutdown(Shutdown::Write).unwrap();
    socket.peek(&mut [0]).unwrap();
    let _bots = relay.bots("");
    let log = relay.log("snake");
    log.play_on(1);
    relay.process.stop(Signal::SIGTERM).success();

    let mut text = String::new();
    socket.read_to_string(&mut text).unwrap();
    assert!(text.lines().filter(|line| !line.is_empty()).eq(log.text().lines()), "{text}");
}
