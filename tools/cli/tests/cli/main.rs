//! The `tickwire` binary as its users meet it: real processes, sockets and windows.
//!
//! These need Xvfb, xdotool, telnet, wget, nats-server, Python, Chromium and more, which `tools/test` installs.
#![cfg(unix)]

mod admin;
mod backend;
mod bindings;
mod bots;
mod browser;
mod captures;
mod cluster;
mod desyncs;
mod duel;
mod encrypted;
mod guestbook;
mod inspect;
mod keys;
mod legion;
mod lobby;
mod logs;
mod maps;
mod menu;
mod moderation;
mod nats;
mod network;
mod operating;
mod passwords;
mod paths;
mod peers;
mod play;
mod refusals;
mod relay;
mod replay;
mod restarts;
mod sandbox;
mod saved;
mod setup;
mod ships;
mod siege;
mod site;
mod stored;
mod strangers;
mod support;
mod tickets;
mod typing;
mod upgrades;
