//! Runs [`tickwire_fuzz::client`] under libFuzzer.

#![no_main]

use tickwire_fuzz::{Numbers, client, mutate, sow};

libfuzzer_sys::fuzz_target!(init: sow(client::seeds), |input: &[u8]| client::run(input));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(Numbers::Varint, data, size, max_size, seed)
});
