//! Tickwire's games in a browser. On any target but wasm this crate is empty.
//!
//! The client, the shell and the views are those of the native program. The scripts in `page`
//! own what only a browser has: the canvas, the devices and the menu. An author does
//! not use this crate by name, since `tickwire::app` does when it is built for wasm.
#![cfg(target_family = "wasm")]

mod browser;
mod host;
mod input;
mod log;
mod media;
mod painter;
mod player;
mod wish;

pub use browser::link_value;
pub use host::{Program, offer};
