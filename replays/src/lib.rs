//! Reads Tickwire's logs: [`verify`] compares their hashes, [`state`] prints their states,
//! [`checkpoint`] takes one out to go on from, and a [`Timeline`] seeks in them. [`diff`] explains
//! a desync report.
//!
//! A log comes from any reader, as it was saved: gzipped or not, with a terminal's banners around
//! it, perhaps cut short. It is streamed, never loaded whole. Nothing here uses a file, a thread
//! or a clock, so it also runs in a browser.
//!
//! ```
//! # use tickwire_sim::{Event, Game, Invalid, Step};
//! # #[derive(Clone, serde::Serialize, serde::Deserialize)]
//! # struct Tally(u32);
//! # impl Game for Tally {
//! #     const NAME: &str = "tally";
//! #     type Settings = ();
//! #     type Command = u32;
//! #     type Assets = ();
//! #     type Effect = ();
//! #     fn new(_: &(), _: u64) -> Result<(Self, ()), Invalid> { Ok((Tally(0), ())) }
//! #     fn step(&mut self, step: &mut Step<Self>) {
//! #         for event in step.events() {
//! #             if let Event::Do { command, .. } = event { self.0 += command; }
//! #         }
//! #     }
//! # }
//! use tickwire_replay::{Games, Ticks};
//!
//! let log = r#"
//! {"tickwire":1,"room":"den","game":"tally","rules":1,"rate":10,"seats":2,"check_every":10}
//! {"tick":1,"events":[{"seat":0,"join":"ada"}]}
//! {"tick":5,"events":[{"seat":0,"do":42}]}
//! "#;
//! let mut games = Games::new();
//! games.add::<Tally>();
//!
//! let mut printed = Vec::new();
//! let report = tickwire_replay::state(&games, log.as_bytes(), Ticks::Last, &mut printed)?;
//! assert_eq!(report.last_tick, 5);
//! assert!(printed.ends_with(b"\"state\":42}\n"));
//! # Ok::<(), tickwire_replay::Error>(())
//! ```

mod annex;
mod checkpoint;
mod diff;
mod error;
#[doc(hidden)]
pub mod fields;
mod games;
mod index;
mod json;
mod keyframes;
mod limits;
mod lines;
mod moments;
mod playhead;
mod report;
mod run;
mod state;
mod text;
mod timeline;
mod typos;
mod verify;

pub use checkpoint::checkpoint;
pub use diff::{Diff, diff};
pub use error::Error;
pub use games::{Entry, Games};
pub use index::{Part, Spot};
pub use report::{Mismatch, Report};
pub use state::{Ticks, state};
pub use timeline::{Shown, Timeline};
pub use verify::verify;
