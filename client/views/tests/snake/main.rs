//! Tests of Snake's view, by the scenes that it draws and the commands that it sends.

mod looks;
mod motion;
mod prediction;
mod steering;
mod support;
