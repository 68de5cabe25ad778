//! What Tickwire's relay, clients and logs say to each other. Nothing here does I/O.

mod content;
mod crash;
mod desync;
mod header;
mod impairment;
mod line;
mod password;
mod relay_key;
mod time;
#[doc(hidden)]
pub mod unwind;
#[doc(hidden)]
pub mod wire;

pub use content::Content;
pub use crash::{Crash, Panic};
pub use desync::{Account, Desync};
pub use header::{Header, Label};
pub use impairment::{DelayLine, Impairment};
pub use line::{Checkpoint, Line, LineError};
pub use password::Password;
pub use relay_key::{RelayKey, RelaySecret};
pub use time::Time;
