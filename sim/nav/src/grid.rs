//! The map of open and blocked cells.

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_bytes::ByteBuf;
use tickwire_sim::Invalid;

use crate::bitmap::Bitmap;
use crate::cast::index;
use crate::{Cell, Layer, Size};

/// A rectangle of cells, each open or blocked.
///
/// Keep it in a game's assets if it never changes, and otherwise in the state. Clones share their
/// memory until one of them changes. It is serialized as one bit for each cell.
#[derive(Clone)]
pub struct Grid(Arc<Shared>);

#[derive(Clone)]
struct Shared {
    open: Bitmap,
    /// One for each size, built when it is first asked for.
    layers: [OnceLock<Layer>; index(Size::MAX.cells())],
}

impl Grid {
    /// The greatest width and height.
    pub const MAX_SIDE: i32 = 2_048;

    /// A grid whose cells are all open.
    pub fn new(width: i32, height: i32) -> Result<Self, Invalid> {
        Self::from_fn(width, height, |_| true)
    }

    /// A grid that asks `is_open` about each cell, row by row.
    pub fn from_fn(
        width: i32,
        height: i32,
        is_open: impl FnMut(Cell) -> bool,
    ) -> Result<Self, Invalid> {
        check_sides(width, height)?;
        let open = Bitmap::from_fn(width, height, is_open);
        Ok(Self(Arc::new(Shared { open, layers: Default::default() })))
    }

    /// The number of columns.
    #[inline]
    pub fn width(&self) -> i32 {
        self.0.open.width
    }

    /// The number of rows.
    #[inline]
    pub fn height(&self) -> i32 {
        self.0.open.height
    }

    /// Whether a cell is inside the grid and open.
    #[inline]
    pub fn is_open(&self, cell: Cell) -> bool {
        self.0.open.get(cell)
    }

    /// Opens or blocks a cell. A cell outside the grid stays blocked.
    pub fn set_open(&mut self, cell: Cell, is_open: bool) {
        if !self.0.open.contains(cell) || self.is_open(cell) == is_open {
            return;
        }
        let Shared { open, layers } = Arc::make_mut(&mut self.0);
        open.set(cell, is_open);
        for layer in layers.iter_mut().filter_map(OnceLock::get_mut) {
            layer.update(open, cell);
        }
    }

    /// The grid as units of one size see it. The first call for a size visits every cell.
    #[inline]
    pub fn layer(&self, size: Size) -> &Layer {
        self.0.layers[index(size.cells() - 1)].get_or_init(|| Layer::new(&self.0.open, size))
    }

    /// The memory that it holds, with the layers that have been built. It differs between clients,
    /// so a step must not depend on it.
    pub fn memory_bytes(&self) -> usize {
        let layers = self.0.layers.iter().filter_map(OnceLock::get);
        self.0.open.bytes() + layers.map(Layer::bytes).sum::<usize>()
    }
}

fn check_sides(width: i32, height: i32) -> Result<(), Invalid> {
    let most = Grid::MAX_SIDE;
    if (1..=most).contains(&width) && (1..=most).contains(&height) {
        return Ok(());
    }
    Err(Invalid::new(format_args!(
        "a grid's sides must be from 1 to {most} cells, not {width} by {height}"
    )))
}

impl PartialEq for Grid {
    fn eq(&self, other: &Self) -> bool {
        self.0.open == other.0.open
    }
}

impl Eq for Grid {}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Grid({} by {})", self.width(), self.height())
    }
}

impl Serialize for Grid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let row_bytes = index(self.width()).div_ceil(8);
        let mut bytes = Vec::with_capacity(row_bytes * index(self.height()));
        for row in (0..self.height()).map(|y| self.0.open.row(y)) {
            // The shift drops the border's bit.
            let word = |at: usize| row[at] >> 1 | row.get(at + 1).map_or(0, |next| next << 63);
            bytes.extend((0..row.len()).flat_map(|at| word(at).to_le_bytes()).take(row_bytes));
        }
        (self.width(), self.height(), ByteBuf::from(bytes)).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Grid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (width, height, bytes) = <(i32, i32, ByteBuf)>::deserialize(deserializer)?;
        check_sides(width, height).map_err(de::Error::custom)?;
        let row_bytes = index(width).div_ceil(8);
        let (expected, found) = (row_bytes * index(height), bytes.len());
        if found != expected {
            return Err(de::Error::custom(format_args!(
                "a grid of {width} by {height} cells has {expected} bytes, not {found}"
            )));
        }
        let is_open =
            |Cell { x, y }| bytes[index(y) * row_bytes + index(x / 8)] >> (x % 8) & 1 == 1;
        Self::from_fn(width, height, is_open).map_err(de::Error::custom)
    }
}
