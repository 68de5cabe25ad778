//! A person at a window.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use anyhow::Result;
use tickwire_ui::{Image, Input, PlayScreen, Scene, Screen, Shell, Switches};

use crate::interrupt;
use crate::participant::Participant;
use crate::preferences::Preferences;

pub struct Player {
    pub participant: Participant,
    pub screen: PlayScreen,
    /// How long the last scene took to compose.
    pub scene_time: Duration,
}

impl Screen for Player {
    fn input(&mut self, input: Input) {
        self.screen.input(&mut self.participant.connection, input);
    }

    fn draw(&mut self, scene: &mut Scene, elapsed: Duration) {
        self.participant.update().iter().for_each(|notice| self.screen.notice(notice));
        let began = Instant::now();
        self.screen.draw(&mut self.participant.connection, scene, elapsed);
        self.scene_time = began.elapsed();
        self.participant.connection.flush();
    }

    fn title(&self) -> String {
        self.screen.title(&self.participant.connection)
    }

    fn wants_quit(&self) -> bool {
        self.screen.wants_quit()
    }

    fn painted(&mut self, time: Duration) {
        self.screen.note_drawing(self.scene_time + time);
    }
}

/// Shows a screen until it, its user or a signal says to stop. The switches are shared by the keys
/// that work on every screen and by the menu.
pub type Show<'a> = Box<dyn FnOnce(&mut dyn Screen, &RefCell<Switches>) + 'a>;

/// Somewhere to open a window.
pub struct Display {
    #[cfg(feature = "sdl")]
    desktop: tickwire_sdl::Desktop,
}

#[cfg(feature = "sdl")]
impl Display {
    pub fn open() -> Result<Self> {
        Ok(Self { desktop: tickwire_sdl::Desktop::open()? })
    }

    /// For a screen that can stand still while its window is dragged.
    pub fn show(mut self, icon: Image, screen: &mut dyn Screen) -> Result<()> {
        self.desktop.icon = icon;
        Ok(self.desktop.run(&mut Framed::new(screen, &RefCell::default()))?)
    }

    /// For one that cannot. `program` runs on another thread.
    pub fn host<T: Send>(
        mut self,
        icon: Image,
        program: impl FnOnce(Show) -> T + Send,
    ) -> Result<T> {
        self.desktop.icon = icon;
        Ok(self.desktop.host(|window| {
            program(Box::new(|screen, switches| window.show(&mut Framed::new(screen, switches))))
        })?)
    }
}

#[cfg(not(feature = "sdl"))]
impl Display {
    pub fn open() -> Result<Self> {
        anyhow::bail!("this program was built without the `sdl` feature, so it has no windows")
    }

    pub fn show(self, _: Image, screen: &mut dyn Screen) -> Result<()> {
        Framed::new(screen, &RefCell::default());
        Self::open().map(drop)
    }

    pub fn host<T>(self, _: Image, _: impl FnOnce(Show) -> T) -> Result<T> {
        Self::open().map(|_| unreachable!("there is no display"))
    }
}

/// What every window has, whatever it shows: mute, fullscreen, and an end on Ctrl-C.
struct Framed<'a> {
    screen: &'a mut dyn Screen,
    switches: &'a RefCell<Switches>,
    /// As the preferences have it.
    muted: bool,
}

impl<'a> Framed<'a> {
    fn new(screen: &'a mut dyn Screen, switches: &'a RefCell<Switches>) -> Self {
        let muted = Preferences::load().muted;
        switches.borrow_mut().muted = muted;
        Self { screen, switches, muted }
    }

    fn keep_mute(&mut self) {
        let muted = self.switches.borrow().muted;
        if std::mem::replace(&mut self.muted, muted) != muted {
            Preferences::change(|preferences| preferences.muted = muted);
        }
    }
}

impl Screen for Framed<'_> {
    fn input(&mut self, input: Input) {
        if !self.switches.borrow_mut().input(input, self.screen.shell(), self.screen.wants_text()) {
            self.screen.input(input);
        }
        self.keep_mute();
    }

    fn draw(&mut self, scene: &mut Scene, elapsed: Duration) {
        self.screen.draw(scene, elapsed);
        self.switches.borrow_mut().apply(scene, elapsed);
        self.keep_mute();
    }

    fn shell(&self) -> Shell {
        self.screen.shell()
    }

    fn painted(&mut self, time: Duration) {
        self.screen.painted(time);
    }

    fn title(&self) -> String {
        self.screen.title()
    }

    fn wants_quit(&self) -> bool {
        self.screen.wants_quit() || interrupt::requested()
    }

    fn wants_text(&self) -> bool {
        self.screen.wants_text()
    }

    fn wants_fullscreen(&self) -> bool {
        self.switches.borrow().fullscreen
    }
}
