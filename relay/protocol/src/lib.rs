//! What Tickwire's relay, clients and logs say to each other. Nothing here does I/O.

mod chat;
mod content;
mod crash;
mod desync;
mod header;
mod impairment;
mod line;
mod listing;
mod password;
mod relay_key;
mod ticket;
mod time;
#[doc(hidden)]
pub mod unwind;
#[doc(hidden)]
pub mod wire;

pub use chat::{Chat, ChatText, Speaker};
pub use content::Content;
pub use crash::{Crash, Panic};
pub use desync::{Account, Desync};
pub use header::{Header, Label, MadeBy};
pub use impairment::{DelayLine, Impairment};
pub use line::{Checkpoint, Line, LineError};
pub use listing::{ListedPlayer, ListedRoom, RoomFilter, RoomList};
pub use password::Password;
pub use relay_key::{RelayKey, RelaySecret};
pub use ticket::{Claims, Ticket};
pub use time::Time;
