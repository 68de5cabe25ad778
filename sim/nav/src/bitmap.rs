//! One bit for each cell.

use crate::Cell;
use crate::cast::index;

/// Rows of bits, inside a border of zeros that is one cell wide. The border ends every scan.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Bitmap {
    pub(crate) width: i32,
    pub(crate) height: i32,
    words_per_row: usize,
    words: Vec<u64>,
}

impl Bitmap {
    pub(crate) fn from_fn(width: i32, height: i32, mut is_set: impl FnMut(Cell) -> bool) -> Self {
        let words_per_row = index(width + 2).div_ceil(64);
        let mut words = vec![0; words_per_row * index(height + 2)];
        for (y, row) in (0..height).zip(words.chunks_mut(words_per_row).skip(1)) {
            for x in 0..width {
                let bit = index(x + 1);
                row[bit / 64] |= u64::from(is_set(Cell::new(x, y))) << (bit % 64);
            }
        }
        Self { width, height, words_per_row, words }
    }

    #[inline]
    pub(crate) fn contains(&self, cell: Cell) -> bool {
        (0..self.width).contains(&cell.x) && (0..self.height).contains(&cell.y)
    }

    #[inline]
    pub(crate) fn get(&self, cell: Cell) -> bool {
        self.contains(cell) && {
            let (word, bit) = self.locate(cell);
            self.words[word] & bit != 0
        }
    }

    /// Changes a cell, which must be inside.
    pub(crate) fn set(&mut self, cell: Cell, value: bool) {
        let (word, bit) = self.locate(cell);
        self.words[word] = if value { self.words[word] | bit } else { self.words[word] & !bit };
    }

    /// A row from -1 to `height`. Column `x` is at bit `x + 1`.
    #[inline]
    pub(crate) fn row(&self, y: i32) -> &[u64] {
        &self.words[index(y + 1) * self.words_per_row..][..self.words_per_row]
    }

    /// A row inside the border, between the rows above and below it.
    #[inline]
    pub(crate) fn rows_around(&self, y: i32) -> [&[u64]; 3] {
        let (above, rest) =
            self.words[index(y) * self.words_per_row..].split_at(self.words_per_row);
        let (row, rest) = rest.split_at(self.words_per_row);
        [above, row, &rest[..self.words_per_row]]
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.words[..])
    }

    #[inline]
    fn locate(&self, cell: Cell) -> (usize, u64) {
        let bit = index(cell.x + 1);
        (index(cell.y + 1) * self.words_per_row + bit / 64, 1 << (bit % 64))
    }
}
