//! Checking a game's settings.

use tickwire_sim::Invalid;

/// A setting in its narrow type, or else an error that names its range.
pub fn within<T: TryFrom<i64>>(
    name: &str,
    value: i64,
    least: i64,
    most: i64,
) -> Result<T, Invalid> {
    let found = T::try_from(value).ok().filter(|_| (least..=most).contains(&value));
    found.ok_or_else(|| {
        Invalid::new(format_args!("{name} must be from {least} to {most}, not {value}"))
    })
}
