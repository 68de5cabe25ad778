//! One match in the window, with the relay and the bots that were started for it.

use std::sync::mpsc::{self, Sender, TryRecvError};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result};
use tickwire_relay::Relay;
use tickwire_replay::Entry;
use tickwire_ui::PlayScreen;

use crate::bots;
use crate::files::data_folder;
use crate::identity::Identity;
use crate::participant::{Participant, Plan, Summary};
use crate::registry;
use crate::window::Player;
use crate::wish::Wish;

pub struct LocalMatch {
    pub player: Player,
    /// What to tell friends, if they can join.
    pub invitation: Option<String>,
    _identity: Option<Identity>,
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
        let target = plan.target.for_companion();
        // However many bots are asked for, the player is left a seat.
        let bots = 1..=bots.min(wish.header.seats - 1).into();
        let bots =
            bots.map(|number| bots::plan(target.clone(), wish, number)).collect::<Result<_>>()?;
        let screen = PlayScreen::new(entry.describe(), viewer, plan.name.clone()).with_menu();
        let player = Player { participant: Participant::connect(entry, plan)?, screen };

        let ((stay, dismissal), game) = (mpsc::channel(), entry.clone());
        let bot_thread = thread::Builder::new().name("bots".into()).spawn(move || {
            let dismissed = || dismissal.try_recv() == Err(TryRecvError::Disconnected);
            if let Err(error) = bots::run(&game, bots, dismissed) {
                tracing::error!("the bots have stopped: {error:#}");
            }
            let _ = dismissal.recv();
            drop(relay);
        })?;
        Ok(Self { player, invitation: None, _identity: identity, _stay: stay, bot_thread })
    }

    /// Leaves the match. The bots take longer, and the relay's ports are free only after them.
    pub fn finish(self) -> (Result<Summary>, BotThread) {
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
