//! Random values of any type that can be deserialized.

mod scalars;
mod source;
mod vocabulary;

use serde::de::DeserializeOwned;
use tickwire_sim::{Bot, Game, Plain, Rng, Think, Tick};

use crate::limits::MAX_ATTEMPTS;
use source::Source;
use vocabulary::Vocabulary;

/// A person's pace.
const COMMANDS_PER_SECOND: u32 = 3;

/// A bot for any game. It sends about three commands a second, made up from their type: mostly
/// small values, and often extreme numbers, odd strings, and empty or long lists.
#[derive(Debug, Default)]
pub struct RandomBot {
    generator: Generator,
    thought_at: Option<Tick>,
}

impl<G: Game> Bot<G> for RandomBot {
    fn think(&mut self, _: &G, think: &mut Think<G>) {
        let (tick, rate) = (think.tick(), u32::from(G::RATE));
        let elapsed = self.thought_at.replace(tick).map_or(1, |then| tick.saturating_sub(then));
        // After a long gap it does not make up for lost time.
        for _ in 0..elapsed.min(rate.into()) * u64::from(COMMANDS_PER_SECOND) {
            let can_be_sent =
                |command: &G::Command| fits::<G>(command) && Plain::encode(command).is_ok();
            if think.rng().chance(1, rate)
                && let Some(command) = self.generator.value(think.rng(), can_be_sent)
            {
                think.send(command);
            }
        }
    }
}

#[derive(Debug, Default)]
pub struct Generator(Vocabulary);

impl Generator {
    /// A value that its type and `accept` both take, unless many tries give none.
    pub fn value<T: DeserializeOwned>(
        &mut self,
        rng: &mut Rng,
        accept: impl Fn(&T) -> bool,
    ) -> Option<T> {
        (0..MAX_ATTEMPTS).find_map(|_| {
            let value = T::deserialize(&mut Source::new(rng, &self.0));
            value.map_err(|refusal| self.0.learn(refusal)).ok().filter(&accept)
        })
    }
}

/// Whether a command is small enough to be sent.
pub fn fits<G: Game>(command: &G::Command) -> bool {
    rmp_serde::to_vec_named(command).is_ok_and(|bytes| bytes.len() <= G::MAX_COMMAND_BYTES)
}
