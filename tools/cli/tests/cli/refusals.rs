//! A command that cannot do its work says why, and exits with 2.

use std::net::{SocketAddr, UdpSocket};

use socket2::{Domain, Socket, Type};

use crate::support::{Display, Relay, User, wait_for};

#[test]
fn bad_arguments_are_named() {
    let user = User::new();
    let relay = Relay::start(&user, "");
    let bots = format!("bots --seconds 0 --connect {}", relay.listen);
    let serve = "relay --listen 127.0.0.1:0 --inspect 127.0.0.1:0";
    for (options, words) in [
        ("--set width=2 --set height=2", ["from 3 to 255", "not 2"]),
        ("--set width=256", ["from 3 to 255", "not 256"]),
        ("--set depth=3", ["depth", "height, width"]),
        ("--set width", ["--set", "KEY=VALUE"]),
        ("--room ../x", ["../x", "A-Z"]),
        ("--rate 0", ["rate", "from 1 to 240"]),
        ("chess", ["chess", "snake"]),
    ] {
        for command in [&bots, serve, "play", "demo"] {
            user.run(&format!("{command} {options}")).refuses(&words);
        }
    }
    user.run("play --name seventeen-letters").refuses(&["at most 16", "has 17"]);
    user.run("bots").refuses(&["--connect"]);
    user.run("dance").refuses(&["dance"]);
}

#[test]
fn a_taken_port_and_a_bad_folder_are_named_and_the_first_relay_plays_on() {
    let user = User::new();
    let relay = Relay::start(&user, "--rate 40");
    let bots = relay.bots("");
    let (listen, inspect, free) =
        (&relay.listen.to_string(), &relay.inspect.to_string(), "127.0.0.1:0");
    user.run(&format!("relay --listen {listen} --inspect {free}")).refuses(&[listen, "in use"]);
    user.run(&format!("relay --listen {free} --inspect {inspect}")).refuses(&[inspect, "in use"]);
    user.write("file", "");
    user.run(&format!("relay --listen {free} --inspect {free} --logs file/logs"))
        .refuses(&["cannot keep logs in file/logs"]);
    relay.log("snake").play_on(1);
    Relay::dismiss(bots);
}

#[test]
fn an_unreachable_relay_is_named() {
    // Held but never answered, so that nothing else can come to listen there.
    let (tcp, _udp) = wait_for("a port that is free for both TCP and UDP", || {
        let tcp = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
        tcp.bind(&SocketAddr::from(([127, 0, 0, 1], 0)).into()).unwrap();
        let udp = UdpSocket::bind(tcp.local_addr().unwrap().as_socket().unwrap()).ok()?;
        Some((tcp, udp))
    });
    let nowhere = tcp.local_addr().unwrap().as_socket().unwrap().to_string();
    let user = User::new();
    let (display, relay) = (Display::start(&user), Relay::start(&user, ""));

    let bots = user.start(&format!("bots --json --connect {nowhere}"));
    let window = display.spawn(&mut user.tickwire(&format!("play --connect ws://{nowhere}")));
    let mistaken = user.start(&format!("bots --connect ws://{}", relay.inspect));
    bots.wait().refuses(&["could not reach the relay"]);
    window.wait().refuses(&["could not reach the relay", &nowhere]);
    mistaken.wait().refuses(&["no relay's client port"]);
}

#[test]
fn with_no_display_the_commands_that_need_none_are_suggested() {
    let user = User::new();
    user.fetch("late-joins.jsonl");
    user.run("play").refuses(&["no display", "`demo`"]);
    user.run("replay late-joins.jsonl").refuses(&["no display", "`state`"]);
}
