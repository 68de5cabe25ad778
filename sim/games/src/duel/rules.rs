//! A tick, and the end of a fight.

use std::cmp::Reverse;

use tickwire_sim::{Buttons, Step};

use super::{
    Command, Duel, Effect, Fighter, INTRO_TICKS, Outcome, Phase, REPLAY_TICKS, RESULT_TICKS, stage,
};

impl Duel {
    pub(super) fn advance(&mut self, step: &mut Step<Self>) {
        let buttons_of =
            |it: &Command| if let Command::Hold(buttons) = it { Some(*buttons) } else { None };
        self.inputs.follow_with(step.events(), buttons_of);
        self.follow_players(step);
        match self.phase {
            Phase::Lobby(ticks) => self.wait_in_lobby(ticks, step.assets().lives),
            _ if self.keeps_a_person_waiting() => self.open_lobby(),
            Phase::Fight(tick) => {
                let tick = tick.saturating_add(1);
                stage::drift(&mut self.world, tick);
                self.move_fighters(step, tick >= INTRO_TICKS);
                self.fight(step);
                self.drop_the_fallen(step, tick);
                let limit = INTRO_TICKS + step.assets().seconds * u32::from(step.rate());
                self.outcome = (tick >= limit || self.is_decided()).then(|| self.judge());
                self.phase =
                    if self.outcome.is_some() { Phase::Over(0) } else { Phase::Fight(tick) };
            }
            Phase::Over(tick) => {
                self.phase = Phase::Over(tick.saturating_add(1));
                let all_are_ready = self.entrants.iter().all(|entrant| entrant.is_ready);
                if tick >= REPLAY_TICKS + if all_are_ready { 60 } else { RESULT_TICKS } {
                    self.open_lobby();
                }
            }
        }
    }

    fn move_fighters(&mut self, step: &mut Step<Self>, may_act: bool) {
        // Each stand-in looks at the fight before anybody has moved.
        let think = |fighter: &Fighter| {
            let mut brain = fighter.stand_in.clone()?;
            let buttons = brain.think(self, fighter);
            Some((brain, buttons))
        };
        let thoughts = Vec::from_iter(self.fighters.iter().map(think));
        for (fighter, thought) in self.fighters.iter_mut().zip(thoughts) {
            let own = (self.inputs.held(fighter.seat), self.inputs.pressed(fighter.seat));
            let (stand_in, buttons) = thought.unzip();
            let (held, pressed): (Buttons, Buttons) = buttons.unwrap_or(own);
            fighter.stand_in = stand_in;
            if let Some(effect) =
                fighter.control(&mut self.world, held.when(may_act), pressed.when(may_act))
            {
                step.emit_for(fighter.seat, effect);
            }
        }
        self.world.step();
        self.fighters.iter_mut().for_each(|fighter| fighter.follow(&self.world));
    }

    fn drop_the_fallen(&mut self, step: &mut Step<Self>, tick: u32) {
        for fighter in
            self.fighters.iter_mut().filter(|it| it.is_in() && !stage::RING.contains(it.at))
        {
            fighter.fall_out(tick);
            // A correction can still save them, so this one is shown only once it is sure.
            step.emit(Effect::Out(stage::RING.nearest(fighter.at), fighter.seat));
        }
    }

    fn is_decided(&self) -> bool {
        let alive = || self.fighters.iter().filter(|fighter| fighter.lives > 0);
        alive().count() < 2 || alive().all(Fighter::has_left)
    }

    /// Those of the fight, best first. Whoever has left comes last.
    pub fn standing(&self) -> Vec<&Fighter> {
        let mut fighters = Vec::from_iter(&self.fighters);
        fighters.sort_by_key(|fighter| Reverse(merit(fighter)));
        fighters
    }

    fn judge(&self) -> Outcome {
        let is_alone = |best: &&Fighter| {
            self.fighters.iter().filter(|it| merit(it) == merit(best)).count() == 1
        };
        let best = self.fighters.iter().max_by_key(|fighter| merit(fighter));
        Outcome {
            winner: best.filter(|best| !best.has_left() && is_alone(best)).map(|best| best.seat),
        }
    }
}

/// Most lives, and then least damage. Of those with no life, whoever has lasted longest.
fn merit(fighter: &Fighter) -> impl Ord + use<> {
    let lasted = if fighter.lives == 0 { fighter.fell_at } else { 0 };
    (!fighter.has_left(), fighter.lives, Reverse(fighter.damage), lasted)
}
