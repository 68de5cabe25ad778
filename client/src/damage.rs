//! Damaging the state of any game on purpose, to exercise repair.

use tickwire_protocol::unwind;
use tickwire_sim::dynamic::DynSimulation;
use tickwire_sim::{Invalid, StateBytes, TickEvents};

/// Damage that the game would mend by itself within this many ticks is no test of anything.
const LASTING_TICKS: usize = 64;
const MAX_ATTEMPTS: usize = 4096;

/// Flips a bit of the saved state, such that it still loads, and stays different through the `next`
/// tick and the idle ones after it. Returns false, and changes nothing, if the game fails in those
/// ticks even undamaged.
pub fn damage(state: &mut DynSimulation, next: &TickEvents) -> Result<bool, Invalid> {
    let future = |state: &DynSimulation| {
        let run = || {
            let mut state = state.clone();
            state.advance(next)?;
            (0..LASTING_TICKS).try_for_each(|_| state.advance(&TickEvents::default()).map(drop))?;
            state.save()
        };
        unwind::catch(run).flatten()
    };
    let Ok(sound_future) = future(state) else { return Ok(false) };
    let saved = state.save()?;
    for index in (0..saved.as_bytes().len()).rev().take(MAX_ATTEMPTS) {
        let mut bytes = saved.as_bytes().to_vec();
        bytes[index] ^= 1;
        let load = || {
            let mut damaged = state.clone();
            damaged.restore(state.tick(), &StateBytes::try_from(bytes)?, state.roster().clone())?;
            Ok(damaged)
        };
        if let Ok(damaged) = unwind::catch(load).flatten()
            && future(&damaged).is_ok_and(|future| future != sound_future)
        {
            *state = damaged;
            return Ok(true);
        }
    }
    Err(Invalid::new("no way was found to damage this state"))
}

#[cfg(test)]
mod tests {
    use serde::{Deserialize, Serialize};
    use tickwire_sim::{Event, Game, Plain, PlayerId, Seat, Step, dynamic};

    use super::*;

    /// Any event overwrites the last byte of its state, which is the first to be tried.
    #[derive(Clone, Default, Serialize, Deserialize)]
    struct Door {
        colour: u8,
        open: bool,
    }

    impl Game for Door {
        const NAME: &str = "door";
        type Settings = ();
        type Command = ();
        type Assets = ();
        type Effect = ();

        fn new((): &(), _: u64) -> Result<(Self, ()), Invalid> {
            Ok((Self::default(), ()))
        }

        fn step(&mut self, step: &mut Step<Self>) {
            self.open |= !step.events().is_empty();
        }
    }

    #[test]
    fn the_next_tick_does_not_undo_the_damage() {
        let (name, id) = ("visitor".parse().unwrap(), PlayerId::of(b"visitor"));
        let next =
            TickEvents { events: vec![Event::Join { seat: Seat(0), name, id }], sync: false };
        let mut sound = dynamic::of::<Door>().create(&Plain::default(), 0).unwrap();
        let mut damaged = sound.clone();
        assert!(damage(&mut damaged, &next).unwrap());
        sound.advance(&next).unwrap();
        damaged.advance(&next).unwrap();
        assert_ne!(damaged.save().unwrap(), sound.save().unwrap());
    }
}
