//! Damaging the state of any game on purpose, to exercise repair.

use tickwire_sim::dynamic::DynSimulation;
use tickwire_sim::{Invalid, StateBytes, TickEvents};

/// Damage that the game would mend by itself within this many ticks is no test of anything.
const LASTING_TICKS: usize = 64;
const MAX_ATTEMPTS: usize = 4096;

/// Flips a bit of the saved state, such that it still loads and stays different.
pub fn damage(state: &mut DynSimulation) -> Result<(), Invalid> {
    let future = |state: &DynSimulation| {
        let mut state = state.clone();
        (0..LASTING_TICKS).try_for_each(|_| state.advance(&TickEvents::default()).map(drop))?;
        state.save()
    };
    let (saved, sound_future) = (state.save()?, future(state)?);
    for index in (0..saved.as_bytes().len()).rev().take(MAX_ATTEMPTS) {
        let mut bytes = saved.as_bytes().to_vec();
        bytes[index] ^= 1;
        let mut damaged = state.clone();
        let loaded =
            damaged.restore(state.tick(), &StateBytes::try_from(bytes)?, state.roster().clone());
        if loaded.is_ok() && future(&damaged).is_ok_and(|future| future != sound_future) {
            *state = damaged;
            return Ok(());
        }
    }
    Err(Invalid::new("no way was found to damage this state"))
}
