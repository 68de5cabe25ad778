//! A computer player, who expands, defends and attacks.

use tickwire_sim::{Bot, Think, Tick};

use super::survey::{District, Survey};
use super::{Command, Legion, Point, Side};

/// A thought visits every unit, and each of its orders costs every client some bytes.
const THINK_TICKS: Tick = 80;

/// Plays Legion. It gives at most two orders in four seconds.
#[derive(Clone, Debug, Default)]
pub struct LegionBot {
    next_thought: Option<Tick>,
}

/// Units of some districts, and where they are to go.
struct Plan {
    /// For each district, how many of its own units go.
    levy: Vec<u32>,
    to: Point,
}

impl Bot<Legion> for LegionBot {
    fn think(&mut self, game: &Legion, think: &mut Think<Legion>) {
        // Seats take turns, so that bots in one process never think in the same tick.
        let (tick, offset) = (think.tick(), Tick::from(think.seat().0) * THINK_TICKS / 16);
        let next = tick + THINK_TICKS - (tick + offset) % THINK_TICKS;
        if self.next_thought.replace(next).is_none_or(|due| tick < due) {
            return;
        }
        let (side, share) = (Side::from(think.seat()), think.assets().units_per_town());
        let mut survey = Survey::new(game, side, think.assets());
        let local = local_fight(&survey.districts, share);
        if let Some(plan) = &local {
            // Those units are now taken, so the campaign cannot have them.
            let levied = survey.districts.iter_mut().zip(&plan.levy);
            levied.filter(|(_, levy)| **levy > 0).for_each(|(district, _)| district.idle = 0);
        }
        let campaign = campaign(&survey.districts, share);
        for Plan { mut levy, to } in local.into_iter().chain(campaign) {
            // Busy units go with the idle ones, and the newest company stays as a guard. That
            // keeps the ids in long runs, and so the command small.
            let units = game.id_set(|unit| {
                unit.side == side
                    && survey.station(game, unit).is_some_and(|district| {
                        let left = &mut levy[district];
                        left.checked_sub(1).map(|fewer| *left = fewer).is_some()
                    })
            });
            think.send(Command::Attack { units, to, queue: false });
        }
    }
}

/// The largest idle force that has work in its own district: a town to take, or one to defend.
fn local_fight(districts: &[District], share: u32) -> Option<Plan> {
    let has_work = |it: &District| {
        let can_win = it.own >= it.enemies / 2;
        it.idle > it.own / 6 && if it.is_held { it.is_threatened(share) } else { can_win }
    };
    let busy = districts.iter().enumerate().filter(|(_, it)| has_work(it));
    let (index, district) = busy.max_by_key(|(_, it)| it.idle)?;
    let mut levy = vec![0; districts.len()];
    levy[index] = district.own;
    let is_town_safe = district.is_held && !district.is_being_taken;
    Some(Plan { levy, to: if is_town_safe { district.enemy_front } else { district.town } })
}

/// Sends what quiet districts can spare to relieve a town, to feed a battle, or to take a town.
fn campaign(districts: &[District], share: u32) -> Option<Plan> {
    let spare = |it: &District| match (it.is_held, it.is_threatened(share)) {
        _ if it.idle <= it.own / 2 => 0,
        (true, true) => 0,
        (true, false) => it.own.saturating_sub(share / 12),
        (false, _) => it.own,
    };
    let levy = Vec::from_iter(districts.iter().map(spare));
    let force: u32 = levy.iter().sum();
    if force < share.div_ceil(4) {
        return None;
    }
    // An army this large has nothing to gain by waiting.
    let is_restless = force >= share * 3 / 2;
    let cost = |target: &District| {
        let walks = districts.iter().zip(&levy).map(|(from, &count)| {
            from.town.distance_squared(target.town).isqrt() * i64::from(count)
        });
        let walk = walks.sum::<i64>() / i64::from(force);
        let odds = i64::from(target.enemies) * 100 / i64::from(force + target.own + target.coming);
        let urgency = if target.is_held { 3 } else { 1 + i64::from(target.coming > 0) };
        (walk + 1) * (100 + odds) / urgency
    };
    let is_worth_it = |it: &&District| {
        let present = it.own + it.coming;
        if it.is_held {
            it.is_threatened(share) && present < it.enemies * 3 / 2
        } else {
            let needs_more = it.coming <= it.enemies * 2;
            needs_more && (is_restless || force + it.coming > it.enemies * 5 / 4)
        }
    };
    let to = districts.iter().filter(is_worth_it).min_by_key(|it| cost(it))?.town;
    Some(Plan { levy, to })
}
