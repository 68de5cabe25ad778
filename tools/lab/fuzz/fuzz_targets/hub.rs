//! Runs [`tickwire_fuzz::hub`] under libFuzzer.

#![no_main]

use tickwire_fuzz::{Numbers, hub, mutate, sow};

libfuzzer_sys::fuzz_target!(init: sow(hub::seeds), |input: &[u8]| hub::run(input));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(Numbers::Varint, data, size, max_size, seed)
});
