use super::*;
use crate::{Agent, CELL, Crowd, Point, Stance, Teams};

fn random_agent(grid: &Grid, rng: &mut Rng) -> Agent {
    let (x, y) =
        (rng.between(0, grid.width() * CELL - 1), rng.between(0, grid.height() * CELL - 1));
    Agent {
        at: Point::new(x, y),
        radius: *rng.pick(&[40, 96, 96, 128, 200, 380]).unwrap(),
        team: *rng.pick(&[0, 1, 31]).unwrap(),
        stance: *rng.pick(&[Stance::Idle, Stance::Moving, Stance::Holding]).unwrap(),
    }
}

fn step(crowd: &mut Crowd, grid: &Grid, agents: &mut [Agent], velocity: impl Fn(usize) -> Point) {
    crowd.rebuild(grid, agents.iter().copied());
    for (index, agent) in agents.iter_mut().enumerate() {
        agent.at = crowd.advance(grid, index, velocity(index));
    }
}

/// The deepest overlap of any two, in percent of the sum of their radii.
pub(super) fn worst_overlap(agents: &[Agent]) -> i64 {
    let pairs = (0..agents.len()).flat_map(|a| (0..a).map(move |b| (agents[a], agents[b])));
    let close = pairs.filter(|(a, b)| a.at.is_within(b.at, a.radius + b.radius));
    let overlap = |(a, b): (Agent, Agent)| {
        100 - a.at.distance_squared(b.at).isqrt() * 100 / i64::from(a.radius + b.radius)
    };
    close.map(overlap).max().unwrap_or(0)
}

#[test]
fn the_nearest_agent_is_that_of_a_full_search() {
    let (mut crowd, mut found) = (Crowd::default(), 0);
    on_changing_grids(100, |grid, _, rng| {
        let agents = Vec::from_iter((0..rng.below(200)).map(|_| random_agent(grid, rng)));
        crowd.rebuild(grid, agents.iter().copied());
        for _ in 0..30 {
            let Agent { at, team, .. } = random_agent(grid, rng);
            let (at, range) = (at + Point::new(300, -300), rng.between(0, 20 * CELL));
            let wanted =
                |&it: &usize| agents[it].team != team && agents[it].at.is_within(at, range);
            let expected = (0..agents.len()).step_by(2).filter(wanted);
            let expected = expected.min_by_key(|&it| agents[it].at.distance_squared(at));
            assert_eq!(
                crowd.nearest(at, range, Teams::ALL.without(team), |it| it % 2 == 0),
                expected
            );
            found += u32::from(expected.is_some());
        }
    });
    assert!(found > 3_000);
}

#[test]
fn nobody_is_pushed_into_or_through_a_wall_and_a_used_crowd_agrees_with_a_new_one() {
    let mut used = Crowd::default();
    on_changing_grids(30, |grid, _, rng| {
        let mut agents = Vec::from_iter((0..150).map(|_| random_agent(grid, rng)));
        for _ in 0..10 {
            let mut part = || rng.between(-700, 700);
            let velocities = Vec::from_iter(agents.iter().map(|_| Point::new(part(), part())));
            let (before, mut twins) = (agents.clone(), agents.clone());
            step(&mut used, grid, &mut agents, |index| velocities[index]);
            step(&mut Crowd::default(), grid, &mut twins, |index| velocities[index]);
            assert_eq!(agents, twins);
            for (before, after) in before.iter().zip(&agents) {
                let size = Size::of_radius(after.radius);
                let (layer, from) = (grid.layer(size), size.cell_at(before.at));
                if let Some(from) = layer.nearest_open(from) {
                    assert!(layer.are_connected(from, size.cell_at(after.at)));
                }
            }
        }
    });
}

#[test]
fn a_unit_slides_along_a_thin_wall_at_any_speed() {
    let grid = Grid::from_fn(20, 40, |cell| cell.x != 10 || cell.y == 39).unwrap();
    let moved = grid.slide(Point::of_cell(8, 2), 100, Point::new(i32::MAX, 500));
    assert_eq!(moved, Point::new(10 * CELL - 100, Point::of_cell(8, 2).y + 500));
}

#[test]
fn a_heap_of_several_sizes_spreads_out_and_comes_to_rest() {
    let (grid, crowd) = (&Grid::new(90, 90).unwrap(), &mut Crowd::default());
    let radius = |index: usize| if index.is_multiple_of(50) { 400 } else { [80, 120][index % 2] };
    let agent = |it| Agent { at: Point::of_cell(45, 45), radius: radius(it), ..Agent::default() };
    let mut agents = Vec::from_iter((0..500).map(agent));
    let ticks = (0..2_000).position(|_| {
        let before = agents.clone();
        step(crowd, grid, &mut agents, |_| Point::ZERO);
        before == agents
    });
    let overlap = worst_overlap(&agents);
    assert!(ticks.is_some() && overlap < 40, "{ticks:?} ticks, {overlap}%");
}

#[test]
fn a_search_in_a_heap_is_bounded() {
    let (grid, mut crowd) = (Grid::new(9, 9).unwrap(), Crowd::default());
    let agent = Agent { at: Point::of_cell(4, 4), radius: 96, ..Agent::default() };
    crowd.rebuild(&grid, std::iter::repeat_n(agent, 10_000));
    let mut calls = 0;
    let refuse = |_| {
        calls += 1;
        false
    };
    assert_eq!(crowd.nearest(agent.at, i32::MAX, Teams::ALL, refuse), None);
    assert_eq!(calls, 512);
}

#[test]
fn the_idle_give_way_and_two_who_meet_pass() {
    let (grid, crowd) = (&Grid::new(30, 9).unwrap(), &mut Crowd::default());
    for (stance, speed) in [(Stance::Idle, 0), (Stance::Holding, 0), (Stance::Moving, -40)] {
        let agent = |x, stance| Agent { at: Point::of_cell(x, 4), radius: 96, team: 0, stance };
        let mut agents = [agent(2, Stance::Moving), agent(8, stance)];
        for _ in 0..100 {
            step(crowd, grid, &mut agents, |index| Point::new([40, speed][index], 0));
        }
        assert!(agents[0].at.x > 12 * CELL && agents[1].at.x < 11 * CELL, "{agents:?}");
    }
}

#[test]
fn forged_agents_stay_on_the_grid() {
    let (grid, crowd) = (&Grid::new(12, 12).unwrap(), &mut Crowd::default());
    let extremes = [i32::MIN, -1, 0, 300, i32::MAX];
    let points = Vec::from_iter(extremes.iter().flat_map(|&x| extremes.map(|y| Point::new(x, y))));
    assert_eq!(crowd.nearest(Point::ZERO, 9, Teams::ALL, |_| true), None);
    for radius in extremes {
        let agent = |&at| Agent { at, radius, team: 255, stance: Stance::Moving };
        let mut agents = Vec::from_iter(points.iter().map(agent));
        step(crowd, grid, &mut agents, |index| points[index * 7 % 25]);
        assert!(agents.iter().all(|agent| grid.is_open(agent.at.cell())));
        assert_eq!(crowd.advance(grid, 25, Point::ZERO), Point::ZERO);
        for &at in &points {
            assert!(grid.is_open(grid.slide(at, radius, at).cell()));
            assert_eq!(crowd.nearest(at, radius, Teams::only(0), |_| true), None);
        }
    }
}
