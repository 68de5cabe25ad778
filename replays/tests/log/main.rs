//! Logs, read as the command line and the replay screen read them.

mod captures;
mod checkpoint;
mod games;
mod recording;
mod refusals;
mod state;
mod timeline;
mod verify;
