//! Finding what is near, without looking at everything.

use std::ops::Range;

use super::{Bounds, Circle, Fixed};

/// Enough that most cells have a slot to themselves.
const SLOTS_PER_ITEM: usize = 4;
/// Each layer's cells are 2^this times as wide as those of the layer below. Every layer in use
/// costs each query a look-up, so a larger step means fewer of those but fuller cells.
const LAYER_STEP_BITS: u32 = 2;

/// An index of items by their boxes, to be [rebuilt](Self::rebuild) on every tick.
///
/// A query gives exactly the items whose boxes it touches, once each, in the order in which they
/// were put in. So results depend on nothing else: not on the cell size, nor on earlier ticks.
///
/// Items can be anywhere and of any size. Rebuilding costs in proportion to their number, and a
/// query in proportion to the cells and items around it, or at worst to all items. Memory is
/// allocated only when there are more items than ever before.
///
/// A grid holds nothing that a snapshot needs. Keep it in the state under `#[serde(skip)]`, and
/// rebuild it in each step before its first query.
#[derive(Clone, Debug)]
pub struct Grid<T> {
    items: Vec<Item<T>>,
    /// The sizes of cell in use. An item is in the smallest that is wider than itself.
    layers: Vec<Layer>,
    /// Each item's box and index, sorted by the slot of the cell that holds its least corner.
    entries: Vec<(Bounds, usize)>,
    /// Where each slot begins in `entries`, and then where the last one ends.
    starts: Vec<usize>,
    /// The indices that the last query found.
    found: Vec<usize>,
}

#[derive(Clone, Debug)]
struct Item<T> {
    value: T,
    bounds: Bounds,
    slot: usize,
}

#[derive(Clone, Copy, Debug)]
struct Layer {
    /// A coordinate's bits, shifted by this, are its cell.
    shift: u32,
    /// The longest side of any of its items.
    longest: u64,
}

impl<T> Default for Grid<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Grid<T> {
    /// An empty grid.
    pub const fn new() -> Self {
        Self {
            items: Vec::new(),
            layers: Vec::new(),
            entries: Vec::new(),
            starts: Vec::new(),
            found: Vec::new(),
        }
    }
}

impl<T: Copy> Grid<T> {
    /// Replaces the contents with `items`: each a value, such as a seat or an index, and its box.
    ///
    /// `cell` is the least width of a cell, and affects only speed. About twice the size of a usual
    /// item or query, whichever is larger, is best.
    pub fn rebuild(&mut self, cell: Fixed, items: impl IntoIterator<Item = (T, Bounds)>) {
        self.items.clear();
        self.items.extend(items.into_iter().map(|(value, bounds)| Item { value, bounds, slot: 0 }));
        let count = self.items.len();
        let slots = (count * SLOTS_PER_ITEM).next_power_of_two();
        self.starts.clear();
        self.starts.resize(slots + 1, 0);
        self.found.clear();
        self.found.reserve(count);
        self.layers.clear();
        self.layers.reserve(count.min(64));

        let least_shift = bit_count(cell.size().saturating_sub(1));
        for item in &mut self.items {
            let shift = join_layer(&mut self.layers, least_shift, item.bounds);
            let corner = item.bounds.min();
            item.slot = slot(corner.x.to_bits() >> shift, corner.y.to_bits() >> shift, slots);
            self.starts[item.slot] += 1;
        }

        // A counting sort: each slot is filled from its end, which leaves `starts` at its start.
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        self.entries.resize(count, Default::default());
        for (index, item) in self.items.iter().enumerate() {
            self.starts[item.slot] -= 1;
            self.entries[self.starts[item.slot]] = (item.bounds, index);
        }
    }

    /// The items whose boxes overlap `area`.
    #[inline]
    pub fn in_bounds(&mut self, area: Bounds) -> impl Iterator<Item = T> {
        self.touching(area).map(|item| item.value)
    }

    /// The items whose boxes overlap `circle`.
    #[inline]
    pub fn in_circle(&mut self, circle: Circle) -> impl Iterator<Item = T> {
        self.touching(circle.bounds())
            .filter(move |item| circle.contains(item.bounds.nearest(circle.centre)))
            .map(|item| item.value)
    }

    #[inline]
    fn touching(&mut self, area: Bounds) -> impl Iterator<Item = &Item<T>> {
        self.found.clear();
        if (0..self.layers.len()).all(|index| self.search(self.layers[index], area)) {
            self.found.sort_unstable();
            // Two rows or layers can share a slot.
            self.found.dedup();
        } else {
            let items = self.items.iter().enumerate();
            self.found.clear();
            self.found.extend(items.filter(|(_, item)| item.bounds.overlaps(area)).map(|it| it.0));
        }
        self.found.iter().map(|&index| &self.items[index])
    }

    /// Adds what a layer has in `area` to `found`, unless going through all items would be quicker.
    #[inline]
    fn search(&mut self, Layer { shift, longest }: Layer, area: Bounds) -> bool {
        let slots = self.starts.len() - 1;
        let cells = |min: Fixed, max: Fixed| {
            let first = min.to_bits().saturating_sub_unsigned(longest) >> shift;
            let further = (max.to_bits() >> shift).abs_diff(first);
            (first, usize::try_from(further).unwrap_or(usize::MAX).saturating_add(1))
        };
        let (left, columns) = cells(area.min().x, area.max().x);
        let (top, rows) = cells(area.min().y, area.max().y);
        columns.saturating_mul(rows) <= slots
            && (0..rows).all(|row| {
                let first = slot(left, top + row as i64, slots);
                let end = first + columns;
                self.gather(first..end.min(slots), area)
                    && (end <= slots || self.gather(0..end - slots, area))
            })
    }

    #[inline]
    fn gather(&mut self, slots: Range<usize>, area: Bounds) -> bool {
        let entries = &self.entries[self.starts[slots.start]..self.starts[slots.end]];
        // Repeats must not make `found` outgrow its room.
        if self.found.len() + entries.len() > self.items.len() {
            return false;
        }
        for (bounds, index) in entries {
            if bounds.overlaps(area) {
                self.found.push(*index);
            }
        }
        true
    }
}

/// Enters a box in the layer that suits its size, and gives that layer's shift.
#[inline]
fn join_layer(layers: &mut Vec<Layer>, least_shift: u32, bounds: Bounds) -> u32 {
    let side = |min: Fixed, max: Fixed| max.to_bits().abs_diff(min.to_bits());
    let longest = side(bounds.min().x, bounds.max().x).max(side(bounds.min().y, bounds.max().y));
    let excess = bit_count(longest).saturating_sub(least_shift);
    let shift = (least_shift + excess.next_multiple_of(LAYER_STEP_BITS)).min(63);
    match layers.iter_mut().find(|layer| layer.shift == shift) {
        Some(layer) => layer.longest = layer.longest.max(longest),
        None => layers.push(Layer { shift, longest }),
    }
    shift
}

#[inline]
fn bit_count(value: u64) -> u32 {
    u64::BITS - value.leading_zeros()
}

/// Where a cell is kept among `slots`, a power of two. Rows are scattered, but the cells of a row
/// follow each other, so that a query reads each row in one run.
#[inline]
#[expect(clippy::cast_possible_truncation, reason = "the mask keeps fewer bits than the cast")]
fn slot(column: i64, row: i64, slots: usize) -> usize {
    // Multiples of the golden ratio spread any run of rows evenly, in their highest bits.
    let scattered = row.cast_unsigned().wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let row_start = scattered.rotate_left(slots.trailing_zeros());
    row_start.wrapping_add(column.cast_unsigned()) as usize & (slots - 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Vec2;

    const COUNT: i32 = 10_000;

    fn boxes(place: fn(i32) -> (i32, i32)) -> impl Iterator<Item = ((), Bounds)> {
        let centres = (0..COUNT).map(place).map(|(x, y)| Vec2::int(x, y));
        centres.map(|centre| ((), Circle::new(centre, Fixed::ONE).bounds()))
    }

    #[test]
    fn no_layout_crowds_the_slots_or_needs_a_full_search() {
        let layouts: [fn(i32) -> (i32, i32); 5] = [
            |n| (n % 100 * 4, n / 100 * 4),
            |n| ((n % 100) << 10, (n / 100) << 10),
            |n| (n * 4, 0),
            |n| (0, n * 4),
            |n| (n * 4, -n * 4),
        ];
        let far = Vec2::new(Fixed::MAX, Fixed::MIN);
        let outliers = [((), Bounds::new(far, far)), ((), Bounds::new(far, -far))];
        let mut grid = Grid::new();
        for layout in layouts {
            grid.rebuild(Fixed::int(4), boxes(layout).chain(outliers));
            assert!(grid.starts.windows(2).all(|slot| slot[1] - slot[0] <= 8));
            assert_eq!(grid.layers[0].shift, 34);
            for (_, area) in boxes(layout) {
                grid.found.clear();
                assert!(grid.search(grid.layers[0], area) && grid.search(grid.layers[1], area));
            }
        }
    }

    #[test]
    fn only_more_items_take_more_memory() {
        let room = |grid: &Grid<()>| {
            let Grid { items, layers, entries, starts, found } = grid;
            [
                items.capacity(),
                layers.capacity(),
                entries.capacity(),
                starts.capacity(),
                found.capacity(),
            ]
        };
        let mut grid = Grid::new();
        grid.rebuild(Fixed::ONE, boxes(|n| (n, n)));
        let first = room(&grid);
        for count in [0, 10, 10_000] {
            let sizes = (0..63).cycle().map(|bits| Fixed::from_bits(1 << bits)).take(count);
            grid.rebuild(
                Fixed::ZERO,
                sizes.map(|size| ((), Circle::new(Vec2::ZERO, size).bounds())),
            );
            assert_eq!(grid.in_circle(Circle::point(Vec2::ZERO)).count(), count);
            assert_eq!(room(&grid), first);
        }
    }
}
