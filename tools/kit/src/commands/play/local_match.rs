//! One match in the window, with the relay and the bots that were started for it.

use std::sync::mpsc::{self, Sender, TryRecvError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result};
use tickwire_protocol::{Label, Password};
use tickwire_relay::Relay;
use tickwire_replay::Entry;
use tickwire_ui::{PlayScreen, theme};

use crate::bots;
use crate::console::tell;
use crate::files::{data_folder, keep_log};
use crate::identity::Identity;
use crate::participant::{Participant, Plan, Summary};
use crate::preferences::Preferences;
use crate::registry;
use crate::target::Target;
use crate::window::Player;
use crate::wish::Wish;

pub struct LocalMatch {
    pub player: Player,
    /// What to tell friends, if they can join.
    pub invitation: Option<String>,
    game: Entry,
    target: Target,
    wish: Wish,
    identity: Option<Identity>,
    /// The personal best, as the preferences have it.
    best: Option<u32>,
    /// Dropping it dismisses the bots, so they go even if the view panics.
    _stay: Sender<()>,
    bot_thread: BotThread,
}

/// The thread that runs the bots, and closes the relay once they and the player have left.
pub type BotThread = JoinHandle<()>;

impl LocalMatch {
    pub fn start(
        entry: &Entry,
        wish: &Wish,
        mut plan: Plan,
        bots: u8,
        relay: Option<Relay>,
    ) -> Result<Self> {
        let viewer = registry::viewer(entry).context("the game has no view")?;
        let identity = remember(&mut plan);
        let target = plan.target.clone();
        // However many bots are asked for, the players are left their seats.
        let bots = 1..=bots.min(wish.header.seats.saturating_sub(plan.locals)).into();
        let bots = bots
            .map(|number| bots::plan(target.for_companion(), wish, number))
            .collect::<Result<_>>()?;
        let best = Preferences::load().bests.get(entry.name()).copied();
        let screen = PlayScreen::new(entry.describe(), viewer, plan.name.clone())?
            .with_menu()
            .with_locals(plan.locals)
            // A ticket is one player's, and its room is for results that count.
            .with_bots(
                entry.extension().filter(|_| wish.ticket.is_none()),
                u64::from_le_bytes(tickwire_client::random()?),
            )
            .with_best(best);
        let player = Player {
            participant: Participant::connect(entry, plan)?,
            screen,
            scene_time: Duration::ZERO,
        };

        let ((stay, dismissal), game) = (mpsc::channel(), entry.clone());
        let bot_thread = thread::Builder::new().name("bots".into()).spawn(move || {
            let dismissed = || dismissal.try_recv() == Err(TryRecvError::Disconnected);
            if let Err(error) = bots::run(&game, bots, dismissed) {
                tracing::error!("the bots have stopped: {error:#}");
            }
            let _ = dismissal.recv();
            drop(relay);
        })?;
        let (game, wish) = (entry.clone(), wish.clone());
        Ok(Self {
            player,
            invitation: None,
            game,
            target,
            wish,
            identity,
            best,
            _stay: stay,
            bot_thread,
        })
    }

    /// Asks for as many seats as the command line says.
    pub fn join(&mut self) {
        self.player.screen.join(&mut self.player.participant.connection);
    }

    pub fn keep_best(&mut self) {
        if let Some(best) = self.player.screen.best().filter(|best| Some(*best) > self.best) {
            self.best = Some(best);
            Preferences::change(|preferences| {
                let kept = preferences.bests.entry(self.game.name().to_owned()).or_default();
                *kept = best.max(*kept);
            });
        }
    }

    pub fn save(&mut self) {
        let connection = &self.player.participant.connection;
        let tick = connection.dyn_sight().map_or(0, |sight| sight.confirmed.tick);
        let save = || {
            let folder = data_folder("saves").context("this user has no data directory")?;
            keep_log(&folder, &format!("{}-{tick}-", self.wish.header.room), &connection.save()?)
        };
        let (words, colour) = match save() {
            Ok(path) => {
                tell(format_args!("Saved. To resume: play --from {}", path.display()));
                (
                    format!("saved as {}", path.file_name().unwrap_or_default().display()),
                    theme::ACCENT,
                )
            }
            Err(why) => (format!("cannot save: {why:#}"), theme::WARNING),
        };
        self.player.screen.tell(words, colour);
    }

    /// Moves the players to another room in the same place, and gives their accounts of this one.
    /// The bots stay behind.
    pub fn change_room(
        &mut self,
        (room, password): (Label, Option<Password>),
        adjust: impl FnOnce(&mut Plan),
    ) -> Result<Result<Vec<Summary>>> {
        let mut wish =
            Wish { from: None, password, quick: false, ticket: None, ..self.wish.clone() };
        wish.header.room = room;
        if !wish.seed_matters {
            wish.header.seed = u32::from_le_bytes(tickwire_client::random()?).into();
        }
        let Player { participant, screen, .. } = &mut self.player;
        // The old link still has any port that was given out.
        let mut plan = Plan::new(self.target.for_companion(), &wish, participant.name.clone())?;
        adjust(&mut plan);
        plan.options.secret = self.identity.as_ref().map_or(plan.options.secret, |it| it.secret);
        let mut next = Participant::connect(&self.game, plan)?;
        screen.move_players(&participant.connection, &mut next.connection);
        self.wish = wish;
        Ok(std::mem::replace(participant, next).finish())
    }

    /// Leaves the match. The bots take longer, and the relay's ports are free only after them.
    pub fn finish(self) -> (Result<Vec<Summary>>, BotThread) {
        (self.player.participant.finish(), self.bot_thread)
    }
}

/// Without a secret on disk the player is a new one each time, which only a saved game would mind.
fn remember(plan: &mut Plan) -> Option<Identity> {
    let folder = data_folder("secrets")?;
    let identity = Identity::load(&folder, &plan.options.header, &plan.name, plan.options.secret)
        .inspect_err(|why| {
            tracing::warn!("cannot keep this player's id in {}: {why:#}", folder.display())
        })
        .ok()?;
    (plan.options.secret, plan.options.former_secret) = (identity.secret, identity.former_secret);
    Some(identity)
}
