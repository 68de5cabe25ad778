//! A hash map for the lookups that every packet needs.

use foldhash::fast::FixedState;

/// Its keys are the relay's own choice, and its order is the same in every run.
pub type Table<K, V> = std::collections::HashMap<K, V, FixedState>;
