//! Input that is a set of held buttons.

use std::ops::BitOr;

use serde::{Deserialize, Serialize};

use crate::{Event, Seat};

/// A set of up to 32 buttons, whose meaning is the game's. As a command it is what a player holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Buttons(pub u32);

impl Buttons {
    /// No button.
    pub const NONE: Self = Self(0);

    /// Button `number` alone, from 0 to 31.
    pub const fn bit(number: u32) -> Self {
        Self(1 << number)
    }

    /// These if `is_held`, and else none.
    #[must_use]
    pub const fn when(self, is_held: bool) -> Self {
        if is_held { self } else { Self::NONE }
    }

    /// Whether any of `buttons` is in the set.
    pub const fn has(self, buttons: Self) -> bool {
        self.0 & buttons.0 != 0
    }

    /// The set without `buttons`.
    #[must_use]
    pub const fn without(self, buttons: Self) -> Self {
        Self(self.0 & !buttons.0)
    }

    /// -1, 0 or 1, for two buttons that pull opposite ways.
    pub const fn axis(self, less: Self, more: Self) -> i32 {
        self.has(more) as i32 - self.has(less) as i32
    }
}

impl BitOr for Buttons {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What each player holds, has just pressed and has just released. Keep it in the state.
///
/// A tap that is over within one tick still counts as pressed, and as held, in that tick. A player
/// who is away holds nothing until they are back.
///
/// ```
/// use tickwire_sim::{Buttons, Event, Inputs, Seat};
///
/// const JUMP: Buttons = Buttons::bit(0);
///
/// let (mut inputs, seat) = (Inputs::default(), Seat(0));
/// inputs.follow(&[JUMP, Buttons::NONE].map(|command| Event::Do { seat, command }));
/// assert!(inputs.pressed(seat).has(JUMP));
/// inputs.follow(&[]);
/// assert!(!inputs.held(seat).has(JUMP));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Inputs(Vec<Input>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Input {
    sent: Buttons,
    pressed: Buttons,
    released: Buttons,
    away: bool,
}

impl Inputs {
    /// Moves on by one tick. Call it once in each `step`, with `step.events()`.
    pub fn follow(&mut self, events: &[Event<Buttons>]) {
        self.follow_with(events, |buttons| Some(*buttons));
    }

    /// The same for a game that has other commands too. `buttons_of` picks out the sets.
    pub fn follow_with<C>(
        &mut self,
        events: &[Event<C>],
        buttons_of: impl Fn(&C) -> Option<Buttons>,
    ) {
        for input in &mut self.0 {
            (input.pressed, input.released) = (Buttons::NONE, Buttons::NONE);
        }
        for event in events {
            let index = event.seat().index();
            self.0.resize(self.0.len().max(index + 1), Input::default());
            let input = &mut self.0[index];
            let before = input.down();
            match event {
                Event::Do { command, .. } => input.sent = buttons_of(command).unwrap_or(input.sent),
                Event::Away { .. } => input.away = true,
                Event::Back { .. } => input.away = false,
                Event::Join { .. } | Event::Leave { .. } => *input = Input::default(),
                _ => {}
            }
            input.pressed = input.pressed | input.down().without(before);
            input.released = input.released | before.without(input.down());
        }
    }

    /// The buttons that are down in this tick.
    pub fn held(&self, seat: Seat) -> Buttons {
        self.of(seat).down() | self.pressed(seat)
    }

    /// Those that have gone down in this tick.
    pub fn pressed(&self, seat: Seat) -> Buttons {
        self.of(seat).pressed
    }

    /// Those that have come up in this tick.
    pub fn released(&self, seat: Seat) -> Buttons {
        self.of(seat).released
    }

    fn of(&self, seat: Seat) -> Input {
        self.0.get(seat.index()).copied().unwrap_or_default()
    }
}

impl Input {
    fn down(self) -> Buttons {
        self.sent.when(!self.away)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::LeaveReason;

    #[test]
    fn a_held_button_is_let_go_while_its_player_is_away_and_for_good_when_they_leave() {
        let (mut inputs, seat, run) = (Inputs::default(), Seat(2), Buttons::bit(31));
        let mut tick = |events: &[Event<Buttons>]| {
            inputs.follow(events);
            [inputs.held(seat), inputs.pressed(seat), inputs.released(seat)].map(|it| it.has(run))
        };
        assert_eq!(tick(&[Event::Do { seat, command: run }]), [true, true, false]);
        assert_eq!(tick(&[Event::Do { seat, command: run }]), [true, false, false]);
        assert_eq!(tick(&[Event::Away { seat }]), [false, false, true]);
        assert_eq!(tick(&[Event::Back { seat }]), [true, true, false]);
        assert_eq!(tick(&[Event::Leave { seat, reason: LeaveReason::Quit }]), [false, false, true]);
        assert_eq!(tick(&[]), [false; 3]);
    }
}
