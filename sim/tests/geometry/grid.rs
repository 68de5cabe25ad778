use tickwire_sim::Rng;
use tickwire_sim::geometry::{Bounds, Circle, Fixed, Grid, Vec2};

use crate::extremes::{number, vector};
use crate::support::{vector_within, within};

/// Compares both kinds of query with a look at every item, and counts what they found.
fn compare(grid: &mut Grid<usize>, items: &[Bounds], circle: Circle) -> usize {
    let those = |wanted: &dyn Fn(Bounds) -> bool| {
        Vec::from_iter((0..items.len()).filter(|&index| wanted(items[index])))
    };
    let in_box = those(&|item| item.overlaps(circle.bounds()));
    let in_circle = those(&|item| circle.contains(item.nearest(circle.centre)));
    assert_eq!(Vec::from_iter(grid.in_bounds(circle.bounds())), in_box);
    assert_eq!(Vec::from_iter(grid.in_circle(circle)), in_circle);
    in_circle.len()
}

#[test]
fn queries_find_what_a_full_search_finds_in_the_same_order() {
    let (mut rng, mut grid, mut found) = (Rng::new(8), Grid::new(), 0);
    for _ in 0..2_000 {
        let (middle, scale) = (vector(&mut rng), rng.below(58));
        let circle = |rng: &mut Rng| {
            if rng.chance(1, 50) {
                return Circle::new(vector(rng), number(rng));
            }
            let size = (scale + rng.below(6)).saturating_sub(3);
            Circle::new(middle + vector_within(rng, scale + 4), within(rng, size))
        };
        let count = rng.below(200) >> rng.below(6);
        let items = Vec::from_iter((0..count).map(|_| circle(&mut rng).bounds()));
        let cell = if rng.chance(1, 4) { number(&mut rng) } else { Fixed::from_bits(2 << scale) };
        grid.rebuild(cell, items.iter().copied().enumerate());
        found += (0..30).map(|_| compare(&mut grid, &items, circle(&mut rng))).sum::<usize>();
    }
    assert!(found > 10_000, "{found}");
}

#[test]
fn a_grid_that_was_never_built_is_empty() {
    assert_eq!(compare(&mut Grid::default(), &[], Circle::new(Vec2::ZERO, Fixed::MAX)), 0);
}
