//! Queues that a client fills whether or not anybody empties them.

use std::collections::VecDeque;

/// Notices, hashes and effects are dropped beyond this many of each, oldest first.
pub const MAX_UNCOLLECTED: usize = 4096;

pub fn push<T>(queue: &mut VecDeque<T>, item: T) {
    if queue.len() == MAX_UNCOLLECTED {
        queue.pop_front();
    }
    queue.push_back(item);
}
