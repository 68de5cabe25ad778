//! Tickwire as a C library. `include/tickwire.h` is generated from this, and has the rules for pointers.
#![expect(unsafe_code, reason = "all of this crate is the boundary to C")]
#![expect(clippy::missing_safety_doc, reason = "the header states one set of rules for all")]

mod boundary;
mod connection;
mod game;
mod math;
mod reader;
mod sight;
mod step;
mod tools;
mod value;
mod writer;

pub use {connection::*, game::*, math::*, sight::*, step::*, tools::*, value::*};
