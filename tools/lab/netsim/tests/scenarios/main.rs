//! The engine's promises, each as a scene on the simulated network.

mod damage;
mod datagrams;
mod effects;
mod joining;
mod latency;
mod liars;
mod owner;
mod peers;
mod repair;
mod restarts;
mod seats;
mod seeds;
mod splits;
mod stored;
mod succession;
mod support;
mod transfers;
