//! UDP through a proxy that behaves badly, and the choice of carrier.

use std::net::{SocketAddr, TcpListener, TcpStream, UdpSocket};

use serde_json::Value;

use crate::support::{Proxy, Relay, User, number};

#[test]
fn bots_play_and_join_late_through_150_ms_of_delay_with_jitter_and_20_percent_loss() {
    let user = User::new();
    let relay = Relay::start(&user, "--rate 30 --check-every 10 --grace 30000");
    let proxy = Proxy::start(relay.listen, 150, 30, 20);
    let bots =
        |options| user.start(&format!("bots --json --connect udp://{} {options}", proxy.address));
    let early = bots("--count 4");
    let log = relay.log("snake");
    log.await_event("join", 4);
    log.play_on(100);
    let late = bots("--count 4 --predict");
    log.await_event("join", 8);
    log.play_on(150);

    let (late, early) = (Relay::dismiss(late), Relay::dismiss(early));
    assert!(late.iter().all(|bot| number(&bot["first_tick"]) > 0 && number(&bot["rollbacks"]) > 0));
    let mut sent = 0;
    for bot in early.iter().chain(&late) {
        assert!(log.agreement_with(bot).len() >= 10 && bot["carrier"] == "UDP", "{bot}");
        sent += number(&bot["sent"]);
    }
    log.await_event("leave", 8);
    assert!(sent > 50 && sent == log.events("do").len() as u64);
    user.verify(&log);
    let (lost, largest_bytes) = proxy.stop();
    assert!(lost > 200 && largest_bytes + 48 <= 1280, "{lost} lost, {largest_bytes} bytes");
}

fn one_bot(user: &User, options: &str) -> Value {
    user.run(&format!("bots --json --seconds 1 {options}")).success().json()["bots"][0].clone()
}

#[test]
fn a_host_name_and_ipv6_are_reached_over_either_carrier() {
    let user = User::new();
    let relay = Relay::start(&user, "");
    let port = relay.listen.port();
    assert_eq!(one_bot(&user, &format!("--connect localhost:{port}"))["carrier"], "UDP");
    assert_eq!(one_bot(&user, &format!("--connect ws://localhost:{port}"))["carrier"], "WebSocket");

    let relay = user.start("relay --listen [::1]:0 --inspect [::1]:0");
    let (listen, _) = Relay::addresses(&relay);
    assert_eq!(one_bot(&user, &format!("--connect {listen}"))["carrier"], "UDP");
    assert_eq!(one_bot(&user, &format!("--connect ws://{listen}"))["carrier"], "WebSocket");
}

/// A port that swallows UDP, as a firewall does, and passes one TCP connection on to `relay`.
fn firewall(relay: SocketAddr) -> (SocketAddr, UdpSocket) {
    let bind_both = |_| {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        UdpSocket::bind(listener.local_addr().unwrap()).ok().map(|hole| (listener, hole))
    };
    let (listener, hole) = (0..20).find_map(bind_both).unwrap();
    std::thread::spawn(move || {
        let (client, relay) = (listener.accept().unwrap().0, TcpStream::connect(relay).unwrap());
        std::thread::scope(|scope| {
            scope.spawn(|| std::io::copy(&mut &client, &mut &relay));
            scope.spawn(|| std::io::copy(&mut &relay, &mut &client));
        });
    });
    (hole.local_addr().unwrap(), hole)
}

#[test]
fn where_udp_is_swallowed_the_client_falls_back_to_websocket() {
    let user = User::new();
    let relay = Relay::start(&user, "");
    let (address, hole) = firewall(relay.listen);
    assert_eq!(one_bot(&user, &format!("--connect {address}"))["carrier"], "WebSocket");
    hole.set_nonblocking(true).unwrap();
    assert!(hole.recv(&mut [0; 64]).is_ok(), "UDP was not tried first");
    user.run(&format!("bots --connect udp://{address}"))
        .refuses(&["could not reach", "did not answer"]);
}

#[test]
fn lag_makes_the_round_trip_longer_on_either_carrier() {
    let user = User::new();
    let relay = Relay::start(&user, "--rate 30");
    for (scheme, carrier) in [("", "UDP"), ("ws://", "WebSocket")] {
        let room = format!("lag{carrier}");
        let bots = format!(
            "bots --json --room {room} --lag 300 --jitter 20 --loss 5 --connect {scheme}{}",
            relay.listen
        );
        let bots = user.start(&bots);
        relay.log(&room).await_event("do", 3);
        let bot = &Relay::dismiss(bots)[0];
        assert!(number(&bot["round_trip_ms"]) >= 250 && bot["carrier"] == carrier, "{bot}");
    }
    user.run("bots --connect localhost --loss 101").refuses(&["from 0 to 100"]);
}
