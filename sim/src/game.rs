//! The trait that a game implements.

use std::fmt;

use serde::{Serialize, de::DeserializeOwned};

use crate::{Event, Plain, Player, Seat, Tick};

/// The whole state of a match, and the rules that advance it.
///
/// Every client runs [`step`](Game::step) on the same events and must reach the same state. So
/// a game uses no floats, clocks, globals or hash-ordered collections, and serializes everything
/// that a later step depends on.
///
/// ```
/// use serde::{Deserialize, Serialize};
/// use tickwire_sim::{Event, Game, Invalid, Step};
///
/// #[derive(Clone, Serialize, Deserialize)]
/// struct Tally(u32);
///
/// impl Game for Tally {
///     const NAME: &str = "tally";
///     type Settings = ();
///     type Command = u32;
///     type Assets = ();
///     type Effect = ();
///
///     fn new(_: &(), _seed: u64) -> Result<(Self, ()), Invalid> {
///         Ok((Tally(0), ()))
///     }
///
///     fn step(&mut self, step: &mut Step<Self>) {
///         for event in step.events() {
///             if let Event::Do { command, .. } = event {
///                 self.0 = self.0.saturating_add(*command);
///             }
///         }
///     }
/// }
/// ```
pub trait Game: Clone + Serialize + DeserializeOwned + 'static {
    /// Names the game on the command line and in logs: 1 to 32 of `A-Z a-z 0-9 - _`.
    const NAME: &str;
    /// Raise this whenever the same stream would give another state.
    const RULES: u32 = 1;
    /// Ticks a second, unless the room says otherwise.
    const RATE: u16 = 30;
    /// How many can play at once. Others can watch.
    const SEATS: u8 = 8;
    /// How long a player who has lost their link keeps the seat.
    const GRACE_MS: u32 = 5_000;
    /// Whether clients run ahead with their own player's commands, so that those show at once.
    /// Turn it off if a step is too costly to run several times, or a wrong guess must never show.
    const PREDICT: bool = true;
    /// Ticks by which commands are held back, unless a player says otherwise. Each is one tick
    /// less to predict, and so to correct.
    const INPUT_DELAY: u8 = 0;
    /// How late a command can arrive, up to 100 ms, and still run in the tick in which it was made.
    ///
    /// Above 0 the relay also passes each command on ahead of its tick, so that rivals are
    /// predicted too. That suits a fighting game. It costs bandwidth, and more steps in a rollback.
    const SLACK_MS: u8 = 0;
    /// How many of the latest confirmed states a view can look back on, as for a kill cam. Above 0
    /// the state is cloned in every tick.
    const HISTORY_TICKS: u16 = 0;
    /// Whether the longest seated player owns the room, and can give [`Order`](crate::Order)s.
    /// That suits a game with matches. In an endless one it would only be a way to spoil play.
    const HAS_OWNER: bool = false;
    /// The most bytes of MessagePack in one command, up to 64 KiB. A seat's allowance grows with it.
    const MAX_COMMAND_BYTES: usize = 1 << 10;
    /// Whether players and spectators can chat. A relay's operator can turn that off too.
    const CHAT: bool = true;

    /// What a room is created with: a struct of plain values, or `()`.
    #[doc(alias = "RuntimeConfig")]
    type Settings: Default + Serialize + DeserializeOwned;
    /// What a player can do. Any value of this type can arrive, at any tick.
    #[doc(alias = "Input")]
    type Command: Serialize + DeserializeOwned;
    /// What never changes during a match, such as a map. It is shared, and in no snapshot.
    type Assets: Serialize;
    /// Something for the view to show once, such as a sound or a flash.
    #[doc(alias = "Event")]
    type Effect: Clone + PartialEq;

    /// Makes the state of tick 0, or says what is wrong with the settings.
    fn new(settings: &Self::Settings, seed: u64) -> Result<(Self, Self::Assets), Invalid>;

    /// The same in a room that has a map: a file in any format, which every client is sent. What
    /// is made from it belongs in the assets, so that no snapshot holds it. `new` must work too,
    /// since a client that has yet to be sent the map begins with that.
    fn from_map(
        _settings: &Self::Settings,
        _seed: u64,
        _map: &[u8],
    ) -> Result<(Self, Self::Assets), Invalid> {
        Err(Invalid::new(format_args!("{} takes no map", Self::NAME)))
    }

    /// Advances the state by one tick.
    fn step(&mut self, step: &mut Step<Self>);

    /// How the match has ended, once it has: a plain value of up to 4 KiB, such as `{"winner":0}`.
    ///
    /// Each tick in which this becomes `Some`, or another value, has a *result*. The room votes on
    /// that, logs it and tells the studio's backend. Go back to `None` for a rematch.
    fn outcome(&self) -> Option<Plain> {
        None
    }

    /// Refuses a state that would make a step or a view panic.
    ///
    /// It runs on every snapshot loaded, since another client may have forged it.
    fn validate(&self, _assets: &Self::Assets) -> Result<(), Invalid> {
        Ok(())
    }
}

/// What [`Game::step`] has to work with.
pub struct Step<'a, G: Game> {
    tick: Tick,
    events: &'a [Event<G::Command>],
    assets: &'a G::Assets,
    effects: &'a mut Vec<G::Effect>,
    players: &'a [Player],
    rate: u16,
    /// Which of the effects are a player's own doing.
    pub(crate) causes: Vec<(usize, Seat)>,
}

impl<'a, G: Game> Step<'a, G> {
    /// Makes a step by hand, to test a game's rules without the engine. It has no players, and the
    /// game's usual rate.
    pub fn new(
        tick: Tick,
        events: &'a [Event<G::Command>],
        assets: &'a G::Assets,
        effects: &'a mut Vec<G::Effect>,
    ) -> Self {
        Self { tick, events, assets, effects, players: &[], rate: G::RATE, causes: Vec::new() }
    }

    /// The same step in a room with these players and this rate.
    #[must_use]
    pub fn in_room(self, players: &'a [Player], rate: u16) -> Self {
        Self { players, rate, ..self }
    }

    /// The tick that this step produces. The first is 1.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// What happened in this tick, in the relay's order.
    ///
    /// A `Join` names a free seat below [`Game::SEATS`]; every other event names a taken one.
    pub fn events(&self) -> &'a [Event<G::Command>] {
        self.events
    }

    /// Who is seated once this tick's events have happened, longest seated first.
    pub fn players(&self) -> &'a [Player] {
        self.players
    }

    /// Which of those is in `seat`.
    pub fn player(&self, seat: Seat) -> Option<&'a Player> {
        self.players.iter().find(|player| player.seat == seat)
    }

    /// The seat of the room's owner, in a game that [has one](Game::HAS_OWNER).
    pub fn owner(&self) -> Option<Seat> {
        self.players.first().filter(|_| G::HAS_OWNER).map(|player| player.seat)
    }

    /// The ticks a second that the room was started with, which need not be [`Game::RATE`].
    pub fn rate(&self) -> u16 {
        self.rate
    }

    /// The assets that [`Game::new`] made.
    pub fn assets(&self) -> &'a G::Assets {
        self.assets
    }

    /// Hands the view an effect, once, when this tick is confirmed.
    pub fn emit(&mut self, effect: G::Effect) {
        self.effects.push(effect);
    }

    /// Hands the view an effect of a player's own doing, such as their shot. That player gets it as
    /// soon as it is predicted, and everybody else when it is confirmed. With
    /// [slack](Game::SLACK_MS) every player predicts it.
    ///
    /// It is not repeated when a correction moves it to another tick or changes its fields, as
    /// long as it stays the same variant of an enum. If the guess was wrong, the view is later told
    /// that the effect is retracted.
    pub fn emit_for(&mut self, seat: Seat, effect: G::Effect) {
        self.causes.push((self.effects.len(), seat));
        self.emit(effect);
    }
}

/// Why some settings, a name, a command or a snapshot cannot be used, in words for a person.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalid(String);

impl Invalid {
    /// The message of a panic that has been caught.
    pub fn of_panic(payload: &(dyn std::any::Any + Send)) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        Self::new(text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("it gave no message"))
    }

    /// Wraps a reason, such as "width must be from 3 to 255, not 2".
    pub fn new(reason: impl fmt::Display) -> Self {
        // Reasons quote what came from the network or a file, and end up in terminals.
        let mut text = String::new();
        for character in reason.to_string().chars() {
            if character.is_control() {
                text.extend(character.escape_default());
            } else {
                text.push(character);
            }
        }
        Self(text)
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Invalid {}
