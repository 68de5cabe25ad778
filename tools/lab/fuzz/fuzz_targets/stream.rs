//! Runs [`tickwire_fuzz::stream`] under libFuzzer.

#![no_main]

use tickwire_fuzz::{Numbers, mutate, sow, stream};

libfuzzer_sys::fuzz_target!(init: sow(stream::seeds), |input: &[u8]| stream::run(input));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(Numbers::Decimal, data, size, max_size, seed)
});
