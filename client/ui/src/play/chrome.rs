//! Draws the game with the bars and the banner around it.

use std::time::Duration;

use tickwire_client::{Client, DynSight, Status};

use super::banner::{self, JoinPrompt};
use super::{Banner, PlayScreen, Press, Quitting, is_seated};
use crate::{
    Action, Colour, Device, Hint, Part, Rect, Scene,
    buttons::Buttons,
    hints,
    layout::Layout,
    stage::{Chrome, Shown},
    theme,
    top_bar::TopBar,
};

const INVITATION_HEIGHT: f32 = 26.0;
const OFFER_HEIGHT: f32 = 44.0;
/// How long bots are offered. A player who has not accepted by then probably wants to play alone.
pub const OFFER_TIME: Duration = Duration::from_secs(20);
const FADE_OUT: Duration = Duration::from_millis(600);

impl PlayScreen {
    /// Moves on by `elapsed`, the time since the last call, and draws into an empty scene.
    pub fn draw(&mut self, client: &mut Client<impl ?Sized>, scene: &mut Scene, elapsed: Duration) {
        if let Some(sight) = self.sight(client) {
            self.stage.score(&sight).into_iter().for_each(|score| self.keep_best(score));
            let sent = self.stage.steer(&sight);
            self.send(client, sent);
        }
        self.bots.iter_mut().for_each(|bots| bots.play(client));
        let mut offer = self.follow_offer(client, elapsed);
        let mut buttons = self.touch_buttons(client);
        if offer > 0.0 && Layout::of(scene.size()).is_low() && self.shell.has(Part::TopBar) {
            buttons.push(("add bots", Press::Act(Action::Bots)));
            offer = 0.0;
        }
        if self.shell.has(Part::Chat) {
            self.chat.follow(client, elapsed);
        }
        let (effects, retracted) = (&client.take_dyn_effects(), &client.take_dyn_retracted());
        let sight = self.sight(client);
        // A watcher's W, A, S and D move the camera, whatever they do for a player.
        let watching = sight.as_ref().is_some_and(|sight| self.stage.is_watching(sight));
        let is_shown =
            |it: &Banner| self.shell.has(Part::Banners) || it.is_essential() || sight.is_none();
        let banner = self.banner_for(client).filter(is_shown);
        self.banner = banner.map(|banner| match self.banner.take() {
            Some((last, age)) if last.is_like(&banner) => (banner, age + elapsed),
            _ => (banner, Duration::ZERO),
        });
        let invites = matches!(self.banner, Some((Banner::Join(_), _)));
        let chrome = Chrome {
            device: self.device,
            shell: self.shell,
            hints: &self.hints(sight.as_ref(), watching, self.has_chat(client)),
            is_replay: false,
            jumped: false,
            tray_height: self.invitation_height() + OFFER_HEIGHT * offer,
            banner: self.join_card.filter(|_| invites),
            shows_goal: !invites,
            best: self.best,
            shows_ranking: !self.overlay.is_shown(),
        };
        let (history, status) = (client.history(), client.status());
        let shown = Shown { sight: sight.as_ref(), effects, retracted, history, status };
        let layout = self.stage.draw(scene, shown, elapsed, &chrome);

        self.toasts.age(elapsed);
        self.overlay.follow(client, elapsed);
        scene.transformed(layout.zoom, |scene| {
            self.buttons = match self.shell.has(Part::TopBar) {
                true => self.draw_top_bar(scene, &layout, client, &buttons),
                false => Buttons::default(),
            };
            self.draw_tray(scene, &layout, offer);
            // The figures matter most while a banner is up, so they lie over its shade.
            if let Some((banner, age)) = &self.banner {
                banner.draw_shade(scene, &layout, *age);
            }
            self.overlay.draw(scene, &layout, client, &mut self.buttons);
            self.join_card = None;
            if let Some((banner, age)) = &self.banner {
                let card =
                    banner.draw(scene, &layout, *age, (self.device, self.shell), &mut self.buttons);
                self.join_card = invites.then(|| layout.to_px(card));
            }
            self.chat.draw(scene, &layout, (self.device, self.banner.is_some()), client);
            self.toasts.draw(scene, layout.area);
        });
    }

    fn draw_top_bar(
        &self,
        scene: &mut Scene,
        layout: &Layout,
        client: &Client<impl ?Sized>,
        buttons: &[(&'static str, Press)],
    ) -> Buttons<Press> {
        let is_locked = client.dyn_sight().is_some_and(|sight| sight.roster().locked);
        let locked = if is_locked { ", seats locked" } else { "" };
        let top_bar = TopBar {
            title: client.header().map_or(self.game.name.as_str(), |header| header.room.as_str()),
            detail: &occupancy(client).map_or_else(String::new, |(taken, seats)| {
                format!("{taken} of {seats} players{locked}")
            }),
            status: status_light(client),
            on_status: Some(Press::Act(Action::Figures)),
            buttons,
        };
        top_bar.draw(scene, layout)
    }

    /// How much of the offer of bots to a seated player shows, from 0 to 1.
    fn follow_offer(&mut self, client: &Client<impl ?Sized>, elapsed: Duration) -> f32 {
        if !is_seated(client) || !self.offers_bots(client) {
            self.offer_age = Duration::ZERO;
            return 0.0;
        }
        self.offer_age += elapsed;
        OFFER_TIME.saturating_sub(self.offer_age).div_duration_f32(FADE_OUT).min(1.0)
    }

    fn invitation_height(&self) -> f32 {
        if self.invitation.is_some() { INVITATION_HEIGHT } else { 0.0 }
    }

    fn draw_tray(&mut self, scene: &mut Scene, layout: &Layout, offer: f32) {
        let Rect { y, width, .. } = layout.tray;
        let x = layout.tray.centre().x;
        if let Some(invitation) = &self.invitation {
            let at = (x, y + INVITATION_HEIGHT / 2.0 + 2.0);
            scene.text(invitation, at, 13.0, theme::ACCENT).centred().max_width(width);
        }
        if offer > 0.0 {
            let centre = (x, y + self.invitation_height() + OFFER_HEIGHT / 2.0 + 1.0);
            let button = Rect::around(centre, (width.min(260.0), OFFER_HEIGHT - 10.0));
            let words = banner::bots_label(scene, "Alone? Add bots", (self.device, self.shell));
            scene.faded(offer, |scene| theme::button(scene, button, &words, false));
            self.buttons.add(layout, button.inset(-5.0), Press::Act(Action::Bots));
        }
    }

    fn hints(&self, sight: Option<&DynSight>, watching: bool, has_chat: bool) -> Vec<Hint> {
        let mut hints =
            if watching { Vec::new() } else { hints::of(self.stage.keys(sight), self.device) };
        let orders = self.game.has_owner && sight.is_some_and(owns);
        let own = [
            (Action::Pause, "pause", orders),
            (Action::Lock, "lock seats", orders),
            (Action::Chat, "chat", has_chat),
            (Action::Quit, "quit", !self.has_menu),
            (Action::Menu, "menu", self.has_menu),
        ];
        for (action, words, _) in
            own.into_iter().filter(|it| it.2 && self.shell.has(Part::ShellHints))
        {
            hints.extend(self.shell.key_for(action).and_then(|key| match (self.device, action) {
                (Device::Keyboard, _) => Some(Hint::new(key.label(), words)),
                (Device::Gamepad, Action::Menu) => {
                    Some(Hint::new("Start", words).on(Device::Gamepad))
                }
                _ => None,
            }));
        }
        hints
    }

    fn touch_buttons(&self, client: &Client<impl ?Sized>) -> Vec<(&'static str, Press)> {
        let mut buttons =
            vec![if self.has_menu { ("menu", Action::Menu) } else { ("quit", Action::Quit) }];
        buttons.extend(self.has_chat(client).then_some(("chat", Action::Chat)));
        if let Some(sight) = client.dyn_sight().filter(|it| self.game.has_owner && owns(it)) {
            buttons.push((if sight.roster().locked { "unlock" } else { "lock" }, Action::Lock));
            buttons.push((if sight.roster().paused { "resume" } else { "pause" }, Action::Pause));
        }
        // A second tap on "quit" must not answer the question that the first has asked.
        buttons.retain(|_| self.device == Device::Touch && self.quitting == Quitting::No);
        buttons.retain(|(_, action)| self.shell.key_for(*action).is_some());
        buttons.into_iter().map(|(label, action)| (label, Press::Act(action))).collect()
    }

    fn banner_for(&self, client: &Client<impl ?Sized>) -> Option<Banner> {
        Some(match client.status() {
            Status::Failed(failure) => Banner::Failed(failure),
            Status::Left => return None,
            _ if self.quitting != Quitting::No => Banner::Quit,
            Status::Connecting => Banner::Connecting,
            Status::CatchingUp { done, total } => {
                Banner::CatchingUp(done as f32 / total.max(1) as f32)
            }
            Status::Reconnecting => Banner::Reconnecting,
            Status::Recovering => Banner::Recovering,
            Status::Waiting => Banner::Waiting,
            Status::Paused if is_seated(client) => {
                let owner = client.dyn_sight()?.roster().players().first()?;
                Banner::Paused(
                    Some(owner.name.clone())
                        .filter(|_| !client.seats().contains(&Some(owner.seat))),
                )
            }
            _ if self.chat.is_open() => return None,
            _ if is_seated(client) || self.shell.key_for(Action::Join).is_none() => return None,
            _ if client.is_sitting_down() => Banner::Joining,
            _ if occupancy(client).is_some_and(|(taken, seats)| taken >= seats) => Banner::Full,
            _ => Banner::Join(JoinPrompt {
                name: self.name.clone(),
                goal: self.stage.goal(),
                offers_bots: self.could_add_bots(client),
            }),
        })
    }
}

/// How many seats are taken, and how many the room has.
fn occupancy(client: &Client<impl ?Sized>) -> Option<(usize, usize)> {
    Some((client.dyn_sight()?.roster().players().len(), client.header()?.seats.into()))
}

fn owns(sight: &DynSight) -> bool {
    sight.roster().players().first().is_some_and(|first| sight.seats.contains(&Some(first.seat)))
}

fn status_light(client: &Client<impl ?Sized>) -> (&'static str, Colour) {
    match client.status() {
        Status::Live if is_seated(client) => ("playing", theme::ACCENT),
        Status::Live => ("watching", theme::MUTED),
        Status::Failed(_) | Status::Left => ("offline", theme::DANGER),
        Status::Paused => ("paused", theme::WARNING),
        Status::Connecting => ("connecting", theme::WARNING),
        Status::Reconnecting => ("reconnecting", theme::WARNING),
        _ => ("waiting", theme::WARNING),
    }
}
