//! Making up a match.

use std::collections::BTreeMap;

use tickwire_protocol::{Header, Line};
use tickwire_sim::{Bot, Event, Game, Invalid, Plain, Rng, Seat, Simulation, Think, TickEvents};

use super::{Pad, crowd::Crowd, values::Inspector};
use crate::job::{Note, Recipe, Stage};
use crate::random::{Generator, fits};

/// A bot with its type erased.
pub type Brain<G> = Box<dyn FnMut(&Simulation<G>, Seat, &mut Rng) -> Vec<<G as Game>::Command>>;
pub type NewBrain<G> = fn() -> Brain<G>;

pub fn new_brain<G: Game, B: Bot<G>>() -> Brain<G> {
    let mut bot = B::default();
    Box::new(move |simulation, seat, rng| Think::run(&mut bot, simulation, seat, rng))
}

pub fn invent<G: Game>(
    pad: &Pad,
    Recipe { settings, seed, ticks }: &Recipe,
    new_brain: Option<NewBrain<G>>,
) -> Result<(), Invalid> {
    // The game draws from the same seed, and its numbers should have nothing to do with these.
    let mut rng = Rng::new(!seed);
    let mut inspector = Inspector::new(pad);
    let sound_settings = inspector.settings(&mut rng);
    let header = match Header::for_game::<G>(settings, *seed) {
        Ok(header) => header,
        Err(_) if !sound_settings => return Ok(()),
        Err(reason) => {
            pad.note(Note::Refused(reason.to_string()));
            return Ok(());
        }
    };
    pad.note(Note::Line(Line::Header(header.clone()).to_json()));
    let mut simulation = Simulation::<G>::new(&header.settings, *seed)?;
    inspector.start(&simulation);

    let mut crowd = Crowd::new::<G>(*seed, Rng::new(rng.next_u64()));
    let (generator, brains) = Default::default();
    let mut hands = Hands { rng, generator, new_brain, brains, joins: 0 };
    for tick in 1..=*ticks {
        pad.note(Note::Doing(Stage::Commands, tick));
        let (mut from_bots, mut random) = (0, 0);
        let events = crowd.next_tick(|seat| {
            let sent = hands.commands(&simulation, seat);
            let [meant, made_up] = sent.map(|commands| inspector.commands(tick, &commands));
            from_bots += meant.len() as u64;
            random += made_up.len() as u64;
            [meant, made_up].concat()
        });
        hands.follow(&events);
        let events = TickEvents { events, sync: false };
        pad.note(Note::Commands { from_bots, random });
        pad.note(Note::Line(Line::Tick(tick, events.clone()).to_json()));
        pad.note(Note::Doing(Stage::Step, tick));
        simulation.advance(&events)?;
        inspector.state(&simulation, tick == *ticks);
    }
    Ok(())
}

/// Whatever plays each seat.
struct Hands<G: Game> {
    rng: Rng,
    generator: Generator,
    new_brain: Option<NewBrain<G>>,
    brains: BTreeMap<Seat, Brain<G>>,
    joins: u64,
}

impl<G: Game> Hands<G> {
    fn follow(&mut self, events: &[Event<Plain>]) {
        for event in events {
            let Event::Join { seat, .. } = *event else { continue };
            self.joins += 1;
            // The first two are both bots, so that a duel gets played properly.
            match self.new_brain.filter(|_| !self.joins.is_multiple_of(3)) {
                Some(new_brain) => self.brains.insert(seat, new_brain()),
                None => self.brains.remove(&seat),
            };
        }
    }

    /// The bot's commands, and random ones.
    fn commands(&mut self, simulation: &Simulation<G>, seat: Seat) -> [Vec<G::Command>; 2] {
        let (meant, odds) = match self.brains.get_mut(&seat) {
            Some(brain) => (brain(simulation, seat, &mut self.rng), 50),
            None => (Vec::new(), 4),
        };
        let burst = if self.rng.chance(1, 20) { 8 } else { 1 };
        let count = if self.rng.chance(1, odds) { burst } else { 0 };
        let made_up = (0..count).filter_map(|_| self.generator.value(&mut self.rng, fits));
        [meant, made_up.collect()]
    }
}
