//! What Tickwire's relay, clients and logs say to each other. Nothing here does I/O.

mod header;
mod impairment;
mod line;
mod time;
#[doc(hidden)]
pub mod wire;

pub use header::{Header, Label};
pub use impairment::{DelayLine, Impairment};
pub use line::{Checkpoint, Line, LineError};
pub use time::Time;
