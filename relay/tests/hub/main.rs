//! The relay's limits, passwords and store, with clients that say exactly what a test wants.

mod limits;
mod passwords;
mod store;
mod support;
#[cfg(feature = "server")]
mod turns;
