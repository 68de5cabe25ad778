//! The engine's promises, each as a scene on the simulated network.

mod couch;
mod crashes;
mod damage;
mod datagrams;
mod effects;
mod growth;
mod joining;
mod large;
mod latency;
mod liars;
mod maps;
mod ordering;
mod owner;
mod peers;
mod repair;
mod restarts;
mod seats;
mod secrecy;
mod seeds;
mod speed;
mod splits;
mod stored;
mod succession;
mod support;
mod transfers;
