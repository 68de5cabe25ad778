//! The settings of a game that has no types for them.

use std::collections::BTreeMap;

use tickwire_sim::{Invalid, Plain};

/// Completes `given` with `defaults`, and drops the keys that those lack. Unless its default is nil,
/// a value must be of the same kind.
pub fn complete_settings(defaults: &Plain, given: &Plain) -> Result<Plain, Invalid> {
    let keys = |map: &Plain| {
        map.decode::<BTreeMap<String, Plain>>()
            .map_err(|_| Invalid::new("the settings must be a map"))
    };
    let mut settings = keys(defaults)?;
    for (key, value) in keys(given)? {
        let Some(default) = settings.get_mut(&key) else { continue };
        if let Some(wanted) = kind(default).filter(|wanted| kind(&value) != Some(wanted)) {
            return Err(Invalid::new(format_args!(
                "setting {key} must be {wanted}, not {value:?}"
            )));
        }
        *default = value;
    }
    Plain::encode(&settings)
}

fn kind(value: &Plain) -> Option<&'static str> {
    use rmpv::Value::{Array, Boolean, Integer, Map, String};
    match rmpv::decode::read_value(&mut value.as_bytes()).ok()? {
        Boolean(_) => Some("true or false"),
        Integer(_) => Some("a whole number"),
        String(_) => Some("a string"),
        Array(_) => Some("a list"),
        Map(_) => Some("a map"),
        _ => None,
    }
}
