//! `--referee`: a trusted, headless client in each room of a game that this program knows.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use tickwire_client::{Address, Failure, Options};
use tickwire_protocol::{Header, Label};
use tickwire_relay::{Config, Referee};
use tickwire_replay::{Entry, Games};
use tickwire_sim::PlayerId;

use crate::args::token;
use crate::bots::{Bot, POLL_PAUSE};
use crate::participant::Plan;
use crate::target::Target;

/// How long a room goes without, after its referee has failed in it.
const REST: Duration = Duration::from_secs(60);

pub struct Referees {
    secret: [u8; 16],
    games: Games,
    calls: Receiver<Header>,
}

impl Referees {
    /// Has the relay that `config` starts trust whoever has `token`, and referees of its own for `games`.
    pub fn appoint(
        games: Option<&Games>,
        token: Option<&str>,
        config: &mut Config,
    ) -> Result<Option<Self>> {
        let secret = match (token, games) {
            (Some(token), _) => secret_of(token)?,
            (None, Some(_)) => tickwire_client::random()?,
            (None, None) => return Ok(None),
        };
        let key = |entry: &Entry| Ok((entry.name().parse()?, entry.describe().rules));
        let known =
            games.iter().flat_map(|games| games.entries()).map(key).collect::<Result<_>>()?;
        let (call, calls) = mpsc::sync_channel(1024);
        config.referee = Some(Referee { secret, games: known, calls: call });
        Ok(games.map(|games| Self { secret, games: games.clone(), calls }))
    }

    /// Answers the relay's calls in a thread, until the relay and its config are gone.
    pub fn start(self, relay: Address) -> Result<()> {
        std::thread::Builder::new().name("referee".into()).spawn(move || self.run(&relay))?;
        Ok(())
    }

    fn run(&self, relay: &Address) {
        let mut rooms = BTreeMap::<Label, Bot>::new();
        let mut resting = BTreeMap::<Label, Instant>::new();
        loop {
            let mut failures = Vec::new();
            match self.calls.recv_timeout(if rooms.is_empty() { REST } else { POLL_PAUSE }) {
                Ok(header) => {
                    let room = header.room.clone();
                    resting.retain(|_, since| since.elapsed() < REST);
                    if !rooms.contains_key(&room) && !resting.contains_key(&room) {
                        match guarded(|| self.connect(relay, header)) {
                            Ok(referee) => drop(rooms.insert(room, referee)),
                            Err(why) => failures.push((room, why)),
                        }
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            rooms.retain(|room, referee| {
                let stays = guarded(|| stays(referee));
                stays.unwrap_or_else(|why| {
                    failures.push((room.clone(), why));
                    false
                })
            });
            for (room, why) in failures {
                tracing::error!("room {room} has lost its referee for a minute: {why:#}");
                resting.insert(room, Instant::now());
            }
        }
    }

    fn connect(&self, relay: &Address, header: Header) -> Result<Bot> {
        let game =
            self.games.get(header.game.as_str(), header.rules).context("its game is unknown")?;
        connect(game, relay, Options::new(header, self.secret))
    }
}

/// What a referee with `token` joins with.
pub fn secret_of(text: &str) -> Result<[u8; 16]> {
    let token = token("a referee's token", text)?;
    Ok(PlayerId::of(format!("tickwire referee {}", token.reveal()).as_bytes()).to_bytes())
}

pub fn connect(game: &Entry, relay: &Address, options: Options) -> Result<Bot> {
    let mut plan = Plan::with_options(Target::Relay(relay.clone()), options, "referee".parse()?);
    (plan.options.smooth, plan.locals) = (false, 0);
    Bot::connect(game, plan)
}

/// Runs its frame, and says whether its room still needs it.
pub fn stays(referee: &mut Bot) -> Result<bool> {
    referee.play();
    match referee.participant.failure() {
        None => Ok(true),
        // That is how the relay lets it go from an empty room, or from one that has stopped.
        Some(Failure::Refused(_) | Failure::Crashed(_)) => Ok(false),
        Some(failure) => Err(failure.into()),
    }
}

/// Strangers choose a room's settings and commands. If the game panics, other rooms keep theirs.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(anyhow!("the game panicked")))
}
