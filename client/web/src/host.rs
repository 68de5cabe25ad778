//! All that the page's scripts call.

use std::cell::RefCell;
use std::time::Duration;

use tickwire_client::{Address, Connection, Options, Status};
use tickwire_protocol::{Header, RelayKey, Time};
use tickwire_replay::{Entry, Games};
use tickwire_sim::{Invalid, Name, Plain};
use tickwire_ui::{Device, Input, Lobby, Mixer, ReplayScreen, Scene, Screen, Switches};
use wasm_bindgen::JsError;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::painter::{self, Painter};
use crate::player::Player;
use crate::{browser, log};

/// How long a player who has left a room waits for the relay to hear the goodbye.
const GOODBYE_TIME: Duration = Duration::from_secs(1);

thread_local! {
    /// Carries the games from `main`, which runs as the wasm loads, to the page's host.
    static OFFERED: RefCell<Games> = RefCell::default();
}

/// Hands `games`, each with its view, to the page, which runs them once `main` has returned.
pub fn offer(games: Games) {
    std::panic::set_hook(Box::new(|panic| browser::show_crash(&panic.to_string())));
    OFFERED.set(games);
}

/// Shows a room or a log.
#[wasm_bindgen]
pub struct Host {
    games: Games,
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
    #[wasm_bindgen(readonly, js_name = isPassing)]
    pub is_passing: bool,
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
        Ok(Self {
            secrets: (secret, former_secret.try_into().ok()),
            name: name.parse()?,
            page,
            lobby: Lobby::default(),
            games: OFFERED.take(),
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

    pub fn knows(&self, game: &str, rules: u32) -> bool {
        self.games.get(game, rules).is_some()
    }

    /// Takes the answer to `/rooms`, and gives the rooms in order, as JSON.
    #[wasm_bindgen(js_name = listRooms)]
    pub fn list_rooms(&mut self, answer: &str) -> Result<String, JsError> {
        self.lobby = Lobby::parse(answer.as_bytes())?;
        Ok(serde_json::to_string(self.lobby.rooms())?)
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

    pub fn enter(
        &mut self,
        room: &str,
        game: &str,
        rules: Option<u32>,
        password: Option<String>,
        link: &str,
        carrier: Option<String>,
    ) -> Result<(), JsError> {
        let (room, entry) = (room.parse()?, self.find(game, rules)?);
        let seed = (browser::random() * f64::from(u32::MAX)) as u64;
        let mut header = Header::for_dyn_game(&**entry.game(), &Plain::default(), seed)?;
        header.room = room;
        let mut options = Options::new(header, self.secrets.0);
        options.former_secret = self.secrets.1;
        options.relay_key = RelayKey::in_link(link)?;
        options.password = password.as_deref().map(str::parse).transpose()?;
        let player =
            Player::new(entry, self.relay(carrier.as_deref())?, options, self.name.clone())?;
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
            player.screen.rename(self.name.clone());
        }
        Ok(())
    }

    pub fn stand(&mut self) {
        let name = self.name.clone();
        self.player().into_iter().for_each(|player| player.stand(name.clone()));
        self.input(Input::Using { device: self.device });
    }

    #[wasm_bindgen(js_name = isSeated)]
    pub fn is_seated(&mut self) -> bool {
        self.player().is_some_and(|player| player.connection.seat().is_some())
    }

    #[wasm_bindgen(js_name = wantsQuit)]
    pub fn wants_quit(&mut self) -> bool {
        self.screen().is_some_and(|screen| screen.wants_quit())
    }

    #[wasm_bindgen(js_name = takeMenuRequest)]
    pub fn take_menu_request(&mut self) -> bool {
        self.player().is_some_and(|player| player.screen.take_menu_request())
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
            is_passing: matches!(failure, Unreachable(_) | Lost(_)),
            needs_password: matches!(failure, Password { .. }),
            has_stopped: matches!(failure, Crashed(_)),
        })
    }

    pub fn title(&mut self) -> Option<String> {
        Some(self.screen()?.title())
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
        let mut scene = Scene::new((width, height));
        if let Some(screen) = self.screen() {
            screen.draw(&mut scene, elapsed);
        }
        self.switches.apply(&mut scene, elapsed);
        let Some(painter) = painter else { return };
        painter::paint(&painter, &scene);
        if let Some(mixer) = &mut self.mixer {
            scene.sounds().iter().for_each(|&sound| mixer.play(sound));
        }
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
        if !self.switches.input(input, false)
            && let Some(screen) = self.screen()
        {
            screen.input(input);
        }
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
