//! Random matches on a hostile network.

use tickwire_netsim::{Topology, run_seeds};

#[test]
fn three_hundred_seeds_run_clean_on_a_relay() {
    assert_eq!(run_seeds(Topology::Relay, 0..300), [""; 0]);
}

#[test]
fn two_hundred_seeds_run_clean_among_peers() {
    assert_eq!(run_seeds(Topology::Peers, 0..200), [""; 0]);
}
