//! Headless players, each a full client, all polled by one thread.

use std::time::{Duration, Instant};

use anyhow::Result;
use tickwire_client::{Refusal, Status};
use tickwire_replay::Entry;
use tickwire_sim::{Rng, Tick};
use tickwire_ui::Brain;

use crate::participant::{Participant, Plan, Summary};
use crate::registry;
use crate::target::Target;
use crate::wish::Wish;

pub const POLL_PAUSE: Duration = Duration::from_millis(2);
/// How long bots wait for their last commands to run, and then for their goodbyes to be heard.
const LEAVING_TIME: Duration = Duration::from_secs(5);

/// The plan of the bot called `bot-number`.
pub fn plan(target: Target, wish: &Wish, number: u16) -> Result<Plan> {
    let mut plan = Plan::new(target, wish, format!("bot-{number}").parse()?)?;
    (plan.options.smooth, plan.options.predict) = (false, false);
    Ok(plan)
}

/// Plays until `enough` says so or every bot has failed, then leaves in good order.
pub fn run(
    game: &Entry,
    plans: Vec<Plan>,
    mut enough: impl FnMut() -> bool,
) -> Result<Vec<Summary>> {
    let mut bots =
        plans.into_iter().map(|plan| Bot::connect(game, plan)).collect::<Result<Vec<_>>>()?;
    let mut deadline = None;
    while !bots.iter().all(|bot| bot.participant.connection.status().has_ended())
        && deadline.is_none_or(|end| Instant::now() < end)
    {
        if deadline.is_none() && enough() {
            deadline = Some(Instant::now() + LEAVING_TIME);
        }
        bots.iter_mut().for_each(if deadline.is_some() { Bot::leave } else { Bot::play });
        std::thread::sleep(POLL_PAUSE);
    }
    let accounts = bots.into_iter().map(|bot| bot.participant.finish());
    Ok(accounts.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

pub struct Bot {
    pub participant: Participant,
    /// One for each local player.
    brains: Vec<Brain>,
    rng: Rng,
    thought_at: Tick,
}

impl Bot {
    pub fn connect(game: &Entry, plan: Plan) -> Result<Self> {
        let rng = Rng::new(u64::from_le_bytes(tickwire_client::random()?));
        let locals = 0..plan.locals;
        let mut participant = Participant::connect(game, plan)?;
        for local in locals.clone() {
            participant.connection.local(local).sit(participant.name.for_local(local));
        }
        let brains = locals.map(|_| registry::new_brain(game)).collect();
        Ok(Self { participant, brains, rng, thought_at: 0 })
    }

    pub fn play(&mut self) {
        self.participant.update();
        let client = &mut self.participant.connection;
        let Some(sight) = client.dyn_sight().filter(|_| client.status() == Status::Live) else {
            return;
        };
        if sight.predicted.tick == std::mem::replace(&mut self.thought_at, sight.predicted.tick) {
            return;
        }
        let mut commands = Vec::new();
        for ((brain, seat), local) in self.brains.iter_mut().zip(sight.seats).zip(0..) {
            let own = seat.map(|seat| brain(sight.predicted.after, seat, &mut self.rng));
            commands.extend(own.into_iter().flatten().map(|command| (local, command)));
        }
        for (local, command) in commands {
            let sent = command
                .map_err(Refusal::NotPlain)
                .and_then(|it| client.local(local).send_plain(it));
            if let Err(refusal) = sent {
                tracing::warn!("{}: {refusal}", self.participant.name);
            }
        }
    }

    /// It leaves as soon as its last commands have run.
    fn leave(&mut self) {
        self.participant.update();
        if self.participant.is_settled() {
            self.participant.connection.quit();
        }
    }
}
