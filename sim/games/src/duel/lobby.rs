//! Who is seated, what they have chosen, and when a fight starts.

use serde::{Deserialize, Serialize};
use tickwire_sim::{Event, Seat, Step};

use super::brain::Brain;
use super::{Command, Duel, Fighter, Phase, REPLAY_TICKS, Strength, Style, stage};

/// The wait once everybody is ready, and while somebody is still choosing.
const WAIT_TICKS: [u32; 2] = [45, 600];
/// Where two, three and four fighters start.
const STARTS: [&[i32]; 3] = [&[-5, 5], &[-6, 0, 6], &[-7, -2, 2, 7]];

/// A seated player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entrant {
    /// Their seat.
    pub seat: Seat,
    /// Their next fighter.
    pub style: Style,
    /// Whether they want to be in the next fight.
    pub is_ready: bool,
    /// Whether they have brought a style to their join. Bots keep no such player waiting.
    pub is_person: bool,
}

impl Duel {
    pub(super) fn follow_players(&mut self, step: &Step<Self>) {
        for event in step.events() {
            let seat = event.seat();
            let place = self.entrants.binary_search_by_key(&seat, |entrant| entrant.seat);
            match (event, place) {
                (Event::Join { .. }, Err(place)) => {
                    let brought = step.player(seat).and_then(|player| player.data_as());
                    let style = brought.unwrap_or(Style::ALL[seat.index() % Style::ALL.len()]);
                    let is_person = brought.is_some();
                    self.entrants
                        .insert(place, Entrant { seat, style, is_ready: false, is_person });
                }
                (Event::Leave { .. }, Ok(place)) => {
                    self.entrants.remove(place);
                    for fighter in self.fighters.iter_mut().filter(|it| it.seat == seat) {
                        fighter
                            .stand_in
                            .get_or_insert_with(|| Brain::new(Strength::Normal, step.tick()));
                    }
                }
                (Event::Do { command: Command::Choose(style), .. }, Ok(place)) => {
                    self.entrants[place].style = *style
                }
                // One who is still hammering on the buttons has not asked for a rematch.
                (Event::Do { command: Command::Ready(is_ready), .. }, Ok(place))
                    if !matches!(self.phase, Phase::Fight(_) | Phase::Over(..REPLAY_TICKS)) =>
                {
                    self.entrants[place].is_ready = *is_ready;
                }
                _ => {}
            }
        }
    }

    /// Whether a person has a seat, and must watch a fight that no person is in.
    pub(super) fn keeps_a_person_waiting(&self) -> bool {
        let mut people = self.entrants.iter().filter(|entrant| entrant.is_person).peekable();
        people.peek().is_some() && people.all(|person| self.fighter(person.seat).is_none())
    }

    pub(super) fn open_lobby(&mut self) {
        (self.phase, self.world, self.last_blow) = (Phase::Lobby(None), stage::build(), None);
        (self.fighters, self.shots) = Default::default();
    }

    pub(super) fn wait_in_lobby(&mut self, ticks: Option<u32>, lives: u8) {
        let ready = Vec::from_iter(self.entrants.iter().copied().filter(|it| it.is_ready));
        let has_person = |entrants: &[Entrant]| entrants.iter().any(|it| it.is_person);
        let can_start = ready.len() >= 2 && has_person(&ready) == has_person(&self.entrants);
        let longest = WAIT_TICKS[usize::from(ready.len() < self.entrants.len())];
        let ticks = can_start.then(|| ticks.unwrap_or(longest).min(longest).saturating_sub(1));
        if ticks != Some(0) {
            return self.phase = Phase::Lobby(ticks);
        }
        self.open_lobby();
        for (entrant, &x) in ready.iter().zip(STARTS[ready.len() - 2]) {
            self.fighters.push(Fighter::new(
                &mut self.world,
                entrant.seat,
                entrant.style,
                x,
                lives,
            ));
        }
        self.entrants.iter_mut().for_each(|entrant| entrant.is_ready = false);
        (self.phase, self.outcome) = (Phase::Fight(0), None);
    }
}
