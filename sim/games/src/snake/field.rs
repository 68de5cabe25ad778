//! The field: its size, its apples, and which cells are taken.

use tickwire_sim::{Invalid, Rng};

use super::{Cell, Direction, MAX_SIDE, MIN_SIDE};

const PATCH_CELLS: usize = u64::BITS as usize;
/// Empty cells are counted by the region, so that finding the nth takes a few dozen steps on any
/// field, however full.
const REGION_PATCHES: usize = 16;
const REGION_CELLS: usize = REGION_PATCHES * PATCH_CELLS;
const MAX_REGIONS: usize = (MAX_SIDE as usize).pow(2).div_ceil(REGION_CELLS);

/// A run of cells in reading order, at a bit each.
#[derive(Clone, Copy, Debug, Default)]
struct Patch {
    segments: u64,
    apples: u64,
}

/// The walled grid that the snakes share.
#[derive(Clone, Debug)]
pub struct Field {
    width: u8,
    height: u8,
    /// Oldest first.
    apples: Vec<Cell>,
    // The rest follows from the apples and the snakes, and is rebuilt on loading.
    patches: Vec<Patch>,
    taken_by_region: [u16; MAX_REGIONS],
}

impl Field {
    pub(super) fn new(width: i64, height: i64) -> Result<Self, Invalid> {
        let (width, height) = (side("width", width)?, side("height", height)?);
        let area = usize::from(width) * usize::from(height);
        Ok(Self {
            width,
            height,
            apples: Vec::new(),
            patches: vec![Patch::default(); area.div_ceil(PATCH_CELLS)],
            taken_by_region: [0; MAX_REGIONS],
        })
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
        let (patch, bit) = self.locate(cell);
        self.contains(cell) && self.patches[patch].segments & bit == 0
    }

    /// Whether `cell` holds an apple.
    pub fn has_apple(&self, cell: Cell) -> bool {
        let (patch, bit) = self.locate(cell);
        self.contains(cell) && self.patches[patch].apples & bit != 0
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
        if self.is_open(cell) && !self.has_apple(cell) {
            return Ok(());
        }
        let fault = if self.contains(cell) { "is taken twice" } else { "is outside the field" };
        Err(Invalid::new(format_args!("cell [{},{}] {fault}", cell.x, cell.y)))
    }

    /// Puts a segment on an open cell. Any apple there goes, and the result says if one did.
    #[inline]
    pub(super) fn add_segment(&mut self, cell: Cell) -> bool {
        let on_apple = self.has_apple(cell);
        if on_apple {
            self.remove_apple(cell);
        }
        let (patch, bit) = self.locate(cell);
        self.patches[patch].segments |= bit;
        self.taken_by_region[patch / REGION_PATCHES] += 1;
        on_apple
    }

    pub(super) fn remove_segment(&mut self, cell: Cell) {
        let (patch, bit) = self.locate(cell);
        self.patches[patch].segments &= !bit;
        self.taken_by_region[patch / REGION_PATCHES] -= 1;
    }

    /// Puts an apple on an empty cell.
    pub(super) fn add_apple(&mut self, cell: Cell) {
        let (patch, bit) = self.locate(cell);
        self.patches[patch].apples |= bit;
        self.taken_by_region[patch / REGION_PATCHES] += 1;
        self.apples.push(cell);
    }

    #[cold]
    pub(super) fn remove_apple(&mut self, cell: Cell) {
        let (patch, bit) = self.locate(cell);
        self.patches[patch].apples &= !bit;
        self.taken_by_region[patch / REGION_PATCHES] -= 1;
        if let Some(place) = self.apples.iter().position(|&apple| apple == cell) {
            self.apples.remove(place);
        }
    }

    /// The nth empty cell in reading order, for a random n. A full field draws no number.
    pub(super) fn random_empty_cell(&self, rng: &mut Rng) -> Option<Cell> {
        let taken: u16 = self.taken_by_region.iter().sum();
        let empty_cells = u16::from(self.width) * u16::from(self.height) - taken;
        if empty_cells == 0 {
            return None;
        }
        // Bits past the last cell look empty, but they come after every cell that n can name.
        let mut to_skip = rng.below(empty_cells.into()) as usize;
        let regions = self.taken_by_region.iter().map(|&taken| REGION_CELLS - usize::from(taken));
        let first_patch = skip_whole(regions, &mut to_skip) * REGION_PATCHES;

        let empty_bits = |patch: &Patch| !(patch.segments | patch.apples);
        let patches = self.patches[first_patch..].iter();
        let patches = patches.map(|patch| empty_bits(patch).count_ones() as usize);
        let patch = first_patch + skip_whole(patches, &mut to_skip);

        let left = (0..to_skip).fold(empty_bits(&self.patches[patch]), |bits, _| bits & (bits - 1));
        let index = patch * PATCH_CELLS + left.trailing_zeros() as usize;
        let width = usize::from(self.width);
        let coordinate = |value| u8::try_from(value).expect("the cell is within the field");
        Some(Cell { x: coordinate(index % width), y: coordinate(index / width) })
    }

    fn locate(&self, cell: Cell) -> (usize, u64) {
        let index = usize::from(cell.y) * usize::from(self.width) + usize::from(cell.x);
        (index / PATCH_CELLS, 1 << (index % PATCH_CELLS))
    }
}

fn side(setting: &str, cells: i64) -> Result<u8, Invalid> {
    let side = u8::try_from(cells).ok().filter(|side| (MIN_SIDE..=MAX_SIDE).contains(side));
    side.ok_or_else(|| {
        Invalid::new(format_args!("{setting} must be from {MIN_SIDE} to {MAX_SIDE}, not {cells}"))
    })
}

/// Passes over the groups that `to_skip` covers whole, taking their sizes off it, and counts them.
fn skip_whole(sizes: impl Iterator<Item = usize>, to_skip: &mut usize) -> usize {
    sizes.map_while(|size| to_skip.checked_sub(size).map(|rest| *to_skip = rest)).count()
}
