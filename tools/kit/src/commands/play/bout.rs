//! One match in the window, with the relay and the bots that were started for it.

use std::sync::mpsc::{self, Sender, TryRecvError};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result};
use tickwire_relay::Relay;

use crate::app::Entry;
use crate::args::{Wish, data_folder};
use crate::flock;
use crate::identity::Identity;
use crate::participant::{Plan, Summary};
use crate::window::AnyPlayer;

pub struct Bout {
    pub player: Box<dyn AnyPlayer>,
    /// What to tell friends, if they can join.
    pub invitation: Option<String>,
    _identity: Option<Identity>,
    /// Dropping it dismisses the bots, so they go even if the view panics.
    _stay: Sender<()>,
    backstage: Backstage,
}

/// The thread that runs the bots, and closes the relay once they and the player have left.
pub type Backstage = JoinHandle<()>;

impl Bout {
    pub fn start(
        entry: &Entry,
        wish: &Wish,
        mut plan: Plan,
        bots: u8,
        relay: Option<Relay>,
    ) -> Result<Self> {
        let view = entry.view.as_ref().context("the game has no view")?;
        let identity = remember(&mut plan);
        let way = plan.way.for_companion();
        // However many bots are asked for, the player is left a seat.
        let bots = 1..=bots.min(wish.header.seats - 1).into();
        let bots =
            bots.map(|number| flock::plan(way.clone(), wish, number)).collect::<Result<_>>()?;
        let player = (view.new_player)(plan)?;

        let ((stay, dismissal), new_bot) = (mpsc::channel(), entry.new_bot);
        let backstage = thread::Builder::new().name("bots".into()).spawn(move || {
            let dismissed = || dismissal.try_recv() == Err(TryRecvError::Disconnected);
            if let Err(error) = flock::run(new_bot, bots, dismissed) {
                tracing::error!("the bots have stopped: {error:#}");
            }
            let _ = dismissal.recv();
            drop(relay);
        })?;
        Ok(Self { player, invitation: None, _identity: identity, _stay: stay, backstage })
    }

    /// Leaves the match. The bots take longer, and the relay's ports are free only after them.
    pub fn finish(self) -> (Result<Summary>, Backstage) {
        (self.player.finish(), self.backstage)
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
    plan.options.secret = identity.secret;
    Some(identity)
}
