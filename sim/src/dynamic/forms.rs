//! Settings as people see and type them, in a form or on a command line.
//!
//! A log holds a `Fixed` as its bits, but whoever types 5 means 5.0.

use std::collections::BTreeMap;

use super::DynGame;
use crate::geometry::Fixed;
use crate::{Invalid, Plain};

type Settings = BTreeMap<String, Plain>;

impl dyn DynGame {
    /// The default settings as a person would type them.
    pub fn settings_to_show(&self) -> Result<Plain, Invalid> {
        let mut settings = self.defaults()?;
        for (_, value) in settings.iter_mut().filter(|(key, _)| self.is_fixed(key)) {
            let Ok(number) = value.decode::<Fixed>() else { continue };
            let text = number.to_string();
            *value = text
                .parse::<i64>()
                .map_or_else(|_| Plain::encode(&text), |it| Plain::encode(&it))?;
        }
        Plain::encode(&settings)
    }

    /// Reads the settings that a person has typed. A log may hold a key that the game lacks, but here
    /// that is a typo, and is refused.
    pub fn read_settings(&self, typed: &Plain) -> Result<Plain, Invalid> {
        let known = self.defaults()?;
        let mut settings: Settings =
            typed.decode().map_err(|_| Invalid::new("the settings must be a map"))?;
        for (key, value) in &mut settings {
            if !known.contains_key(key) {
                let (name, known) = (&self.describe().name, Vec::from_iter(known.into_keys()));
                let known = if known.is_empty() { "none".into() } else { known.join(", ") };
                return Err(Invalid::new(format_args!(
                    "{name} has no setting {key:?}: it has {known}"
                )));
            }
            if let Ok(whole) = value.decode::<i64>()
                && self.is_fixed(key)
            {
                *value = Plain::encode(&whole.to_string())?;
            }
        }
        Plain::encode(&settings)
    }

    fn defaults(&self) -> Result<Settings, Invalid> {
        self.full_settings(&Plain::default())?.decode()
    }

    /// The game's types are out of reach here, but only a `Fixed` turns the text "1" into these bits.
    fn is_fixed(&self, key: &str) -> bool {
        let read = Plain::encode(&BTreeMap::from([(key, "1")]))
            .and_then(|one| self.full_settings(&one)?.decode::<Settings>());
        read.is_ok_and(|read| {
            read.get(key).is_some_and(|it| it.decode() == Ok(Fixed::ONE.to_bits()))
        })
    }
}
