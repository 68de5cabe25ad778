//! Random matches on a hostile network.

use tickwire_netsim::{Topology, run_seeds};

#[track_caller]
fn run_clean(topology: Topology, seeds: std::ops::Range<u64>) {
    assert_eq!(run_seeds(topology, seeds), [""; 0]);
}

#[test]
fn fifty_seeds_run_clean_on_a_relay() {
    run_clean(Topology::Relay, 0..50);
}

#[test]
fn fifty_seeds_run_clean_among_peers() {
    run_clean(Topology::Peers, 0..50);
}

#[test]
fn a_hundred_seeds_run_clean_on_a_disk_that_fails() {
    run_clean(Topology::FailingDisk, 0..100);
}

#[test]
#[ignore = "it takes a minute, so `tools/test --full` runs it"]
fn hundreds_more_run_clean() {
    run_clean(Topology::Relay, 50..300);
    run_clean(Topology::Peers, 50..200);
}

/// Holes that hid ticks, a gzip behind a cut log, a branch given up, a save lost after its log, and
/// a log that was zipped as soon as it was made.
#[test]
fn seeds_that_reach_rare_faults_of_the_disk_run_clean() {
    for seed in [370, 652, 2003, 3245, 3688, 5930, 8203] {
        run_clean(Topology::FailingDisk, seed..seed + 1);
    }
}

/// A close case between two groups, a successor that had quit, and a rumour of a resignation.
#[test]
fn seeds_that_reach_rare_races_among_peers_run_clean() {
    for seed in [2303, 4580, 9371] {
        run_clean(Topology::Peers, seed..seed + 1);
    }
}
