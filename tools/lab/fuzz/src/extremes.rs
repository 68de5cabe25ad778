//! A mutation that libFuzzer lacks: one number becomes a much longer one, at the edge of its type.

use tickwire_protocol::Line;
use tickwire_sim::Rng;

const EXTREMES: [u64; 7] = [
    u16::MAX as u64,
    u32::MAX as u64,
    Line::MAX_TICK / 2,
    Line::MAX_TICK,
    i64::MAX as u64,
    1 << 63,
    u64::MAX,
];

/// How a target's input writes its numbers.
#[derive(Clone, Copy)]
pub enum Numbers {
    /// As postcard does.
    Varint,
    /// As JSON does.
    Decimal,
}

/// Mutates the first `size` bytes of `data` and returns their new count, as libFuzzer asks.
pub fn mutate(numbers: Numbers, data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut rng = Rng::new(seed.into());
    if size > 0 && rng.chance(1, 6) {
        let value = EXTREMES[rng.below(EXTREMES.len() as u32) as usize] - u64::from(rng.below(2));
        let (before, rest) = data[..size].split_at(rng.below(size as u32) as usize);
        let mutant = match numbers {
            Numbers::Varint => {
                let length = rest.iter().position(|byte| *byte < 0x80).map_or(0, |last| last + 1);
                [before, &postcard::to_allocvec(&value).unwrap(), &rest[length..]].concat()
            }
            Numbers::Decimal => {
                let start = rest.iter().take_while(|byte| !byte.is_ascii_digit()).count();
                let length = rest[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
                let digits = value.to_string();
                [before, &rest[..start], digits.as_bytes(), &rest[start + length..]].concat()
            }
        };
        if mutant.len() <= max_size {
            data[..mutant.len()].copy_from_slice(&mutant);
            return mutant.len();
        }
    }
    libfuzzer_sys::fuzzer_mutate(data, size, max_size)
}
