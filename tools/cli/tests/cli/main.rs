//! The `tickwire` binary as its users meet it: real processes, sockets and windows.
//!
//! These need Xvfb, xdotool, telnet and wget, which `tools/test` installs.
#![cfg(unix)]

mod bots;
mod captures;
mod inspect;
mod logs;
mod play;
mod refusals;
mod relay;
mod replay;
mod setup;
mod strangers;
mod support;
