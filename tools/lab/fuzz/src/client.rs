//! The client's message reader: a relay that says anything, while a player plays and time passes.

use std::io;
use std::net::Ipv4Addr;
use std::time::Duration;

use bytes::Bytes;
use tickwire_client::{Carrier, Channel, Client, Options, Status};
use tickwire_games::snake::{Command, Direction, Snake};
use tickwire_protocol::Time;
use tickwire_protocol::wire::{Binding, Lane, Salt, ToClient, ToRelay, Visitor};
use tickwire_relay::{ConnectionId, Output};
use tickwire_sim::Order;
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
const PAUSE: u8 = 10;
const ACTIONS: u8 = 11;

/// A frame costs as much as hundreds of messages.
const MAX_DRAWS: usize = 6;
const TURNS: [Direction; 4] = [Direction::Up, Direction::Left, Direction::Down, Direction::Right];

/// The first byte sets the client's options, and a script follows.
pub fn run(input: &[u8]) {
    let Some((&flags, script)) = input.split_first() else { return };
    let mut options = Options::new(matches::header(), [1; 16]);
    (options.smooth, options.predict) = (flags & 1 == 0, flags & 2 == 0);
    (options.record, options.input_delay) = (flags & 4 == 0, Some(flags >> 6));
    let (mut now, mut draws, mut link) = (Time::ZERO, 0, Link::default());
    let mut client = Client::<Snake>::new(options, now).unwrap();
    let mut screen = PlayScreen::of::<Snake, SnakeView>("ada".parse().unwrap());
    screen.input(&mut client, Input::KeyDown { key: Key::Function(3), repeat: false });
    update(&mut client, now, &mut link);

    for step in steps(script) {
        now += step.wait;
        match step.action % ACTIONS {
            MESSAGE => client.handle_message(&Bytes::copy_from_slice(step.bytes), now),
            WELCOME => answers(&link.hello.clone().unwrap_or_default())
                .for_each(|message| client.handle_message(&message, now)),
            SIT => client.sit("ada".parse().unwrap()),
            TURN => _ = client.send(&Command::Turn(TURNS[usize::from(step.choice % 4)])),
            DRAW if draws < MAX_DRAWS => {
                draws += 1;
                screen.draw(&mut client, &mut Scene::new((400, 320)), step.wait);
            }
            STAND => client.stand(),
            SYNC => client.request_sync(),
            LOSE => client.handle_lost("the link broke", now),
            PAUSE => _ = client.order(Order::Pause(step.choice % 2 == 0)),
            QUIT => client.quit(),
            _ => {}
        }
        update(&mut client, now, &mut link);
        while let Some(notice) = client.poll_notice() {
            screen.notice(&notice);
        }
        if matches!(client.status(), Status::Left | Status::Failed(_)) {
            break;
        }
    }
    screen.draw(&mut client, &mut Scene::new((400, 320)), Duration::ZERO);
}

/// A link that is encrypted already. It checks what the client says, and keeps the latest hello.
#[derive(Default)]
struct Link {
    hello: Option<Bytes>,
}

impl Carrier for Link {
    fn dial(&mut self, _: Option<&str>, _: Time) -> io::Result<()> {
        self.hello = None;
        Ok(())
    }

    fn send(&mut self, _: Lane, message: Bytes, _: Time) {
        if self.hello.is_none() || ToRelay::decode(&message).is_err() {
            Visitor::verify(&message, &Binding::LOCAL).expect("the client keeps to the protocol");
            self.hello = Some(message);
        }
    }

    fn receive(&mut self, _: Time) -> io::Result<Option<Bytes>> {
        Ok(None)
    }

    fn hang_up(&mut self, _: Time) {}

    fn channel(&self) -> Channel {
        Channel::Encrypted(Binding::LOCAL)
    }
}

/// Runs a frame, and checks what comes of it.
fn update(client: &mut Client<Snake>, now: Time, link: &mut Link) {
    client.update(|| now);
    client.flush_to(link, now);
    std::iter::from_fn(|| client.poll_line()).for_each(|line| check_line(&line));
}

fn answers(hello: &[u8]) -> impl Iterator<Item = Bytes> + use<> {
    let mut hub = hub::open();
    hub.handle_connect(
        ConnectionId(0),
        Ipv4Addr::LOCALHOST.into(),
        Some(Binding::LOCAL),
        Time::ZERO,
    );
    hub.handle_message(ConnectionId(0), hello, Time::ZERO);
    std::iter::from_fn(move || hub.poll_output()).filter_map(|output| match output {
        Output::Send(_, _, message) => Some(message),
        _ => None,
    })
}

/// All that each player of each match heard, with what they did, and the messages that no match has.
pub fn seeds() -> Vec<Vec<u8>> {
    let mut scripts = Vec::from_iter(
        [
            ToClient::Salt(Salt::default()),
            ToClient::Throttled,
            ToClient::Speed(50),
            ToClient::Probe(0),
            ToClient::Stopped(3),
        ]
        .map(|message| {
            let mut script = Script::default();
            script.push(Time::ZERO, WELCOME, 0, &[]);
            script.push(Time::ZERO, MESSAGE, 0, &message.encode());
            script
        }),
    );
    for played in matches::all() {
        scripts.extend((0..matches::PEERS).map(|peer| heard_by(peer, &played)));
    }
    scripts.into_iter().map(|script| [vec![0], script.bytes].concat()).collect()
}

fn heard_by(peer: usize, played: &matches::Match) -> Script {
    let mut script = Script::default();
    script.push(Time::ZERO, SIT, 0, &[]);
    for (index, said) in played.said.iter().filter(|said| said.peer == peer).enumerate() {
        match (said.to_relay, ToRelay::decode(&said.message)) {
            (false, _) => script.push(said.at, MESSAGE, 0, &said.message),
            (_, Ok(ToRelay::Command { .. })) => script.push(said.at, TURN, index as u8, &[]),
            (_, Ok(ToRelay::Order { number, .. })) => {
                script.push(said.at, PAUSE, number as u8, &[])
            }
            _ => {}
        }
        if index % 64 == 63 {
            script.push(said.at, DRAW, 0, &[]);
        }
    }
    script
}
