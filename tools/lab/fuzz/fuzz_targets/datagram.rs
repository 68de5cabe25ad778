//! Runs [`tickwire_fuzz::datagram`] under libFuzzer.

#![no_main]

use tickwire_fuzz::{Numbers, datagram, mutate, sow};

libfuzzer_sys::fuzz_target!(init: sow(datagram::seeds), |input: &[u8]| datagram::run(input));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(Numbers::Varint, data, size, max_size, seed)
});
