//! The results that must be the same on every target, in every profile and in every process.

#[path = "../../../../sim/tests/geometry/extremes.rs"]
mod extremes;

use tickwire_replay::{Games, Report};

/// The name and the bytes of each file in `replays/recorded`.
const RECORDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/recorded.rs"));

fn games() -> Games {
    let mut games = Games::new();
    for game in tickwire_games::all() {
        games.add_dyn(game);
    }
    games
}

/// A line for the geometry and one for each recorded match. Each starts with `ok` or `FAILED`.
pub fn results() -> String {
    let games = games();
    let matches = RECORDED.iter().map(|(name, log)| line(name, replay(&games, log)));
    [line("geometry", geometry())].into_iter().chain(matches).collect()
}

fn line(name: &str, result: Result<String, String>) -> String {
    match result {
        Ok(found) => format!("ok {name}: {found}\n"),
        Err(cause) => format!("FAILED {name}: {cause}\n"),
    }
}

fn geometry() -> Result<String, String> {
    let hash = extremes::hash().to_string();
    if hash != extremes::PINNED {
        return Err(format!("the hash is {hash}, and should be {}", extremes::PINNED));
    }
    Ok(hash)
}

fn replay(games: &Games, log: &[u8]) -> Result<String, String> {
    let Report { first_tick, last_tick, checks, hash, mismatch, skipped_events, .. } =
        tickwire_replay::verify(games, log).map_err(|error| error.to_string())?;
    if let Some(mismatch) = mismatch {
        return Err(mismatch.to_string());
    }
    let hash = hash.filter(|_| checks > 0).ok_or("it has no hashes to compare")?;
    Ok(format!(
        "{hash}, ticks {first_tick} to {last_tick}, {checks} checks, {skipped_events} events skipped"
    ))
}
