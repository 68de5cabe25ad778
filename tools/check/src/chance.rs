//! Telling apart the causes of a result that varies by itself.

use tickwire_replay::fields::Fields;
use tickwire_sim::Tick;

use crate::compare::{Trial, differing_bytes};
use crate::job::{Manner, Trace};
use crate::limits::{REPEATS, ROUNDS, TICKS_PAST};
use crate::{Error, lab::Lab, script::Script, verdict::Verdict};

/// A clock may tick over once or twice while the quick rounds are played.
const MAX_STEADY_CHANGES: usize = 2;

/// Plays the match many times in one process, quickly and then slowly, and judges by how the
/// result varies. `None` is that it does not vary after all.
pub fn explain(
    lab: &Lab,
    trial: &Trial,
    tick: Tick,
    fields: Option<&Fields>,
) -> Result<Option<Verdict>, Error> {
    let only_order = fields.is_some_and(|fields| fields.only_order);
    if only_order && trial.trace.made_hash_maps {
        return Ok(Some(Verdict::SavedOrder));
    }

    let script = trial.script.up_to(tick + TICKS_PAST);
    let manners = [vec![Manner::Straight; ROUNDS], vec![Manner::Slowly; 2]].concat();
    let rounds = lab.rounds(&script, manners, tick..=tick)?;
    let (quick, slow) = rounds.split_at(ROUNDS.min(rounds.len()));
    let made_hash_maps = rounds.iter().filter(|round| round.made_hash_maps).count();
    if changes(&rounds) == 0 {
        let verdict = if made_hash_maps == 1 { Verdict::StaticOrder } else { Verdict::Process };
        return Ok(varies_by_process(lab, &script, &rounds[0])?.then_some(verdict));
    }

    let waiting_matters = changes(quick) <= MAX_STEADY_CHANGES
        && slow.iter().all(|slow| slow.parts_from(&quick[quick.len() - 1]).is_some());
    Ok(Some(if waiting_matters {
        Verdict::Time
    } else if rises(lab, quick, tick) {
        Verdict::Rising
    } else if made_hash_maps > 0 {
        Verdict::IteratedOrder
    } else if only_order {
        // Maps from other crates are not seen being made.
        Verdict::SavedOrder
    } else {
        Verdict::Outside
    }))
}

fn changes(rounds: &[Trace]) -> usize {
    rounds.windows(2).filter(|pair| pair[0].parts_from(&pair[1]).is_some()).count()
}

/// Whether some other process keeps giving another result than `first`.
fn varies_by_process(lab: &Lab, script: &Script, first: &Trace) -> Result<bool, Error> {
    for _ in 0..REPEATS {
        let rounds = lab.rounds(script, vec![Manner::Straight; 3], 0..=0)?;
        if changes(&rounds) == 0 && rounds[0].parts_from(first).is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether a number in the state is higher nearly every round, as a time is until it wraps.
fn rises(lab: &Lab, rounds: &[Trace], tick: Tick) -> bool {
    let rose = |pair: &[Trace]| {
        let [before, after] = [0, 1].map(|index| pair[index].states.get(tick as usize));
        let fields = (lab.fields)(differing_bytes(before?, after?)?);
        let [before, after] = &fields.listed.first()?.values;
        Some(before.parse::<i128>().ok()? < after.parse::<i128>().ok()?)
    };
    rounds.windows(2).filter(|pair| rose(pair) == Some(true)).count() >= ROUNDS - 2
}
