//! Tests a game for determinism by playing seeded random matches, with no network.
//!
//! ```
//! # use tickwire_games::snake::{Snake, SnakeBot};
//! tickwire_check::Check::<Snake>::new().bot::<SnakeBot>().assert();
//! ```
//!
//! Each match is played in several ways that must not matter: in another process, slowly, beside
//! another match, with rollbacks, and with reloads. Where the results differ, further runs tell
//! which [`Fault`] is to blame.
//!
//! The game runs in child processes, which are the current program started again. They get as far
//! as the same call, and do their work there. So whatever the program or the test does before
//! that call, it does many times.

mod chance;
mod check;
mod child;
mod compare;
mod failure;
mod finding;
mod job;
mod lab;
mod limits;
mod on_map;
mod random;
mod script;
mod subject;
mod verdict;

pub use check::Check;
pub use finding::{Error, Fault, Finding, Findings};
pub use random::RandomBot;
