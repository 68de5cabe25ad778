//! The other libraries, with their default settings.

use grid_pathfinding::PathingGrid;
use grid_util::grid::ValueGrid;
use grid_util::point::Point;
use tickwire_nav::{Cell, Grid};

use super::problems::{DIAGONAL, STRAIGHT, steps};
use super::{Solver, length};

/// Version 0.3 has no setting that forbids cutting a corner.
pub fn jps(map: &Grid) -> Box<dyn Solver> {
    let mut grid = PathingGrid::new(map.width() as usize, map.height() as usize, false);
    for (x, y) in (0..map.height()).flat_map(|y| (0..map.width()).map(move |x| (x, y))) {
        grid.grid.set(x, y, !map.is_open(Cell::new(x, y)));
    }
    grid.initialize();
    grid.generate_components();
    Box::new(grid)
}

impl Solver for PathingGrid {
    fn solve(&mut self, start: Cell, goal: Cell) -> Option<f64> {
        let [start, goal] = [start, goal].map(|cell| Point::new(cell.x, cell.y));
        let waypoints = self.get_waypoints_single_goal(start, goal, false)?;
        // A leg can be a diagonal run and a straight one.
        let legs = waypoints.windows(2).map(|leg| {
            let (x, y) = (leg[0].x.abs_diff(leg[1].x), leg[0].y.abs_diff(leg[1].y));
            f64::from(x.min(y)) * std::f64::consts::SQRT_2 + f64::from(x.abs_diff(y))
        });
        Some(legs.sum())
    }

    /// A bit, two bytes of masks and an entry of a union-find for each cell.
    fn bytes(&self) -> usize {
        let cells = self.width() * self.height();
        cells / 8 + cells * (2 + size_of::<usize>() + 1)
    }
}

struct AStar(Grid);

pub fn astar(map: &Grid) -> Box<dyn Solver> {
    Box::new(AStar(Grid::from_fn(map.width(), map.height(), |cell| map.is_open(cell)).unwrap()))
}

impl Solver for AStar {
    fn solve(&mut self, start: Cell, goal: Cell) -> Option<f64> {
        let estimate = |&(x, y): &(i32, i32)| {
            let (x, y) = (goal.x.abs_diff(x), goal.y.abs_diff(y));
            u64::from(x.min(y)) * DIAGONAL + u64::from(x.abs_diff(y)) * STRAIGHT
        };
        let (path, _) = pathfinding::prelude::astar(
            &(start.x, start.y),
            |&cell| steps(&self.0, cell),
            estimate,
            |&cell| cell == (goal.x, goal.y),
        )?;
        Some(length(path))
    }

    fn bytes(&self) -> usize {
        self.0.memory_bytes()
    }
}
