//! The Tickwire client, which keeps a game in step with a relay.

mod sight;

pub use sight::{Between, Sight};
