use tickwire_sim::geometry::Vec2;

use super::*;
use crate::{CELL, FlowCache, Point};

#[test]
fn a_field_covers_what_dijkstra_reaches_at_about_its_distances() {
    let cache = FlowCache::default();
    on_changing_grids(150, |grid, size, rng| {
        let goal = random_cell(grid, rng);
        let (flow, distances) = (cache.towards(grid.layer(size), goal), dijkstra(grid, size, goal));
        for cell in cells(grid) {
            let heading = flow.heading(size.centre(cell));
            assert_eq!(heading.is_some(), distances.contains_key(&cell));
            let Some(heading) = heading else { continue };
            // A line at any angle is up to 8% shorter. Narrow diagonals count as a staircase.
            let (found, exact) = (heading.distance, (distances[&cell] * CELL).round());
            assert!((exact * 9 / 10..=exact * 13 / 10).contains(&found), "{found} for {exact}");
            let length = heading.direction.distance_squared(Point::ZERO).isqrt();
            assert!(cell == goal || (240..272).contains(&length), "{heading:?}");
        }
    });
}

#[test]
fn a_unit_of_any_size_follows_a_field_to_its_goal() {
    let (cache, mut walks) = (FlowCache::default(), 0);
    on_changing_grids(300, |grid, size, rng| {
        let goal = random_cell(grid, rng);
        let flow = cache.towards(grid.layer(size), goal);
        for _ in 0..8 {
            let mut at = size.centre(random_cell(grid, rng));
            let Some(first) = flow.heading(at) else { continue };
            let (radius, speed) = (size.cells() * 128 - rng.between(0, 127), rng.between(8, 128));
            for _ in 0..first.distance * 2 / speed + 4 {
                at = grid.slide(at, radius, flow.heading(at).unwrap().velocity(speed));
            }
            assert_eq!(size.cell_at(at), goal);
            walks += 1;
        }
    });
    assert!(walks > 1_000);
}

#[test]
fn headings_in_the_open_point_at_the_goal() {
    let (grid, goal) = (Grid::new(121, 121).unwrap(), Point::of_cell(60, 60));
    let flow = FlowCache::default().towards(grid.layer(Size::ONE), goal.cell());
    let places = cells(&grid).map(|cell| Size::ONE.centre(cell));
    for at in places.filter(|at| !at.is_within(goal, 10 * CELL)) {
        let direction = Vec2::from(flow.heading(at).unwrap().direction).normalised();
        // The cosine of 6 degrees.
        assert!(direction.dot(Vec2::from(goal - at).normalised()) > Fixed::ratio(9_945, 10_000));
    }
}

#[test]
fn a_warm_cache_answers_as_a_cold_one_through_changes_and_rollbacks() {
    for seed in 0..40 {
        let rng = &mut Rng::new(seed);
        let mut versions = vec![random_grid(rng)];
        let goals = [(); 3].map(|()| random_cell(&versions[0], rng));
        let warm = FlowCache::new(*rng.pick(&[0, 100_000, usize::MAX]).unwrap());
        for _ in 0..60 {
            let mut grid = rng.pick(&versions).unwrap().clone();
            match rng.below(8) {
                0 => paint(&mut grid, rng, false),
                1 => paint(&mut grid, rng, true),
                2 => grid = rmp_serde::from_slice(&rmp_serde::to_vec(&grid).unwrap()).unwrap(),
                _ => {}
            }
            let (size, goal) = (Size::new(rng.between(1, 2)), *rng.pick(&goals).unwrap());
            let (at, budget) = (size.centre(random_cell(&grid, rng)), 1 << rng.below(16));
            let fresh = Grid::from_fn(grid.width(), grid.height(), |it| grid.is_open(it)).unwrap();
            let cold = FlowCache::default().towards(fresh.layer(size), goal).heading(at);
            let found = warm.towards(grid.layer(size), goal).with_budget(budget).heading(at);
            assert_eq!(found, cold.filter(|heading| heading.cells_nearer < budget));
            versions.push(grid);
        }
    }
}

#[test]
fn a_budget_bounds_the_work_and_a_cache_bounds_its_fields() {
    let grid = Grid::new(200, 200).unwrap();
    let (layer, cache) = (grid.layer(Size::ONE), FlowCache::new(400_000));
    let flow = cache.towards(layer, Cell::new(0, 0)).with_budget(1_000);
    assert_eq!(flow.heading(Point::of_cell(199, 199)), None);
    assert_eq!(flow.heading(Point::new(i32::MAX, i32::MIN)), None);
    let is_settled =
        |&cell: &Cell| flow.field.lock().unwrap().cells_nearer(layer.slot(cell)).is_some();
    assert!((1_000..1_100).contains(&cells(&grid).filter(is_settled).count()));

    // There is room for two fields, and the one that was used longest ago goes.
    let field = |x| std::sync::Arc::downgrade(&cache.towards(layer, Cell::new(x, 9)).field);
    let fields = [1, 2, 1, 3].map(field);
    assert_eq!(fields.map(|field| field.strong_count()), [1, 0, 1, 1]);
}
