//! Options that come from the environment.

use clap::{Arg, Command};

const PREFIX: &str = "TICKWIRE_";
/// Taking an empty one of these for none would leave a room or a relay open, so it is refused.
const GUARDS: [&str; 2] = ["TICKWIRE_PASSWORD", "TICKWIRE_TICKET_KEY"];

/// Lets `TICKWIRE_MAX_ROOMS` stand for `--max-rooms`, and so on.
pub fn allow(option: Arg) -> Arg {
    let name = format!("{PREFIX}{}", option.get_id().as_str().to_uppercase());
    option.env(name).hide_env(true)
}

/// A template such as a compose file sets a variable to nothing where it means none.
pub fn ignore_empty(command: Command) -> Command {
    let ignore = |option: Arg| {
        let name = option.get_env().filter(|name| !GUARDS.iter().any(|guard| name == guard));
        let is_empty = name.and_then(std::env::var_os).is_some_and(|value| value.is_empty());
        if is_empty { option.env(None) } else { option }
    };
    command.mut_args(ignore).mut_subcommands(ignore_empty)
}

/// The variables that `command` reads.
pub fn names(command: &Command) -> Vec<String> {
    let own = command.get_arguments().filter_map(Arg::get_env);
    let own = own.map(|name| name.to_string_lossy().into_owned());
    own.chain(command.get_subcommands().flat_map(names)).collect()
}

/// These are no error, since Kubernetes sets such variables for a service named `tickwire`.
pub fn warn_of_unknown(known: &[String]) {
    let set = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    for name in set.filter(|name| name.starts_with(PREFIX) && !known.contains(name)) {
        let nearest = known.iter().min_by_key(|own| strsim::damerau_levenshtein(own, &name));
        let nearest = nearest.filter(|own| strsim::damerau_levenshtein(own, &name) <= 3);
        let guess = nearest.map(|own| format!(": did you mean {own}?")).unwrap_or_default();
        tracing::warn!("{name} is no option, and is ignored{guess}");
    }
}
