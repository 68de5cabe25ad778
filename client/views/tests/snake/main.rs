//! Tests of Snake's view, by the scenes that it draws and the commands that it sends.

mod live;
mod looks;
mod motion;
mod network;
mod prediction;
mod steering;
mod support;
