//! The field: its size, its apples, and which cells are taken.

use std::fmt;
use std::hint::select_unpredictable;

use tickwire_sim::{Invalid, Rng};

use super::{Cell, Direction, MAX_SIDE, MIN_SIDE, cell::Spot};

/// What is on a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Square {
    Empty,
    Apple,
    /// By a snake, or a wall.
    Taken,
    /// A snake is about to enter it. None is left so after a tick.
    Claimed,
}

/// The walled grid that the snakes share.
#[derive(Clone)]
pub struct Field {
    width: u8,
    height: u8,
    /// Oldest first.
    apples: Vec<Cell>,
    // The rest follows from the apples and the snakes, and is rebuilt on loading.
    squares: Vec<Square>,
    /// With these, finding the nth empty cell takes a row's and a column's steps, however few there are.
    empty_by_row: [u8; 256],
}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} by {}, with apples at {:?}", self.width, self.height, self.apples)
    }
}

impl Field {
    pub(super) fn new(width: i64, height: i64) -> Result<Self, Invalid> {
        let (width, height) = (side("width", width)?, side("height", height)?);
        let (mut row, mut empty_by_row) = ([Square::Taken; Spot::ROW], [0; 256]);
        row[..width.into()].fill(Square::Empty);
        empty_by_row[..height.into()].fill(width);
        let squares = row.repeat(height.into());
        Ok(Self { width, height, apples: Vec::new(), squares, empty_by_row })
    }

    /// Cells across.
    pub fn width(&self) -> u8 {
        self.width
    }

    /// Cells down.
    pub fn height(&self) -> u8 {
        self.height
    }

    /// The apples, oldest first.
    pub fn apples(&self) -> &[Cell] {
        &self.apples
    }

    /// Whether `cell` is within the walls.
    pub fn contains(&self, cell: Cell) -> bool {
        cell.x < self.width && cell.y < self.height
    }

    /// Whether a snake could move into `cell`: it is within the walls and holds no snake.
    pub fn is_open(&self, cell: Cell) -> bool {
        matches!(self.square(cell), Square::Empty | Square::Apple)
    }

    /// Whether `cell` holds an apple.
    pub fn has_apple(&self, cell: Cell) -> bool {
        self.square(cell) == Square::Apple
    }

    /// How many open cells lie in a line beyond `from`, counting no further than `limit`.
    pub(super) fn clear_run(&self, from: Cell, direction: Direction, limit: u8) -> u8 {
        let (mut run, mut cell) = (0, from.next(direction));
        while run < limit && self.is_open(cell) {
            run += 1;
            cell = cell.next(direction);
        }
        run
    }

    pub(super) fn require_empty(&self, cell: Cell) -> Result<(), Invalid> {
        if self.square(cell) == Square::Empty {
            return Ok(());
        }
        let fault = if self.contains(cell) { "is taken twice" } else { "is outside the field" };
        Err(Invalid::new(format_args!("cell [{},{}] {fault}", cell.x, cell.y)))
    }

    /// Claims a cell if it is open, and returns what was on it.
    #[inline]
    pub(super) fn claim(&mut self, spot: Spot) -> Square {
        let Some(square) = self.squares.get_mut(spot.index()) else { return Square::Taken };
        let next = select_unpredictable(*square == Square::Taken, Square::Taken, Square::Claimed);
        std::mem::replace(square, next)
    }

    /// Puts a segment on a cell that was `found` open. Any apple there goes.
    #[inline]
    pub(super) fn add_segment(&mut self, spot: Spot, found: Square) {
        if found == Square::Apple {
            self.remove_apple(spot.cell());
        }
        self.fill(spot, Square::Taken);
    }

    /// A snake has left one cell, and entered an empty one.
    #[inline]
    pub(super) fn slide(&mut self, left: Spot, entered: Spot) {
        let squares = &mut self.squares[..];
        (squares[left.index()], squares[entered.index()]) = (Square::Empty, Square::Taken);
        self.empty_by_row[entered.index() / Spot::ROW] -= 1;
        self.empty_by_row[left.index() / Spot::ROW] += 1;
    }

    #[inline]
    pub(super) fn vacate(&mut self, spot: Spot) {
        self.squares[spot.index()] = Square::Empty;
        self.empty_by_row[spot.index() / Spot::ROW] += 1;
    }

    /// Puts an apple on an empty cell.
    pub(super) fn add_apple(&mut self, cell: Cell) {
        self.fill(cell.into(), Square::Apple);
        self.apples.push(cell);
    }

    #[cold]
    pub(super) fn remove_apple(&mut self, cell: Cell) {
        self.vacate(cell.into());
        if let Some(place) = self.apples.iter().position(|&apple| Spot::from(apple) == cell.into())
        {
            self.apples.remove(place);
        }
    }

    /// The nth empty cell in reading order, for a random n. A full field draws no number.
    pub(super) fn random_empty_cell(&self, rng: &mut Rng) -> Option<Cell> {
        let rows = self.empty_by_row[..self.height.into()].iter().map(|&empty| u32::from(empty));
        let empty_cells = rows.clone().sum();
        if empty_cells == 0 {
            return None;
        }
        let mut to_skip = rng.below(empty_cells);
        let y = skip_whole(rows, &mut to_skip);
        let is_empty = |square: &Square| u8::from(*square == Square::Empty);
        let (eights, _) = self.squares[usize::from(y) * Spot::ROW..].as_chunks::<8>();
        let counts = eights.iter().map(|eight| eight.iter().map(is_empty).sum::<u8>().into());
        let eight = skip_whole(counts, &mut to_skip);
        let squares = eights[usize::from(eight)].iter().map(|square| is_empty(square).into());
        Some(Cell { x: 8 * eight + skip_whole(squares, &mut to_skip), y })
    }

    pub(super) fn square(&self, cell: Cell) -> Square {
        self.squares.get(Spot::from(cell).index()).copied().unwrap_or(Square::Taken)
    }

    #[inline]
    fn fill(&mut self, spot: Spot, square: Square) {
        self.squares[spot.index()] = square;
        self.empty_by_row[spot.index() / Spot::ROW] -= 1;
    }
}

fn side(setting: &str, cells: i64) -> Result<u8, Invalid> {
    let side = u8::try_from(cells).ok().filter(|side| (MIN_SIDE..=MAX_SIDE).contains(side));
    side.ok_or_else(|| {
        Invalid::new(format_args!("{setting} must be from {MIN_SIDE} to {MAX_SIDE}, not {cells}"))
    })
}

/// Passes over the groups that `to_skip` covers whole, taking their sizes off it, and counts them.
fn skip_whole(sizes: impl Iterator<Item = u32>, to_skip: &mut u32) -> u8 {
    let count =
        sizes.map_while(|size| to_skip.checked_sub(size).map(|rest| *to_skip = rest)).count();
    u8::try_from(count).expect("the cell is within the field")
}
