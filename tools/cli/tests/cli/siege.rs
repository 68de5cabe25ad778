//! What a relay on the open internet meets, while a match goes on unharmed. The benchmark `siege`
//! does the same at length, and measures it.

use std::thread;

use tickwire_protocol::wire::Identity;

use crate::support::abuse::{self, Stranger, gzip_bomb, hello};
use crate::support::{Answer, Relay, Signal, User, wait_until};

#[test]
fn abuse_of_every_kind_is_turned_away() {
    let user = User::new();
    let limits = "--handshake-time 2s --silence-time 4s --max-rooms 64 --max-per-address 100 --max-new-rooms 20";
    let relay = Relay::start(&user, &format!("--rate 40 --check-every 4 {limits}"));
    let (bots, _guards) = (relay.bots("--count 2"), relay.bots("--room den --password sesame"));
    let log = relay.log("snake");
    log.await_event("join", 2);
    relay.log("den");

    let from = |host| Stranger { relay: relay.listen, host };
    let listen = relay.listen;
    thread::scope(|scope| {
        scope.spawn(move || Stranger { relay: listen, host: 2 }.never_reads("deaf"));
        scope.spawn(move || Stranger { relay: listen, host: 3 }.says_nothing(150));
        assert!(from(4).floods_commands("snake").contains("faster than the room takes them"));
        assert!(from(4).nests_deeply("snake").contains("nests at most 16 deep"));
        assert!(from(4).sends_a_huge_frame("snake") < 64 << 20);
        assert!(from(4).uploads("bomb", &gzip_bomb()).contains("larger than 8 MiB"));
        assert!((10..30).contains(&from(5).guesses("den", 100)));
        assert!((20..50).contains(&from(6).creates_rooms(200)));
        // This machine has no rate, and meets the limit on rooms.
        assert_eq!(from(1).creates_rooms(2000), 2000);
    });
    assert!(relay.metric("rooms") <= 64.0 && relay.room("den").is_some());
    assert!(
        ["connections", "stalled", "rate", "password", "invalid"]
            .iter()
            .all(|cause| relay.turned_away(cause) > 0)
    );
    assert!(relay.process.err().matches("turned away").count() < 100);

    log.play_on(20);
    for bot in Relay::dismiss(bots) {
        assert!(bot["reconnects"] == 0 && !log.agreement_with(&bot).is_empty(), "{bot}");
    }
    relay.process.stop(Signal::SIGTERM).success();
    user.verify(&log);
}

#[test]
fn a_full_relay_says_so_and_takes_clients_again_as_others_go() {
    let user = User::new();
    let relay = Relay::start(&user, "--max-connections 3");
    let stranger = Stranger { relay: relay.listen, host: 2 };
    let links = [(); 3].map(|()| stranger.enter(&hello("snake")).unwrap());
    assert_eq!(relay.metric("connections"), 3.0);
    user.run(&format!("bots --connect udp://{}", relay.listen)).refuses(&["limit of connections"]);
    drop(links);
    wait_until("the places to be free", || relay.metric("connections") == 0.0);
    assert_eq!(Answer::to(relay.listen, "/healthz", &[]).status, 200);
}

#[test]
fn only_a_proxy_on_this_machine_or_a_trusted_one_is_believed_about_its_clients() {
    let user = User::new();
    let relay = Relay::start(&user, "--max-new-rooms 1 --trusted-proxy 127.0.0.3");
    let open = |host, client: &str, room: &str| {
        let mut request = tungstenite::client::IntoClientRequest::into_client_request(format!(
            "ws://{}/",
            relay.listen
        ))
        .unwrap();
        request
            .headers_mut()
            .insert("x-forwarded-for", format!("10.0.0.1, {client}").parse().unwrap());
        let (socket, _) =
            tungstenite::client(request, Stranger { relay: relay.listen, host }.connect()).unwrap();
        let (mut link, binding) = abuse::Link::secure(socket).unwrap();
        link.greet(&Identity::new(&[host; 16]).sign(hello(room), &binding))
    };
    assert!(
        !open(1, "192.0.2.1", "a").contains("too many")
            && !open(1, "192.0.2.2", "b").contains("too many")
    );
    assert!(open(1, "192.0.2.1", "c").contains("too many new rooms have come from 192.0.2.1"));
    open(2, "192.0.2.3", "d");
    assert!(open(2, "192.0.2.4", "e").contains("too many new rooms have come from 127.0.0.2"));
    assert!(!open(3, "192.0.2.5", "f").contains("too many"));
    assert!(open(3, "192.0.2.5", "g").contains("too many new rooms have come from 192.0.2.5"));
}
