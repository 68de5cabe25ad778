//! Filling in the settings that a room or a log leaves out.

use std::collections::BTreeMap;

use crate::{Game, Invalid, Plain};

type Keys = BTreeMap<String, Plain>;

/// Completes `given`, a map, with the game's defaults. Keys that the game lacks are dropped.
pub fn complete<G: Game>(given: &Plain) -> Result<Plain, Invalid> {
    Plain::encode(&keys_of(&decode::<G>(given)?)?)
}

pub fn decode<G: Game>(given: &Plain) -> Result<G::Settings, Invalid> {
    let mut keys = keys_of(&G::Settings::default())?;
    let mut settings = G::Settings::default();
    let given: Keys = given.decode().map_err(|_| Invalid::new("the settings must be a map"))?;
    // One key at a time, so that an error can name it.
    for (key, value) in given {
        let Some(entry) = keys.get_mut(&key) else { continue };
        let default = std::mem::replace(entry, value.clone());
        let all = Plain::encode(&keys)?;
        settings = all.decode().or_else(|error| all.decode_readable().ok_or(error)).map_err(|error| {
            Invalid::new(format_args!(
                "setting {key}: {value:?} does not fit, where the default is {default:?}: {error}"
            ))
        })?;
    }
    Ok(settings)
}

fn keys_of(settings: &impl serde::Serialize) -> Result<Keys, Invalid> {
    let keys: Option<Keys> = Plain::encode(settings)?
        .decode()
        .map_err(|_| Invalid::new("a game's settings must be a struct with named fields, or ()"))?;
    Ok(keys.unwrap_or_default())
}
