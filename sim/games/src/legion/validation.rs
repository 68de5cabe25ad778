//! Refuses snapshots that no match could have made.

use tickwire_sim::Invalid;

use super::muster::LAST_ID;
use super::orders::Order;
use super::{Kind, Legion, MAX_LEGS, MAX_ORDERS, Side, Town, Unit, World};

impl Legion {
    pub(super) fn check(&self, world: &World) -> Result<(), Invalid> {
        let require = |is_sound: bool, part: &str| {
            let refusal = || Invalid::new(format_args!("no match could have these {part}"));
            is_sound.then_some(()).ok_or_else(refusal)
        };
        let are_towns_sound = self.towns.iter().map(|town| &town.at).eq(&world.sites)
            && self.towns.iter().all(|town| self.is_town_sound(town));
        require(are_towns_sound, "towns")?;

        let are_orders_sound = self.orders.tables.iter().all(|table| {
            table.len() <= MAX_ORDERS && table.iter().all(|order| is_order_sound(order, world))
        });
        require(are_orders_sound, "orders")?;

        let are_routes_sound = self.routes.turn <= Side::NEUTRAL
            && self.routes.goals.len() <= world.max_fields()
            && self.routes.goals.is_sorted_by(|a, b| a < b)
            && self.routes.goals.iter().all(|&goal| world.terrain().is_open(goal));
        require(are_routes_sound, "routes")?;

        let are_units_sound = self.units.len() <= world.max_units() as usize
            && self.next_id <= LAST_ID + world.max_units()
            && self.units.is_sorted_by(|a, b| a.id < b.id)
            && self.units.iter().all(|unit| self.is_unit_sound(unit, world));
        require(are_units_sound, "units")
    }

    fn is_in_play(&self, side: Side) -> bool {
        side == Side::NEUTRAL || self.players.get(side.index()).is_some_and(Option::is_some)
    }

    fn is_town_sound(&self, town: &Town) -> bool {
        let is_under_way = |(by, ticks)| self.is_in_play(by) && ticks < Town::CAPTURE_TICKS;
        self.is_in_play(town.side) && town.capture.is_none_or(is_under_way)
    }

    fn is_unit_sound(&self, unit: &Unit, world: &World) -> bool {
        unit.id < self.next_id
            && self.is_in_play(unit.side)
            && world.terrain().is_open(unit.at)
            && (1..=unit.kind.spec().health).contains(&unit.health)
            && unit.reload <= unit.kind.spec().reload_ticks
            && (unit.slot().is_none() || !self.orders.route(unit).is_empty())
    }
}

fn is_order_sound(order: &Order, world: &World) -> bool {
    (0..=Kind::Rider.spec().speed).contains(&order.pace)
        && order.legs.len() <= MAX_LEGS
        && order.legs.iter().all(|leg| world.terrain().is_open(leg.to))
}
