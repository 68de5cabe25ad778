//! A computer player, who is always ready.

use tickwire_sim::{Bot, Buttons, Seat, Think};

use super::brain::Brain;
use super::{Command, Duel, Phase, REPLAY_TICKS, Strength, Style};

/// Plays Duel. The default one has normal strength.
#[derive(Clone, Debug, Default)]
pub struct DuelBot {
    strength: Strength,
    brain: Option<Brain>,
}

impl DuelBot {
    /// One of this strength.
    pub fn new(strength: Strength) -> Self {
        Self { strength, brain: None }
    }
}

impl Bot<Duel> for DuelBot {
    fn think(&mut self, duel: &Duel, think: &mut Think<Duel>) {
        let brain =
            self.brain.get_or_insert_with(|| Brain::new(self.strength, think.rng().next_u64()));
        let own = duel.fighter(think.seat()).filter(|_| matches!(duel.phase, Phase::Fight(_)));
        think.hold(Command::Hold(own.map_or(Buttons::NONE, |own| brain.think(duel, own).0)));

        if let Some(style) = unused_style(duel, think.seat())
            && matches!(duel.phase, Phase::Lobby(_))
            && !think.in_flight().any(|(_, command)| matches!(command, Command::Choose(_)))
        {
            think.send(Command::Choose(style));
        }
        let is_ready = duel.entrant(think.seat()).is_some_and(|entrant| entrant.is_ready)
            || think.in_flight().any(|(_, command)| command == Command::Ready(true));
        if !is_ready && matches!(duel.phase, Phase::Lobby(_) | Phase::Over(REPLAY_TICKS..)) {
            think.send(Command::Ready(true));
        }
    }
}

/// A fighter that nobody has chosen, if a person or an earlier seat has the same one as `seat`.
fn unused_style(duel: &Duel, seat: Seat) -> Option<Style> {
    let own = duel.entrant(seat)?.style;
    let mut others = duel.entrants.iter().filter(|it| it.seat != seat && it.style == own);
    let is_taken = others.any(|it| it.is_person || it.seat < seat);
    let is_unused = |style: &Style| duel.entrants.iter().all(|it| it.style != *style);
    Style::ALL.into_iter().find(is_unused).filter(|_| is_taken)
}
