//! Headless players, each a full client, all polled by one thread.

use std::time::{Duration, Instant};

use anyhow::Result;
use tickwire_client::{Failure, Status};
use tickwire_sim::{Autopilot, Bot, Game, Rng, Tick};

use crate::args::Wish;
use crate::participant::{Participant, Plan, Summary};
use crate::way::Way;

pub const POLL_PAUSE: Duration = Duration::from_millis(2);
/// How long bots wait for their last commands to run, and then for their goodbyes to be heard.
const LEAVING_TIME: Duration = Duration::from_secs(5);

pub type NewBot = fn(Plan) -> Result<Box<dyn AnyBot>>;

/// A bot of any game.
pub trait AnyBot {
    fn update(&mut self, stage: Stage);
    fn has_ended(&self) -> bool;
    fn failure(&self) -> Option<Failure>;
    fn finish(self: Box<Self>) -> Result<Summary>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Playing,
    /// It leaves as soon as its last commands have run.
    Leaving,
}

/// The plan of the bot called `bot-number`.
pub fn plan(way: Way, wish: &Wish, number: u16) -> Result<Plan> {
    let mut plan = Plan::new(way, wish, format!("bot-{number}").parse()?)?;
    (plan.options.smooth, plan.options.predict) = (false, false);
    Ok(plan)
}

/// Plays until `enough` says so or every bot has failed, then leaves in good order.
pub fn run(
    new_bot: NewBot,
    plans: Vec<Plan>,
    mut enough: impl FnMut() -> bool,
) -> Result<Vec<Summary>> {
    let mut bots = plans.into_iter().map(new_bot).collect::<Result<Vec<_>>>()?;
    let mut deadline = None;
    while !bots.iter().all(|bot| bot.has_ended()) && deadline.is_none_or(|end| Instant::now() < end)
    {
        if deadline.is_none() && enough() {
            deadline = Some(Instant::now() + LEAVING_TIME);
        }
        let stage = if deadline.is_some() { Stage::Leaving } else { Stage::Playing };
        bots.iter_mut().for_each(|bot| bot.update(stage));
        std::thread::sleep(POLL_PAUSE);
    }
    bots.into_iter().map(AnyBot::finish).collect()
}

pub fn new_bot<G: Game, B: Bot<G>>(plan: Plan) -> Result<Box<dyn AnyBot>> {
    let rng = Rng::new(getrandom::u64().map_err(anyhow::Error::msg)?);
    let sits = plan.sits;
    let mut participant = Participant::<G>::connect(plan)?;
    if sits {
        participant.connection.sit(participant.name.clone());
    }
    Ok(Box::new(Player { participant, bot: Autopilot::<B>::default(), rng, thought_at: 0 }))
}

struct Player<G: Game, B> {
    participant: Participant<G>,
    bot: Autopilot<B>,
    rng: Rng,
    thought_at: Tick,
}

impl<G: Game, B: Bot<G>> AnyBot for Player<G, B> {
    fn update(&mut self, stage: Stage) {
        self.participant.update();
        let settled = self.participant.is_settled();
        let client = &mut self.participant.connection;
        if stage == Stage::Leaving {
            if settled {
                client.quit();
            }
        } else if let (Some(seat), Some(state)) = (client.seat(), client.predicted())
            && client.status() == Status::Live
            && state.tick() != std::mem::replace(&mut self.thought_at, state.tick())
        {
            for command in self.bot.think(state, seat, &mut self.rng) {
                if let Err(refusal) = client.send(&command) {
                    tracing::warn!("{}: {refusal}", self.participant.name);
                }
            }
        }
    }

    fn has_ended(&self) -> bool {
        self.participant.has_ended()
    }

    fn failure(&self) -> Option<Failure> {
        self.participant.failure()
    }

    fn finish(self: Box<Self>) -> Result<Summary> {
        self.participant.finish()
    }
}
