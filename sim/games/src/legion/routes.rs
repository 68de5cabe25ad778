//! Decides which goals have a flow field.
//!
//! A field is costly to build, so their number and their rate are bounded. The choice is part of
//! the state. The fields themselves are a cache in the assets, which a newcomer rebuilds.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use tickwire_sim::Tick;

use super::orders::{Order, Orders};
use super::{Point, Side, World};

/// The goals that have a flow field. Units that go to any other walk straight at it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Routes {
    /// In ascending order.
    pub goals: Vec<Point>,
    /// The side that is served first at the next admission.
    pub turn: Side,
}

impl Routes {
    /// Drops the fields that no side is entitled to, and admits at most one more.
    pub fn update(&mut self, orders: &Orders, tick: Tick, world: &World) {
        let most = world.max_fields();
        let mut wanted = orders.tables.each_ref().map(|table| wanted_goals(table, most));
        // Each side gets the same number of fields, and what one does not need goes to the rest.
        let total = |share| wanted.iter().map(|goals| goals.len().min(share)).sum::<usize>();
        let share = (1..=most).take_while(|&share| total(share) <= most).last().unwrap_or(1);
        wanted.iter_mut().for_each(|goals| goals.truncate(share));
        self.goals.retain(|goal| wanted.iter().any(|goals| goals.contains(goal)));

        if !tick.is_multiple_of(world.ticks_per_field()) {
            return;
        }
        let mut sides = Side::all().cycle().skip(self.turn.index());
        for _ in 0..Side::COUNT {
            let goals = sides.next().map_or(&[][..], |side| &wanted[side.index()]);
            if let Some(&goal) = goals.iter().find(|goal| !self.goals.contains(goal)) {
                self.goals.insert(self.goals.partition_point(|it| *it < goal), goal);
                self.turn = sides.next().unwrap_or_default();
                return;
            }
        }
    }
}

/// The distinct goals that a side's units march to, from its newest order back.
fn wanted_goals(table: &[Order], most: usize) -> Vec<Point> {
    let mut orders = Vec::from_iter(table);
    orders.sort_by_key(|order| Reverse(order.serial));
    let mut goals = Vec::new();
    for leg in orders.into_iter().flat_map(|order| &order.legs).filter(|leg| leg.marching > 0) {
        if goals.len() < most && !goals.contains(&leg.to) {
            goals.push(leg.to);
        }
    }
    goals
}
