//! Tests of Sandbox through its public API.
#![expect(clippy::disallowed_types, reason = "speeds and distances are compared as floats")]

mod bots;
mod building;
mod driving;
mod hostile;
mod snapshots;
mod support;
mod turret;
