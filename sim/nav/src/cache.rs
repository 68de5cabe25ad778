//! Keeps flow fields from one step to the next.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Serialize, Serializer};

use crate::bitmap::Bitmap;
use crate::field::Field;
use crate::{Cell, Flow, Layer, Size};

/// The flow fields that were used last. Keep it in a game's assets: it is serialized as `()`.
///
/// It changes how long a step takes, and never its result. A field is used again only for a layer
/// with exactly the same cells, so the grid can change, roll back or be loaded from a snapshot.
pub struct FlowCache {
    max_bytes: usize,
    contents: Mutex<Contents>,
}

#[derive(Default)]
struct Contents {
    /// A goal has a field for each of the last few versions of the grid, the latest used last.
    fields: BTreeMap<(Cell, Size), Vec<Entry>>,
    bytes: usize,
    requests: u64,
}

struct Entry {
    cells: Arc<Bitmap>,
    field: Arc<Mutex<Field>>,
    bytes: usize,
    last_request: u64,
}

/// The confirmed grid and the predicted one can differ, and each is stepped in turn.
const VERSIONS_PER_GOAL: usize = 2;
/// An allowance for a field's queue, which matters on a small grid.
const OVERHEAD_BYTES: usize = 16 << 10;

impl FlowCache {
    /// A cache of about `max_bytes`, which always has room for one field. A field takes a little
    /// over 4 bytes for each cell of the grid. The default is 128 MiB.
    ///
    /// Make it large enough for all the goals of one step, or every step computes fields again.
    pub fn new(max_bytes: usize) -> Self {
        Self { max_bytes, contents: Mutex::default() }
    }

    /// The field that leads to `goal`. If that is blocked, no unit gets a heading: see
    /// [`Layer::nearest_reachable`].
    pub fn towards<'a>(&self, layer: &'a Layer, goal: Cell) -> Flow<'a> {
        let contents = &mut *lock(&self.contents);
        let key = (goal, layer.size());
        let cached = contents.take(key, layer);
        let field = cached.unwrap_or_else(|| Arc::new(Mutex::new(Field::new(layer, goal))));
        let bytes = 4 * layer.flags.len() + layer.rows.bytes() + OVERHEAD_BYTES;
        while contents.bytes + bytes > self.max_bytes && contents.evict() {}
        contents.bytes += bytes;
        contents.requests += 1;
        contents.fields.entry(key).or_default().push(Entry {
            cells: Arc::clone(&layer.rows),
            field: Arc::clone(&field),
            bytes,
            last_request: contents.requests,
        });
        Flow { layer, goal, field, budget: u32::MAX }
    }
}

/// One thread steps a game, so this never waits. It lets an engine such as Bevy keep the assets where
/// they must be `Sync`. No code of the game runs under the lock, so its crash cannot poison it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Contents {
    /// Removes and returns the field for these cells, or else makes room for another version.
    fn take(&mut self, key: (Cell, Size), layer: &Layer) -> Option<Arc<Mutex<Field>>> {
        let versions = self.fields.get(&key)?;
        // Two `Arc`s compare their addresses first, so this seldom reads the cells.
        let found = versions.iter().position(|entry| entry.cells == layer.rows);
        if found.is_none() && versions.len() == VERSIONS_PER_GOAL {
            self.remove(key, 0);
        }
        self.remove(key, found?)
    }

    /// Drops the field that has been unused for longest, if there is any.
    fn evict(&mut self) -> bool {
        let oldest = self.fields.iter().min_by_key(|(_, versions)| versions[0].last_request);
        oldest.map(|(&key, _)| key).and_then(|key| self.remove(key, 0)).is_some()
    }

    fn remove(&mut self, key: (Cell, Size), version: usize) -> Option<Arc<Mutex<Field>>> {
        let versions = self.fields.get_mut(&key)?;
        let entry = versions.remove(version);
        if versions.is_empty() {
            self.fields.remove(&key);
        }
        self.bytes -= entry.bytes;
        Some(entry.field)
    }
}

impl Default for FlowCache {
    fn default() -> Self {
        Self::new(128 << 20)
    }
}

impl Serialize for FlowCache {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit()
    }
}

impl fmt::Debug for FlowCache {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("FlowCache").field("max_bytes", &self.max_bytes).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;
    use crate::Grid;

    #[test]
    fn a_cache_gives_the_same_heading_on_another_thread() {
        let (grid, cache) = (Grid::from_fn(9, 9, |_| true).unwrap(), FlowCache::default());
        let at = Size::ONE.centre(Cell::new(8, 8));
        let heading = || cache.towards(grid.layer(Size::ONE), Cell::new(0, 0)).heading(at).unwrap();
        assert_eq!(heading(), thread::scope(|scope| scope.spawn(heading).join().unwrap()));
    }
}
