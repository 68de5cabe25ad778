//! Other versions, other games and garbage are turned away, while a match goes on unharmed.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream, UdpSocket};

use tickwire::{Header, Plain, Rng};
use tickwire_protocol::wire::{Identity, VERSION};
use tungstenite::{Message, WebSocket};

use crate::support::abuse::{self, Link};
use crate::support::{PATIENCE, Relay, Signal, User};

fn during_a_match(disturb: impl FnOnce(&User, &Relay)) {
    let user = User::new();
    // `tools/run` may have built a page beside the binary, and this relay is to have none.
    let relay = Relay::start(&user, "--rate 40 --check-every 4 --web no-page");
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

/// Says a hello that is changed as no real client would, before or after it is signed.
fn hello(
    relay: &Relay,
    room: &str,
    change: impl FnOnce(&mut Header),
    alter: impl FnOnce(&mut Vec<u8>),
) -> (Link, String) {
    let (socket, _) =
        tungstenite::client(format!("ws://{}/", relay.listen), connect(relay)).unwrap();
    let ((mut link, binding), mut hello) = (Link::secure(socket).unwrap(), abuse::hello(room));
    change(&mut hello.header);
    let mut signed = Identity::new(&[1; 16]).sign(hello, &binding).to_vec();
    alter(&mut signed);
    let answer = link.greet(&signed);
    (link, answer)
}

fn noise(count: usize) -> Vec<u8> {
    let mut rng = Rng::new(count as u64);
    (0..count).map(|_| rng.next_u64().to_le_bytes()[0]).collect()
}

#[test]
fn a_client_of_another_version_game_or_rules_is_told_both() {
    during_a_match(|_, relay| {
        let ours = format!("version {VERSION}");
        for (message, words) in
            [(b"TW\x01".to_vec(), ["version 1", &ours]), (noise(100), ["no Tickwire hello"; 2])]
        {
            let (mut socket, answer) = greet(relay, message);
            assert!(words.iter().all(|word| answer.contains(word)), "{answer}");
            assert!(socket.read().unwrap().is_close());
        }
        let changed = |change: fn(&mut Header)| hello(relay, "snake", change, |_| ());
        let escape = |signed: &mut Vec<u8>| {
            let name = signed.windows(4).position(|bytes| bytes == b"cave").unwrap();
            signed[name..name + 4].copy_from_slice(b"../x");
        };
        for ((link, answer), words) in [
            (changed(|header| header.game = "chess".parse().unwrap()), ["chess", "snake"]),
            (changed(|header| header.rules = 99), ["rules 99", "rules 1"]),
            (changed(|header| header.rate = 0), ["rate", "not 0"]),
            (hello(relay, "cave", |_| (), escape), ["malformed"; 2]),
            (hello(relay, "snake", |_| (), |signed| signed[40] ^= 1), ["not for this link"; 2]),
        ] {
            assert!(words.iter().all(|word| answer.contains(word)), "{answer}");
            assert_eq!(link.last_words(), "closed");
        }
    });
}

#[test]
fn bots_say_why_they_cannot_play_in_a_room_that_a_stranger_opened() {
    during_a_match(|_, relay| {
        let tiny = Plain::encode(&serde_json::json!({"width": 2, "height": 2})).unwrap();
        let open = |room, change: &dyn Fn(&mut Header)| (room, hello(relay, room, change, |_| ()));
        for ((room, _stranger), words) in [
            (open("a", &|header| header.game = "chess".parse().unwrap()), ["chess", "snake"]),
            (open("b", &|header| header.rules = 99), ["rules 99", "rules 1"]),
            (open("c", &|header| header.settings = tiny.clone()), ["from 3 to 255", "not 2"]),
        ] {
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
            let (mut admitted, _) = hello(relay, "snake", |_| (), |_| ());
            admitted.send(&noise(count));
        }
    });
}
