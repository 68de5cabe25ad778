//! The relay on real sockets. One thread runs every room; another writes the logs.

mod driver;
mod http;
mod inspect;
mod logs;
mod outlet;
mod websocket;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, UdpSocket};
use std::path::PathBuf;
use std::sync::mpsc::SyncSender;
use std::thread::JoinHandle;

use tickwire_protocol::{Checkpoint, Header, Label, Time};
use tickwire_sim::Invalid;
use tokio::sync::oneshot;

use crate::Hub;
use driver::Driver;
use logs::Logs;

/// How to run a relay.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// Where clients connect, over TCP and UDP. Port 0 is any free port.
    pub listen: SocketAddr,
    /// Where the stream can be read as text, if anywhere.
    pub inspect: Option<SocketAddr>,
    /// The folder for the rooms' logs, if they are to be kept. It is made if need be.
    pub logs: Option<PathBuf>,
    /// A room that is always open.
    pub standing_room: Option<Header>,
    /// A saved game for the standing room to start from.
    pub standing_from: Option<Checkpoint>,
    #[doc(hidden)]
    pub referee: Option<Referee>,
}

/// A relay on a free port of this machine, with no inspect port, logs or standing room.
impl Default for Config {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 0).into(),
            inspect: None,
            logs: None,
            standing_room: None,
            standing_from: None,
            referee: None,
        }
    }
}

/// A trusted client that the relay's own process runs.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Referee {
    pub secret: [u8; 16],
    /// The names and rules of the games that it can play.
    pub games: Vec<(Label, u32)>,
    /// Is sent each room that it should connect to.
    pub calls: SyncSender<Header>,
}

/// Why a relay did not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// [`Config::listen`] is taken or not this machine's.
    #[error("cannot listen for clients on {0}")]
    Listen(SocketAddr, #[source] io::Error),
    /// [`Config::inspect`] is taken or not this machine's.
    #[error("cannot open the inspect port on {0}")]
    Inspect(SocketAddr, #[source] io::Error),
    /// The folder cannot be made or written to.
    #[error("cannot keep logs in {}", .0.display())]
    Logs(PathBuf, #[source] io::Error),
    /// The standing room's header is out of range.
    #[error("cannot open the standing room")]
    Room(#[source] Invalid),
    /// The system refused a thread, a timer or random bytes.
    #[error("cannot start the relay")]
    System(#[from] io::Error),
}

/// A running relay. Dropping it tells its clients, finishes its logs and waits for its threads.
///
/// ```
/// let relay = tickwire_relay::Relay::start(Default::default())?;
/// assert_ne!(relay.listen_address().port(), 0);
/// # Ok::<(), tickwire_relay::Error>(())
/// ```
pub struct Relay {
    listen: SocketAddr,
    inspect: Option<SocketAddr>,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Relay {
    /// Opens the ports, and serves them in a thread of its own.
    pub fn start(config: Config) -> Result<Self, Error> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let _context = runtime.enter();
        let (clients, datagrams) =
            bind_both(config.listen).map_err(|error| Error::Listen(config.listen, error))?;
        let readers = (config.inspect)
            .map(|address| bind(address).map_err(|error| Error::Inspect(address, error)))
            .transpose()?;
        let listen = clients.local_addr()?;
        let inspect = readers.as_ref().map(|readers| readers.local_addr()).transpose()?;
        let logs = (config.logs)
            .map(|folder| Logs::in_folder(&folder).map_err(|error| Error::Logs(folder, error)))
            .transpose()?;

        let mut secret = [0; 16];
        let seed = getrandom::fill(&mut secret).and_then(|()| getrandom::u64());
        let mut hub = Hub::new(seed.map_err(io::Error::other)?, secret);
        let calls = config.referee.map(|Referee { secret, games, calls }| {
            hub.trust(secret, games);
            calls
        });
        if let Some(header) = config.standing_room {
            header.validate().map_err(Error::Room)?;
            hub.open_standing_room(header, config.standing_from, Time::ZERO);
        }
        let (stop, stopped) = oneshot::channel();
        let serve = move || {
            runtime
                .block_on(Driver::new(hub, datagrams, logs, calls).run(clients, readers, stopped))
        };
        let thread = std::thread::Builder::new().name("relay".into()).spawn(serve)?;
        Ok(Self { listen, inspect, running: Some((stop, thread)) })
    }

    /// Where clients connect.
    pub fn listen_address(&self) -> SocketAddr {
        self.listen
    }

    /// Where the stream can be read.
    pub fn inspect_address(&self) -> Option<SocketAddr> {
        self.inspect
    }

    /// False only if its thread has panicked.
    pub fn is_running(&self) -> bool {
        self.running.as_ref().is_some_and(|(_, thread)| !thread.is_finished())
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            // A panic has been printed already, and there is nobody left to hand it to.
            let _ = thread.join();
        }
    }
}

fn bind(address: SocketAddr) -> io::Result<tokio::net::TcpListener> {
    let listener = TcpListener::bind(address)?;
    listener.set_nonblocking(true)?;
    tokio::net::TcpListener::from_std(listener)
}

/// Binds the same port for TCP and for UDP.
fn bind_both(address: SocketAddr) -> io::Result<(tokio::net::TcpListener, tokio::net::UdpSocket)> {
    // A port that is free for TCP is nearly always free for UDP too.
    let mut attempts_left = if address.port() == 0 { 16 } else { 0 };
    loop {
        let listener = bind(address)?;
        match UdpSocket::bind(listener.local_addr()?) {
            Err(_) if attempts_left > 0 => attempts_left -= 1,
            socket => {
                let socket = socket?;
                socket.set_nonblocking(true)?;
                // Every client shares these buffers. A system that refuses keeps its own sizes.
                let options = socket2::SockRef::from(&socket);
                let _ =
                    (options.set_recv_buffer_size(4 << 20), options.set_send_buffer_size(4 << 20));
                return Ok((listener, tokio::net::UdpSocket::from_std(socket)?));
            }
        }
    }
}
