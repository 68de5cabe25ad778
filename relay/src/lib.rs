//! The Tickwire relay, which orders players' commands into ticks. It knows no game.

mod address;
mod allowance;
mod bans;
mod hub;
mod limits;
mod output;
mod places;
mod room;
#[cfg(feature = "server")]
mod server;
#[doc(hidden)]
pub mod store;
mod table;
mod timers;
mod udp;
mod unzip;

pub use limits::Limits;
#[cfg(feature = "server")]
pub use server::{
    Admin, CertificateFiles, Config, Error, Inspector, PageUrl, Referee, Relay, Webhook,
};

// For drivers within Tickwire, such as its network simulator. They follow the wire protocol.
#[doc(hidden)]
pub use {
    hub::{
        AuthJob, AuthResult, Change, Declined, Hub, Setup, Standing, Store, TicketCheck, Vacancy,
    },
    output::{Cause, ConnectionId, Count, Output, Rejection},
    room::{Excerpt, MatchResult, Metadata, Room, Stored, Tail, Terms, Vouched},
    udp::{Event as UdpEvent, Listener},
    unzip::{Unzip, Verdict},
};
