//! Random matches on a hostile network.

#[test]
fn three_hundred_seeds_run_clean() {
    assert_eq!(tickwire_netsim::run_seeds(0..300), [""; 0]);
}
