//! Tests of Pirates and Space through their public API.

mod bots;
mod classes;
mod determinism;
mod hostile;
mod islands;
mod players;
mod sailing;
mod shots;
mod snapshots;
mod support;
