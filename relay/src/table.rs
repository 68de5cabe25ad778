//! A hash map for the lookups that every packet needs.

use foldhash::fast::FixedState;

/// The relay chooses the keys, so a fast, fixed hash is safe. The order is the same in every run.
pub type Table<K, V> = std::collections::HashMap<K, V, FixedState>;
