//! A window's matches, one after another, as its menu chooses them.

use std::cell::RefCell;
use std::time::Duration;

use anyhow::Result;
use tickwire_client::{Address, Failure};
use tickwire_lan::{Nearby, Scout};
use tickwire_sim::Name;
use tickwire_ui::{Choice, Input, Menu, NearbyGame, Scene, Screen, Switches};

use super::Play;
use super::bout::{Backstage, Bout};
use crate::app::Catalogue;
use crate::participant::Summary;
use crate::preferences::Preferences;

pub struct Session<'a> {
    options: &'a Play,
    catalogue: &'a Catalogue,
    switches: &'a RefCell<Switches>,
    menu: Menu,
    /// The name as it was at the start or when last saved, so that `--name` alone saves nothing.
    name: Name,
    bout: Option<Bout>,
    /// How the match from the command line went, once it has been left.
    first: Option<Result<Summary>>,
    /// What the last match is still closing.
    closing: Option<Backstage>,
    /// A choice whose match the player is not yet in.
    pending: Option<Choice>,
    /// Listens for games on the network while the menu is open, unless it has failed to.
    scout: Option<Option<Scout>>,
    wants_quit: bool,
}

impl<'a> Session<'a> {
    pub fn new(
        options: &'a Play,
        catalogue: &'a Catalogue,
        switches: &'a RefCell<Switches>,
        menu: Menu,
        bout: Bout,
    ) -> Self {
        let (name, bout) = (menu.name().clone(), Some(bout));
        let (first, closing, pending) = (None, None, None);
        Self {
            options,
            catalogue,
            switches,
            menu,
            name,
            bout,
            first,
            closing,
            pending,
            scout: None,
            wants_quit: false,
        }
    }

    /// Closes everything, and gives the account of the first match.
    pub fn finish(mut self) -> Result<Summary> {
        self.keep_name();
        self.leave();
        if let Some(Err(panic)) = self.closing.map(Backstage::join) {
            std::panic::resume_unwind(panic);
        }
        self.first.expect("the first match has been left")
    }

    fn leave(&mut self) {
        if let Some((summary, backstage)) = self.bout.take().map(Bout::finish) {
            self.first.get_or_insert(summary);
            self.closing = Some(backstage);
        }
        self.menu.can_resume = false;
    }

    fn keep_name(&mut self) {
        if *self.menu.name() != self.name {
            self.name = self.menu.name().clone();
            Preferences::change(|preferences| preferences.name = Some(self.name.clone()));
            if let Some(bout) = &mut self.bout {
                bout.player.rename(self.name.clone());
            }
        }
    }

    fn choose(&mut self, choice: Choice) {
        let news = match &choice {
            Choice::Quit => return self.wants_quit = true,
            Choice::Join(address) => match address.parse::<Address>() {
                Ok(_) => format!("Connecting to {address}…"),
                Err(why) => {
                    return self.menu.refuse(&choice, format!("That is no address: {why}."));
                }
            },
            Choice::Nearby { .. } => "Looking for the others…".to_owned(),
            _ => "Starting…".to_owned(),
        };
        self.leave();
        if let Some(Ok(first)) = &mut self.first {
            // The player has seen any failure, and moved on.
            first.failure = None;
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
        let can_play = |found: &Nearby| {
            let entry = self.catalogue.find(Some(found.game.as_str()));
            entry.is_ok_and(|entry| entry.view.is_some() && entry.rules == found.rules)
        };
        let found = scout.iter_mut().flat_map(Scout::games).filter(can_play);
        self.menu
            .list_nearby(found.map(|found| NearbyGame::new(found.game, found.room, found.players)));
    }

    /// Takes the pending choice a step further, and never waits.
    fn pursue(&mut self) {
        let Some(choice) = self.pending.take() else { return };
        match &self.bout {
            None if self.closing.as_ref().is_some_and(|thread| !thread.is_finished()) => {}
            None => match self.options.next(self.catalogue, &self.menu, &choice) {
                Ok(mut bout) => {
                    bout.player.input(Input::Using { device: self.switches.borrow().device });
                    self.bout = Some(bout);
                }
                Err(why) => return self.menu.refuse(&choice, format!("Could not start: {why:#}.")),
            },
            Some(Bout { player, invitation, .. }) if player.has_joined() => {
                self.menu.can_resume = true;
                return match invitation.as_ref().filter(|_| choice == Choice::Host) {
                    Some(invitation) => self.menu.tell(invitation),
                    None => self.menu.close(),
                };
            }
            Some(Bout { player, .. }) => {
                if let Some(failure) = player.failure() {
                    tracing::warn!("{failure}");
                    self.leave();
                    return self.menu.refuse(&choice, in_plain_words(&choice, &failure));
                }
            }
        }
        self.pending = Some(choice);
    }
}

fn in_plain_words(choice: &Choice, failure: &Failure) -> String {
    match (choice, failure) {
        (Choice::Join(address), Failure::Unreachable(_)) => {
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
        } else if let Some(Bout { player, .. }) = &mut self.bout {
            player.input(input);
            if player.take_menu_request() {
                self.menu.open();
            }
        }
    }

    fn draw(&mut self, scene: &mut Scene, elapsed: Duration) {
        self.pursue();
        self.look_around();
        if let Some(bout) = &mut self.bout {
            bout.player.draw(scene, elapsed);
        }
        self.menu.draw(scene, &self.switches.borrow());
    }

    fn title(&self) -> String {
        let shown = self.bout.as_ref().filter(|_| !self.menu.is_open());
        shown.map_or_else(|| self.menu.title(), |bout| bout.player.title())
    }

    fn wants_quit(&self) -> bool {
        let is_over = |Bout { player, .. }: &Bout| {
            // Who never got in from the command line is still at the terminal, and is better told there.
            let never_in = player.failure().is_some() && !player.has_joined();
            player.wants_quit() || (never_in && self.first.is_none())
        };
        self.wants_quit || self.bout.as_ref().is_some_and(is_over)
    }

    fn wants_text(&self) -> bool {
        self.menu.wants_text()
    }
}
