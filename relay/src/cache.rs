//! Asking for memory ahead of its use.
//!
//! Between two ticks a client's and a room's state leave the processor's cache, and waiting for them
//! piece by piece takes longer than all the work on them. So a batch is first gone through only to ask
//! for what it will need, and those waits overlap.

const LINE_BYTES: usize = 64;
/// The processor follows a longer run by itself.
const MOST_BYTES: usize = 2048;

/// Starts to fetch `value`, but not what it points to. It changes nothing but speed.
pub fn warm<T: ?Sized>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    let bytes = start.addr() % LINE_BYTES + size_of_val(value).min(MOST_BYTES);
    for offset in (0..bytes).step_by(LINE_BYTES) {
        branches::prefetch_read_data::<u8, 0>(start.wrapping_add(offset));
    }
}
