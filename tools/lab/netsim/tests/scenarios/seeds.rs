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

#[test]
fn a_hundred_seeds_run_clean_on_a_disk_that_fails() {
    assert_eq!(run_seeds(Topology::FailingDisk, 0..100), [""; 0]);
}

/// A close case between two groups, a successor that had quit, and a rumour of a resignation.
#[test]
fn seeds_that_reach_rare_races_among_peers_run_clean() {
    for seed in [2303, 4580, 9371] {
        assert_eq!(run_seeds(Topology::Peers, seed..seed + 1), [""; 0]);
    }
}
