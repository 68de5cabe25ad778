//! Orders, each shared by the units that were given it.

use serde::{Deserialize, Serialize};

use super::{Action, Point, Side, Unit};

/// How many orders one side can have under way. One more ends the oldest.
pub const MAX_ORDERS: usize = 64;
/// How many legs one order can have. More are ignored.
pub const MAX_LEGS: usize = 8;

/// One stretch of an order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leg {
    /// Where it ends.
    pub to: Point,
    /// Whether units fight what they meet on the way.
    pub attack: bool,
    /// How many units are on it.
    pub(super) marching: u32,
    /// How many have finished it. They take up room, so later ones stop farther out.
    pub(super) arrived: u32,
}

impl Leg {
    pub(super) fn new(to: Point, attack: bool) -> Self {
        Self { to, attack, marching: 0, arrived: 0 }
    }
}

/// An order, or a free slot if it has no legs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Order {
    /// A later order has a higher one.
    pub serial: u64,
    /// The speed of the slowest unit, which keeps a mixed army together.
    pub pace: i32,
    pub legs: Vec<Leg>,
}

/// A table of orders for each side, so that no side can use up another's slots.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Orders {
    pub tables: [Vec<Order>; Side::COUNT],
    next_serial: u64,
}

impl Orders {
    pub fn of(&self, unit: &Unit) -> Option<&Order> {
        self.tables[unit.side.index()].get(unit.slot()?)
    }

    /// The legs that a unit has yet to finish.
    pub fn route(&self, unit: &Unit) -> &[Leg] {
        self.of(unit).and_then(|order| order.legs.get(unit.leg.into()..)).unwrap_or_default()
    }

    /// Replaces the orders of the `chosen` units of a side.
    pub fn give(&mut self, side: Side, leg: Leg, chosen: &[usize], units: &mut [Unit]) {
        if !chosen.is_empty() {
            let slot = self.free_slot(side, units);
            self.fill(side, slot, vec![leg], chosen, units);
            chosen.iter().for_each(|&index| units[index].leg = 0);
        }
    }

    /// Adds a leg to the orders of the `chosen` units of a side.
    ///
    /// Units that were not chosen may share those orders, so each order is copied. The copies
    /// take only free slots, since a queued leg is not worth the end of another order.
    pub fn extend(&mut self, side: Side, leg: Leg, chosen: &[usize], units: &mut [Unit]) {
        let mut groups = vec![Vec::new(); MAX_ORDERS + 1];
        chosen.iter().for_each(|&index| groups[usize::from(units[index].order)].push(index));
        for group in &groups[1..] {
            let Some(rear) = group.iter().map(|&it| units[it]).min_by_key(|it| it.leg) else {
                continue;
            };
            let legs = [self.route(&rear), &[leg]].concat();
            if legs.len() <= MAX_LEGS
                && let Some(slot) = self.vacancy(side)
            {
                self.fill(side, slot, legs, group, units);
                group.iter().for_each(|&index| units[index].leg -= rear.leg);
            }
        }
        self.give(side, leg, &groups[0], units);
    }

    /// Moves a unit on to its next leg, or ends its order.
    pub fn finish_leg(&mut self, unit: &mut Unit) {
        let Some(slot) = unit.slot() else { return };
        let legs = &mut self.tables[unit.side.index()][slot].legs;
        let arrived = &mut legs[usize::from(unit.leg)].arrived;
        *arrived = arrived.saturating_add(1);
        (unit.leg, unit.stall) = (unit.leg + 1, 0);
        if usize::from(unit.leg) == legs.len() {
            unit.halt();
        }
    }

    /// Counts the units on each leg, and frees the orders that have none.
    pub fn recount(&mut self, units: &[Unit]) {
        let legs = self.tables.iter_mut().flatten().flat_map(|order| &mut order.legs);
        legs.for_each(|leg| leg.marching = 0);
        for unit in units {
            if let Some(slot) = unit.slot() {
                self.tables[unit.side.index()][slot].legs[usize::from(unit.leg)].marching += 1;
            }
        }
        for order in self.tables.iter_mut().flatten() {
            if order.legs.iter().all(|leg| leg.marching == 0) {
                *order = Order::default();
            }
        }
    }

    fn vacancy(&mut self, side: Side) -> Option<usize> {
        let table = &mut self.tables[side.index()];
        if table.len() < MAX_ORDERS && table.iter().all(|order| !order.legs.is_empty()) {
            table.push(Order::default());
        }
        table.iter().position(|order| order.legs.is_empty())
    }

    /// A vacancy, or else the slot of the oldest order, whose units halt.
    fn free_slot(&mut self, side: Side, units: &mut [Unit]) -> usize {
        self.vacancy(side).unwrap_or_else(|| {
            let table = &self.tables[side.index()];
            let oldest = (0..table.len()).min_by_key(|&slot| table[slot].serial).unwrap_or(0);
            let owners = units.iter_mut().filter(|it| it.side == side && it.slot() == Some(oldest));
            owners.for_each(Unit::halt);
            oldest
        })
    }

    fn fill(
        &mut self,
        side: Side,
        slot: usize,
        legs: Vec<Leg>,
        group: &[usize],
        units: &mut [Unit],
    ) {
        let pace = group.iter().map(|&index| units[index].kind.spec().speed).min().unwrap_or(0);
        self.tables[side.index()][slot] = Order { serial: self.next_serial, pace, legs };
        self.next_serial = self.next_serial.wrapping_add(1);
        let order = u8::try_from(slot + 1).expect("a side has at most 64 orders");
        for &index in group {
            (units[index].order, units[index].stall) = (order, 0);
        }
    }
}

impl Unit {
    /// Where its order is in its side's table.
    pub(super) fn slot(&self) -> Option<usize> {
        usize::from(self.order).checked_sub(1)
    }

    pub(super) fn halt(&mut self) {
        (self.order, self.leg, self.stall) = (0, 0, 0);
        if self.action == Action::March {
            self.action = Action::Idle;
        }
    }
}
