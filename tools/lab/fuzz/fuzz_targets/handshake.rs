//! Runs [`tickwire_fuzz::handshake`] under libFuzzer.

#![no_main]

use tickwire_fuzz::{Numbers, handshake, mutate, sow};

libfuzzer_sys::fuzz_target!(init: sow(handshake::seeds), |input: &[u8]| handshake::run(input));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(Numbers::Varint, data, size, max_size, seed)
});
