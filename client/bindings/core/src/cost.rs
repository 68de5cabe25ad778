//! What a game's ticks and rollbacks cost, through whichever binding it is in.

use tickwire_sim::dynamic::DynSimulation;
use tickwire_sim::{Event, Invalid, Plain, PlayerId, Rng, Seat, TickEvents};

const TICKS: usize = 4000;
const ROLLBACK_TICKS: usize = 8;
const ROUNDS: usize = 7;

/// Mean times in the quickest of several rounds.
pub struct Cost {
    /// For one tick.
    pub tick_ns: f64,
    /// For cloning a state, running eight ticks on the clone, and dropping it.
    pub rollback_ns: f64,
}

/// Has `bot` play two seats from `start`, and then times those ticks without it.
pub fn measure(
    start: &DynSimulation,
    mut bot: impl FnMut(&DynSimulation, Seat, &mut Rng) -> Result<Vec<Plain>, Invalid>,
    now_ns: impl Fn() -> f64,
) -> Result<Cost, Invalid> {
    let (mut start, mut rng, seats) = (start.clone(), Rng::new(1), [Seat(0), Seat(1)]);
    let name = "bot".parse()?;
    let joins = seats.map(|seat| Event::Join {
        seat,
        name: Clone::clone(&name),
        id: PlayerId::of(&[seat.0]),
    });
    start.advance(&TickEvents { events: joins.into(), sync: false })?;

    let (mut state, mut ticks) = (start.clone(), Vec::new());
    for _ in 0..TICKS {
        let mut tick = TickEvents::default();
        for seat in seats.into_iter().filter(|seat| state.roster().get(*seat).is_some()) {
            tick.events.extend(
                bot(&state, seat, &mut rng)?.into_iter().map(|command| Event::Do { seat, command }),
            );
        }
        state.advance(&tick)?;
        ticks.push(tick);
    }

    let quickest = |is_rolled_back: bool| {
        (0..ROUNDS).try_fold(f64::MAX, |least, _| {
            let (mut state, began) = (start.clone(), now_ns());
            for stretch in ticks.chunks(ROLLBACK_TICKS) {
                if is_rolled_back {
                    state = state.clone();
                }
                stretch.iter().try_for_each(|tick| state.advance(tick).map(drop))?;
            }
            Ok::<_, Invalid>(least.min((now_ns() - began) / TICKS as f64))
        })
    };
    Ok(Cost { tick_ns: quickest(false)?, rollback_ns: quickest(true)? * ROLLBACK_TICKS as f64 })
}
