//! Legion's view on a real client, in a simulated room.

mod controls;
mod live;
mod looks;
