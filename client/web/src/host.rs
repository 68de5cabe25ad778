//! All that the page's scripts call.

use std::time::Duration;

use tickwire_client::Status;
use tickwire_protocol::Time;
use tickwire_sim::{Invalid, Name};
use tickwire_ui::{Device, Input, Mixer, ReplayScreen, Scene, Screen, Switches};
use wasm_bindgen::JsError;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::games::OFFERED;
use crate::link::Route;
use crate::painter::{self, Painter};
use crate::player::{self, AnyPlayer, Plan};
use crate::{Games, browser, log};

/// How long a player who has left a room waits for the relay to hear the goodbye.
const GOODBYE_TIME: Duration = Duration::from_secs(1);

/// Shows a room or a log.
#[wasm_bindgen]
pub struct Host {
    games: Games,
    name: Name,
    shown: Shown,
    leaving: Vec<(Box<dyn AnyPlayer>, Time)>,
    /// Told to each new screen, which would otherwise take a phone for a desktop.
    device: Device,
    switches: Switches,
    mixer: Option<Mixer>,
    last_frame: Time,
}

enum Shown {
    Nothing,
    Room(Box<dyn AnyPlayer>),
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
}

/// Rooms and logs.
#[wasm_bindgen]
impl Host {
    #[wasm_bindgen(constructor)]
    pub fn new(name: &str) -> Result<Self, JsError> {
        Ok(Self {
            name: name.parse()?,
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
        self.games.names()
    }

    pub fn knows(&self, game: &str, rules: u32) -> bool {
        self.games.find(game, Some(rules)).is_ok()
    }

    pub fn enter(
        &mut self,
        room: &str,
        game: &str,
        rules: Option<u32>,
        secret: &[u8],
        password: Option<String>,
        carrier: Option<String>,
    ) -> Result<(), JsError> {
        let plan = Plan {
            room: room.parse()?,
            name: self.name.clone(),
            secret: secret.try_into().map_err(|_| Invalid::new("a secret has 16 bytes"))?,
            password: password.as_deref().map(str::parse).transpose()?,
            route: Route::named(carrier.as_deref())?,
        };
        let player = self.games.find(game, rules)?(plan)?;
        self.show(Shown::Room(player));
        Ok(())
    }

    /// If the log cannot be played, what was shown goes on.
    pub fn replay(&mut self, log: Vec<u8>) -> Result<(), JsError> {
        let screen = log::open(log, &self.games.views)?;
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
            player.rename(self.name.clone());
        }
        Ok(())
    }

    pub fn stand(&mut self) {
        self.player().into_iter().for_each(|player| player.stand());
        self.input(Input::Using { device: self.device });
    }

    #[wasm_bindgen(js_name = isSeated)]
    pub fn is_seated(&mut self) -> bool {
        self.player().is_some_and(|player| player.account().seat.is_some())
    }

    #[wasm_bindgen(js_name = wantsQuit)]
    pub fn wants_quit(&mut self) -> bool {
        self.screen().is_some_and(|screen| screen.wants_quit())
    }

    #[wasm_bindgen(js_name = takeMenuRequest)]
    pub fn take_menu_request(&mut self) -> bool {
        self.player().is_some_and(|player| player.take_menu_request())
    }

    /// The text of a desync's report.
    #[wasm_bindgen(js_name = takeReport)]
    pub fn take_report(&mut self) -> Option<String> {
        self.player()?.take_report()
    }

    pub fn failure(&mut self) -> Option<Failure> {
        let Status::Failed(failure) = self.player()?.status() else { return None };
        let needs_password = matches!(failure, tickwire_client::Failure::Password { .. });
        Some(Failure {
            cause: failure.to_string(),
            is_passing: player::is_passing(&failure),
            needs_password,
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
        self.leaving.retain_mut(|(player, deadline)| {
            player.update();
            now < *deadline && !matches!(player.status(), Status::Left | Status::Failed(_))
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
    fn show(&mut self, next: Shown) {
        if let Shown::Room(mut player) = std::mem::replace(&mut self.shown, next) {
            player.quit();
            self.leaving.push((player, browser::now() + GOODBYE_TIME));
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

    fn player(&mut self) -> Option<&mut Box<dyn AnyPlayer>> {
        if let Shown::Room(player) = &mut self.shown { Some(player) } else { None }
    }
}
