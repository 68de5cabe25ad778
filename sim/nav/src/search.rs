//! Shortest paths, by jump point search (Harabor and Grastien).
//!
//! It is A* over the cells at which a shortest path may turn. It needs no tables of its own, so an
//! obstacle that comes or goes costs it nothing.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt;

use serde::{Serialize, Serializer};

use crate::cast::count;
use crate::jump::scan;
use crate::layer::{DOWN, LEFT, OPEN, RIGHT, UP};
use crate::{Cell, Layer, Path};

/// The costs of steps. Their ratio is √2 to within 3e-13, which orders any two paths correctly
/// unless their numbers of diagonal steps differ by over a million.
const STRAIGHT: u64 = 1_136_689;
const DIAGONAL: u64 = 1_607_521;

/// Why a search gave no path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoPath {
    /// The start or the goal is blocked, or nothing joins them. This costs no budget.
    Unreachable,
    /// The budget ran out first.
    OverBudget,
}

/// Finds shortest paths.
///
/// Between searches it only holds memory for reuse, 4 bytes for each cell. Keep it in a game's
/// assets, in a `RefCell` or a `Mutex`: it is serialized as `()`.
///
/// ```
/// use tickwire_nav::{Cell, Grid, Pathfinder, Size};
///
/// let grid = Grid::from_fn(9, 9, |cell| cell.x != 4 || cell.y > 5)?;
/// let (layer, mut budget) = (grid.layer(Size::ONE), 1_000);
/// let path = Pathfinder::default().find(layer, Cell::new(0, 0), Cell::new(8, 0), &mut budget)?;
/// assert_eq!(path.length().round(), 16);
/// assert_eq!(path.smoothed(layer).waypoints().len(), 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct Pathfinder {
    /// The index of each slot's node. An entry left by an earlier search is harmless, since the
    /// node that it names is missing or has another cell.
    node_at: Vec<u32>,
    nodes: Vec<Node>,
    /// Each key is an estimate of the whole path's cost, and then a node's index with its bits
    /// inverted. No two keys are equal, so the order does not depend on how the heap is built.
    open: BinaryHeap<Reverse<u128>>,
}

#[derive(Clone, Copy)]
struct Node {
    cell: Cell,
    cost: u64,
    /// The way from the parent is a diagonal run and then a straight one.
    parent: u32,
    /// The direction of that straight run, or zero at the start.
    arrival: [i32; 2],
    is_expanded: bool,
}

impl Pathfinder {
    /// A shortest path, where a diagonal step costs √2.
    ///
    /// Each jump point that is expanded takes 1 from `budget`, so one budget can bound all the
    /// searches of a step. The charge depends only on the layer and the two cells.
    pub fn find(
        &mut self,
        layer: &Layer,
        start: Cell,
        goal: Cell,
        budget: &mut u32,
    ) -> Result<Path, NoPath> {
        if !layer.are_connected(start, goal) {
            return Err(NoPath::Unreachable);
        }
        if self.node_at.len() < layer.flags.len() {
            self.node_at = vec![0; layer.flags.len()];
        }
        self.nodes.clear();
        self.open.clear();
        let first = Node { cell: start, cost: 0, parent: 0, arrival: [0, 0], is_expanded: false };
        self.offer(layer, goal, first);
        while let Some(Reverse(key)) = self.open.pop() {
            #[expect(clippy::cast_possible_truncation)]
            let index = !(key as u32);
            let node = &mut self.nodes[index as usize];
            if node.cell == goal {
                return Ok(self.trace(index));
            }
            if !std::mem::replace(&mut node.is_expanded, true) {
                *budget = budget.checked_sub(1).ok_or(NoPath::OverBudget)?;
                Expansion { from: *node, parent: index, finder: self, layer, goal }.run();
            }
        }
        Err(NoPath::Unreachable)
    }

    /// The memory that it holds. It differs between clients, so a step must not depend on it.
    pub fn memory_bytes(&self) -> usize {
        size_of_val(&self.node_at[..])
            + self.nodes.capacity() * size_of::<Node>()
            + self.open.capacity() * size_of::<u128>()
    }

    /// Queues a node, unless its cell has been reached as cheaply.
    #[inline]
    fn offer(&mut self, layer: &Layer, goal: Cell, node: Node) {
        let index = &mut self.node_at[layer.slot(node.cell)];
        match self.nodes.get_mut(*index as usize).filter(|known| known.cell == node.cell) {
            Some(known) if known.cost <= node.cost => return,
            Some(known) => *known = node,
            None => {
                *index = count(self.nodes.len());
                self.nodes.push(node);
            }
        }
        let estimate = node.cost + octile_cost(node.cell, goal);
        self.open.push(Reverse(u128::from(estimate) << 64 | u128::from(!*index)));
    }

    fn trace(&self, last: u32) -> Path {
        let mut node = &self.nodes[last as usize];
        let mut waypoints = vec![node.cell];
        while node.cost > 0 {
            let parent = &self.nodes[node.parent as usize];
            let (from, to) = (parent.cell, node.cell);
            let (x, y) = (to.x - from.x, to.y - from.y);
            let run = x.abs().min(y.abs());
            waypoints
                .extend([Cell::new(from.x + run * x.signum(), from.y + run * y.signum()), from]);
            node = parent;
        }
        Path::through(waypoints.into_iter().rev())
    }
}

/// Finds the successors of one node.
struct Expansion<'a> {
    finder: &'a mut Pathfinder,
    layer: &'a Layer,
    goal: Cell,
    from: Node,
    parent: u32,
}

impl Expansion<'_> {
    fn run(&mut self) {
        let (cell, [x, y]) = (self.from.cell, self.from.arrival);
        if [x, y] == [0, 0] {
            for [x, y] in [[1, 0], [0, 1], [-1, 0], [0, -1]] {
                self.straight(cell, [x, y]);
                self.diagonal([x - y, x + y]);
            }
            return;
        }
        self.straight(cell, [x, y]);
        // It turns only round the end of a wall. Any other turn could have been made sooner.
        for [side_x, side_y] in [[y, x], [-y, -x]] {
            let beside = Cell::new(cell.x + side_x, cell.y + side_y);
            if self.layer.is_open(beside)
                && !self.layer.is_open(Cell::new(beside.x - x, beside.y - y))
            {
                self.straight(cell, [side_x, side_y]);
                self.diagonal([x + side_x, y + side_y]);
            }
        }
    }

    /// Walks a diagonal, and scans along both axes from each cell. Those cells are never queued.
    fn diagonal(&mut self, [x, y]: [i32; 2]) {
        let (across, along) = (if x > 0 { RIGHT } else { LEFT }, if y > 0 { DOWN } else { UP });
        let mut cell = self.from.cell;
        let mut flags = self.layer.flags[self.layer.slot(cell)];
        while flags & across != 0 && flags & along != 0 {
            cell = Cell::new(cell.x + x, cell.y + y);
            flags = self.layer.flags[self.layer.slot(cell)];
            if flags & OPEN == 0 {
                return;
            }
            if cell == self.goal {
                return self.reach(cell, [x, 0]);
            }
            if flags & across != 0 {
                self.straight(cell, [x, 0]);
            }
            if flags & along != 0 {
                self.straight(cell, [0, y]);
            }
        }
    }

    #[inline(always)]
    fn straight(&mut self, Cell { x, y }: Cell, direction: [i32; 2]) {
        let (layer, goal) = (self.layer, self.goal);
        let found = match direction {
            [step, 0] => scan(&layer.rows, x, y, step, (goal.y == y).then_some(goal.x))
                .map(|x| Cell::new(x, y)),
            [_, step] => scan(&layer.columns, y, x, step, (goal.x == x).then_some(goal.y))
                .map(|y| Cell::new(x, y)),
        };
        if let Some(cell) = found {
            self.reach(cell, direction);
        }
    }

    #[inline]
    fn reach(&mut self, cell: Cell, arrival: [i32; 2]) {
        let cost = self.from.cost + octile_cost(self.from.cell, cell);
        let node = Node { cell, cost, parent: self.parent, arrival, is_expanded: false };
        self.finder.offer(self.layer, self.goal, node);
    }
}

/// The cost of the shortest path if nothing is in the way.
#[inline]
fn octile_cost(from: Cell, to: Cell) -> u64 {
    let (x, y) = (from.x.abs_diff(to.x), from.y.abs_diff(to.y));
    u64::from(x.min(y)) * DIAGONAL + u64::from(x.abs_diff(y)) * STRAIGHT
}

impl Serialize for Pathfinder {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit()
    }
}

impl fmt::Debug for Pathfinder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Pathfinder").finish_non_exhaustive()
    }
}

impl fmt::Display for NoPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Unreachable => "the goal cannot be reached",
            Self::OverBudget => "the search ran out of budget",
        })
    }
}

impl std::error::Error for NoPath {}
