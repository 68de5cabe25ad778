//! Numbers travel as their low bits. In memory they never wrap.

/// The low bits of a number.
#[derive(Clone, Copy)]
pub enum Low {
    Byte(u8),
    Word(u16),
}

impl Low {
    /// The number with these bits that is nearest to `near`, unless that is below zero.
    pub fn widen(self, near: u64) -> Option<u64> {
        near.checked_add_signed(match self {
            Self::Byte(low) => low.wrapping_sub(near as u8).cast_signed().into(),
            Self::Word(low) => low.wrapping_sub(near as u16).cast_signed().into(),
        })
    }
}

/// Which of the latest 128 packets have arrived. Any before those are too late.
#[derive(Default)]
pub struct SeenPackets {
    /// One more than the highest number seen.
    end: u64,
    /// Bit N stands for the packet N before the highest.
    bits: u128,
}

impl SeenPackets {
    pub fn is_empty(&self) -> bool {
        self.end == 0
    }

    pub fn fresh(&self, low: Low) -> Option<u64> {
        let number = low.widen(self.end)?;
        let Some(age) = self.end.checked_sub(number + 1) else { return Some(number) };
        (age < u64::from(u128::BITS) && self.bits >> age & 1 == 0).then_some(number)
    }

    /// Notes a fresh number, and returns whether it is the highest.
    pub fn insert(&mut self, number: u64) -> bool {
        let highest = number >= self.end;
        if highest {
            self.bits = self.bits.unbounded_shl((number + 1 - self.end) as u32);
            self.end = number + 1;
        }
        self.bits |= 1 << (self.end - 1 - number);
        highest
    }

    /// The newest few are left out, since they may only have been overtaken.
    pub fn loss_percent(&self) -> u8 {
        const IN_DOUBT: u32 = 4;
        if self.bits == u128::MAX {
            return 0;
        }
        let judged = (self.end.min(u128::BITS.into()) as u32).saturating_sub(IN_DOUBT);
        let lost = judged - (self.bits >> IN_DOUBT).count_ones();
        (lost * 100).div_ceil(judged.max(1)) as u8
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_and_latecomers_are_told_across_the_wrap() {
        let mut seen = SeenPackets::default();
        for number in (0..65_530).chain([65_533, 65_540]) {
            assert_eq!(seen.fresh(Low::Word(number as u16)), Some(number));
            seen.insert(number);
        }
        assert_eq!(
            (seen.fresh(Low::Word(65_533)), seen.fresh(Low::Word(4))),
            (None, None),
            "repeated"
        );
        assert_eq!(
            (seen.fresh(Low::Word(65_535)), seen.fresh(Low::Word(1))),
            (Some(65_535), Some(65_537)),
            "overtaken"
        );
        seen.insert(65_700);
        assert_eq!(
            (seen.fresh(Low::Word(65_535)), seen.fresh(Low::Word(1))),
            (None, None),
            "too late"
        );
    }
}
