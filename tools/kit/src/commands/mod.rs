//! The command line.

mod admin;
mod bots;
mod check;
mod demo;
mod diff;
mod play;
mod progress;
mod relay;
mod replay;
mod state;
mod verify;

use std::io::{self};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Arg, CommandFactory, FromArgMatches, Parser, Subcommand};
use tickwire_replay::Games;

use crate::console::{self, Outcome, tell};
use crate::registry;
use crate::window::Display;

/// Deterministic lockstep multiplayer. With no command, it plays the first game against bots.
#[derive(Parser)]
#[command(name = "tickwire", version)]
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
    /// List, close, reset, restore and guard the rooms of a running relay
    Admin(admin::Admin),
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
}

pub fn run(games: &Games) -> ExitCode {
    let definition =
        CommandLine::command().after_help(format!("Games: {}", games.names().join(", ")));
    let definition = definition.mut_subcommand("relay", |relay| relay.mut_args(from_environment));
    let line = CommandLine::from_arg_matches(&definition.get_matches())
        .unwrap_or_else(|error| error.exit());
    let outcome = dispatch(line.command, games).unwrap_or_else(|error| {
        // Whoever closed the pipe, such as `head`, has all that they wanted.
        if is_broken_pipe(&error) {
            return Outcome::Success;
        }
        console::tell_error(&error);
        Outcome::Unable
    });
    ExitCode::from(outcome as u8)
}

/// Lets `TICKWIRE_MAX_ROOMS` stand for `--max-rooms`, and so on.
fn from_environment(option: Arg) -> Arg {
    let name = format!("TICKWIRE_{}", option.get_id().as_str().to_uppercase());
    option.env(name).hide_env(true)
}

fn dispatch(command: Option<Command>, games: &Games) -> Result<Outcome> {
    console::set_up(match &command {
        Some(Command::Relay(serve)) => Some((serve.log_format, serve.log_level)),
        _ => None,
    });
    match command {
        Some(Command::Play(play)) => play.run(games, Display::open),
        Some(Command::Demo(demo)) => demo.run(games),
        Some(Command::Relay(serve)) => serve.run(games),
        Some(Command::Admin(admin)) => admin.run(),
        Some(Command::Bots(bots)) => bots.run(games),
        Some(Command::Replay(replay)) => replay.run(games),
        Some(Command::Verify(verify)) => verify.run(games),
        Some(Command::State(state)) => state.run(games),
        Some(Command::Check(check)) => check.run(games),
        Some(Command::Diff(diff)) => diff.run(games),
        None if registry::viewer(registry::find(games, None)?).is_none() => {
            demo::Demo::default().run(games)
        }
        None => match Display::open() {
            Ok(display) => play::Play::against_bots().run(games, || Ok(display)),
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
