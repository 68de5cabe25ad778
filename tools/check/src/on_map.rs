//! A game whose matches are all on one map.

use std::sync::Arc;

use tickwire_protocol::{Content, Line};
use tickwire_sim::dynamic::{Description, DynGame, DynSimulation};
use tickwire_sim::{Invalid, Plain};

/// A child process makes its own, so the map need not be in its job.
pub struct OnMap(pub Arc<dyn DynGame>, pub Content);

impl DynGame for OnMap {
    fn describe(&self) -> &Description {
        self.0.describe()
    }

    fn full_settings(&self, given: &Plain) -> Result<Plain, Invalid> {
        self.0.full_settings(given)
    }

    fn create(&self, settings: &Plain, seed: u64) -> Result<DynSimulation, Invalid> {
        self.0.create_from_map(settings, seed, self.1.open()?.as_bytes())
    }
}

/// Puts `map` into the log of such a match, so that it plays by itself.
pub fn add_to_log(log: &str, map: &Content) -> Option<String> {
    let (first, rest) = log.split_once('\n')?;
    let Ok(Some(Line::Header(mut header))) = Line::parse(first) else { return None };
    header.content = Some(map.clone());
    Some(Line::opening(&header).iter().map(|line| line.to_json() + "\n").collect::<String>() + rest)
}
