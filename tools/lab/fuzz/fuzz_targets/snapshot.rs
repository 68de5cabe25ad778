//! Runs [`tickwire_fuzz::snapshot`] under libFuzzer.

#![no_main]

use tickwire_fuzz::{Numbers, mutate, snapshot, sow};

libfuzzer_sys::fuzz_target!(init: sow(snapshot::seeds), |input: &[u8]| snapshot::run(input));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(Numbers::Varint, data, size, max_size, seed)
});
