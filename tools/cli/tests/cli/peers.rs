//! Play with no server: on loopback, and among machines that are network namespaces.

use std::net::UdpSocket;

use serde_json::Value;

use crate::support::{Machine, Process, Signal, Stream, User, list, number, wait_for, wait_until};

/// Options for a broadcast on loopback, to a port that no other test has.
pub fn on_loopback() -> String {
    let port = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    format!("--lan --broadcast 127.255.255.255:{port}")
}

fn bot(game: &str, place: &str, record: &str) -> String {
    format!("bots {game} {place} --json --record {record}")
}

/// The players as of a recording's last tick.
fn seated(stream: &Stream) -> usize {
    let text = stream.text();
    let lines = text.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let (mut count, mut follows_header) = (0, false);
    for line in lines {
        let with = |key| {
            line["events"]
                .as_array()
                .map_or(0, |all| all.iter().filter(|event| event.get(key).is_some()).count())
        };
        match line.get("players") {
            _ if line.get("tickwire").is_some() => count = 0,
            Some(players) if follows_header => count = list(players).len(),
            _ => count = count + with("join") - with("leave"),
        }
        follows_header = line.get("tickwire").is_some();
    }
    count
}

#[track_caller]
fn await_players(user: &User, record: &str, count: usize) -> Stream {
    let stream = Stream::at(user.path(record));
    wait_until(&format!("{count} players in {record}"), || seated(&stream) == count);
    stream
}

/// Stops bots that are in one game, and holds their latest hashes against each other.
#[track_caller]
fn stop_in_agreement(bots: Vec<Process>) -> Vec<Value> {
    bots.iter().for_each(|bot| bot.signal(Signal::SIGINT));
    let accounts =
        bots.into_iter().flat_map(|bot| list(&bot.wait().success().json()["bots"]).to_vec());
    let accounts = Vec::from_iter(accounts);
    let ticks = accounts[0]["checks"].as_object().unwrap().keys();
    let shared = ticks.filter(|tick| accounts.iter().all(|own| own["checks"].get(tick).is_some()));
    let latest = shared.max_by_key(|tick| tick.parse::<u64>().unwrap()).expect("a shared check");
    assert!(accounts.iter().all(|own| own["checks"][latest] == accounts[0]["checks"][latest]));
    accounts
}

#[test]
fn the_room_outlives_a_quit_and_a_kill_with_its_recording_and_its_inspect_port() {
    let (user, place) = (User::new(), on_loopback());
    let first = user.start(&bot("snake", &place, "first"));
    await_players(&user, "first", 1);
    let second = user.start(&bot("snake", &place, "second"));
    await_players(&user, "second", 2);
    let last = user.start(&(bot("snake", &place, "last") + " --inspect 127.0.0.1:0"));
    let recording = await_players(&user, "last", 3);
    let telnet = last.says("try telnet ");
    let mut telnet = user.command("telnet", &telnet);
    let telnet = user.spawn(telnet.stdin(std::process::Stdio::piped()));
    let capture = Stream::at(telnet.out_path());
    capture.await_line("check", 1);

    first.stop(Signal::SIGINT).success();
    assert_eq!(capture.await_event("leave", 1)["leave"], "quit");
    capture.play_on(10);
    second.stop(Signal::SIGKILL);
    assert_eq!(capture.await_event("leave", 2)["leave"], "timeout");
    capture.play_on(10);

    let account = stop_in_agreement(vec![last]).remove(0);
    assert_eq!((&account["carrier"], &account["seat"]), (&"sequencer".into(), &2.into()));
    assert!(number(&account["sent"]) > 0 && account["sent"] == account["applied"], "{account}");
    assert!(capture.agreement_with(&account).len() >= 6);
    user.verify(&recording);
    user.verify(&capture);
}

#[test]
fn a_frozen_sequencer_wakes_into_the_game_of_the_others() {
    let (user, place) = (User::new(), on_loopback() + " --grace 600000");
    let first = user.start(&bot("pirates", &place, "first"));
    await_players(&user, "first", 1);
    let others = user.start(&(bot("pirates", &place, "others") + " --count 2"));
    let theirs = await_players(&user, "others", 3);
    first.signal(Signal::SIGSTOP);
    theirs.await_event("away", 1);
    first.signal(Signal::SIGCONT);
    theirs.await_event("back", 1);
    theirs.play_on(60);

    assert!(!others.err().contains("without what"), "{}", others.err());
    assert_eq!(stop_in_agreement(vec![first, others])[0]["seat"], 0);
    assert_eq!(theirs.lines("tickwire").len(), 1);
    user.verify(user.path("first"));
}

#[test]
fn other_traffic_and_other_games_do_no_harm_and_another_version_is_explained() {
    let (user, place) = (User::new(), on_loopback());
    let snake = user.start(&bot("snake", &place, "snake"));
    let _space = user.start(&bot("space", &place, "space"));
    let stream = await_players(&user, "snake", 1);
    let stranger = UdpSocket::bind("127.0.0.1:0").unwrap();
    stranger.set_broadcast(true).unwrap();
    let to = place.rsplit(' ').next().unwrap();
    for junk in
        [&b""[..], b"M-SEARCH * HTTP/1.1\r\n\r\n", &[0xff; 4000], b"\xfeTWL", b"\xfeTWL\x63"]
    {
        stranger.send_to(junk, to).unwrap();
    }
    assert!(snake.says("cannot be joined").contains("protocol version 99"));
    stream.play_on(10);
    await_players(&user, "space", 1);
    assert_eq!(seated(&stream), 1);
    assert_eq!(snake.stop(Signal::SIGINT).success().err.lines().count(), 1);
}

#[test]
fn ten_machines_that_start_together_with_no_options_play_one_game() {
    let user = User::new();
    let (_switch, machines) = Machine::bridged(&user, 10);
    let start = |(index, machine): (_, &Machine)| {
        machine.start(&bot("snake", "--lan", &format!("{index}")))
    };
    let bots = Vec::from_iter(machines.iter().enumerate().map(start));
    let streams =
        Vec::from_iter((0..10).map(|index| await_players(&user, &format!("{index}"), 10)));
    streams[0].play_on(20);
    stop_in_agreement(bots);
}

#[test]
fn a_split_network_plays_on_at_both_ends_and_heals() {
    let user = User::new();
    let (switch, machines) = Machine::bridged(&user, 2);
    let one = machines[0].start(&bot("snake", "--lan --grace 300", "one"));
    await_players(&user, "one", 1);
    let two = machines[1].start(&bot("snake", "--lan --count 2", "two"));
    await_players(&user, "two", 3);

    switch.shell("ip link set port0 nomaster");
    await_players(&user, "one", 1).play_on(10);
    await_players(&user, "two", 2).play_on(10);
    switch.shell("ip link set port0 master bridge0");
    await_players(&user, "one", 3);
    let larger = await_players(&user, "two", 3);
    larger.play_on(20);

    stop_in_agreement(vec![one, two]);
    assert_eq!(larger.lines("tickwire").len(), 1, "the larger side loses nothing");
    user.verify(user.path("one"));
}

#[test]
fn a_machine_on_two_networks_is_found_on_both() {
    let user = User::new();
    let middle = Machine::new(&user);
    let ends = [1, 2].map(|net| {
        let end = middle.attach(&format!("net{net}"), &format!("10.{net}.0.2/24"));
        middle.shell(&format!("ip address add 10.{net}.0.1/24 dev net{net}"));
        end
    });
    let mut bots = vec![middle.start(&bot("snake", "--lan", "middle"))];
    await_players(&user, "middle", 1);
    bots.extend(ends.iter().map(|end| end.start("bots snake --lan --json")));
    await_players(&user, "middle", 3).play_on(20);
    stop_in_agreement(bots);
}

#[test]
fn two_peers_meet_through_their_nats_and_the_first_is_told_about_forwarding() {
    let user = User::new();
    let internet = Machine::new(&user);
    internet.shell("ip link add name bridge0 up type bridge");
    let homes = [1, 2].map(|home| {
        let router = internet.attach(&format!("port{home}"), &format!("198.51.100.{home}/24"));
        internet.shell(&format!("ip link set port{home} master bridge0"));
        let machine = router.attach("inside", "192.168.1.2/24");
        machine.shell("ip route add default via 192.168.1.1");
        router.shell(
            "ip address add 192.168.1.1/24 dev inside
            echo 1 > /proc/sys/net/ipv4/ip_forward
            nft 'table ip home {
                chain out { type nat hook postrouting priority 100; oifname eth0 masquerade; }
                chain own { type filter hook input priority 0; iifname eth0 drop; }
            }'",
        );
        (router, machine)
    });
    let first = homes[0].1.start(&bot("snake", "--peer 198.51.100.2:7000", "first"));
    assert!(first.says("Others name you as ").starts_with("192.168.1.2:7000"));
    assert!(
        first.says("nothing has come from 198.51.100.2:7000").contains("forward UDP port 7000")
    );
    let second = homes[1].1.start(&bot("snake", "--peer 198.51.100.1:7000", "second"));
    let stream = await_players(&user, "second", 2);
    stream.play_on(20);

    first.stop(Signal::SIGINT).success();
    await_players(&user, "second", 1).play_on(10);
    let ended = second.stop(Signal::SIGINT).success();
    assert!(!ended.err.contains("forward"), "{ended:?}");
    user.verify(stream);
}

#[test]
fn a_third_names_either_and_bots_come_along() {
    let user = User::new();
    let own = |bots: &Process| bots.says("name you as ").split(',').next().unwrap().to_owned();
    let nobody = UdpSocket::bind("127.0.0.1:0").unwrap();
    let naming = |peer: String| format!("--peer {peer} --bind 127.0.0.1:0");
    let first =
        user.start(&bot("snake", &naming(nobody.local_addr().unwrap().to_string()), "first"));
    await_players(&user, "first", 1);
    let second = user.start(&bot("snake", &naming(own(&first)), "second"));
    await_players(&user, "second", 2);
    let third = user.start(&(bot("snake", &naming(own(&second)), "third") + " --count 3"));
    await_players(&user, "first", 5).play_on(20);

    let stranger = user.start(&format!("bots space {}", naming(own(&first))));
    wait_for("the reason", || {
        stranger.err().contains("it plays snake in room snake").then_some(())
    });
    assert_eq!(stop_in_agreement(vec![first, second, third]).len(), 5);
}

#[test]
fn options_that_do_not_go_together_are_refused() {
    let user = User::new();
    user.run("bots snake").refuses(&["--connect, --lan or --peer"]);
    user.run("bots snake --peer 127.0.0.1:1 --connect 127.0.0.1").refuses(&["--peer", "--connect"]);
    user.run("bots snake --bind 127.0.0.1:0").refuses(&["--peer"]);
    user.run("bots snake --peer [::1]:9 --bind 127.0.0.1:0").refuses(&["both IPv4"]);
    user.run("bots snake --lan --broadcast 127.255.255.255:0").refuses(&["a port"]);
    user.run(&format!("play {} --logs here", on_loopback())).refuses(&["only --inspect"]);
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    user.run(&format!("bots snake --peer 127.0.0.1:1 --bind 127.0.0.1:{port}"))
        .refuses(&["in use"]);
    user.run(&format!("bots snake --lan --broadcast 127.255.255.255:{port}")).refuses(&["in use"]);
}
