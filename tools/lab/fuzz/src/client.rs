//! The client's message reader: a relay that says anything, while a player plays and time passes.

use std::time::Duration;

use bytes::Bytes;
use tickwire_client::{Client, Options, Status, Transmit};
use tickwire_games::snake::{Command, Direction, Snake};
use tickwire_protocol::Time;
use tickwire_protocol::wire::{Hello, ToRelay};
use tickwire_relay::{ConnectionId, Output};
use tickwire_ui::{Input, Key, PlayScreen, Scene};
use tickwire_views::SnakeView;

use crate::script::{Script, steps};
use crate::{check_line, hub, matches};

const MESSAGE: u8 = 1;
/// What a real relay answers to the latest hello.
const WELCOME: u8 = 2;
const SIT: u8 = 3;
const TURN: u8 = 4;
const DRAW: u8 = 5;
const STAND: u8 = 6;
const SYNC: u8 = 7;
const LOSE: u8 = 8;
const QUIT: u8 = 9;
const ACTIONS: u8 = 10;

/// A frame costs as much as hundreds of messages.
const MAX_DRAWS: usize = 6;
const TURNS: [Direction; 4] = [Direction::Up, Direction::Left, Direction::Down, Direction::Right];

/// The first byte sets the client's options, and a script follows.
pub fn run(input: &[u8]) {
    let Some((&flags, script)) = input.split_first() else { return };
    let mut options = Options::new(matches::header(), [1; 16]);
    (options.smooth, options.predict) = (flags & 1 == 0, flags & 2 == 0);
    (options.record, options.input_delay) = (flags & 4 == 0, Some(flags >> 6));
    let (mut now, mut draws, mut hello) = (Time::ZERO, 0, Bytes::new());
    let mut client = Client::<Snake>::new(options, now).unwrap();
    let mut screen = PlayScreen::of::<Snake, SnakeView>("ada".parse().unwrap());
    screen.input(&mut client, Input::KeyDown { key: Key::Function(3), repeat: false });
    update(&mut client, now, &mut hello);

    for step in steps(script) {
        now += step.wait;
        match step.action % ACTIONS {
            MESSAGE => client.handle_message(&Bytes::copy_from_slice(step.bytes), now),
            WELCOME => answers(&hello).for_each(|message| client.handle_message(&message, now)),
            SIT => client.sit("ada".parse().unwrap()),
            TURN => _ = client.send(&Command::Turn(TURNS[usize::from(step.choice % 4)])),
            DRAW if draws < MAX_DRAWS => {
                draws += 1;
                screen.draw(&mut client, &mut Scene::new((400, 320)), step.wait);
            }
            STAND => client.stand(),
            SYNC => client.request_sync(),
            LOSE => client.handle_lost("the link broke", now),
            QUIT => client.quit(),
            _ => {}
        }
        update(&mut client, now, &mut hello);
        while let Some(notice) = client.poll_notice() {
            screen.notice(&notice);
        }
        if matches!(client.status(), Status::Left | Status::Failed(_)) {
            break;
        }
    }
    screen.draw(&mut client, &mut Scene::new((400, 320)), Duration::ZERO);
}

/// Runs a frame, checks what comes of it, and keeps the latest hello.
fn update(client: &mut Client<Snake>, now: Time, hello: &mut Bytes) {
    client.update(|| now);
    let mut dialled = false;
    while let Some(transmit) = client.poll_transmit() {
        match transmit {
            Transmit::Dial => dialled = true,
            Transmit::Message(_, message) if std::mem::take(&mut dialled) => {
                Hello::decode(&message).expect("the client keeps to the protocol");
                *hello = message;
            }
            Transmit::Message(_, message) => {
                ToRelay::decode(&message).expect("the client keeps to the protocol");
            }
            _ => {}
        }
    }
    std::iter::from_fn(|| client.poll_line()).for_each(|line| check_line(&line));
}

fn answers(hello: &[u8]) -> impl Iterator<Item = Bytes> + use<> {
    let mut hub = hub::open();
    hub.handle_message(ConnectionId(0), hello, Time::ZERO);
    std::iter::from_fn(move || hub.poll_output()).filter_map(|output| match output {
        Output::Send(_, _, message) => Some(message),
        _ => None,
    })
}

/// All that each player of each match heard, with what they did, and a bare welcome.
pub fn seeds() -> Vec<Vec<u8>> {
    let mut welcome = Script::default();
    welcome.push(Time::ZERO, WELCOME, 0, &[]);
    let mut scripts = vec![welcome];
    for played in matches::all() {
        scripts.extend((0..matches::PEERS).map(|peer| heard_by(peer, &played)));
    }
    scripts.into_iter().map(|script| [vec![0], script.bytes].concat()).collect()
}

fn heard_by(peer: usize, played: &matches::Match) -> Script {
    let mut script = Script::default();
    script.push(Time::ZERO, SIT, 0, &[]);
    let datagrams = played.datagrams.iter().filter(|datagram| datagram.peer == peer);
    for (index, datagram) in datagrams.enumerate() {
        for message in &datagram.messages {
            match (datagram.to_relay, ToRelay::decode(message)) {
                (false, _) => script.push(datagram.at, MESSAGE, 0, message),
                (_, Ok(ToRelay::Command { .. })) => {
                    script.push(datagram.at, TURN, index as u8, &[])
                }
                _ => {}
            }
        }
        if index % 64 == 63 {
            script.push(datagram.at, DRAW, 0, &[]);
        }
    }
    script
}
