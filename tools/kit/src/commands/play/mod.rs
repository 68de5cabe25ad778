//! `play`: a window, and unless told otherwise a relay and some bots behind it.

mod browser;
mod local_match;
mod session;

use std::cell::RefCell;
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};
use clap::Args;
use tickwire_lan::Config;
use tickwire_replay::{Entry, Games};
use tickwire_sim::Name;
use tickwire_ui::{Choice, Menu};

use self::{local_match::LocalMatch, session::Session};
use super::relay;
use crate::args::{ClientArgs, EntryArgs, RelayArgs, RoomArgs, WhereArgs};
use crate::console::{Outcome, print, tell};
use crate::interrupt;
use crate::invitation::{invitation, invite_peers};
use crate::participant::Plan;
use crate::preferences::Preferences;
use crate::program::Program;
use crate::recorder::Recorder;
use crate::registry;
use crate::target::Target;
use crate::window::Display;
use crate::wish::Wish;

/// Enough for a lively match, and little work for a slow machine.
const USUAL_BOTS: u8 = 5;

#[derive(Args, Default)]
pub struct Play {
    /// Your name, of up to 16 characters [default: the last one chosen in the menu, or your user name]
    #[arg(long, value_name = "N")]
    name: Option<Name>,
    /// How many bots to bring along
    #[arg(long, value_name = "N", default_value_t = 0)]
    bots: u8,
    /// Write the first match to a new file, gzipped if its name ends in .gz
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// On leaving, print each seat's hashes and counts in the first match, as `bots --json` does
    #[arg(long)]
    json: bool,
    /// Show only what the relay has confirmed
    #[arg(long)]
    no_predict: bool,
    #[command(flatten)]
    place: WhereArgs,
    #[command(flatten)]
    room: RoomArgs,
    #[command(flatten)]
    entry: EntryArgs,
    #[command(flatten)]
    client: ClientArgs,
    #[command(flatten)]
    relay: RelayArgs,
}

impl Play {
    pub fn against_bots() -> Self {
        Self { bots: USUAL_BOTS, ..Self::default() }
    }

    pub fn run(
        self,
        games: &Games,
        program: &Program,
        display: impl FnOnce() -> Result<Display>,
    ) -> Result<Outcome> {
        let (address, target) = (self.place.connect.as_ref(), self.place.target()?);
        let (entry, wish) = self.entry.resolve(&self.room, target.as_ref(), games)?;
        ensure!(
            wish.ticket.is_none() || self.bots == 0,
            "a ticket is one player's, so it brings no bots"
        );
        let sits_at_once = self.client.local.is_some() || wish.has_seat();
        ensure!(registry::viewer(entry).is_some(), "{} has no view to play in", entry.name());
        let venue = match target {
            Some(Target::Relay(_)) if self.relay != RelayArgs::default() => {
                bail!("--connect cannot be used with the options of a relay of your own")
            }
            Some(Target::Peers(_)) if self.relay.need_a_relay() => {
                bail!("peers have no relay: of its options, only --inspect can be used with them")
            }
            target => target.map_or_else(|| Venue::Own(self.relay.clone().into()), Venue::At),
        };
        let display =
            display().map_err(|why| anyhow!("{why}; `demo` and `bots` need no window"))?;
        interrupt::catch()?;
        let name = self.name.clone().or_else(|| Preferences::load().name).unwrap_or_else(user_name);
        let playable = games.entries().iter().filter(|entry| registry::viewer(entry).is_some());
        let playable = Vec::from_iter(playable.map(|entry| entry.name()));
        let accounts = display.host(program.load_icon()?, |show| {
            let mut menu = Menu::new(&program.title, entry.name(), &playable, name);
            for entry in playable.iter().filter_map(|name| games.newest(name)) {
                menu.offer_settings(entry.name(), &entry.game().settings_to_show()?);
            }
            address.iter().for_each(|address| menu.suggest(address.to_string()));
            let mut current =
                self.start(games, (entry, wish), venue, menu.name(), self.bots, true)?;
            if sits_at_once {
                current.join();
            }
            let switches = RefCell::default();
            let mut session = Session::new(&self, games, &switches, menu, current);
            show(&mut session, &switches);
            session.finish()
        })??;
        for account in accounts.iter().filter(|_| self.json) {
            print(serde_json::to_string(account)?)?;
        }
        let failure = accounts.into_iter().find_map(|account| account.failure);
        failure.map_or(Ok(Outcome::Success), |failure| Err(failure.into()))
    }

    fn adjust(&self, plan: &mut Plan) {
        plan.options.predict = !self.no_predict;
        self.client.apply(plan);
    }

    /// Starts the match that was chosen in the menu, and asks for a seat in it.
    fn next(&self, games: &Games, menu: &Menu, choice: &Choice) -> Result<LocalMatch> {
        let (room, target) = self.resolve(games, menu, choice)?;
        let mut relay = self.relay.clone();
        relay.for_friends = *choice == Choice::Host;
        let venue = target.map_or(Venue::Own(relay.into()), Venue::At);
        let bots = match choice {
            Choice::Bots if self.bots > 0 => self.bots,
            Choice::Bots => USUAL_BOTS,
            _ => 0,
        };
        let mut current = self.start(games, room, venue, menu.name(), bots, false)?;
        current.join();
        Ok(current)
    }

    /// The room that `choice` stands for, and where it is if not on a relay of the player's own.
    fn resolve<'a>(
        &self,
        games: &'a Games,
        menu: &Menu,
        choice: &Choice,
    ) -> Result<((&'a Entry, Wish), Option<Target>)> {
        let again = |game| self.room.again(game, games);
        let (room, target) = match choice {
            Choice::Join(address) => {
                let address = address.parse()?;
                let linked = self.room.only_password().at(Some(&address), games);
                (linked.or_of(menu.game()), Some(Target::Relay(address)))
            }
            Choice::Quick(address) => (again(menu.game()), Some(Target::Relay(address.parse()?))),
            Choice::Room { address, room, setup, .. } => {
                let args =
                    again(&room.game).in_room(room.room.clone()).with_setup(setup.as_ref())?;
                (args, Some(Target::Relay(address.parse()?)))
            }
            Choice::Nearby { game, room } => {
                let target = Target::Peers(Config::Broadcast(self.place.beacons()));
                (again(game).in_room(room.parse()?), Some(target))
            }
            _ => (again(menu.game()), None),
        };
        let (entry, mut wish) = EntryArgs::default().resolve(&room, target.as_ref(), games)?;
        match choice {
            Choice::Quick(_) => (wish.quick, wish.password) = (true, None),
            Choice::Room { password, .. } => wish.password = password.clone(),
            _ => {}
        }
        Ok(((entry, wish), target))
    }

    fn start(
        &self,
        games: &Games,
        (entry, wish): (&Entry, Wish),
        venue: Venue,
        name: &Name,
        bots: u8,
        is_first: bool,
    ) -> Result<LocalMatch> {
        let (target, relay, invitation) = match venue {
            Venue::At(target) => {
                if let Some(address) =
                    target.address().filter(|_| !wish.quick && wish.ticket.is_none())
                {
                    // Finding the link can mean asking the relay, and the window does not wait.
                    let (relay, room) = (address.clone(), wish.header.clone());
                    std::thread::spawn(move || {
                        tell(format_args!("Browsers open {}", relay.link(&room)))
                    });
                }
                let invitation = invite_peers(&target);
                (target, None, invitation)
            }
            Venue::Own(args) => {
                let relay = relay::start(games, &args, &wish, true)?;
                let listen = relay.listen_address();
                let is_open = args.for_friends || !listen.ip().is_loopback();
                let invitation = is_open.then(|| invitation(entry.name(), listen));
                (Target::Relay(relay::local_address(&relay)), Some(relay), invitation)
            }
        };
        let mut plan = Plan::new(target, &wish, name.clone())?;
        if let Target::Peers(_) = plan.target {
            plan.inspector = Some(relay::start_inspector(self.relay.inspect, &wish)?);
        }
        if is_first {
            plan.recorder = self
                .record
                .as_deref()
                .map(|path| Recorder::create(path, wish.password.is_some()))
                .transpose()?;
            plan.keep_checks = self.json;
        }
        self.adjust(&mut plan);
        let mut current = LocalMatch::start(entry, &wish, plan, bots, relay)?;
        if let Some(invitation) = invitation {
            tell(&invitation);
            current.player.screen.invite(invitation.clone());
            current.invitation = Some(invitation);
        }
        Ok(current)
    }
}

/// Where a match is played.
enum Venue {
    Own(Box<RelayArgs>),
    At(Target),
}

fn user_name() -> Name {
    let user =
        ["USER", "USERNAME"].iter().find_map(|key| std::env::var(key).ok()).unwrap_or_default();
    let name: String = user.chars().take(Name::MAX_CHARS).collect();
    name.parse().or_else(|_| "player".parse()).expect("that is a name")
}
