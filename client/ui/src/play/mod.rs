//! The shell around live play.

mod banner;
mod overlay;

use std::time::Duration;

use tickwire_client::{Client, DynSight, Notice, Refusal, Status};
use tickwire_sim::dynamic::{self, Description};
use tickwire_sim::{Game, Name, Order};

use self::{banner::Banner, overlay::Overlay};
use crate::{
    Colour, Device, Hint, Input, Key, Scene, View,
    buttons::Buttons,
    hints,
    stage::{Chrome, Sent, Stage, Viewer},
    theme,
    toasts::Toasts,
    top_bar::TopBar,
};

const SYNC_KEY: Hint = Hint::new("O", "sync");
const SHELL_KEYS: [Hint; 3] = [Hint::new("F3", "network"), SYNC_KEY, Hint::new("Q", "quit")];
const MENU_KEYS: [Hint; 2] =
    [Hint::new("Esc", "menu"), Hint::new("Start", "menu").on(Device::Gamepad)];
const INVITATION_HEIGHT: f32 = 26.0;
const OWNER_KEYS: [Hint; 2] = [Hint::new("P", "pause"), Hint::new("L", "lock seats")];

/// A live game with its ranking, its keys, and plain words for how the connection stands.
///
/// Space joins, F3 shows how the network is doing, O asks for a sync, and Q or Escape quits after
/// asking. In a game whose rooms have owners, P pauses and L locks the seats. A touch screen has
/// buttons for these. All other input goes to the view.
///
/// The caller owns the client and keeps it updated; it wraps the two in a
/// [`Screen`](crate::Screen), and passes each of the client's notices to [`notice`](Self::notice).
pub struct PlayScreen {
    game: Description,
    stage: Box<dyn Stage>,
    device: Device,
    buttons: Buttons,
    name: Name,
    has_menu: bool,
    menu_requested: bool,
    invitation: Option<String>,
    overlay: Overlay,
    toasts: Toasts,
    /// The banner of the last frame, and for how long it has been of that kind.
    banner: Option<(Banner, Duration)>,
    quitting: Quitting,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Quitting {
    No,
    Asking,
    Yes,
}

impl PlayScreen {
    /// A screen for a player of `G` who will join as `name`.
    pub fn of<G: Game, V: View<G>>(name: Name) -> Self {
        Self::new(dynamic::of::<G>().describe(), Viewer::of::<G, V>(), name)
    }

    /// The same for any game, whose view `viewer` is.
    pub fn new(game: &Description, viewer: Viewer, name: Name) -> Self {
        Self {
            game: game.clone(),
            stage: viewer.0(),
            device: Device::default(),
            buttons: Buttons::default(),
            name,
            has_menu: false,
            menu_requested: false,
            invitation: None,
            overlay: Overlay::default(),
            toasts: Toasts::default(),
            banner: None,
            quitting: Quitting::No,
        }
    }

    /// Has Escape and a gamepad's Start ask for the caller's [`Menu`](crate::Menu).
    #[must_use]
    pub fn with_menu(self) -> Self {
        Self { has_menu: true, ..self }
    }

    /// Whether the player has asked for the menu since the last call.
    pub fn take_menu_request(&mut self) -> bool {
        std::mem::take(&mut self.menu_requested)
    }

    /// Changes the name under which the player next takes a seat.
    pub fn rename(&mut self, name: Name) {
        self.name = name;
    }

    /// Keeps a line above the keys, which tells a host's friends how to join.
    pub fn invite(&mut self, invitation: String) {
        self.invitation = Some(invitation);
    }

    /// Takes one input.
    pub fn input(&mut self, client: &mut Client<impl ?Sized>, input: Input) {
        let ended = client.status().has_ended();
        self.device.follow(input);
        match (self.quitting, self.buttons.pressed(input).or(input.pressed())) {
            (_, Some(Key::Function(3))) => self.overlay.toggle(client),
            (Quitting::No, Some(Key::Escape | Key::Menu)) if self.has_menu => {
                self.menu_requested = true;
                self.pass_to_view(client, Input::FocusLost);
            }
            (_, Some(Key::Q | Key::Escape | Key::Enter)) if ended => self.quitting = Quitting::Yes,
            (Quitting::Asking, Some(Key::Enter | Key::Y | Key::Q)) => self.quitting = Quitting::Yes,
            (Quitting::Asking, Some(Key::Escape | Key::N | Key::Space)) => {
                self.quitting = Quitting::No;
            }
            (Quitting::Asking | Quitting::Yes, _) => {}
            (_, Some(Key::Q | Key::Escape)) => {
                self.quitting = Quitting::Asking;
                self.pass_to_view(client, Input::FocusLost);
            }
            (_, Some(Key::Space)) if client.seat().is_none() => client.sit(self.name.clone()),
            (_, Some(Key::O)) if client.status() == Status::Live && client.seat().is_some() => {
                client.request_sync();
                self.toasts.show("asked the room for a sync".to_owned(), theme::ACCENT);
            }
            (_, Some(Key::P)) if self.game.has_owner => {
                self.order(client, Order::Pause(client.will_be(Order::Pause(false))));
            }
            (_, Some(Key::L)) if self.game.has_owner => {
                self.order(client, Order::Lock(client.will_be(Order::Lock(false))));
            }
            _ => self.pass_to_view(client, input),
        }
    }

    /// Shows a notice for some seconds, unless the game itself shows as much.
    pub fn notice(&mut self, notice: &Notice) {
        let colour = match notice {
            Notice::Seated(_) => return,
            Notice::Reconnected | Notice::Repaired => theme::ACCENT,
            _ => theme::WARNING,
        };
        self.toasts.show(notice.to_string(), colour);
    }

    /// Moves on by `elapsed`, the time since the last call, and draws into an empty scene.
    pub fn draw(&mut self, client: &mut Client<impl ?Sized>, scene: &mut Scene, elapsed: Duration) {
        if let Some(sent) = client.dyn_sight().map(|sight| self.stage.steer(&sight)) {
            self.send(client, sent);
        }
        let effects = client.take_dyn_effects();
        let (sight, header) = (client.dyn_sight(), client.header());
        let count = sight
            .as_ref()
            .zip(header)
            .map(|(sight, room)| (sight.roster().players().len(), room.seats));
        let locked = if sight.as_ref().is_some_and(|sight| sight.roster().locked) {
            ", seats locked"
        } else {
            ""
        };
        // A watcher's W, A, S and D move the camera, whatever they do for a player.
        let watching = sight.as_ref().is_some_and(|sight| self.stage.is_watching(sight));
        let top_bar = TopBar {
            title: header.map_or(self.game.name.as_str(), |header| header.room.as_str()),
            detail: &count.map_or_else(String::new, |(taken, seats)| {
                format!("{taken} of {seats} players{locked}")
            }),
            status: status_light(client),
            status_key: Some(Key::Function(3)),
            buttons: &self.touch_buttons(client),
        };
        let chrome = Chrome {
            device: self.device,
            hints: &self.hints(watching),
            jumped: false,
            tray_height: if self.invitation.is_some() { INVITATION_HEIGHT } else { 0.0 },
            shows_ranking: !self.overlay.is_shown(),
        };
        let layout = self.stage.draw(scene, sight.as_ref(), &effects, elapsed, &chrome);

        let full = count.is_some_and(|(taken, seats)| taken >= usize::from(seats));
        self.banner = self.banner_for(client, full).map(|banner| match self.banner.take() {
            Some((last, age)) if last.is_like(&banner) => (banner, age + elapsed),
            _ => (banner, Duration::ZERO),
        });
        self.toasts.age(elapsed);
        self.overlay.follow(client, elapsed);
        scene.transformed(layout.zoom, |scene| {
            self.buttons = top_bar.draw(scene, &layout);
            if let Some(invitation) = &self.invitation {
                let text =
                    scene.text(invitation, layout.tray.centre() + (0.0, 4.0), 13.0, theme::ACCENT);
                text.centred().max_width(layout.tray.width);
            }
            // The figures matter most while a banner is up, so they lie over its shade.
            if let Some((banner, age)) = &self.banner {
                banner.draw_shade(scene, &layout, *age);
            }
            self.overlay.draw(scene, &layout, client);
            if let Some((banner, age)) = &self.banner {
                banner.draw(scene, &layout, *age, self.device, &mut self.buttons);
            }
            self.toasts.draw(scene, layout.area);
        });
    }

    /// The window's title: the game, and the room if it has another name.
    pub fn title(&self, client: &Client<impl ?Sized>) -> String {
        match client.header().filter(|header| header.room != header.game) {
            Some(header) => format!("{} ({}) - Tickwire", self.game.name, header.room),
            None => format!("{} - Tickwire", self.game.name),
        }
    }

    /// Whether the player has chosen to quit. The caller then has the client say goodbye.
    pub fn wants_quit(&self) -> bool {
        self.quitting == Quitting::Yes
    }

    fn hints(&self, watching: bool) -> Vec<Hint> {
        let mut hints =
            if watching { Vec::new() } else { hints::of(self.stage.keys(), self.device) };
        if self.device == Device::Keyboard {
            hints.extend(OWNER_KEYS.into_iter().filter(|_| self.game.has_owner && !watching));
            hints.extend(SHELL_KEYS.into_iter().filter(|hint| !watching || *hint != SYNC_KEY));
        }
        hints.extend(hints::of(&MENU_KEYS, self.device).into_iter().filter(|_| self.has_menu));
        hints
    }

    fn touch_buttons(&self, client: &Client<impl ?Sized>) -> Vec<(&'static str, Key)> {
        let mut buttons = vec![if self.has_menu { ("menu", Key::Menu) } else { ("quit", Key::Q) }];
        let owns = |it: &DynSight| {
            it.roster().players().first().is_some_and(|first| Some(first.seat) == it.seat)
        };
        if let Some(sight) = client.dyn_sight().filter(|it| self.game.has_owner && owns(it)) {
            buttons.push((if sight.roster().locked { "unlock" } else { "lock" }, Key::L));
            buttons.push((if sight.roster().paused { "resume" } else { "pause" }, Key::P));
        }
        // A second tap on "quit" must not answer the question that the first has asked.
        buttons.retain(|_| self.device == Device::Touch && self.quitting == Quitting::No);
        buttons
    }

    fn banner_for(&self, client: &Client<impl ?Sized>, full: bool) -> Option<Banner> {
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
            Status::Paused if client.seat().is_some() => {
                let owner = client.dyn_sight()?.roster().players().first()?;
                Banner::Paused(
                    Some(owner.name.clone()).filter(|_| Some(owner.seat) != client.seat()),
                )
            }
            _ if client.seat().is_some() => return None,
            _ if client.is_sitting_down() => Banner::Joining,
            _ if full => Banner::Full,
            _ => Banner::Join(self.name.clone()),
        })
    }

    fn pass_to_view(&mut self, client: &mut Client<impl ?Sized>, input: Input) {
        match client.dyn_sight().map(|sight| self.stage.input(input, &sight)) {
            Some(sent) => self.send(client, sent),
            None => self.stage.forget_held(),
        }
    }

    fn send(&mut self, client: &mut Client<impl ?Sized>, sent: Sent) {
        for command in sent.commands {
            match command.map_err(Refusal::NotPlain).and_then(|plain| client.send_plain(plain)) {
                Ok(()) | Err(Refusal::NotSeated) => {}
                Err(refusal) => self.toasts.show(refusal.to_string(), theme::WARNING),
            }
        }
        sent.orders.into_iter().for_each(|order| self.order(client, order));
    }

    fn order(&mut self, client: &mut Client<impl ?Sized>, order: Order) {
        if let Err(refusal) = client.order(order) {
            self.toasts.show(refusal.to_string(), theme::WARNING);
        }
    }
}

fn status_light(client: &Client<impl ?Sized>) -> (&'static str, Colour) {
    match client.status() {
        Status::Live if client.seat().is_some() => ("playing", theme::ACCENT),
        Status::Live => ("watching", theme::MUTED),
        Status::Failed(_) | Status::Left => ("offline", theme::DANGER),
        Status::Paused => ("paused", theme::WARNING),
        Status::Connecting => ("connecting", theme::WARNING),
        Status::Reconnecting => ("reconnecting", theme::WARNING),
        _ => ("waiting", theme::WARNING),
    }
}
