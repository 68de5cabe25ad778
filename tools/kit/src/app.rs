//! A program's games, which become a command line, or in wasm a page.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::process::ExitCode;

use tickwire_replay::Games;
use tickwire_sim::{Bot, Game, Invalid};
use tickwire_ui::{Asset, BotMaker, View, Viewer};

use crate::program::{Args, OwnOption, Program};

/// Adds a view or a bot to the games, once the command line has been read.
type Addition = Box<dyn FnOnce(&mut Games, &Program, &Args) -> Result<(), Invalid>>;

/// Starts a command line for `G`, which is its default game.
///
/// Built for wasm, the same program is the browser's client for each game that has a view.
pub fn app<G: Game>() -> App<G> {
    let (games, program, additions) = (Games::new(), Program::new(G::NAME), Vec::new());
    App::<G> { games, program, additions, types: BTreeMap::new(), latest: PhantomData }.game()
}

/// Runs the command line for a game that is [described at run time](crate::dynamic), and gives its exit
/// code. `bot` gives a seat's commands. The first of `args` is how the user starts the program.
#[cfg(not(target_family = "wasm"))]
pub fn run_dyn(
    game: std::sync::Arc<dyn crate::dynamic::DynGame>,
    bot: crate::registry::DynBot,
    args: impl IntoIterator<Item = std::ffi::OsString>,
) -> u8 {
    let (mut games, program) = (Games::new(), Program::new(&game.describe().name));
    crate::registry::add_dyn(&mut games, game, bot);
    crate::commands::run(games, &program, Box::new(|_, _| Ok(())), args.into_iter().collect())
}

/// A command line, being put together. `G` is the game that was added last.
#[must_use]
pub struct App<G> {
    games: Games,
    program: Program,
    additions: Vec<Addition>,
    /// The type that has each name and rules.
    types: BTreeMap<(&'static str, u32), TypeId>,
    latest: PhantomData<G>,
}

impl<G: Game> App<G> {
    /// Shows `G` through `V`, in `play`, in `replay` and in a browser.
    pub fn view<V: View<G>>(self) -> Self {
        self.view_with(|_| Ok(V::default()))
    }

    /// The same with a view that `make` gives for each match. That is the place to load its files.
    pub fn view_with<V: View<G>>(
        mut self,
        make: impl Fn(&Args) -> Result<V, Invalid> + Send + Sync + 'static,
    ) -> Self {
        self.additions.push(Box::new(|games, program, args| {
            let (args, has_others) = (args.clone(), program.has_several_games);
            games.extend::<G>(Viewer::with(&program.title, has_others, move || make(&args)));
            Ok(())
        }));
        self
    }

    /// Has `B` play `G` in `bots`, `demo`, `play --bots` and `check`, and beside a player who is
    /// alone. Otherwise bots send random commands, and none are offered to such a player.
    pub fn bot<B: Bot<G>>(self) -> Self {
        self.bots(|_| Ok(B::default))
    }

    /// The same with copies of the bot that `make` gives.
    pub fn bot_with<B: Bot<G> + Clone + Send + Sync>(
        self,
        make: impl FnOnce(&Args) -> Result<B, Invalid> + 'static,
    ) -> Self {
        self.bots(|args| make(args).map(|bot| move || bot.clone()))
    }

    fn bots<B: Bot<G>, F: Fn() -> B + Clone + Send + Sync + 'static>(
        mut self,
        maker: impl FnOnce(&Args) -> Result<F, Invalid> + 'static,
    ) -> Self {
        self.additions.push(Box::new(|games, _, args| {
            let make = maker(args)?;
            #[cfg(not(target_family = "wasm"))]
            crate::registry::check_with::<G, B>(games, make.clone());
            games.extend::<G>(BotMaker::of(make));
            Ok(())
        }));
        self
    }

    /// Shows `G` by this PNG where the page offers a choice of games. 320 by 200 pixels is enough.
    pub fn picture(mut self, png: Asset) -> Self {
        self.additions.push(Box::new(|games, _, _| {
            games.extend::<G>(png);
            Ok(())
        }));
        self
    }

    /// Adds another game, or the same game's earlier rules so that old logs go on playing. Rooms
    /// are opened with the highest rules of a name.
    pub fn game<H: Game>(mut self) -> App<H> {
        self.program.has_several_games |= H::NAME != G::NAME;
        if *self.types.entry((H::NAME, H::RULES)).or_insert(TypeId::of::<H>()) != TypeId::of::<H>()
        {
            self.additions.push(Box::new(|_, _, _| {
                let (name, rules) = (H::NAME, H::RULES);
                Err(Invalid::new(format_args!(
                    "two games are called {name} and have rules {rules}: raise RULES in the newer one"
                )))
            }));
        }
        // A page has no use for a game until it has a view.
        #[cfg(not(target_family = "wasm"))]
        crate::registry::add::<H>(&mut self.games);
        let Self { games, program, additions, types, .. } = self;
        App { games, program, additions, types, latest: PhantomData }
    }

    /// Names the program in its window, its menu and its page. By default it has its game's name.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.program.title = title.into();
        self
    }

    /// Gives `--help` its first words.
    pub fn about(mut self, about: impl Into<String>) -> Self {
        self.program.about = Some(about.into());
        self
    }

    /// What `--version` prints after the command's name, such as `env!("CARGO_PKG_VERSION")`.
    pub fn version(mut self, version: impl Into<String>) -> Self {
        self.program.version = version.into();
        self
    }

    /// Gives the window and the page a PNG as their icon.
    pub fn icon(mut self, png: Asset) -> Self {
        self.program.icon = Some(png);
        self
    }

    /// Adds `--name VALUE` to every command, for [`Args::value`] to read.
    pub fn option(mut self, name: &'static str, help: &'static str) -> Self {
        self.program.options.push(OwnOption { name, help, has_value: true });
        self
    }

    /// Adds `--name` to every command, for [`Args::flag`] to read.
    pub fn flag(mut self, name: &'static str, help: &'static str) -> Self {
        self.program.options.push(OwnOption { name, help, has_value: false });
        self
    }

    /// Runs the command that the process was started with. Return the result from `main`.
    pub fn run(self) -> ExitCode {
        let Self { games, program, additions, .. } = self;
        let complete = |games: &mut Games, args: &Args| {
            additions.into_iter().try_for_each(|add| add(games, &program, args))
        };
        #[cfg(not(target_family = "wasm"))]
        return crate::commands::run(
            games,
            &program,
            Box::new(complete),
            std::env::args_os().collect(),
        )
        .into();
        #[cfg(target_family = "wasm")]
        {
            let (mut games, title) = (games, program.title.clone());
            let args = program.args(|option| tickwire_web::link_value(option.name));
            let icon = complete(&mut games, &args).and_then(|()| program.load_icon());
            tickwire_web::offer(icon.map(|icon| tickwire_web::Program { games, title, icon }));
            ExitCode::SUCCESS
        }
    }
}

#[cfg(test)]
mod tests {
    use tickwire_sim::Step;

    use super::*;

    /// Each `VERSION` is another type with the same name and rules.
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Twin<const VERSION: u8>;

    impl<const VERSION: u8> Game for Twin<VERSION> {
        const NAME: &str = "twin";
        type Settings = ();
        type Command = ();
        type Assets = ();
        type Effect = ();

        fn new((): &(), _: u64) -> Result<(Self, ()), Invalid> {
            Ok((Self, ()))
        }

        fn step(&mut self, _: &mut Step<Self>) {}
    }

    fn complete<G>(App { mut games, program, additions, .. }: App<G>) -> Result<(), Invalid> {
        let args = program.args(|_| None);
        additions.into_iter().try_for_each(|add| add(&mut games, &program, &args))
    }

    #[test]
    fn two_games_cannot_share_a_name_and_rules() {
        assert_eq!(complete(app::<Twin<1>>().game::<Twin<1>>()), Ok(()));
        let refusal = complete(app::<Twin<1>>().game::<Twin<2>>()).unwrap_err();
        assert!(refusal.to_string().contains("raise RULES"), "{refusal}");
    }
}
