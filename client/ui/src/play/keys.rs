//! Which inputs are the shell's, and what they do.

use std::time::Duration;

use tickwire_client::{Client, Status};
use tickwire_sim::Order;

use super::chrome::OFFER_TIME;
use super::{PlayScreen, Press, Quitting, is_seated};
use crate::{Action, Input, Key, PadButton, Part, Request, pads::PadKeys, theme};

impl PlayScreen {
    /// Takes one input. What is not the shell's goes to the view.
    pub fn input(&mut self, client: &mut Client<impl ?Sized>, input: Input) {
        self.device.follow(input);
        if self.chat.is_open() {
            let said = self.chat.input(client, &self.name, input);
            return self.report(said);
        }
        if matches!(input, Input::PadDown { button: PadButton::Y, .. })
            && self.offers_bots(client)
            && self.offer_age < OFFER_TIME
        {
            return self.act(client, Action::Bots);
        }
        let mut is_taken = false;
        for stand_in in self.pad_keys.of(input) {
            // A gamepad's A and Start keep their meanings, whichever keys have those.
            let press = match stand_in.pressed() {
                Some(Key::Menu) => self.press_of(client, Key::Menu),
                Some(Key::Space) if self.quitting == Quitting::No => {
                    self.shell.key_for(Action::Join).and_then(|key| self.press_of(client, key))
                }
                _ => None,
            };
            is_taken |= press.is_some();
            if press.is_some() || self.shell.has(Part::PadKeys) {
                self.take(client, stand_in, press);
            }
        }
        if !is_taken {
            let key = || self.press_of(client, input.pressed()?);
            self.take(client, input, self.buttons.pressed(input).or_else(key));
        }
    }

    fn take(&mut self, client: &mut Client<impl ?Sized>, input: Input, press: Option<Press>) {
        match press {
            Some(Press::Act(action)) => self.act(client, action),
            Some(Press::Confirm) => self.quitting = Quitting::Yes,
            Some(Press::Dismiss) => self.quitting = Quitting::No,
            None => {
                // A player who goes on playing has pressed the quit key by mistake, so cancel.
                if self.quitting == Quitting::Asking && input.is_fresh() {
                    self.quitting = Quitting::No;
                }
                self.pass_to_view(client, input);
            }
        }
    }

    fn press_of(&self, client: &Client<impl ?Sized>, key: Key) -> Option<Press> {
        let (has_ended, is_asking) = (client.status().has_ended(), self.quitting != Quitting::No);
        let is_typing = self.wants_text() && !has_ended && !is_asking;
        let action = match key {
            Key::Menu if self.has_menu => self.shell.key_for(Action::Menu).map(|_| Action::Menu),
            key => self.shell.action_of(key, is_typing),
        };
        Some(match (action, key) {
            (Some(Action::Figures), _) => Press::Act(Action::Figures),
            (Some(Action::Menu), _) if self.has_menu && !is_asking => Press::Act(Action::Menu),
            (Some(Action::Quit), _) | (_, Key::Enter) if has_ended || is_asking => Press::Confirm,
            (_, Key::Escape) if has_ended => Press::Confirm,
            (_, Key::Escape) if is_asking => Press::Dismiss,
            _ if is_asking => return None,
            (Some(action), _) if self.can(client, action) => Press::Act(action),
            _ => return None,
        })
    }

    /// A key whose action is of no use just now goes to the view.
    fn can(&self, client: &Client<impl ?Sized>, action: Action) -> bool {
        match action {
            Action::Join => !is_seated(client),
            Action::Sync => client.status() == Status::Live && is_seated(client),
            Action::Pause | Action::Lock => self.game.has_owner,
            Action::Chat => self.has_chat(client),
            Action::Bots => self.offers_bots(client),
            _ => true,
        }
    }

    pub(super) fn act(&mut self, client: &mut Client<impl ?Sized>, action: Action) {
        match action {
            Action::Join => self.join(client),
            Action::Bots if self.offers_bots(client) => {
                self.bots.iter_mut().for_each(|bots| bots.are_wanted = true);
                if !is_seated(client) {
                    self.join(client);
                }
            }
            Action::Menu if self.has_menu => {
                self.ask_caller(Request::Act(action));
                self.stage.show_help();
                self.offer_age = Duration::ZERO;
                self.let_go(client);
            }
            Action::Chat if self.has_chat(client) => {
                self.chat.open();
                self.let_go(client);
            }
            Action::Chat | Action::Bots => {}
            Action::Menu | Action::Quit => self.quitting = Quitting::Asking,
            Action::Leave if !self.has_menu => self.quitting = Quitting::Yes,
            Action::Figures => self.overlay.toggle(client),
            Action::Sync => {
                client.request_sync();
                self.tell("asked the room for a sync".to_owned(), theme::ACCENT);
            }
            Action::Pause => self.order(client, Order::Pause(client.will_be(Order::Pause(false)))),
            Action::Lock => self.order(client, Order::Lock(client.will_be(Order::Lock(false)))),
            Action::Save | Action::Mute | Action::Fullscreen | Action::Leave => {
                self.ask_caller(Request::Act(action));
            }
        }
    }

    /// The view will not see the releases of what is held now.
    fn let_go(&mut self, client: &mut Client<impl ?Sized>) {
        self.pad_keys = PadKeys::default();
        self.pass_to_view(client, Input::FocusLost);
    }
}
