//! A peer on real sockets. It runs in the background, so a slow frame holds up nobody's ticks.

mod driver;
mod peer;
mod scout;
mod sockets;

use std::io;
use std::net::{Ipv4Addr, SocketAddr};

use tickwire_client::{Client, Connection, Options, Time};
use tickwire_sim::{Game, Invalid};

pub use self::peer::Peer;
pub use self::scout::{Nearby, Scout};

/// How to find the other peers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Config {
    /// By broadcast to this address and port. `0.0.0.0` stands for every network that the machine
    /// is on.
    Broadcast(SocketAddr),
    /// By naming one of them, who may name this peer in turn.
    Peer {
        /// The other's address.
        peer: SocketAddr,
        /// The address to use here. Port 0 is any free port.
        bind: SocketAddr,
    },
}

impl Config {
    /// The port that beacons go to, unless told otherwise.
    pub const DEFAULT_PORT: u16 = 8080;
}

/// Broadcast on every network that the machine is on.
impl Default for Config {
    fn default() -> Self {
        Self::Broadcast((Ipv4Addr::UNSPECIFIED, Self::DEFAULT_PORT).into())
    }
}

/// Why a peer did not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Another program has the beacons' port to itself.
    #[error("cannot listen for other peers on UDP port {0}")]
    Listen(u16, #[source] io::Error),
    /// The address is taken, or not this machine's.
    #[error("cannot use {0} for the game")]
    Bind(SocketAddr, #[source] io::Error),
    /// The game refused the settings, or the addresses do not go together.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// The system refused a thread, a timer or random bytes.
    #[error("cannot start the peer")]
    System(#[from] io::Error),
}

/// Starts a peer, which joins the room of `options` if another peer has it and starts it if not.
/// Dropping the connection hands the room on, which takes about a tick.
///
/// ```no_run
/// # fn play<G: tickwire_sim::Game>() -> Result<(), Box<dyn std::error::Error>> {
/// use tickwire_client::Options;
/// use tickwire_protocol::Header;
///
/// let header = Header::for_game::<G>(&Default::default(), 7)?;
/// let options = Options::with_random_secret(header)?;
/// let mut connection = tickwire_lan::connect::<G>(Default::default(), options)?;
/// connection.sit("ada".parse()?);
/// connection.update();
/// # Ok(()) }
/// ```
pub fn connect<G: Game>(config: Config, mut options: Options) -> Result<Connection<G>, Error> {
    let peer = Peer::start(config, &mut options)?;
    Ok(Connection::new(Client::new(options, Time::ZERO)?, peer))
}
