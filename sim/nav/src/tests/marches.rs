//! Groups that follow flow fields as a crowd, as a game would drive them.

use super::crowds::worst_overlap;
use super::*;
use crate::{Agent, CELL, Crowd, FlowCache, Point, Stance};

/// Two fields, joined by a pass that is three cells wide and ten long.
fn pass() -> Grid {
    Grid::from_fn(130, 61, |cell| !(60..70).contains(&cell.x) || (29..32).contains(&cell.y))
        .unwrap()
}

fn army(count: i32, left: i32, team: u8, radius: impl Fn(i32) -> i32) -> Vec<Agent> {
    let at = |it| Point::of_cell(left + it / 40, 10 + it % 40);
    let agent = |it| Agent { at: at(it), radius: radius(it), team, stance: Stance::Moving };
    (0..count).map(agent).collect()
}

/// Sends each team to its goal. It returns the tick in which all have arrived and nobody moves.
fn march(grid: &Grid, agents: &mut [Agent], goals: &[Cell], speed: i32) -> u32 {
    let (cache, mut crowd) = (FlowCache::default(), Crowd::default());
    let mut arrived = vec![0; goals.len()];
    for tick in 0..8_000 {
        let flows =
            Vec::from_iter(goals.iter().map(|&goal| {
                [1, 2, 3].map(|cells| cache.towards(grid.layer(Size::new(cells)), goal))
            }));
        crowd.rebuild(grid, agents.iter().copied());
        let mut is_still = true;
        for (index, agent) in agents.iter_mut().enumerate() {
            let (team, mut velocity) = (usize::from(agent.team), Point::ZERO);
            if agent.stance == Stance::Moving {
                let size = crate::cast::index(Size::of_radius(agent.radius).cells());
                let heading = flows[team][size - 1].heading(agent.at).unwrap();
                velocity = heading.velocity(speed);
                if heading.has_arrived(arrived[team], 100) {
                    agent.stance = Stance::Idle;
                    arrived[team] += 1;
                }
            }
            let to = crowd.advance(grid, index, velocity);
            is_still &= to == agent.at && agent.stance == Stance::Idle;
            agent.at = to;
        }
        if is_still {
            return tick;
        }
    }
    panic!("only {arrived:?} have arrived, or they do not come to rest");
}

fn are_around(agents: &[Agent], goal: Cell, cells: i32) -> bool {
    agents.iter().all(|agent| agent.at.is_within(Size::ONE.centre(goal), cells * CELL))
}

#[test]
fn a_thousand_units_get_through_a_pass_three_cells_wide_and_stop() {
    for (radius, speed) in [(96, 44), (110, 72), (80, 24)] {
        let (mut agents, goal) = (army(1_000, 20, 0, |_| radius), Cell::new(100, 30));
        let ticks = march(&pass(), &mut agents, &[goal], speed);
        assert!(ticks < 6_000 && are_around(&agents, goal, 28), "{ticks}");
        assert!(worst_overlap(&agents) < 40);
    }
}

#[test]
fn units_of_three_sizes_share_the_pass() {
    let radius = |it| {
        if it % 90 == 0 {
            330
        } else if it % 25 == 0 {
            200
        } else {
            96
        }
    };
    let (mut agents, goal) = (army(400, 30, 0, radius), Cell::new(100, 30));
    march(&pass(), &mut agents, &[goal], 44);
    assert!(are_around(&agents, goal, 20));
}

#[test]
fn two_armies_cross_in_the_pass() {
    for (radius, speed) in [(96, 44), (110, 72), (80, 24)] {
        let mut agents = [army(300, 40, 0, |_| radius), army(300, 82, 1, |_| radius)].concat();
        let goals = [Cell::new(105, 30), Cell::new(25, 30)];
        march(&pass(), &mut agents, &goals, speed);
        assert!(
            are_around(&agents[..300], goals[0], 18) && are_around(&agents[300..], goals[1], 18)
        );
    }
}

#[test]
fn a_group_stops_at_a_goal_that_has_too_little_room() {
    let is_open = |cell: Cell| cell.x < 60 || (29..32).contains(&cell.y);
    let (grid, mut agents) = (Grid::from_fn(80, 61, is_open).unwrap(), army(400, 20, 0, |_| 96));
    march(&grid, &mut agents, &[Cell::new(79, 30)], 44);
    assert!(are_around(&agents, Cell::new(60, 30), 21) && worst_overlap(&agents) < 40);
}
