//! Runs [`tickwire_fuzz::codec`] under libFuzzer.

#![no_main]

use tickwire_fuzz::{Numbers, codec, mutate, sow};

libfuzzer_sys::fuzz_target!(init: sow(codec::seeds), |input: &[u8]| codec::run(input));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(Numbers::Varint, data, size, max_size, seed)
});
