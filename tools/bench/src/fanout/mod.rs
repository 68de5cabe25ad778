//! What a server pays for each frame that it delivers. It has one core, and its clients the other.

mod bare;
pub mod capacity;
mod load;
mod player;
mod punctuality;
mod talkers;

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use nix::sys::resource::{Resource, getrlimit, setrlimit};
use tickwire_relay::{Config, Relay};

use crate::child::{Child, on_core, this_program};
use crate::{chart, median};
use load::{Figures, Load, Talker};
use player::Player;
use punctuality::Counts;
use talkers::{Bare, Chatter, Nats, Web};

const RATE: u32 = 30;
const ROOM_SIZE: usize = 8;
const FRAME_BYTES: usize = 12;
const COMMANDS_PER_SECOND: f64 = 3.0;
const CLIENTS: usize = 1000;
const RUNS: usize = 7;
const COUNTED_TIME: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq)]
enum Carrier {
    Udp,
    Tcp,
}

#[derive(Clone, Copy, PartialEq)]
enum Server {
    /// With `room_size` clients in each room, of whom the first eight play.
    Tickwire {
        carrier: Carrier,
        room_size: usize,
        /// Whether some have their packets stamped by the kernel, for which the server pays.
        has_witnesses: bool,
    },
    /// Each client sends it so many packets a second, and is sent frames of this size.
    Bare {
        carrier: Carrier,
        packets_per_second: f64,
        frame_bytes: usize,
    },
    Ws,
    SocketIo,
    Nats,
}

impl Server {
    fn start(self, work: &Path, logs: &Path) -> Child {
        let (mut own, mut node) = (this_program(), Command::new("node"));
        own.arg("--serve");
        node.arg(work.join("node/rooms.js"));
        let mut nats = Command::new("nats-server");
        Child::start(match self {
            Self::Tickwire { .. } => own.arg("tickwire").arg(logs),
            Self::Bare { carrier, frame_bytes, .. } => own
                .arg(if carrier == Carrier::Udp { "udp" } else { "tcp" })
                .arg(frame_bytes.to_string()),
            Self::Ws => node.arg("ws"),
            Self::SocketIo => node.arg("socket.io"),
            Self::Nats => {
                nats.args(["--addr", "127.0.0.1", "--port", "-1", "--log", "/dev/stdout"])
            }
        })
    }

    fn dial(self, server: &Child, index: usize) -> Box<dyn Talker> {
        let (address, chatter) = (server.address, Chatter::new(COMMANDS_PER_SECOND, index));
        match self {
            Self::Tickwire { carrier, room_size, has_witnesses } => {
                let is_witness = has_witnesses && index % ROOM_SIZE == ROOM_SIZE - 1;
                Box::new(Player::dial(address, carrier, index, room_size, is_witness, chatter))
            }
            Self::Bare { carrier, packets_per_second, frame_bytes } => Box::new(Bare::dial(
                address,
                carrier,
                frame_bytes,
                Chatter::new(packets_per_second, index),
            )),
            Self::Ws | Self::SocketIo => {
                Box::new(Web::dial(address, self == Self::SocketIo, chatter))
            }
            Self::Nats => Box::new(Nats::dial(address, index, chatter)),
        }
    }

    /// Starts it afresh, lets `clients` in, and measures each of `spans` in turn.
    fn measure(self, work: &Path, clients: usize, spans: &[Duration]) -> Vec<Figures> {
        let (_, most) = getrlimit(Resource::RLIMIT_NOFILE).unwrap();
        setrlimit(Resource::RLIMIT_NOFILE, most, most).unwrap();
        let logs = tempfile::tempdir_in(work).unwrap();
        let server = self.start(work, logs.path());
        let figures = on_core(1, || {
            let mut load = Load::gather(&server, clients, |index| self.dial(&server, index));
            let measure = |span: &Duration| {
                let (before, figures) = (Counts::read(logs.path()), load.measure(*span));
                let counts = before.zip(Counts::read(logs.path()));
                let punctual_percent = counts.map(|(before, after)| after.percent_since(&before));
                Figures { punctual_percent, ..figures }
            };
            spans.iter().map(measure).collect()
        });
        drop(server);
        figures
    }
}

/// Runs a server until the process is killed.
pub fn serve(arguments: &[&str]) {
    match *arguments {
        ["udp", frame_bytes] => bare::udp(frame_bytes.parse().unwrap()),
        ["tcp", frame_bytes] => bare::tcp(frame_bytes.parse().unwrap()),
        ["tickwire", logs] => {
            let mut config = Config::default();
            (config.logs, config.reopens) = (Some(logs.into()), true);
            (config.limits.connections, config.limits.rooms) = (1 << 15, 1 << 12);
            config.metrics = Some(([127, 0, 0, 1], 0).into());
            let relay = Relay::start(config).unwrap();
            punctuality::announce(&relay, Path::new(logs));
            println!("{}", relay.listen_address());
            while relay.is_running() {
                std::thread::sleep(Duration::from_secs(1));
            }
        }
        _ => panic!("there is no such server"),
    }
}

pub fn report(work: &Path) {
    let mut rows: Vec<(String, Vec<Figures>)> = Vec::new();
    // Servers take turns, so that a slow spell of the machine falls on all alike.
    for _ in 0..RUNS {
        let mut run = |name: String, server: Server| {
            let figures = server.measure(work, CLIENTS, &[COUNTED_TIME])[0];
            match rows.iter_mut().find(|(known, _)| *known == name) {
                Some((_, runs)) => runs.push(figures),
                None => rows.push((name, vec![figures])),
            }
            figures
        };
        for (carrier, name, ours) in
            [(Carrier::Udp, "UDP", "UDP"), (Carrier::Tcp, "TCP", "WebSocket")]
        {
            let ours = run(
                format!("Tickwire, {ours}"),
                Server::Tickwire { carrier, room_size: ROOM_SIZE, has_witnesses: false },
            );
            let bare = |packets_per_second, frame_bytes| Server::Bare {
                carrier,
                packets_per_second,
                frame_bytes,
            };
            let same = bare(ours.packets_up_per_second, ours.frame_bytes.round() as usize);
            run(format!("Bare {name}, the same packets"), same);
            run(format!("Bare {name}, commands alone"), bare(COMMANDS_PER_SECOND, FRAME_BYTES));
        }
        for (name, server) in [
            ("Node ws", Server::Ws),
            ("socket.io", Server::SocketIo),
            ("nats-server", Server::Nats),
        ] {
            run(name.into(), server);
        }
    }

    let cost = |runs: &[Figures]| median(runs.iter().map(|run| run.cpu_us_per_frame));
    let ratio = |ours: &[Figures], theirs: &[Figures]| {
        let pairs = ours.iter().zip(theirs);
        median(pairs.map(|(ours, theirs)| ours.cpu_us_per_frame / theirs.cpu_us_per_frame))
    };
    println!(
        "| Server | CPU µs a frame | Packets/s from a client | KiB a client | Tickwire's UDP ÷ this | Its WebSocket ÷ this |"
    );
    println!("| --- | --- | --- | --- | --- | --- |");
    for (name, runs) in &rows {
        println!(
            "| {name} | {:.2} | {:.1} | {:.1} | {:.2} | {:.2} |",
            cost(runs),
            median(runs.iter().map(|run| run.packets_up_per_second)),
            median(runs.iter().map(|run| run.kib_per_client)),
            ratio(&rows[0].1, runs),
            ratio(&rows[3].1, runs),
        );
    }
    let bars = Vec::from_iter(rows.iter().map(|(name, runs)| (name.clone(), cost(runs))));
    chart::bars(work, "fanout", "Processor time for each frame delivered, µs", 1, &bars);
}
