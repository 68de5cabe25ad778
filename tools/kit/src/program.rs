//! What an author says of their program, and the options that they add to it.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use tickwire_sim::Invalid;
use tickwire_ui::{Asset, Image};

/// [`App`](crate::App) describes the fields.
pub struct Program {
    pub title: String,
    pub about: Option<String>,
    pub version: String,
    pub icon: Option<Asset>,
    pub options: Vec<OwnOption>,
    pub has_several_games: bool,
}

#[cfg_attr(target_family = "wasm", expect(dead_code, reason = "a page has no `--help`"))]
pub struct OwnOption {
    pub name: &'static str,
    pub help: &'static str,
    pub has_value: bool,
}

impl Program {
    pub fn new(game: &str) -> Self {
        let version = concat!("(made with Tickwire ", env!("CARGO_PKG_VERSION"), ")").into();
        let (about, icon, options, has_several_games) = Default::default();
        Self { title: game.into(), about, version, icon, options, has_several_games }
    }

    pub fn load_icon(&self) -> Result<Image, Invalid> {
        self.icon.clone().map_or(Ok(Image::default()), Image::load)
    }

    /// `given` finds an option's value. A flag that is set has any.
    pub fn args(&self, given: impl Fn(&OwnOption) -> Option<String>) -> Args {
        Args(self.options.iter().map(|option| (option.name, given(option))).collect())
    }
}

/// The program's own [options](crate::App::option), as the user has given them. A page takes them
/// from its link, as in `#skin=red&hitboxes`.
#[derive(Clone, Debug, Default)]
pub struct Args(BTreeMap<&'static str, Option<String>>);

impl Args {
    /// The value of `--name`, if it was given. The error names the option.
    pub fn value<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>, Invalid> {
        let unknown =
            || Invalid::new(format_args!("the program has not added the option --{name}"));
        let Some(text) = self.0.get(name).ok_or_else(unknown)? else { return Ok(None) };
        text.parse().map(Some).map_err(|why| Invalid::new(format_args!("--{name} {text}: {why}")))
    }

    /// Whether `--name` was given.
    pub fn flag(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(Option::is_some)
    }
}
