//! Checks as an author runs them, on games with one fault each and on sound ones.

mod failures;
mod faults;
mod random;
mod running;
mod sound;
mod support;
mod values;
