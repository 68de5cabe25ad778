//! Logs, read as the command line and the replay screen read them.

mod captures;
mod checkpoint;
mod diff;
mod games;
mod recording;
mod refusals;
mod reports;
mod state;
mod timeline;
mod verify;
