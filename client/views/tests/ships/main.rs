//! Tests of the views of Pirates and Space, by the scenes that they draw and the commands that they
//! send.

mod controls;
mod live;
mod looks;
mod network;
mod picture;
