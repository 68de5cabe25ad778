//! Tests of Sandbox's view, by the scenes that it draws and the commands that it sends.

mod controls;
mod live;
mod looks;
