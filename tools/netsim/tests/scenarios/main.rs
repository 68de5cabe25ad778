//! The engine's promises, each as a scene on the simulated network.

mod datagrams;
mod joining;
mod latency;
mod seats;
mod seeds;
mod support;
mod transfers;
