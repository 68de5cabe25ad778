//! How a game looks and is steered.

use tickwire_client::{History, Sight, Status};
use tickwire_sim::{Game, Plain};

use crate::{Camera, Controls, Device, Finger, Hint, Input, Rank, Rect, Scene, Shell};

const NO_HISTORY: &History = &History::new(0);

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
    /// What a player tries to do, in one line of up to about 45 characters.
    const GOAL: &str = "";
    /// The name of the scores in its [ranking](Self::ranking).
    const SCORE: &str = "Score";
    /// The game's controls, for the help on screen.
    const KEYS: &[Hint] = &[];

    /// The devices that the view reads for itself. Without [`Device::Touch`], the first finger
    /// also works the pointer. Without [`Device::Gamepad`], the left stick also presses the arrows.
    const READS: &[Device] = &[];

    /// The keys and parts that the game keeps of the shell.
    const SHELL: Shell = Shell::STANDARD;

    /// Draws one frame, over a dark background and under the shell's panels.
    fn draw(&mut self, frame: Frame<G>);

    /// Takes an input that the shell has no use for. Spectators' input comes here too.
    fn input(&mut self, _input: Input, _controls: &mut Controls<G>) {}

    /// Runs before each frame of live play, for what follows no single input, such as aiming.
    fn steer(&mut self, _controls: &mut Controls<G>) {}

    /// What a seated [local player](tickwire_client::Client::local) holds down, such as a set of
    /// [`Buttons`](tickwire_sim::Buttons). It is asked after each input, so no tap is missed, and
    /// sent as a command whenever it changes.
    fn held(&self, _controls: &Controls<G>, _local: u8) -> Option<G::Command> {
        None
    }

    /// The value that a local player brings to their `Join`.
    fn join_data(&self, _local: u8) -> Option<Plain> {
        None
    }

    /// Whether a field of the view's has the keyboard. It then gets [`Input::Text`], and every key
    /// but the shell's function keys.
    fn wants_text(&self) -> bool {
        false
    }

    /// The help on screen just now, for a game whose controls change.
    fn hints(&self, _sight: &Sight<G>) -> &'static [Hint] {
        Self::KEYS
    }

    /// The players' standing, leader first. With `None` the shell shows no ranking.
    fn ranking(&self, _sight: &Sight<G>) -> Option<Vec<Rank>> {
        None
    }

    /// The seated player's score. The shell keeps the highest on this device as their personal best.
    fn score(&self, _sight: &Sight<G>) -> Option<u32> {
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
    /// Earlier effects that came from a wrong guess, and have not happened.
    pub retracted: &'a [G::Effect],
    /// The latest confirmed states, in a game that [keeps any](Game::HISTORY_TICKS).
    pub history: &'a History,
    /// How the client stands with its room. In a replay it is `Live`.
    pub status: Status,
    /// Whether this is a replay, in which nobody can take a seat.
    pub is_replay: bool,
    /// Where the shell's card invites a spectator to join, while it does.
    pub banner: Option<Rect>,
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
            retracted: &[],
            history: NO_HISTORY,
            status: Status::Live,
            is_replay: false,
            banner: None,
            jumped: false,
            device: Device::Keyboard,
            fingers: &[],
            camera,
        }
    }
}
