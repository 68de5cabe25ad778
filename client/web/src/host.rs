//! All that the page's scripts call.

use std::cell::RefCell;
use std::time::Duration;

use tickwire_client::{Address, Connection, Status};
use tickwire_protocol::{Label, Password, Ticket, Time};
use tickwire_replay::{Entry, Games};
use tickwire_sim::{Invalid, Name};
use tickwire_ui::{
    Action, Asset, Device, Image, Input, Key, Lobby, Mixer, Part, ReplayScreen, Request, Scene,
    Screen, Shell, Switches, theme,
};
use wasm_bindgen::JsError;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::painter::{self, Painter};
use crate::player::Player;
use crate::wish::Wish;
use crate::{browser, log};

/// How long a player who has left a room waits for the relay to hear the goodbye.
const GOODBYE_TIME: Duration = Duration::from_secs(1);

thread_local! {
    /// Carries the program from `main`, which runs as the wasm loads, to the page's host.
    static OFFERED: RefCell<Option<Result<Program, Invalid>>> = const { RefCell::new(None) };
}

/// What a page runs.
pub struct Program {
    /// Each with its view.
    pub games: Games,
    /// Its name, for people.
    pub title: String,
    /// The page's icon. With an empty image, the page keeps Tickwire's.
    pub icon: Image,
}

/// Hands a program to the page, which runs it once `main` has returned, or says why there is none.
pub fn offer(program: Result<Program, Invalid>) {
    std::panic::set_hook(Box::new(|panic| browser::show_crash(&panic.to_string())));
    OFFERED.set(Some(program));
}

/// Shows a room or a log.
#[wasm_bindgen]
pub struct Host {
    games: Games,
    title: String,
    icon: Image,
    /// The URL of the page's folder, where the relay is.
    page: String,
    lobby: Lobby,
    name: Name,
    /// The player's secret, and the one that this tab had under version 1.
    secrets: ([u8; 16], Option<[u8; 16]>),
    shown: Shown,
    leaving: Vec<(Connection, Time)>,
    /// Told to each new screen, which would otherwise take a phone for a desktop.
    device: Device,
    /// What the keys type, as far as that is known.
    pub(crate) keyboard: Vec<(Key, char)>,
    /// The room that the game has asked for, if the page has yet to enter it.
    change: Option<Label>,
    switches: Switches,
    mixer: Option<Mixer>,
    last_frame: Time,
}

enum Shown {
    Nothing,
    Room(Box<Player>),
    Log(Box<ReplayScreen>),
}

/// Why the client has given up.
#[wasm_bindgen(getter_with_clone)]
pub struct Failure {
    #[wasm_bindgen(readonly)]
    pub cause: String,
    /// Whether the relay was unreachable or the link was lost, so that a retry may succeed.
    #[wasm_bindgen(readonly, js_name = isPassing)]
    pub is_transient: bool,
    #[wasm_bindgen(readonly, js_name = needsPassword)]
    pub needs_password: bool,
    #[wasm_bindgen(readonly, js_name = hasStopped)]
    pub has_stopped: bool,
}

/// Rooms and logs.
#[wasm_bindgen]
impl Host {
    #[wasm_bindgen(constructor)]
    pub fn new(
        page: String,
        name: &str,
        secret: &[u8],
        former_secret: &[u8],
    ) -> Result<Self, JsError> {
        let secret = secret.try_into().map_err(|_| Invalid::new("a secret has 16 bytes"))?;
        let Program { games, title, icon } =
            OFFERED.take().ok_or(Invalid::new("its `main` runs no app"))??;
        Ok(Self {
            secrets: (secret, former_secret.try_into().ok()),
            name: name.parse()?,
            page,
            lobby: Lobby::default(),
            games,
            title,
            icon,
            keyboard: Vec::new(),
            change: None,
            shown: Shown::Nothing,
            leaving: Vec::new(),
            device: Device::default(),
            switches: Switches::default(),
            mixer: None,
            last_frame: browser::now(),
        })
    }

    pub fn games(&self) -> Vec<String> {
        self.games.names().into_iter().map(str::to_owned).collect()
    }

    /// The URL of a game's picture.
    pub fn picture(&self, game: &str) -> Option<String> {
        self.games.newest(game)?.extension::<Asset>()?.file().err()
    }

    pub fn knows(&self, game: &str, rules: u32) -> bool {
        self.games.get(game, rules).is_some()
    }

    /// A game's settings with their defaults, as JSON.
    pub fn settings(&self, game: &str) -> Result<String, JsError> {
        Ok(serde_json::to_string(&self.find(game, None)?.game().settings_to_show()?)?)
    }

    /// Takes the answer to `/rooms`.
    #[wasm_bindgen(js_name = listRooms)]
    pub fn list_rooms(&mut self, answer: &str) -> Result<(), JsError> {
        self.lobby = Lobby::parse(answer.as_bytes())?;
        Ok(())
    }

    /// The room and the game that a ticket is for.
    #[wasm_bindgen(js_name = readTicket)]
    pub fn read_ticket(&self, ticket: &str) -> Result<Vec<String>, JsError> {
        let ticket: Ticket = ticket.parse()?;
        Ok(vec![ticket.claims().room.to_string(), ticket.claims().game.to_string()])
    }

    /// The room that is shown, once the relay has named it.
    pub fn room(&mut self) -> Option<String> {
        Some(self.player()?.connection.header()?.room.to_string())
    }

    /// The room that a link leads to, as JSON.
    #[wasm_bindgen(js_name = followLink)]
    pub fn follow_link(
        &self,
        room: Option<String>,
        game: Option<String>,
        stored: Option<String>,
    ) -> Result<String, JsError> {
        let (link, stored) =
            ((room.as_deref(), game.as_deref()), stored.as_deref().map(str::as_bytes));
        Ok(serde_json::to_string(&self.lobby.follow(link, stored, &self.games.names())?)?)
    }

    /// A new room, as JSON.
    #[wasm_bindgen(js_name = newRoom)]
    pub fn new_room(&self, name: &str, game: &str, is_stored: bool) -> Result<String, JsError> {
        Ok(serde_json::to_string(&self.lobby.start(name, game, is_stored)?)?)
    }

    /// `wish` is JSON.
    pub fn enter(&mut self, wish: &str) -> Result<(), JsError> {
        let wish: Wish = serde_json::from_slice(wish.as_bytes())?;
        let is_change = self.change.take().is_some_and(|wanted| wanted == wish.room);
        let entry = self.find(&wish.game, wish.rules)?;
        let left = match &self.shown {
            Shown::Room(old) if is_change => old.connection.header(),
            _ => None,
        };
        let mut options = wish.options(entry, left, self.secrets.0)?;
        options.former_secret = self.secrets.1;
        let relay = self.relay(wish.carrier.as_deref())?;
        let mut player = Player::new(entry, relay, options, self.name.clone())?;
        // As in a window, the view and the seated players move along.
        if let (true, Shown::Room(old)) = (is_change, &mut self.shown) {
            std::mem::swap(&mut player.screen, &mut old.screen);
            player.screen.move_players(&old.connection, &mut player.connection);
        }
        self.show(Shown::Room(Box::new(player)));
        Ok(())
    }

    /// If the log cannot be played, what was shown goes on.
    pub fn replay(&mut self, log: &[u8]) -> Result<(), JsError> {
        let screen = log::open(log, &self.games)?;
        self.show(Shown::Log(Box::new(screen)));
        Ok(())
    }

    pub fn leave(&mut self) {
        self.show(Shown::Nothing);
    }

    #[wasm_bindgen(getter)]
    pub fn name(&self) -> String {
        self.name.to_string()
    }

    #[wasm_bindgen(setter)]
    pub fn set_name(&mut self, name: &str) -> Result<(), JsError> {
        self.name = name.parse()?;
        if let Shown::Room(player) = &mut self.shown {
            player.screen.rename(&mut player.connection, self.name.clone());
        }
        Ok(())
    }

    pub fn stand(&mut self) {
        self.player().into_iter().for_each(|player| player.stand());
    }

    #[wasm_bindgen(js_name = isSeated)]
    pub fn is_seated(&mut self) -> bool {
        self.player().is_some_and(|player| player.connection.seats().iter().any(Option::is_some))
    }

    #[wasm_bindgen(js_name = wantsQuit)]
    pub fn wants_quit(&mut self) -> bool {
        self.screen().is_some_and(|screen| screen.wants_quit())
    }

    #[wasm_bindgen(js_name = wantsText)]
    pub fn wants_text(&mut self) -> bool {
        self.screen().is_some_and(|screen| screen.wants_text())
    }

    /// The parts of the shell that the game does without, as words for the page's style sheet.
    pub fn without(&mut self) -> String {
        let shell = self.shell();
        let parts = [
            (Part::TopBar, "bar"),
            (Part::Menu, "menu"),
            (Part::MenuName, "name"),
            (Part::MenuHost, "inviting"),
            (Part::MenuRooms, "rooms"),
        ];
        Vec::from_iter(parts.iter().filter(|(part, _)| !shell.has(*part)).map(|it| it.1)).join(" ")
    }

    /// The next thing that the game wants of the page: a word for it, and then its details.
    #[wasm_bindgen(js_name = takeRequest)]
    pub fn take_request(&mut self) -> Option<Vec<String>> {
        loop {
            let Shown::Room(player) = &mut self.shown else { return None };
            match player.screen.poll_request()? {
                Request::Act(Action::Menu) => return Some(vec!["menu".into()]),
                Request::Act(Action::Leave) => return Some(vec!["leave".into()]),
                Request::Act(Action::Save) => match player.connection.save() {
                    Ok(text) => return Some(vec!["save".into(), text]),
                    Err(why) => player.screen.tell(format!("cannot save: {why}"), theme::WARNING),
                },
                Request::Act(action) => _ = self.switches.act(action),
                Request::ChangeRoom(room, password) => {
                    self.change = Some(room.clone());
                    let password = password.as_ref().map_or("", Password::reveal);
                    return Some(vec!["room".into(), room.to_string(), password.into()]);
                }
                _ => {}
            }
        }
    }

    /// The kind and the text of a report.
    #[wasm_bindgen(js_name = takeReport)]
    pub fn take_report(&mut self) -> Option<Vec<String>> {
        let connection = &mut self.player()?.connection;
        let crash = connection.poll_crash().map(|crash| vec!["crash".into(), crash.to_text()]);
        crash.or_else(|| Some(vec!["desync".into(), connection.poll_desync()?.to_text()]))
    }

    /// The key that the relay has proved.
    #[wasm_bindgen(js_name = relayKey)]
    pub fn relay_key(&mut self) -> Option<String> {
        Some(self.player()?.connection.relay_key()?.to_string())
    }

    pub fn failure(&mut self) -> Option<Failure> {
        let Status::Failed(failure) = self.player()?.connection.status() else { return None };
        use tickwire_client::Failure::{Crashed, Lost, Password, Unreachable};
        Some(Failure {
            cause: failure.to_string(),
            is_transient: matches!(failure, Unreachable(_) | Lost(_)),
            needs_password: matches!(failure, Password { .. }),
            has_stopped: matches!(failure, Crashed(_)),
        })
    }

    pub fn program(&self) -> String {
        self.title.clone()
    }

    /// The id of the icon's file.
    pub fn icon(&self) -> Option<usize> {
        self.icon.media.map(|media| media.id)
    }

    pub fn title(&mut self) -> String {
        self.screen().map(|screen| screen.title()).unwrap_or_else(|| self.program())
    }

    /// As JSON.
    pub fn account(&mut self) -> Option<String> {
        serde_json::to_string(&self.player()?.account()).ok()
    }
}

/// Frames and sound.
#[wasm_bindgen]
impl Host {
    /// A hidden page has no painter, and its game goes on in silence.
    pub fn frame(&mut self, width: f32, height: f32, painter: Option<Painter>) {
        let now = browser::now();
        let elapsed = now - std::mem::replace(&mut self.last_frame, now);
        self.leaving.retain_mut(|(connection, deadline)| {
            connection.update();
            now < *deadline && !connection.status().has_ended()
        });
        let mut scene = Scene::new((width, height)).with_keyboard(self.keyboard.clone());
        if let Some(screen) = self.screen() {
            screen.draw(&mut scene, elapsed);
        }
        self.switches.apply(&mut scene, elapsed);
        if let Some(mixer) = &mut self.mixer {
            mixer.follow(
                if painter.is_some() { scene.sounds() } else { &[] },
                painter.as_ref().and(scene.music()),
            );
        }
        let (Some(painter), began) = (painter, browser::now()) else { return };
        painter::paint(&painter, &scene);
        self.screen().into_iter().for_each(|screen| screen.painted(browser::now() - began));
    }

    /// The next samples, left and right by turns. Sounds are kept only from the first call on.
    pub fn mix(&mut self, rate_hz: u32, samples: &mut [f32]) {
        self.mixer.get_or_insert_with(|| Mixer::new(rate_hz)).fill(samples);
    }

    #[wasm_bindgen(getter)]
    pub fn muted(&self) -> bool {
        self.switches.muted
    }

    #[wasm_bindgen(setter)]
    pub fn set_muted(&mut self, muted: bool) {
        self.switches.muted = muted;
    }

    /// Whether the keys for fullscreen have been pressed since the last call.
    #[wasm_bindgen(js_name = takeFullscreenRequest)]
    pub fn take_fullscreen_request(&mut self) -> bool {
        std::mem::take(&mut self.switches.fullscreen)
    }
}

impl Host {
    /// With no `rules`, the highest.
    fn find(&self, name: &str, rules: Option<u32>) -> Result<&Entry, Invalid> {
        let Some(newest) = self.games.newest(name) else {
            let known = self.games.names().join(", ");
            let known = if known.is_empty() { "no game with a view" } else { &known };
            return Err(Invalid::new(format_args!(
                "the room plays {name}, and this page has {known}"
            )));
        };
        let (own, rules) = (newest.describe().rules, rules.unwrap_or(newest.describe().rules));
        self.games.get(name, rules).ok_or_else(|| {
            Invalid::new(format_args!(
                "the room plays {name} by rules {rules}, and this page has rules {own}"
            ))
        })
    }

    fn relay(&self, carrier: Option<&str>) -> Result<Address, Invalid> {
        match carrier {
            None => self.page.parse(),
            Some("webtransport") => self.page.parse().map(Address::datagrams_only),
            Some("websocket") => self.page.replacen("http", "ws", 1).parse(),
            Some(name) => Err(Invalid::new(format_args!(
                "there is no carrier named {name}: choose webtransport or websocket"
            ))),
        }
    }

    fn show(&mut self, next: Shown) {
        if let Shown::Room(mut player) = std::mem::replace(&mut self.shown, next) {
            player.connection.close();
            self.leaving.push((player.connection, browser::now() + GOODBYE_TIME));
        }
        self.input(Input::Using { device: self.device });
    }

    pub(crate) fn input(&mut self, input: Input) {
        self.device = match input {
            Input::Using { device } => device,
            Input::FingerDown { .. } => Device::Touch,
            Input::PointerDown { .. } => Device::Keyboard,
            _ => self.device,
        };
        let (shell, is_typing) = (self.shell(), self.wants_text());
        if !self.switches.input(input, shell, is_typing)
            && let Some(screen) = self.screen()
        {
            screen.input(input);
        }
    }

    fn shell(&mut self) -> Shell {
        self.screen().map_or(Shell::STANDARD, |screen| screen.shell())
    }

    fn screen(&mut self) -> Option<&mut dyn Screen> {
        match &mut self.shown {
            Shown::Nothing => None,
            Shown::Room(player) => Some(&mut **player),
            Shown::Log(screen) => Some(&mut **screen),
        }
    }

    fn player(&mut self) -> Option<&mut Box<Player>> {
        if let Shown::Room(player) = &mut self.shown { Some(player) } else { None }
    }
}
