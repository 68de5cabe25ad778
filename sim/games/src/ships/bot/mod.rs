//! The computer player of both games.

mod course;
mod helm;
mod lookout;

use tickwire_sim::geometry::{Angle, Vec2};
use tickwire_sim::{Rng, Seat, Think, Tick};

use super::{Battle, Command, Ship, ShipGame, World};
use helm::{Helm, Plan, Purpose};

/// It looks around this often, which is about a person's reaction time and keeps a crowd cheap.
const LOOK_TICKS: Tick = 3;
/// An aim is held for about twice this long, so it is worked out for the middle of that time.
const HOLD_TICKS: i32 = 4;
/// A swivel gun is brought to bear this long before it is loaded; until then the ship manoeuvres.
const SWIVEL_TICKS: i32 = 5;
/// Long enough to get out of a shot's way.
const DODGE_TICKS: Tick = 16;
/// After a dodge it stands and fights for this long, or steady fire would keep it from ever aiming.
const STAND_TICKS: Tick = 45;
/// The most that its aim is off, which leaves a person a chance.
const AIM_ERROR_DEGREES: i32 = 2;

/// Hunts the nearest rival, leads its shots, dodges, and keeps off land and the edge.
#[derive(Debug, Default)]
pub(crate) struct Pilot {
    helm: Helm,
    looked_at: Option<Tick>,
    target: Option<Seat>,
    /// The way out of a shot's path, and when it was taken.
    dodge: Option<(Angle, Tick)>,
    /// Which way it circles a rival.
    clockwise: bool,
    /// How many ships it had lost when it last chose a class.
    chose_at_deaths: Option<u32>,
}

impl Pilot {
    pub fn think<G: ShipGame>(&mut self, battle: &Battle, think: &mut Think<G>) {
        let (tick, world) = (think.tick(), think.assets());
        let Some(ship) = battle.ship(think.seat()) else { return };
        if self.looked_at.is_some_and(|then| tick.abs_diff(then) < LOOK_TICKS) {
            return;
        }
        self.looked_at = Some(tick);
        self.helm.observe(ship.intent(), think);

        if self.chose_at_deaths.replace(ship.deaths()) != Some(ship.deaths()) {
            self.clockwise = think.rng().chance(1, 2);
            if let Some(&class) = think.rng().pick(world.classes()) {
                self.helm.ask(Command::Choose(class), think);
            }
        }
        if ship.is_alive() {
            let plan = self.plan(ship, battle, world, tick, think.rng());
            self.helm.follow(&plan, think);
        } else {
            // A held trigger would cost the next ship its shield.
            self.helm.ask(Command::Fire(false), think);
        }
    }

    fn plan(
        &mut self,
        me: &Ship,
        battle: &Battle,
        world: &World,
        now: Tick,
        rng: &mut Rng,
    ) -> Plan {
        let lag_ticks = self.helm.lag_ticks();
        let rival = lookout::target(me, battle, self.target);
        self.target = rival.map(Ship::seat);
        let mut plan = match rival {
            Some(rival) => self.attack(me, rival, world, rng),
            None => {
                let inward = (world.centre() - me.position()).angle() + self.sidestep(60);
                cruise(course::clear(me, inward, lag_ticks, world), false)
            }
        };

        self.dodge.take_if(|(_, since)| now.abs_diff(*since) > DODGE_TICKS + STAND_TICKS);
        if self.dodge.is_none() {
            self.dodge = lookout::escape(me, battle, lag_ticks).map(|way| (way, now));
        }
        if let Some((way, since)) = self.dodge
            && now.abs_diff(since) < DODGE_TICKS
        {
            let aim = course::clear(me, way, lag_ticks, world);
            // A swivel gun would waste its one shot on the way out.
            let fire = plan.fire && !me.spec().gun.swivels;
            plan = Plan { aim, purpose: Purpose::Dodge, thrust: true, fire };
        }
        plan
    }

    fn attack(&self, me: &Ship, rival: &Ship, world: &World, rng: &mut Rng) -> Plan {
        let (gun, lag_ticks, held) = (&me.spec().gun, self.helm.lag_ticks(), self.helm.intent());
        let reload_ticks = i32::from(me.reload_ticks());
        let hold_ticks = if gun.swivels { 0 } else { HOLD_TICKS };
        let (muzzle, mark) = lookout::lead(me, rival, reload_ticks.max(lag_ticks + hold_ticks));
        let (line, bearing) = (mark - muzzle, (rival.position() - me.position()).angle());
        let within = |percent: i32| line.is_within(Vec2::ZERO, gun.range() * percent / 100);

        // Each threshold is wider once it has been crossed, so that no switch flutters.
        let firing = held.is_some_and(|intent| intent.fire);
        if !within(if firing { 130 } else { 100 }) || !course::in_sight(muzzle, mark, world) {
            return cruise(course::clear(me, line.angle(), lag_ticks, world), false);
        }
        if gun.swivels && reload_ticks > lag_ticks + SWIVEL_TICKS {
            let round = bearing + self.sidestep(if within(55) { 85 } else { 35 });
            return cruise(course::clear(me, round, lag_ticks, world), true);
        }
        let thrusting = held.is_some_and(|intent| intent.thrust);
        let closing = !within(if thrusting { 35 } else { 65 });
        let error = Angle::ratio(rng.between(-AIM_ERROR_DEGREES, AIM_ERROR_DEGREES), 360);
        let thrust = gun.swivels || closing;
        Plan { aim: line.angle() + error, purpose: Purpose::Shoot, thrust, fire: true }
    }

    fn sidestep(&self, degrees: i32) -> Angle {
        Angle::degrees(if self.clockwise { -degrees } else { degrees })
    }
}

fn cruise(aim: Angle, fire: bool) -> Plan {
    Plan { aim, purpose: Purpose::Travel, thrust: true, fire }
}
