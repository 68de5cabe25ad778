//! What each game brings: its art and its sounds.

use tickwire_games::ships::{Class, Ship, World};
use tickwire_ui::{Colour, Point, Rect, Scene, Shot, Sound};

use super::figure::Figure;
use super::hud::Hud;
use super::particles::{Particles, Puff};
use super::thumbs::Grip;
use super::trail::Trail;

/// Unless a method says otherwise, it draws in the world's units.
pub trait Theme: Default {
    /// As in "ada sank bo".
    const VERB: &str;
    const GRIP: Grip;

    /// Fills the window, in pixels.
    fn draw_backdrop(&mut self, scene: &mut Scene, setting: &Setting);
    /// What lies over wakes and under ships.
    fn draw_terrain(&self, scene: &mut Scene, setting: &Setting);
    /// The minimap's ground.
    fn draw_chart(&self, scene: &mut Scene, bounds: Rect);
    fn draw_trail(scene: &mut Scene, figure: &Figure, trail: &Trail);
    fn draw_ship(scene: &mut Scene, figure: &Figure, setting: &Setting);
    fn draw_shot(scene: &mut Scene, tracer: &Tracer);
    /// Offers the game's classes, in the units of `hud`. Returns where each went.
    fn draw_cards(_: &mut Scene, _: Hud, _: &[Class], _: Choice) -> Vec<(Class, Rect)> {
        Vec::new()
    }
    /// Emits what a ship gives off in one frame, such as the smoke of a damaged one.
    fn shed(figure: &Figure, particles: &mut Particles);
    fn burst(cue: Cue) -> Burst;
}

/// Who is choosing a class.
#[derive(Clone, Copy)]
pub enum Choice<'a> {
    /// Somebody who has yet to join, and so is in no danger. The shell's card is at `banner`.
    Newcomer {
        class: Class,
        banner: Rect,
    },
    Pilot(&'a Ship),
}

pub struct Setting<'a> {
    pub world: &'a World,
    pub bounds: Rect,
    pub shot: Shot,
    pub clock_s: f32,
}

/// A shot as one frame shows it.
#[derive(Clone, Copy, Debug)]
pub struct Tracer {
    pub at: Point,
    pub radians: f32,
    pub class: Class,
    pub colour: Colour,
    /// How far it has been seen to fly, which a tail must not exceed.
    pub flown: f32,
    /// How much of its flight is over, from 0 to 1.
    pub progress: f32,
}

/// Something to show and to play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    Fired(Class),
    /// A shot is seen to touch a ship. Only a `Hit` says that it did harm.
    Touched,
    Hit,
    Deflected,
    Destroyed,
    Spent,
    StruckLand,
    Arrived,
}

#[derive(Default)]
pub struct Burst {
    /// Under the ships.
    pub below: &'static [Puff],
    pub above: &'static [Puff],
    pub sounds: &'static [Sound],
}

/// A constant [`Burst`], whose lists can therefore call `const fn`s.
macro_rules! burst {
    ($($part:ident: $list:expr),* $(,)?) => {{
        #[allow(clippy::needless_update, reason = "only some bursts have every part")]
        Burst { $($part: const { &$list },)* ..Burst::default() }
    }};
}
pub(crate) use burst;
