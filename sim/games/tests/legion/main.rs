//! The rules of Legion, through its public API.

mod bots;
mod combat;
mod hostile;
mod maps;
mod marching;
mod players;
mod support;
mod towns;
