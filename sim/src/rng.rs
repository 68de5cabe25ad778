//! Random numbers that are part of the state.

use rand_core::Rng as _;
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

const STREAM: u64 = 54;

/// A seeded generator (PCG-XSH-RR 64/32) whose numbers are the same on every platform and in
/// every release. Keep it in the game's state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Rng(Pcg32);

impl Rng {
    /// A generator that gives the same numbers for the same seed.
    pub fn new(seed: u64) -> Self {
        Self(Pcg32::new(seed, STREAM))
    }

    /// All that changes in it, for a binding.
    #[doc(hidden)]
    pub fn to_bits(&self) -> u64 {
        self.0.state()
    }

    /// The reverse.
    #[doc(hidden)]
    pub fn from_bits(bits: u64) -> Self {
        Self(Pcg32::from_state(bits, STREAM))
    }

    /// Any `u32`.
    pub fn next_u32(&mut self) -> u32 {
        self.0.next_u32()
    }

    /// Any `u64`.
    pub fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number from 0 up to but not including `bound`; 0 if `bound` is 0.
    ///
    /// It scales 64 bits instead of drawing again, so the bias is under 2^-32 and no forged
    /// state can make it loop.
    pub fn below(&mut self, bound: u32) -> u32 {
        let scaled = (u128::from(self.next_u64()) * u128::from(bound)) >> 64;
        u32::try_from(scaled).expect("the result is below the bound")
    }

    /// A number from `low` to `high`, both included; `low` if `high` is less.
    pub fn between(&mut self, low: i32, high: i32) -> i32 {
        match high.max(low).abs_diff(low).checked_add(1) {
            Some(count) => low.wrapping_add_unsigned(self.below(count)),
            None => self.next_u32().cast_signed(),
        }
    }

    /// True `times` in `out_of`.
    pub fn chance(&mut self, times: u32, out_of: u32) -> bool {
        self.below(out_of) < times
    }

    /// One of `items`, unless there are none.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(u32::try_from(items.len()).unwrap_or(u32::MAX)) as usize)
    }
}

impl<'de> Deserialize<'de> for Rng {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let generator = Pcg32::deserialize(deserializer)?;
        // A forged increment could freeze the numbers, and with them a game's retry loop.
        if generator.stream() != STREAM {
            return Err(serde::de::Error::custom("the random generator is damaged"));
        }
        Ok(Self(generator))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stream_is_that_of_the_pcg_reference() {
        let mut rng = Rng::new(42);
        let first: [u32; 3] = std::array::from_fn(|_| rng.next_u32());
        assert_eq!(first, [0xa15c_02b7, 0x7b47_f409, 0xba1d_3330]);
    }

    #[test]
    fn the_serialized_form_is_pinned() {
        let text = serde_json::to_string(&Rng::new(42)).unwrap();
        assert_eq!(text, r#"{"state":1753877967969059832,"increment":109}"#);
        assert_eq!(serde_json::from_str::<Rng>(&text).unwrap(), Rng::new(42));
        assert!(serde_json::from_str::<Rng>(r#"{"state":0,"increment":0}"#).is_err());
    }

    #[test]
    fn ranges_are_covered_and_never_left() {
        let mut rng = Rng::new(1);
        let seen: std::collections::BTreeSet<_> = (0..200).map(|_| rng.between(-2, 2)).collect();
        assert_eq!(Vec::from_iter(seen), [-2, -1, 0, 1, 2]);
        assert_eq!((rng.below(0), rng.between(5, -5), rng.pick::<u8>(&[])), (0, 5, None));
        assert_ne!(rng.between(i32::MIN, i32::MAX), rng.between(i32::MIN, i32::MAX));
    }
}
