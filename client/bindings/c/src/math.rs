//! Random numbers and trigonometry that are the same everywhere.

use tickwire::Rng;
use tickwire_binding::math;

/// A generator of random numbers. Keep it in the state, with tw_rng.
#[unsafe(no_mangle)]
pub extern "C" fn tw_seed(seed: u64) -> u64 {
    Rng::new(seed).to_bits()
}

/// A number from `low` to `high`, both included.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_random(rng: *mut u64, low: i32, high: i32) -> i32 {
    let Some(bits) = (unsafe { rng.as_mut() }) else { return low };
    let mut rng = Rng::from_bits(*bits);
    let number = rng.between(low, high);
    *bits = rng.to_bits();
    number
}

/// `length` times the sine of an angle, of which a whole turn is 2^32. For the cosine, add 2^30 to it.
#[unsafe(no_mangle)]
pub extern "C" fn tw_sin(angle: u32, length: i32) -> i32 {
    math::sin(angle, length)
}

/// The angle of a point.
#[unsafe(no_mangle)]
pub extern "C" fn tw_atan2(y: i32, x: i32) -> u32 {
    math::atan2(y, x)
}
