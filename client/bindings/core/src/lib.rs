//! What Tickwire's bindings for other languages share. It is internal, and can change in any release.
//!
//! A binding hands the core named fields in their declared order, and only the core writes
//! MessagePack. So one state has one hash in every language.

mod cost;
mod json;
pub mod math;
mod message;
mod scripted;
mod settings;
mod wish;

pub use cost::{Cost, measure};
pub use json::JsonText;
pub use message::{Message, MessageKind, take_messages};
pub use scripted::{Script, ScriptedGame, ScriptedState};
pub use settings::complete_settings;
pub use wish::{Wish, local_player};
