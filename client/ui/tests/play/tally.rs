//! A game in which a player's score is the sum of their commands.

use std::{cmp::Reverse, collections::BTreeMap};

use serde::{Deserialize, Serialize};
use tickwire_client::Sight;
use tickwire_sim::{Event, Game, Invalid, Seat, Step};
use tickwire_ui::{Button, Colour, Controls, Frame, Hint, Input, Key, Rank, View};

/// The view fills its area with this.
pub const FIELD: Colour = Colour::hex(0x123456);

#[derive(Clone, Serialize, Deserialize)]
pub struct Tally(pub BTreeMap<Seat, u32>);

impl Game for Tally {
    const NAME: &str = "tally";
    const SEATS: u8 = 255;
    const RATE: u16 = 10;
    const HAS_OWNER: bool = true;
    type Settings = ();
    type Command = u32;
    type Assets = ();
    type Effect = u32;

    fn new(_: &(), _seed: u64) -> Result<(Self, ()), Invalid> {
        Ok((Self(BTreeMap::new()), ()))
    }

    fn step(&mut self, step: &mut Step<Self>) {
        for event in step.events() {
            match *event {
                Event::Join { seat, .. } => _ = self.0.insert(seat, 0),
                Event::Leave { seat, .. } => _ = self.0.remove(&seat),
                Event::Do { seat, command } => {
                    *self.0.entry(seat).or_default() += command;
                    step.emit(command);
                }
                _ => {}
            }
        }
    }
}

/// Sends a different power of ten for each kind of input, so that a score tells what it saw.
#[derive(Default)]
pub struct TallyView {
    effects: Vec<u32>,
}

impl View<Tally> for TallyView {
    const KEYS: &[Hint] = &[Hint::new("↑ ← ↓ → or W A S D", "count")];

    fn draw(&mut self, Frame { scene, area, effects, .. }: Frame<Tally>) {
        self.effects.extend(effects);
        scene.rect(area, FIELD);
        scene.text(format_args!("{:?}", self.effects), area.centre(), 12.0, Colour::WHITE);
    }

    fn input(&mut self, input: Input, controls: &mut Controls<Tally>) {
        match input {
            Input::KeyDown { key: Key::Up | Key::Space, repeat: false } => controls.send(1),
            Input::KeyUp { key: Key::Up | Key::Space } => controls.send(10),
            Input::PointerUp { .. } => controls.send(100),
            _ => {}
        }
    }

    fn steer(&mut self, controls: &mut Controls<Tally>) {
        if controls.is_held(Key::W) && controls.is_button_held(Button::Left) {
            controls.send(1000);
        }
    }

    fn ranking(&self, sight: &Sight<Tally>) -> Option<Vec<Rank>> {
        let mut scores = Vec::from_iter(&sight.confirmed.after.0);
        scores.sort_by_key(|&(_, score)| Reverse(score));
        let colour = |seat: Seat| Colour::hsl(f32::from(seat.0) * 137.5, 0.7, 0.6);
        Some(
            scores.into_iter().map(|(&seat, score)| Rank::new(seat, colour(seat), score)).collect(),
        )
    }
}
