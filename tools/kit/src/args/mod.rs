//! Options that several commands share.

mod client;
mod entry;
mod limits;
mod place;
mod relay;
mod room;
mod service;
mod values;

pub use client::ClientArgs;
pub use entry::EntryArgs;
pub use place::WhereArgs;
pub use relay::{DEFAULT_INSPECT, RelayArgs};
pub use room::{RoomArgs, Settings, given_settings, setting};
pub use service::ServiceArgs;
pub use values::{AddressParser, socket_address, time, token};
