//! A window's matches, one after another, as its menu chooses them.

use std::cell::RefCell;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use anyhow::Result;
use tickwire_client::{Address, Failure, RoomFilter};
use tickwire_lan::Scout;
use tickwire_protocol::Label;
use tickwire_replay::Games;
use tickwire_sim::{Invalid, Name};
use tickwire_ui::{
    Action, Choice, Input, Lobby, Menu, NearbyGame, Request, Scene, Screen, Shell, Switches, theme,
};

use super::local_match::{BotThread, LocalMatch};
use super::{Play, browser};
use crate::participant::Summary;
use crate::preferences::Preferences;
use crate::registry;

pub struct Session<'a> {
    options: &'a Play,
    games: &'a Games,
    switches: &'a RefCell<Switches>,
    menu: Menu,
    /// The name as it was at the start or when last saved, so that `--name` alone saves nothing.
    name: Name,
    current: Option<LocalMatch>,
    /// How the match from the command line went, once it has been left.
    first: Option<Result<Vec<Summary>>>,
    /// What the last match is still closing.
    closing: Option<BotThread>,
    /// A choice whose match the player is not yet in.
    pending: Option<Choice>,
    /// Listens for games on the network while the menu is open, unless it has failed to.
    scout: Option<Option<Scout>>,
    /// The rooms of the relay that the menu is browsing.
    lists: Option<(RoomFilter, Receiver<Result<Lobby, Invalid>>)>,
    /// A new room, while the relay is asked whether its name is taken.
    naming: Option<(Choice, Receiver<Result<bool, Invalid>>)>,
    wants_quit: bool,
}

impl<'a> Session<'a> {
    pub fn new(
        options: &'a Play,
        games: &'a Games,
        switches: &'a RefCell<Switches>,
        menu: Menu,
        current: LocalMatch,
    ) -> Self {
        let (name, current) = (menu.name().clone(), Some(current));
        let (first, closing, pending) = (None, None, None);
        Self {
            options,
            games,
            switches,
            menu,
            name,
            current,
            first,
            closing,
            pending,
            scout: None,
            lists: None,
            naming: None,
            wants_quit: false,
        }
    }

    /// Closes everything, and gives the account of the first match.
    pub fn finish(mut self) -> Result<Vec<Summary>> {
        self.keep_name();
        self.leave();
        if let Some(Err(panic)) = self.closing.map(BotThread::join) {
            std::panic::resume_unwind(panic);
        }
        self.first.expect("the first match has been left")
    }

    fn leave(&mut self) {
        if let Some((summary, bot_thread)) = self.current.take().map(LocalMatch::finish) {
            self.first.get_or_insert(summary);
            self.closing = Some(bot_thread);
        }
        self.menu.can_resume = false;
    }

    /// Does what the match's screen cannot do for itself.
    fn serve(&mut self) {
        while let Some(current) = &mut self.current
            && let Some(request) = current.player.screen.poll_request()
        {
            self.menu.shell = current.player.screen.shell();
            match request {
                Request::Act(Action::Menu) => self.menu.open(),
                Request::Act(Action::Save) => current.save(),
                Request::Act(Action::Leave) => {
                    self.leave();
                    self.menu.open();
                }
                Request::Act(action) => _ = self.switches.borrow_mut().act(action),
                Request::ChangeRoom(room, password) => {
                    match current.change_room((room, password), |plan| self.options.adjust(plan)) {
                        Ok(accounts) => _ = self.first.get_or_insert(accounts),
                        Err(why) => current.player.screen.tell(format!("{why:#}"), theme::WARNING),
                    }
                }
                _ => {}
            }
        }
    }

    fn keep_name(&mut self) {
        if *self.menu.name() != self.name {
            self.name = self.menu.name().clone();
            Preferences::change(|preferences| preferences.name = Some(self.name.clone()));
            if let Some(LocalMatch { player, .. }) = &mut self.current {
                player.screen.rename(&mut player.participant.connection, self.name.clone());
            }
        }
    }

    fn choose(&mut self, choice: Choice) {
        let (Choice::Join(address) | Choice::Quick(address) | Choice::Room { address, .. }) =
            &choice
        else {
            return self.pursue_next(choice);
        };
        match (address.parse::<Address>(), &choice) {
            (Err(why), _) => self.menu.refuse(&choice, format!("That is no address: {why}.")),
            (Ok(relay), Choice::Room { room, setup: Some(_), .. }) => {
                // A wrong setting must not cost the match that is being played.
                match self.options.resolve(self.games, &self.menu, &choice) {
                    Ok(_) => {
                        let answer = browser::look_up(relay, room.room.clone());
                        self.naming = Some((choice, answer));
                    }
                    Err(why) => self.menu.refuse(&choice, format!("Could not start it: {why:#}.")),
                }
            }
            _ => self.pursue_next(choice),
        }
    }

    /// Passes on what the relay that is being browsed has answered.
    fn browse(&mut self) {
        let Some((relay, filter)) = self.menu.browsing() else {
            return (self.lists, self.naming) = (None, None);
        };
        self.lists.take_if(|(asked, _)| *asked != filter);
        let (_, lists) =
            self.lists.get_or_insert_with(|| (filter.clone(), browser::list(relay, filter)));
        for mut list in lists.try_iter() {
            if let Ok(Lobby(list)) = &mut list {
                list.rooms.retain(|it| can_play(self.games, &it.game, it.rules));
            }
            self.menu.list_rooms(list);
        }
        if let Some(answer) = self.naming.as_ref().and_then(|(_, answer)| answer.try_recv().ok())
            && let Some((choice, _)) = self.naming.take()
            && let Choice::Room { room, .. } = &choice
        {
            match answer.map(|is_stored| self.menu.check_name(room.room.as_str(), is_stored)) {
                Ok(Some(_)) => self.pursue_next(choice),
                Ok(None) => {}
                Err(why) => self.menu.refuse(&choice, format!("Could not ask the relay: {why}.")),
            }
        }
    }

    /// Leaves the current match for the one that has been chosen.
    fn pursue_next(&mut self, choice: Choice) {
        let news = match &choice {
            Choice::Quit => return self.wants_quit = true,
            Choice::Join(address) | Choice::Quick(address) | Choice::Room { address, .. } => {
                format!("Connecting to {}…", host_of(address))
            }
            Choice::Nearby { .. } => "Looking for the others…".to_owned(),
            _ => "Starting…".to_owned(),
        };
        self.leave();
        if let Some(Ok(first)) = &mut self.first {
            // The player has seen any failure, and moved on.
            first.iter_mut().for_each(|account| account.failure = None);
        }
        self.menu.tell(news);
        self.pending = Some(choice);
    }

    fn look_around(&mut self) {
        if !self.menu.is_open() {
            return self.scout = None;
        }
        // If the port cannot be had, choosing to play there says why.
        let scout =
            self.scout.get_or_insert_with(|| Scout::open(self.options.place.beacons()).ok());
        let found = scout
            .iter_mut()
            .flat_map(Scout::games)
            .filter(|it| can_play(self.games, &it.game, it.rules));
        self.menu
            .list_nearby(found.map(|found| NearbyGame::new(found.game, found.room, found.players)));
    }

    /// Takes the pending choice a step further, and never waits.
    fn pursue(&mut self) {
        let Some(choice) = self.pending.take() else { return };
        match &self.current {
            None if self.closing.as_ref().is_some_and(|thread| !thread.is_finished()) => {}
            None => match self.options.next(self.games, &self.menu, &choice) {
                Ok(mut current) => {
                    current.player.input(Input::Using { device: self.switches.borrow().device });
                    self.current = Some(current);
                }
                Err(why) => return self.menu.refuse(&choice, format!("Could not start: {why:#}.")),
            },
            Some(LocalMatch { player, invitation, .. }) if player.participant.has_joined() => {
                self.menu.can_resume = true;
                return match invitation.as_ref().filter(|_| choice == Choice::Host) {
                    Some(invitation) => self.menu.tell(invitation),
                    None => self.menu.close(),
                };
            }
            Some(LocalMatch { player, .. }) => {
                if let Some(failure) = player.participant.failure() {
                    tracing::warn!("{failure}");
                    self.leave();
                    return self.menu.refuse(&choice, in_plain_words(&choice, &failure));
                }
            }
        }
        self.pending = Some(choice);
    }
}

fn can_play(games: &Games, game: &Label, rules: u32) -> bool {
    let entry = games.newest(game.as_str());
    entry.is_some_and(|entry| registry::viewer(entry).is_some() && entry.describe().rules == rules)
}

/// The rest of a link can hold a ticket.
fn host_of(address: &str) -> &str {
    address.split('#').next().unwrap_or_default()
}

fn in_plain_words(choice: &Choice, failure: &Failure) -> String {
    match (choice, failure) {
        (Choice::Join(address), Failure::Unreachable(_)) => {
            let address = host_of(address);
            format!("Nobody answered at {address}. Check the address, and that they are hosting.")
        }
        _ => format!("Could not join: {failure}."),
    }
}

impl Screen for Session<'_> {
    fn input(&mut self, input: Input) {
        if self.menu.is_open() {
            let choice = self.menu.input(input, &mut self.switches.borrow_mut());
            if choice.is_some() || !self.menu.is_open() {
                self.keep_name();
            }
            choice.into_iter().for_each(|choice| self.choose(choice));
        } else if let Some(LocalMatch { player, .. }) = &mut self.current {
            player.input(input);
            self.serve();
        }
    }

    fn draw(&mut self, scene: &mut Scene, elapsed: Duration) {
        self.pursue();
        self.look_around();
        self.browse();
        if let Some(current) = &mut self.current {
            current.player.draw(scene, elapsed);
            current.keep_best();
        }
        self.serve();
        self.menu.draw(scene, &self.switches.borrow());
    }

    fn title(&self) -> String {
        let shown = self.current.as_ref().filter(|_| !self.menu.is_open());
        shown.map_or_else(|| self.menu.title(), |current| current.player.title())
    }

    fn wants_quit(&self) -> bool {
        let is_over = |LocalMatch { player, .. }: &LocalMatch| {
            // If a join from the command line fails, the window closes and the terminal shows why.
            let never_in =
                player.participant.failure().is_some() && !player.participant.has_joined();
            player.wants_quit() || (never_in && self.first.is_none())
        };
        self.wants_quit || self.current.as_ref().is_some_and(is_over)
    }

    fn wants_text(&self) -> bool {
        let shown = self.current.as_ref().filter(|_| !self.menu.is_open());
        shown.map_or(self.menu.wants_text(), |current| current.player.screen.wants_text())
    }

    fn shell(&self) -> Shell {
        self.current.as_ref().map_or(self.menu.shell, |current| current.player.screen.shell())
    }

    fn painted(&mut self, time: Duration) {
        self.current.iter_mut().for_each(|current| current.player.painted(time));
    }
}
