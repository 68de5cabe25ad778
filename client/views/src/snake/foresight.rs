//! The effects of the player's own snake, at the moment when it is seen to cause them.
//!
//! The game's effects come with confirmed ticks. By then the predicted snake has moved on, and a
//! burst would go off some cells behind its head. `Step::emit_for` would be early enough, but
//! would also show bumps into rivals and bites of apples that are only guessed, and not drawn.

use tickwire_client::Sight;
use tickwire_games::snake::{Effect, EffectKind, Snake};
use tickwire_sim::Tick;

use super::own::is_seen_blocked;

/// An effect that is confirmed within this many ticks of when it was predicted is the same one.
const LATE_TICKS: Tick = 2;

#[derive(Debug, Default)]
pub struct Foresight {
    /// What has been shown ahead of its confirmation, each with its predicted tick.
    shown: Vec<(Effect, Tick)>,
}

impl Foresight {
    /// What to show on this frame, given the effects that have just been `confirmed`.
    pub fn follow(&mut self, sight: &Sight<Snake>, confirmed: &[Effect]) -> Vec<Effect> {
        let is_ahead = sight.predicted.tick > sight.confirmed.tick;
        let mut effects = Vec::from_iter(confirmed.iter().copied().filter(|effect| {
            // The beacon marks the player's arrival, and follows the head.
            let is_own_arrival =
                effect.kind == EffectKind::Spawned && Some(effect.seat) == sight.seat;
            !(self.has_shown(effect) || (is_ahead && is_own_arrival))
        }));
        self.shown.retain(|&(_, tick)| {
            (sight.confirmed.tick.saturating_sub(LATE_TICKS)..=sight.predicted.tick).contains(&tick)
        });
        if let Some(effect) = predicted(sight).filter(|effect| is_ahead && !self.has_shown(effect))
        {
            self.shown.push((effect, sight.predicted.tick));
            effects.push(effect);
        }
        effects
    }

    fn has_shown(&self, effect: &Effect) -> bool {
        self.shown.iter().any(|(shown, _)| shown == effect)
    }
}

/// What the player's snake does on the predicted tick, to something that is on screen.
fn predicted(sight: &Sight<Snake>) -> Option<Effect> {
    let seat = sight.seat?;
    let (before, after) = (sight.predicted.before.snake(seat)?, sight.predicted.after.snake(seat)?);
    let cell = after.body()?.head();
    let kind = if after.length() > before.length() && sight.confirmed.after.field().has_apple(cell)
    {
        EffectKind::Ate
    } else if !before.is_blocked() && is_seen_blocked(after, sight) {
        EffectKind::Bumped
    } else {
        return None;
    };
    Some(Effect { kind, seat, cell, heading: after.heading() })
}
