//! Runs [`tickwire_fuzz::link`] under libFuzzer.

#![no_main]

use tickwire_fuzz::{Numbers, link, mutate, sow};

libfuzzer_sys::fuzz_target!(init: sow(link::seeds), |input: &[u8]| link::run(input));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(Numbers::Varint, data, size, max_size, seed)
});
