//! Tests of Snake through its public API.

mod bots;
mod cases;
mod forgery;
mod invariants;
mod rules;
mod snapshots;
mod support;
