//! How a game looks and is steered.

use std::borrow::Cow;

use tickwire_client::Sight;
use tickwire_sim::{Game, Order};

use crate::{
    Button, Camera, Device, Finger, Hint, Input, Key, Point, Rank, Rect, Scene, Stick, held::Held,
};

/// How a game looks and is steered, in every host: live, for a spectator, and in a replay.
///
/// A view is no part of the simulation. It is free to use floats and to keep what it likes.
///
/// ```
/// use tickwire_ui::{Colour, Controls, Frame, Hint, Input, Key, View};
/// # use tickwire_sim::{Game, Invalid, Step};
/// # #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// # struct Tally(u32);
/// # impl Game for Tally {
/// #     const NAME: &str = "tally";
/// #     type Settings = ();
/// #     type Command = u32;
/// #     type Assets = ();
/// #     type Effect = ();
/// #     fn new(_: &(), _: u64) -> Result<(Self, ()), Invalid> { Ok((Tally(0), ())) }
/// #     fn step(&mut self, _: &mut Step<Self>) {}
/// # }
///
/// #[derive(Default)]
/// struct Counter;
///
/// impl View<Tally> for Counter {
///     const KEYS: &[Hint] = &[Hint::new("↑", "add one")];
///
///     fn draw(&mut self, Frame { scene, sight, area, .. }: Frame<Tally>) {
///         scene.text(sight.predicted.after.0, area.centre(), 96.0, Colour::WHITE).centred();
///     }
///
///     fn input(&mut self, input: Input, controls: &mut Controls<Tally>) {
///         if input.pressed() == Some(Key::Up) {
///             controls.send(1);
///         }
///     }
/// }
/// ```
pub trait View<G: Game>: Default + 'static {
    /// The game's controls, for the help on screen.
    const KEYS: &[Hint] = &[];

    /// The devices that the view reads for itself. Without [`Device::Touch`], the first finger
    /// also works the pointer. Without [`Device::Gamepad`], the left stick also presses the arrows.
    const READS: &[Device] = &[];

    /// Draws one frame, over a dark background and under the shell's panels.
    fn draw(&mut self, frame: Frame<G>);

    /// Takes an input that the shell has no use for. Spectators' input comes here too.
    fn input(&mut self, _input: Input, _controls: &mut Controls<G>) {}

    /// Runs before each frame of live play, for what follows no single input, such as aiming.
    fn steer(&mut self, _controls: &mut Controls<G>) {}

    /// The players' standing, leader first. With `None` the shell shows no ranking.
    fn ranking(&self, _sight: &Sight<G>) -> Option<Vec<Rank>> {
        None
    }
}

/// What [`View::draw`] has to work with.
#[non_exhaustive]
pub struct Frame<'a, G: Game> {
    /// Where to draw. It is the whole window.
    pub scene: &'a mut Scene,
    /// What to draw.
    pub sight: &'a Sight<'a, G>,
    /// The part of the scene that no lasting panel covers. Fit a board into it; centre a camera
    /// on it and let the world run on under the panels.
    pub area: Rect,
    /// The time since the last frame.
    pub elapsed_s: f32,
    /// The sum of those times, for pulses and ripples. It wraps each hour, to stay precise.
    pub clock_s: f32,
    /// What the game has emitted since the last frame.
    pub effects: &'a [G::Effect],
    /// Whether this frame does not follow from the last, as after a seek in a replay. It is the
    /// time to drop trails and whatever else is being eased.
    pub jumped: bool,
    /// What the player used last. Draw controls on the screen for [`Device::Touch`].
    pub device: Device,
    /// The fingers on the screen, oldest first.
    pub fingers: &'a [Finger],
    /// For a world that is larger than the window.
    pub camera: Camera<'a>,
}

impl<'a, G: Game> Frame<'a, G> {
    /// Makes a frame by hand, to test a view: all of the scene is free, and no time has passed.
    pub fn new(scene: &'a mut Scene, sight: &'a Sight<'a, G>) -> Self {
        let area = scene.bounds();
        let camera = Camera { watch: None, seat: sight.seat, area, window: area, elapsed_s: 0.0 };
        Self {
            area,
            scene,
            sight,
            elapsed_s: 0.0,
            clock_s: 0.0,
            effects: &[],
            jumped: false,
            device: Device::Keyboard,
            fingers: &[],
            camera,
        }
    }
}

/// What [`View::input`] and [`View::steer`] have to work with.
pub struct Controls<'a, G: Game> {
    /// The game as the player sees it.
    pub sight: &'a Sight<'a, G>,
    pub(crate) held: Cow<'a, Held>,
    pub(crate) commands: &'a mut Vec<G::Command>,
    pub(crate) orders: Vec<Order>,
}

impl<'a, G: Game> Controls<'a, G> {
    /// Makes controls by hand, to test a view: nothing is held, and `commands` gets what is sent.
    pub fn new(sight: &'a Sight<'a, G>, commands: &'a mut Vec<G::Command>) -> Self {
        Self { sight, held: Cow::Owned(Held::default()), commands, orders: Vec::new() }
    }

    /// The same controls, holding whatever these inputs leave held: keys, buttons, fingers, the
    /// sticks and the pointer. For a test.
    #[must_use]
    pub fn holding(mut self, inputs: impl IntoIterator<Item = Input>) -> Self {
        inputs.into_iter().for_each(|input| _ = self.held.to_mut().follow(input));
        self
    }

    /// Sends a command to every client's game. Without a seat it goes nowhere.
    pub fn send(&mut self, command: G::Command) {
        self.commands.push(command);
    }

    /// Locks the seats, pauses or kicks. Unless the player owns the room, they are told so.
    pub fn order(&mut self, order: Order) {
        self.orders.push(order);
    }

    /// The orders given so far, for a test to look at.
    pub fn orders(&self) -> &[Order] {
        &self.orders
    }

    /// Whether `key` is down.
    pub fn is_held(&self, key: Key) -> bool {
        self.held.keys.contains(&key)
    }

    /// Whether the pointer's `button` is down.
    pub fn is_button_held(&self, button: Button) -> bool {
        self.held.buttons.contains(&button)
    }

    /// Which way a gamepad's stick leans, as on screen, with a length of up to 1. `None` at rest.
    pub fn stick(&self, stick: Stick) -> Option<Point> {
        Some(self.held.sticks[stick as usize]).filter(|&lean| lean != Point::ZERO)
    }

    /// The fingers on the screen, oldest first.
    pub fn fingers(&self) -> &[Finger] {
        &self.held.fingers
    }

    /// Where the pointer was last seen, in the scene's logical pixels.
    pub fn pointer(&self) -> Option<Point> {
        self.held.pointer
    }
}
