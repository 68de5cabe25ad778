//! A person at a window.

use std::cell::RefCell;
use std::time::Duration;

use anyhow::Result;
use tickwire_ui::{Input, PlayScreen, Scene, Screen, Switches};

use crate::interrupt;
use crate::participant::Participant;
use crate::preferences::Preferences;

pub struct Player {
    pub participant: Participant,
    pub screen: PlayScreen,
}

impl Screen for Player {
    fn input(&mut self, input: Input) {
        self.screen.input(&mut self.participant.connection, input);
    }

    fn draw(&mut self, scene: &mut Scene, elapsed: Duration) {
        self.participant.update().iter().for_each(|notice| self.screen.notice(notice));
        self.screen.draw(&mut self.participant.connection, scene, elapsed);
        self.participant.connection.flush();
    }

    fn title(&self) -> String {
        self.screen.title(&self.participant.connection)
    }

    fn wants_quit(&self) -> bool {
        self.screen.wants_quit()
    }
}

/// Somewhere to open a window.
pub struct Display {
    /// Shared by the keys that work on every screen and by the menu.
    pub switches: RefCell<Switches>,
    #[cfg(feature = "sdl")]
    desktop: tickwire_sdl::Desktop,
}

#[cfg(feature = "sdl")]
impl Display {
    pub fn open() -> Result<Self> {
        Ok(Self { desktop: tickwire_sdl::Desktop::open()?, switches: RefCell::default() })
    }

    /// Shows `screen` until it, its user or a signal says to stop.
    pub fn show(&self, screen: &mut dyn Screen) -> Result<()> {
        Ok(self.desktop.run(&mut Framed::new(screen, &self.switches))?)
    }
}

#[cfg(not(feature = "sdl"))]
impl Display {
    pub fn open() -> Result<Self> {
        anyhow::bail!("this program was built without the `sdl` feature, so it has no windows")
    }

    pub fn show(&self, screen: &mut dyn Screen) -> Result<()> {
        Framed::new(screen, &self.switches);
        Self::open().map(drop)
    }
}

/// What every window has, whatever it shows: mute, fullscreen, and an end on Ctrl-C.
struct Framed<'a> {
    screen: &'a mut dyn Screen,
    switches: &'a RefCell<Switches>,
}

impl<'a> Framed<'a> {
    fn new(screen: &'a mut dyn Screen, switches: &'a RefCell<Switches>) -> Self {
        switches.borrow_mut().muted = Preferences::load().muted;
        Self { screen, switches }
    }
}

impl Screen for Framed<'_> {
    fn input(&mut self, input: Input) {
        let was_muted = self.switches.borrow().muted;
        if !self.switches.borrow_mut().input(input, self.screen.wants_text()) {
            self.screen.input(input);
        }
        if self.switches.borrow().muted != was_muted {
            Preferences::change(|preferences| preferences.muted = !was_muted);
        }
    }

    fn draw(&mut self, scene: &mut Scene, elapsed: Duration) {
        self.screen.draw(scene, elapsed);
        self.switches.borrow_mut().apply(scene, elapsed);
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
