//! Making up a match.

use std::collections::BTreeMap;

use tickwire_protocol::{Header, Line};
use tickwire_sim::dynamic::DynSimulation;
use tickwire_sim::{Event, Invalid, Plain, Rng, Seat, TickEvents};

use super::{Pad, crowd::Crowd, values::Inspector};
use crate::job::{Activity, Note, Recipe};
use crate::random::Generator;
use crate::subject::{Brain, Command, Subject};

pub fn invent(
    pad: &Pad,
    Recipe { settings, seed, ticks }: &Recipe,
    subject: &Subject,
) -> Result<(), Invalid> {
    // The game draws from the same seed, and its numbers should have nothing to do with these.
    let mut rng = Rng::new(!seed);
    let mut inspector = Inspector::new(pad);
    let sound_settings = inspector.settings(&(subject.sample_settings)(&mut rng));
    let header = match Header::for_dyn_game(&*subject.game, settings, *seed) {
        Ok(header) => header,
        Err(_) if !sound_settings => return Ok(()),
        Err(reason) => {
            pad.note(Note::Refused(reason.to_string()));
            return Ok(());
        }
    };
    pad.note(Note::Line(Line::Header(header.clone()).to_json()));
    let mut simulation = subject.game.create(&header.settings, *seed)?;
    inspector.start(&simulation);

    let mut crowd = Crowd::new(subject.game.describe(), *seed, Rng::new(rng.next_u64()));
    let (generator, brains) = Default::default();
    let mut players = Players { rng, generator, subject, brains, joins: 0 };
    for tick in 1..=*ticks {
        pad.note(Note::Doing(Activity::Commands, tick));
        let (mut from_bots, mut random) = (0, 0);
        let events = crowd.next_tick(|seat| {
            let sent = players.commands(&simulation, seat);
            let [meant, made_up] = sent.map(|commands| inspector.commands(tick, commands));
            from_bots += meant.len() as u64;
            random += made_up.len() as u64;
            [meant, made_up].concat()
        });
        players.follow(&events);
        let events = TickEvents { events, sync: false };
        pad.note(Note::Commands { from_bots, random });
        pad.note(Note::Line(Line::Tick(tick, events.clone()).to_json()));
        pad.note(Note::Doing(Activity::Step, tick));
        simulation.advance(&events)?;
        inspector.state(&simulation, tick == *ticks);
    }
    Ok(())
}

/// Whatever plays each seat.
struct Players<'a> {
    rng: Rng,
    generator: Generator,
    subject: &'a Subject,
    brains: BTreeMap<Seat, Brain>,
    joins: u64,
}

impl Players<'_> {
    fn follow(&mut self, events: &[Event<Plain>]) {
        for event in events {
            let Event::Join { seat, .. } = *event else { continue };
            self.joins += 1;
            // The first two are both bots, so that a duel gets played properly.
            match self.subject.new_brain.as_ref().filter(|_| !self.joins.is_multiple_of(3)) {
                Some(new_brain) => self.brains.insert(seat, new_brain()),
                None => self.brains.remove(&seat),
            };
        }
    }

    /// The bot's commands, and random ones.
    fn commands(&mut self, simulation: &DynSimulation, seat: Seat) -> [Vec<Command>; 2] {
        let (meant, odds) = match self.brains.get_mut(&seat) {
            Some(brain) => (brain(simulation, seat, &mut self.rng), 50),
            None => (Vec::new(), 4),
        };
        let burst = if self.rng.chance(1, 20) { 8 } else { 1 };
        let count = if self.rng.chance(1, odds) { burst } else { 0 };
        let made_up = (0..count)
            .filter_map(|_| (self.subject.random_command)(&mut self.generator, &mut self.rng));
        [meant, made_up.collect()]
    }
}
