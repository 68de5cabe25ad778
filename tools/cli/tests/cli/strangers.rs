//! Other versions, other games and garbage are turned away, while a match goes on unharmed.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream, UdpSocket};

use tickwire::client::{Client, Options, Time, Transmit};
use tickwire::{Header, Plain, Rng};
use tickwire_games::snake::Snake;
use tickwire_protocol::wire::{Hello, VERSION};
use tungstenite::{Message, WebSocket};

use crate::support::{PATIENCE, Relay, Signal, User};

fn during_a_match(disturb: impl FnOnce(&User, &Relay)) {
    let user = User::new();
    let relay = Relay::start(&user, "--rate 40 --check-every 4");
    let bots = relay.bots("--count 2");
    let log = relay.log("snake");
    log.await_event("join", 2);
    disturb(&user, &relay);
    log.play_on(20);
    assert_eq!((log.events("join").len(), log.events("leave").len()), (2, 0));
    for bot in Relay::dismiss(bots) {
        assert!(bot["reconnects"] == 0 && !log.agreement_with(&bot).is_empty(), "{bot}");
    }
    relay.process.stop(Signal::SIGTERM).success();
    user.verify(&log);
}

fn connect(relay: &Relay) -> TcpStream {
    let socket = TcpStream::connect(relay.listen).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket
}

/// Sends a first message, and returns the socket and whatever text is in the first answer.
fn greet(relay: &Relay, message: impl Into<Message>) -> (WebSocket<TcpStream>, String) {
    let url = format!("ws://{}/", relay.listen);
    let (mut socket, _) = tungstenite::client(url, connect(relay)).unwrap();
    socket.send(message.into()).unwrap();
    let answer = String::from_utf8_lossy(&socket.read().unwrap().into_data()).into_owned();
    (socket, answer)
}

/// A real client's hello, changed as no real client would.
fn hello(room: &str, change: impl FnOnce(&mut Header)) -> Vec<u8> {
    let header = Header::for_game::<Snake>(&Plain::default(), 0).unwrap();
    let mut client =
        Client::<Snake>::new(Options::with_random_secret(header).unwrap(), Time::ZERO).unwrap();
    client.update(|| Time::ZERO);
    let first = std::iter::from_fn(|| client.poll_transmit()).find_map(|transmit| match transmit {
        Transmit::Message(_, message) => Some(message),
        _ => None,
    });
    let mut hello = Hello::decode(&first.unwrap()).unwrap();
    hello.header.room = room.parse().unwrap();
    change(&mut hello.header);
    hello.encode().to_vec()
}

fn noise(count: usize) -> Vec<u8> {
    let mut rng = Rng::new(count as u64);
    (0..count).map(|_| rng.next_u64().to_le_bytes()[0]).collect()
}

#[test]
fn a_client_of_another_version_game_or_rules_is_told_both() {
    during_a_match(|_, relay| {
        let ours = format!("version {VERSION}");
        let mut escaping = hello("room", |_| ());
        let name = escaping.windows(4).position(|bytes| bytes == b"room").unwrap();
        escaping[name..name + 4].copy_from_slice(b"../x");
        for (message, words) in [
            (b"TW\x63".to_vec(), ["version 99", &ours]),
            (hello("snake", |header| header.game = "chess".parse().unwrap()), ["chess", "snake"]),
            (hello("snake", |header| header.rules = 99), ["rules 99", "rules 1"]),
            (hello("snake", |header| header.rate = 0), ["rate", "not 0"]),
            (escaping, ["malformed"; 2]),
            (noise(100), ["no Tickwire hello"; 2]),
        ] {
            let (mut socket, answer) = greet(relay, message);
            assert!(words.iter().all(|word| answer.contains(word)), "{answer}");
            assert!(socket.read().unwrap().is_close());
        }
    });
}

#[test]
fn bots_say_why_they_cannot_play_in_a_room_that_a_stranger_opened() {
    during_a_match(|_, relay| {
        let tiny = Plain::encode(&serde_json::json!({"width": 2, "height": 2})).unwrap();
        for (room, opening, words) in [
            ("a", hello("a", |header| header.game = "chess".parse().unwrap()), ["chess", "snake"]),
            ("b", hello("b", |header| header.rules = 99), ["rules 99", "rules 1"]),
            ("c", hello("c", |header| header.settings = tiny), ["from 3 to 255", "not 2"]),
        ] {
            let _stranger = greet(relay, opening);
            relay.bots(&format!("--room {room}")).wait().refuses(&words);
        }
    });
}

#[test]
fn garbage_on_any_port_harms_nobody() {
    during_a_match(|user, relay| {
        let endless_request =
            [b"GET / HTTP/1.1\r\nCookie: ".to_vec(), vec![b'x'; 100_000]].concat();
        for garbage in [vec![], noise(1), noise(100), noise(100_000), endless_request] {
            for port in [relay.listen, relay.inspect] {
                // The relay may hang up before it has heard everything.
                let _ = TcpStream::connect(port).unwrap().write_all(&garbage);
            }
            let datagram = &garbage[..garbage.len().min(1400)];
            UdpSocket::bind("127.0.0.1:0").unwrap().send_to(datagram, relay.listen).unwrap();
        }

        let (mut socket, mut answer) = (connect(relay), String::new());
        socket.write_all(b"anyone there?\r\n").unwrap();
        socket.shutdown(Shutdown::Write).unwrap();
        socket.read_to_string(&mut answer).unwrap();
        assert!(answer.contains("400") && answer.contains("This is a Tickwire relay"), "{answer}");
        let wget = format!("--content-on-error -O - {}", relay.listen);
        let page = user.spawn(&mut user.command("wget", &wget)).wait().out;
        assert!(page.contains("<title>Tickwire"), "{page}");

        for count in [0, 1, 100, 1 << 20] {
            let (mut admitted, _) = greet(relay, hello("snake", |_| ()));
            let _ = admitted.send(noise(count).into());
        }
    });
}
