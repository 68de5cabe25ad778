//! Conversions of numbers that are known to fit.

/// A coordinate that is not negative, as an index.
#[inline]
pub(crate) const fn index(value: i32) -> usize {
    value.cast_unsigned() as usize
}

/// An index or a count that the size of a grid or a crowd keeps below 2^31.
#[inline]
#[expect(clippy::cast_possible_truncation)]
pub(crate) const fn count(value: usize) -> u32 {
    debug_assert!(value < 1 << 31);
    value as u32
}
