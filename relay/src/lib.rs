//! The Tickwire relay, which orders players' commands into ticks. It knows no game.

mod founders;
mod hub;
mod limits;
mod output;
#[doc(hidden)]
mod room;
#[cfg(feature = "server")]
mod server;
#[cfg(feature = "server")]
mod summary;
#[doc(hidden)]
mod udp;

#[cfg(feature = "server")]
pub use server::{CertificateFiles, Config, Error, PageUrl, Relay};
#[cfg(feature = "server")]
#[doc(hidden)]
pub use server::{Inspector, Referee};

// For drivers within Tickwire, such as its network simulator. They follow the wire protocol.
#[doc(hidden)]
pub use hub::Hub;
#[doc(hidden)]
pub use output::{ConnectionId, Output};
#[doc(hidden)]
pub use room::{Room, Tail};
#[doc(hidden)]
pub use udp::{Event as UdpEvent, Listener};
