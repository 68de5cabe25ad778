//! A person at a window.

use std::time::Duration;

use anyhow::Result;
use tickwire_sim::Game;
use tickwire_ui::{Input, PlayScreen, Scene, Screen, View};

use crate::interrupt;
use crate::participant::{Participant, Plan, Summary};

pub type NewPlayer = fn(Plan) -> Result<Box<dyn AnyPlayer>>;

/// The screen of a player of any game.
pub trait AnyPlayer: Screen {
    fn finish(self: Box<Self>) -> Result<Summary>;
}

pub fn new_player<G: Game, V: View<G>>(plan: Plan) -> Result<Box<dyn AnyPlayer>> {
    let screen = PlayScreen::<G, V>::new(plan.name.clone());
    Ok(Box::new(Player { participant: Participant::connect(plan)?, screen }))
}

struct Player<G: Game, V> {
    participant: Participant<G>,
    screen: PlayScreen<G, V>,
}

impl<G: Game, V: View<G>> Screen for Player<G, V> {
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
        // Who never got in is still at the terminal, and is better told there.
        let failed = self.participant.failure().is_some();
        self.screen.wants_quit() || (failed && !self.participant.has_joined())
    }
}

impl<G: Game, V: View<G>> AnyPlayer for Player<G, V> {
    fn finish(self: Box<Self>) -> Result<Summary> {
        self.participant.finish()
    }
}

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

    /// Shows `screen` until it, its user or a signal says to stop.
    pub fn show(&self, screen: &mut dyn Screen) -> Result<()> {
        Ok(self.desktop.run(&mut Interruptible(screen))?)
    }
}

#[cfg(not(feature = "sdl"))]
impl Display {
    pub fn open() -> Result<Self> {
        anyhow::bail!("this program was built without the `sdl` feature, so it has no windows")
    }

    pub fn show(&self, screen: &mut dyn Screen) -> Result<()> {
        let Interruptible(_) = Interruptible(screen);
        Self::open().map(drop)
    }
}

struct Interruptible<'a>(&'a mut dyn Screen);

impl Screen for Interruptible<'_> {
    fn input(&mut self, input: Input) {
        self.0.input(input);
    }

    fn draw(&mut self, scene: &mut Scene, elapsed: Duration) {
        self.0.draw(scene, elapsed);
    }

    fn title(&self) -> String {
        self.0.title()
    }

    fn wants_quit(&self) -> bool {
        self.0.wants_quit() || interrupt::requested()
    }
}
