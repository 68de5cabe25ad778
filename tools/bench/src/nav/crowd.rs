//! Armies that march across the generated map, and the cost of a field and of an obstacle.

use std::hint::black_box;

use tickwire_nav::{Agent, CELL, Cell, Crowd, FlowCache, Grid, Point, Size, Stance, Teams};
use tickwire_sim::Rng;

use super::cpu_micros;
use super::problems::{generate_map, random_cell};
use crate::median;

const ARMIES: u8 = 32;
const RADIUS: i32 = 96;
const SPEED: i32 = 44;
const SIGHT: i32 = 8 * CELL;
/// In the first ticks the fields are computed, and the armies bunch up.
const WARM_UP_TICKS: usize = 200;
const TICKS: usize = 200;

pub fn report() {
    let grid = generate_map();
    println!("\n| Units | Step, ms | ns a unit | Of that, `rebuild` | `nearest` enemy, ns |");
    println!("| --- | --- | --- | --- | --- |");
    for units in [5_000, 50_000] {
        march(&grid, units);
    }
    let (layer, mut rng) = (grid.layer(Size::ONE), Rng::new(4));
    let field_us = median((0..9).map(|_| {
        let goal = random_cell(&grid, &mut rng);
        let corners = [(0, 0), (0, 511), (511, 0), (511, 511)].map(|(x, y)| {
            Size::ONE.centre(layer.nearest_reachable(goal, Cell::new(x, y)).unwrap())
        });
        let whole_field = || {
            let flow = FlowCache::default().towards(layer, goal);
            corners.map(|corner| flow.heading(corner))
        };
        cpu_micros(whole_field).1
    }));
    let mut changing = grid.clone();
    let change_us = median((0..99).map(|_| {
        let cell = random_cell(&changing, &mut rng);
        let change = || {
            changing.set_open(cell, false);
            changing.layer(Size::ONE).nearest_open(cell)
        };
        cpu_micros(change).1
    }));
    let mut crowd = Crowd::default();
    let agent = Agent { at: Point::of_cell(9, 9), radius: RADIUS, ..Agent::default() };
    let mut heap = || cpu_micros(|| crowd.rebuild(&grid, std::iter::repeat_n(agent, 10_000))).1;
    println!("\nA heap of 10,000 units on one spot takes {:.1} ms.", heap().min(heap()) / 1e3);
    println!("A whole flow field of 512 by 512 cells takes {:.1} ms.", field_us / 1e3);
    println!("Blocking a cell and finding the regions again takes {change_us:.0} µs.");
}

fn march(grid: &Grid, count: usize) {
    let (layer, mut rng) = (grid.layer(Size::ONE), Rng::new(3));
    let mut places = || Vec::from_iter((0..ARMIES).map(|_| random_cell(grid, &mut rng)));
    let (camps, goals) = (places(), places());
    let spread = (count / usize::from(ARMIES)).isqrt() as i32 * CELL / 2;
    // The armies are mixed in memory, as they are after a long game.
    let mut units = Vec::from_iter((0..count).map(|_| {
        let team = rng.below(ARMIES.into()) as u8;
        let offset = Point::new(rng.between(-spread, spread), rng.between(-spread, spread));
        let at = Size::ONE.centre(camps[usize::from(team)]) + offset;
        Agent { at, radius: RADIUS, team, stance: Stance::Moving }
    }));
    let (cache, mut crowd) = (FlowCache::default(), Crowd::default());
    let (mut arrived, mut times) = ([0; ARMIES as usize], Vec::new());
    for _ in 0..WARM_UP_TICKS + TICKS {
        let ((), rebuild_us) = cpu_micros(|| crowd.rebuild(grid, units.iter().copied()));
        let ((), move_us) = cpu_micros(|| {
            let flows = Vec::from_iter(goals.iter().map(|&goal| cache.towards(layer, goal)));
            for (index, unit) in units.iter_mut().enumerate() {
                let (team, mut velocity) = (usize::from(unit.team), Point::ZERO);
                if unit.stance == Stance::Moving
                    && let Some(heading) = flows[team].heading(unit.at)
                {
                    velocity = heading.velocity(SPEED);
                    if heading.has_arrived(arrived[team], RADIUS) {
                        unit.stance = Stance::Idle;
                        arrived[team] += 1;
                    }
                }
                unit.at = crowd.advance(grid, index, velocity);
            }
        });
        let ((), look_us) = cpu_micros(|| {
            for unit in units.iter().step_by(8) {
                black_box(crowd.nearest(unit.at, SIGHT, Teams::ALL.without(unit.team), |_| true));
            }
        });
        times.push([rebuild_us + move_us, rebuild_us, look_us * 8.0]);
    }
    let [step, rebuild, look] =
        [0, 1, 2].map(|part| median(times[WARM_UP_TICKS..].iter().map(|tick| tick[part])));
    let [each, rebuild, look] = [step, rebuild, look].map(|micros| micros * 1e3 / count as f64);
    println!("| {count} | {:.2} | {each:.0} | {rebuild:.0} | {look:.0} |", step / 1e3);
}
