//! An hour's log, from the real relay logic, clients and bots under a virtual clock.
//!
//! A faster rate on real sockets would not do: bots that react ticks late stay short, and short
//! snakes are cheap to simulate.

use std::time::Duration;

use tickwire::client::{Client, Options, Time, Transmit};
use tickwire::relay::{ConnectionId, Hub, Output};
use tickwire::{Game, Header, Plain, Rng, Think, Tick};
use tickwire_games::snake::{Snake, SnakeBot};
use tickwire_protocol::Line;

pub const TICKS: Tick = 3600 * Snake::RATE as Tick;
const STEP: Duration = Duration::from_millis(25);

struct Player {
    client: Client<Snake>,
    bot: SnakeBot,
    thought_at: Tick,
}

impl Player {
    fn new(number: u8) -> Self {
        let header = Header::for_game::<Snake>(&Plain::default(), 1).unwrap();
        let mut options = Options::new(header, [number; 16]);
        (options.smooth, options.predict) = (false, false);
        let mut client = Client::new(options, Time::ZERO).unwrap();
        client.sit(format!("bot-{number}").parse().unwrap());
        Self { client, bot: SnakeBot::default(), thought_at: 0 }
    }

    fn update(&mut self, now: Time, rng: &mut Rng) {
        self.client.update(|| now);
        if let (Some(seat), Some(state)) = (self.client.seat(), self.client.confirmed())
            && state.tick() != std::mem::replace(&mut self.thought_at, state.tick())
        {
            for command in Think::run(&mut self.bot, state, seat, rng) {
                self.client.send(&command).unwrap();
            }
        }
    }
}

pub fn log() -> String {
    let mut players = Vec::from_iter((1..=Snake::SEATS).map(Player::new));
    let (mut hub, mut rng, mut log) = (Hub::new(1, [0; 16]), Rng::new(1), String::new());
    let times = (1..).map(|step| STEP * step).take_while(|time| *time < Duration::from_hours(2));
    for now in times.map(|time| Time::ZERO + time) {
        hub.handle_timeout(now);
        while let Some(output) = hub.poll_output() {
            match output {
                Output::Send(ConnectionId(to), _, message) => {
                    players[to as usize].client.handle_message(&message, now);
                }
                Output::Line(_, line) => {
                    log += &(line.to_json() + "\n");
                    if matches!(line, Line::Check(TICKS, _)) {
                        return log;
                    }
                }
                _ => {}
            }
        }
        for (id, player) in (0..).map(ConnectionId).zip(&mut players) {
            player.update(now, &mut rng);
            while let Some(transmit) = player.client.poll_transmit() {
                if let Transmit::Message(_, message) = transmit {
                    hub.handle_message(id, &message, now);
                }
            }
        }
    }
    panic!("the match stalled");
}
