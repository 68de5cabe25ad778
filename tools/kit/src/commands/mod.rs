//! The command line.

mod admin;
mod bench;
mod bots;
mod check;
mod demo;
mod diff;
mod environment;
mod play;
mod progress;
mod referee;
mod relay;
mod replay;
mod rooms;
mod state;
mod verify;

use std::ffi::OsString;
use std::io;
use std::path::Path;

use anyhow::{Result, ensure};
use clap::{Arg, ArgAction, ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use tickwire_replay::Games;
use tickwire_sim::Invalid;

use crate::console::{self, Outcome, tell};
use crate::program::{Args, OwnOption, Program};
use crate::registry;
use crate::window::Display;

#[derive(Parser)]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Play in a window, on a relay of your own unless told where to connect
    Play(Box<play::Play>),
    /// Run a short match of bots, show its stream, and verify its log
    Demo(demo::Demo),
    /// Serve rooms
    #[command(
        after_help = "Each option can come from the environment: TICKWIRE_MAX_ROOMS is --max-rooms, and TICKWIRE_GAME is GAME."
    )]
    Relay(Box<relay::Serve>),
    /// List the public rooms of a relay and its cluster
    Rooms(Box<rooms::Rooms>),
    /// Operate a running relay: its rooms, its players and its draining
    Admin(Box<admin::Admin>),
    /// Be the trusted client in each room of this program's games, on another's relay
    Referee(Box<referee::Referee>),
    /// Run headless players
    Bots(Box<bots::Bots>),
    /// Show a log in a window
    Replay(replay::Replay),
    /// Re-simulate logs and compare every recorded hash
    Verify(verify::Verify),
    /// Print a log's states as JSON
    State(state::State),
    /// Test a game for determinism, with no network
    Check(check::CheckGame),
    /// Explain the report of a desync or a crash
    Diff(diff::Diff),
    /// Time a game's tick, and a rollback of eight
    Bench(bench::Bench),
}

/// Adds the views and the bots to the games.
pub type Complete<'a> = Box<dyn FnOnce(&mut Games, &Args) -> Result<(), Invalid> + 'a>;

pub fn run(mut games: Games, program: &Program, complete: Complete, args: Vec<OsString>) -> u8 {
    console::set_invocation(args.first());
    let outcome = define(&games, program).and_then(|definition| {
        let variables = environment::names(&definition);
        let matches = match environment::ignore_empty(definition).try_get_matches_from(args) {
            Ok(matches) => matches,
            Err(usage) => {
                usage.print()?;
                return Ok(if usage.use_stderr() { Outcome::Unable } else { Outcome::Success });
            }
        };
        let line = CommandLine::from_arg_matches(&matches)?;
        complete(&mut games, &program.args(|option| given(&matches, option)))?;
        if let Some(Command::Relay(serve)) = &line.command {
            console::set_up(Some((serve.log_format, serve.log_level)));
            environment::warn_of_unknown(&variables);
        } else {
            console::set_up(None);
        }
        dispatch(line.command, &games, program)
    });
    let outcome = outcome.unwrap_or_else(|error| {
        // Whoever closed the pipe, such as `head`, has all that they wanted.
        if is_broken_pipe(&error) {
            return Outcome::Success;
        }
        console::tell_error(&error);
        Outcome::Unable
    });
    outcome as u8
}

fn define(games: &Games, program: &Program) -> Result<clap::Command> {
    let path = Path::new(console::invocation());
    let about = program.about.as_deref().unwrap_or(&program.title).trim_end_matches('.');
    let first = games.entries()[0].name();
    let mut definition = CommandLine::command()
        .name(path.file_stem().unwrap_or_default().to_string_lossy().into_owned())
        .version(&program.version)
        .about(about.to_owned())
        .after_help(format!(
            "With no command, it plays {first} against bots.\nGames: {}",
            games.names().join(", ")
        ))
        .mut_subcommand("relay", |relay| relay.mut_args(environment::allow));
    for OwnOption { name, help, has_value } in &program.options {
        let is_taken = ["help", "version"].contains(name) || has_option(&definition, name);
        ensure!(!is_taken, "the program adds the option --{name}, which it has already");
        let option =
            Arg::new(id_of(name)).long(name).help(help).global(true).help_heading(&program.title);
        definition = definition.arg(match has_value {
            true => option.value_name("VALUE"),
            false => option.action(ArgAction::SetTrue),
        });
    }
    Ok(definition)
}

fn has_option(command: &clap::Command, name: &str) -> bool {
    command.get_arguments().any(|option| option.get_long() == Some(name))
        || command.get_subcommands().any(|command| has_option(command, name))
}

/// It differs from that of any positional argument.
fn id_of(name: &str) -> String {
    format!("own {name}")
}

fn given(matches: &ArgMatches, option: &OwnOption) -> Option<String> {
    match option.has_value {
        true => matches.get_one(&id_of(option.name)).cloned(),
        false => matches.get_flag(&id_of(option.name)).then(String::new),
    }
}

fn dispatch(command: Option<Command>, games: &Games, program: &Program) -> Result<Outcome> {
    match command {
        Some(Command::Play(play)) => play.run(games, program, Display::open),
        Some(Command::Demo(demo)) => demo.run(games),
        Some(Command::Relay(serve)) => serve.run(games),
        Some(Command::Rooms(rooms)) => rooms.run(),
        Some(Command::Admin(admin)) => admin.run(),
        Some(Command::Referee(referee)) => referee.run(games),
        Some(Command::Bots(bots)) => bots.run(games),
        Some(Command::Replay(replay)) => replay.run(games, program),
        Some(Command::Verify(verify)) => verify.run(games),
        Some(Command::State(state)) => state.run(games),
        Some(Command::Check(check)) => check.run(games),
        Some(Command::Bench(bench)) => bench.run(games),
        Some(Command::Diff(diff)) => diff.run(games),
        None if registry::viewer(registry::find(games, None)?).is_none() => {
            demo::Demo::default().run(games)
        }
        None => match Display::open() {
            Ok(display) => play::Play::against_bots().run(games, program, || Ok(display)),
            Err(why) => {
                tell(format_args!("Running the demo, since {why}."));
                demo::Demo::default().run(games)
            }
        },
    }
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(tickwire_replay::Error::Write(cause)) => Some(cause),
        _ => error.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
