//! Options that several commands share.

mod client;
mod limits;
mod place;
mod relay;
mod room;
mod values;

pub use client::ClientArgs;
pub use place::WhereArgs;
pub use relay::{AdminArgs, DEFAULT_INSPECT, RelayArgs};
pub use room::{RoomArgs, given_settings, setting};
pub use values::{admin_token, socket_address};
