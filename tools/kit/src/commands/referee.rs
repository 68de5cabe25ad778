//! `referee`: a trusted client in each room of this program's games, on a relay that knows none of them.

use anyhow::{Result, bail};
use clap::Args;
use tickwire_client::{Address, Failure, Options};
use tickwire_protocol::Header;
use tickwire_replay::{Entry, Games};
use tickwire_sim::Plain;

use crate::args::AddressParser;
use crate::bots::{Bot, POLL_PAUSE};
use crate::console::{Outcome, tell};
use crate::referee::{connect, guarded, secret_of, stays};
use crate::{interrupt, registry};

#[derive(Args)]
pub struct Referee {
    /// The game [default: all of this program's]
    game: Option<String>,
    /// The relay, or any relay of a cluster
    #[arg(long, value_name = "HOST[:PORT]", value_parser = AddressParser)]
    connect: Address,
    /// The token that the relay was given
    #[arg(long, value_name = "T", env = "TICKWIRE_REFEREE_TOKEN", hide_env_values = true)]
    referee_token: String,
}

impl Referee {
    /// Each game has one client on call. The relay gives that a room, and another takes its place.
    pub fn run(self, games: &Games) -> Result<Outcome> {
        let (secret, only) = (secret_of(&self.referee_token)?, self.game.as_deref());
        registry::find(games, only)?;
        let on_call = |game: &Entry| {
            let header = Header::for_dyn_game(&**game.game(), &Plain::default(), 0)?;
            let mut options = Options::new(header, secret);
            options.is_referee_on_call = true;
            connect(game, &self.connect, options)
        };
        let entries = games.entries().iter().filter(|game| only.is_none_or(|it| it == game.name()));
        let mut waiting =
            entries.map(|game| Ok((game, on_call(game)?))).collect::<Result<Vec<_>>>()?;
        let (mut rooms, mut has_answered) = (Vec::<Bot>::new(), false);
        interrupt::catch()?;
        while !interrupt::requested() {
            for (game, referee) in &mut waiting {
                let played = guarded(|| Ok(referee.participant.update()));
                let client = &referee.participant.connection;
                if client.relay_key().is_some() && !std::mem::replace(&mut has_answered, true) {
                    tell(format_args!("On call at {}", self.connect));
                }
                match (played.map(|_| referee.participant.failure()), client.header()) {
                    (Ok(None), None) => continue,
                    (Ok(None), Some(header)) => {
                        tracing::info!("refereeing room {}", header.room);
                        rooms.push(std::mem::replace(referee, on_call(game)?));
                        continue;
                    }
                    (Ok(Some(why @ (Failure::Refused(_) | Failure::WrongRelay))), None) => {
                        bail!(why)
                    }
                    (Ok(Some(why)), _) if !has_answered => bail!(why),
                    (Ok(Some(why)), _) => {
                        tracing::warn!("the referee of {} tries again: {why}", game.name())
                    }
                    (Err(why), _) => {
                        tracing::error!("a room of {} has no referee: {why}", game.name())
                    }
                }
                *referee = on_call(game)?;
            }
            rooms.retain_mut(|referee| {
                let failed = |why| tracing::error!("a room has lost its referee: {why:#}");
                guarded(|| stays(referee)).map_err(failed).unwrap_or(false)
            });
            std::thread::sleep(POLL_PAUSE);
        }
        Ok(Outcome::Success)
    }
}
