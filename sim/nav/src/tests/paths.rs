use super::*;
use crate::{NoPath, Path, Pathfinder, Point};

const TOLERANCE: Fixed = Fixed::ratio(1, 100_000);

fn find(finder: &mut Pathfinder, grid: &Grid, size: Size, ends: [Cell; 2]) -> Result<Path, NoPath> {
    finder.find(grid.layer(size), ends[0], ends[1], &mut { u32::MAX })
}

#[test]
fn paths_are_as_short_as_dijkstras() {
    let (mut finder, mut found, mut refused) = (Pathfinder::default(), 0, 0);
    on_changing_grids(300, |grid, size, rng| {
        let start = random_cell(grid, rng);
        let distances = dijkstra(grid, size, start);
        for goal in (0..40).map(|_| random_cell(grid, rng)) {
            let path = find(&mut finder, grid, size, [start, goal]);
            let Some(&distance) = distances.get(&goal) else {
                assert_eq!(path, Err(NoPath::Unreachable));
                refused += 1;
                continue;
            };
            let path = path.unwrap();
            assert!((path.length() - distance).abs() < TOLERANCE, "{path:?} is not {distance}");
            assert_eq!((path.waypoints()[0], path.waypoints().last()), (start, Some(&goal)));
            assert!(path.is_clear(grid.layer(size)));
            found += 1;
        }
    });
    assert!(found > 5_000 && refused > 5_000, "{found} found, {refused} refused");
}

#[test]
fn a_unit_can_walk_a_smoothed_path() {
    let (mut finder, mut shortened) = (Pathfinder::default(), 0);
    on_changing_grids(200, |grid, size, rng| {
        let ends = [random_cell(grid, rng), random_cell(grid, rng)];
        let Ok(path) = find(&mut finder, grid, size, ends) else { return };
        let smooth = path.smoothed(grid.layer(size));
        assert!(smooth.length() < path.length() + TOLERANCE);
        shortened += u32::from(smooth.length() < path.length() - TOLERANCE);
        let (mut at, mut steps) = (size.centre(ends[0]), 0);
        for target in smooth.waypoints().iter().map(|&cell| size.centre(cell)) {
            while !at.is_within(target, 16) {
                at = grid.slide(at, size.cells() * 128, at.step_towards(target, 64));
                steps += 1;
                assert!(steps < smooth.length().ceil() * 8 + 8, "stuck at {at:?} on {smooth:?}");
            }
        }
        assert_eq!(size.cell_at(at), ends[1]);
    });
    assert!(shortened > 50);
}

#[test]
fn the_charge_does_not_depend_on_earlier_searches() {
    let mut used = Pathfinder::default();
    on_changing_grids(60, |grid, size, rng| {
        let (start, goal) = (random_cell(grid, rng), random_cell(grid, rng));
        let run = |finder: &mut Pathfinder, mut budget| {
            (finder.find(grid.layer(size), start, goal, &mut budget), budget)
        };
        let (path, left) = run(&mut Pathfinder::default(), 100_000);
        let charge = 100_000 - left;
        assert_eq!(run(&mut used, charge), (path.clone(), 0));
        if path.is_ok() && start != goal {
            assert_eq!(run(&mut used, charge - 1), (Err(NoPath::OverBudget), 0));
        } else {
            assert_eq!(charge, 0);
        }
    });
}

#[test]
fn an_obstacle_spoils_a_path_until_it_goes() {
    let mut grid = Grid::new(9, 3).unwrap();
    let ends = [Cell::new(0, 1), Cell::new(8, 1)];
    let path = find(&mut Pathfinder::default(), &grid, Size::ONE, ends).unwrap();
    assert_eq!(path.waypoints(), ends);
    for is_open in [false, true] {
        grid.set_open(Cell::new(4, 1), is_open);
        assert_eq!(path.is_clear(grid.layer(Size::ONE)), is_open);
    }
}

#[test]
fn forged_paths_and_far_cells_are_harmless() {
    let grid = Grid::new(4, 4).unwrap();
    let far =
        [Cell::new(i32::MIN, i32::MAX), Point::new(i32::MAX, i32::MIN).cell(), Cell::new(1, 1)];
    let path: Path = rmp_serde::from_slice(&rmp_serde::to_vec(&far).unwrap()).unwrap();
    assert!(!path.smoothed(grid.layer(Size::ONE)).is_clear(grid.layer(Size::ONE)));
    assert_eq!(path.length(), Fixed::MAX);
    let found = find(&mut Pathfinder::default(), &grid, Size::ONE, [far[2], far[0]]);
    assert_eq!(found, Err(NoPath::Unreachable));
}
