//! A game that is a table of callbacks.

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use tickwire::dynamic::{Description, DynGame, DynSimulation, DynState, DynStep};
use tickwire::{Invalid, Plain, Rng, Seat, StateBytes};
use tickwire_protocol::unwind;

use crate::boundary::{is_null, required_text, returned, text};
use crate::{TwStep, TwValue};

/// A game. Zero gives each number its default, and only `name`, `state_size`, `step` and `fields` are
/// required. The tools may call back from several threads, each with states of its own.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TwGame {
    /// 1 to 32 of A-Z a-z 0-9 - _.
    pub name: *const c_char,
    /// Its settings with their defaults, as a JSON object.
    pub settings: *const c_char,
    /// Raise this whenever the same stream would give another state. The default is 1.
    pub rules: u32,
    /// How long a player who has lost their link keeps the seat. The default is 5,000.
    pub grace_ms: u32,
    /// Up to 65,536. The default is 1,024.
    pub max_command_bytes: u32,
    /// Ticks a second. The default is 30.
    pub rate: u16,
    /// How many can play at once. The default is 8.
    pub seats: u8,
    /// Ticks by which commands are held back.
    pub input_delay: u8,
    /// How late a command can arrive, up to 100, and still run in its own tick.
    pub slack_ms: u8,
    /// Whether the longest seated player can give orders.
    pub has_owner: bool,
    /// Whether to show only what the relay has confirmed.
    pub no_prediction: bool,
    /// Whether to do without chat.
    pub no_chat: bool,
    /// The library owns each state's memory, which starts as zeros and is aligned to 16 bytes.
    pub state_size: usize,
    /// Is passed to each callback.
    pub user: *mut c_void,
    /// Makes tick 0, or says what is wrong with the settings.
    pub create: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            state: *mut c_void,
            settings: *mut TwValue,
            seed: u64,
        ) -> *const c_char,
    >,
    /// Advances the state by one tick. An error is a crash, which the room survives.
    pub step: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            state: *mut c_void,
            step: *const TwStep,
        ) -> *const c_char,
    >,
    /// Visits every field that a step reads, to save a state or to load one into zeros. Another
    /// client may have forged it, so return an error for one that a step could not cope with.
    pub fields: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            state: *mut c_void,
            value: *mut TwValue,
        ) -> *const c_char,
    >,
    /// Writes how the match has ended, if it has.
    pub outcome: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            state: *const c_void,
            value: *mut TwValue,
        ) -> *const c_char,
    >,
    /// Writes a bot's command, if it has one just now. `check` needs it.
    pub bot: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            state: *const c_void,
            seat: u8,
            rng: *mut u64,
            command: *mut TwValue,
        ) -> *const c_char,
    >,
    /// Copies a state that owns memory into zeros. Without it, that is saved and loaded instead.
    pub copy: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            to: *mut c_void,
            from: *const c_void,
        ) -> *const c_char,
    >,
    /// Frees what a state owns. It can be all zeros, or half made. Without this and `copy`, a
    /// state is copied byte by byte.
    pub drop: Option<unsafe extern "C" fn(user: *mut c_void, state: *mut c_void)>,
}

#[derive(Clone)]
pub(crate) struct Foreign(Arc<Table>);

struct Table {
    game: TwGame,
    description: Description,
    settings: Plain,
}

// SAFETY: the strings have been copied, and the header tells callers about threads.
unsafe impl Send for Table {}
// SAFETY: as for `Send`.
unsafe impl Sync for Table {}

pub(crate) struct State {
    table: Arc<Table>,
    /// From `Box::into_raw`, since C writes through pointers that it is given for a shared state.
    memory: *mut [Aligned],
    /// Why it could not be cloned, which its next use reports.
    flaw: Option<Invalid>,
}

#[repr(align(16))]
#[derive(Clone, Copy)]
struct Aligned(#[expect(dead_code, reason = "only C reads it")] [u8; 16]);

impl Foreign {
    pub unsafe fn new(game: *const TwGame) -> Result<Self, Invalid> {
        let game = *unsafe { game.as_ref() }.ok_or_else(|| is_null("the game"))?;
        if game.step.is_none() || game.fields.is_none() || !(1..=1 << 30).contains(&game.state_size)
        {
            return Err(Invalid::new(
                "a game needs `step`, `fields`, and a `state_size` from 1 byte to 1 GiB",
            ));
        }
        fn or<T: Default + PartialEq>(given: T, default: T) -> T {
            if given == T::default() { default } else { given }
        }
        let mut it = Description::new(unsafe { required_text(game.name, "the game's name") }?);
        (it.rules, it.rate, it.seats) =
            (or(game.rules, it.rules), or(game.rate, it.rate), or(game.seats, it.seats));
        (it.grace_ms, it.has_owner) = (or(game.grace_ms, it.grace_ms), game.has_owner);
        it.max_command_bytes = or(game.max_command_bytes as usize, it.max_command_bytes);
        (it.input_delay, it.slack_ms) = (game.input_delay, game.slack_ms);
        (it.predict, it.chat) = (!game.no_prediction, !game.no_chat);
        let settings = unsafe { read_settings(game.settings) }?.unwrap_or_default();
        Ok(Self(Arc::new(Table { game, description: it, settings })))
    }

    pub fn think(state: &DynSimulation, seat: Seat, rng: &mut Rng) -> Result<Vec<Plain>, Invalid> {
        let state = state.state::<State>().expect("a bot is given with its game");
        let (TwGame { bot, user, .. }, mut command) = (state.sound()?, TwValue::writing());
        let Some(bot) = bot else { return Ok(Vec::new()) };
        let mut bits = Rng::new(rng.next_u64()).to_bits();
        unsafe { returned(bot(*user, state.pointer(), seat.0, &raw mut bits, &raw mut command)) }?;
        Ok(command.take_plain()?.into_iter().collect())
    }
}

pub(crate) unsafe fn read_settings(json: *const c_char) -> Result<Option<Plain>, Invalid> {
    let settings = unsafe { text(json) }?.map(serde_json::from_str).transpose();
    settings.map_err(|why| {
        Invalid::new(format_args!("the settings are no JSON of plain values: {why}"))
    })
}

impl DynGame for Foreign {
    fn describe(&self) -> &Description {
        &self.0.description
    }

    fn full_settings(&self, given: &Plain) -> Result<Plain, Invalid> {
        tickwire_binding::complete_settings(&self.0.settings, given)
    }

    fn create(&self, settings: &Plain, seed: u64) -> Result<DynSimulation, Invalid> {
        let (state, mut settings) =
            (State::zeroed(&self.0), TwValue::of(&self.full_settings(settings)?));
        if let TwGame { create: Some(create), user, .. } = self.0.game {
            unsafe { returned(create(user, state.pointer(), &raw mut settings, seed)) }?;
        }
        settings.finish().map_err(|why| Invalid::new(format_args!("setting {why}")))?;
        Ok(DynSimulation::new(self.describe(), state))
    }
}

impl State {
    fn zeroed(table: &Arc<Table>) -> Self {
        let memory = vec![Aligned([0; 16]); table.game.state_size.div_ceil(size_of::<Aligned>())];
        Self { table: table.clone(), memory: Box::into_raw(memory.into()), flaw: None }
    }

    pub fn pointer(&self) -> *mut c_void {
        self.memory.cast()
    }

    fn sound(&self) -> Result<&TwGame, Invalid> {
        self.flaw.clone().map_or(Ok(&self.table.game), Err)
    }

    fn visit(&self, mut value: TwValue) -> Result<Option<Vec<u8>>, Invalid> {
        let game = self.sound()?;
        let fields = game.fields.expect("the game was checked");
        let verdict = unsafe { returned(fields(game.user, self.pointer(), &raw mut value)) };
        // A field that failed comes first. A callback that gave up has left its structs open.
        if !value.has_failed() {
            verdict?;
        }
        value.finish()
    }

    fn copy_from(&mut self, other: &Self) -> Result<(), Invalid> {
        match *other.sound()? {
            TwGame { copy: Some(copy), user, .. } => unsafe {
                returned(copy(user, self.pointer(), other.pointer()))
            },
            TwGame { drop: Some(_), .. } => {
                self.visit(TwValue::reading(other.save()?.as_bytes())?).map(drop)
            }
            TwGame { state_size, .. } => {
                unsafe { self.pointer().copy_from(other.pointer(), state_size) };
                Ok(())
            }
        }
    }

    fn try_outcome(&self) -> Result<Option<Plain>, Invalid> {
        let (game, mut value) = (self.sound()?, TwValue::writing());
        let Some(outcome) = game.outcome else { return Ok(None) };
        unsafe { returned(outcome(game.user, self.pointer(), &raw mut value)) }?;
        value.take_plain()
    }
}

impl DynState for State {
    fn step(&mut self, step: &mut DynStep) -> Result<(), Invalid> {
        let stepped = self.sound().and_then(|game| {
            let call = game.step.expect("the game was checked");
            crate::step::lend(step, game.has_owner, |step| unsafe {
                returned(call(game.user, self.pointer(), step))
            })
        });
        stepped.or_else(|why| unwind::crash(why))
    }

    fn save(&self) -> Result<StateBytes, Invalid> {
        let bytes =
            self.visit(TwValue::writing()).and_then(|it| it.ok_or(Invalid::new("it has no field")));
        bytes
            .map_err(|why| Invalid::new(format_args!("the state cannot be saved: {why}")))?
            .try_into()
    }

    fn load(&mut self, bytes: &StateBytes) -> Result<(), Invalid> {
        let state = Self::zeroed(&self.table);
        let loaded = TwValue::reading(bytes.as_bytes()).and_then(|value| state.visit(value));
        loaded.map_err(|why| Invalid::new(format_args!("the state does not load: {why}")))?;
        *self = state;
        Ok(())
    }

    fn outcome(&self) -> Option<Plain> {
        self.try_outcome().unwrap_or_else(|why| unwind::crash(why))
    }
}

impl Clone for State {
    fn clone(&self) -> Self {
        let mut state = Self::zeroed(&self.table);
        state.flaw = state.copy_from(self).err();
        state
    }
}

impl Drop for State {
    fn drop(&mut self) {
        if let TwGame { drop: Some(drop), user, .. } = self.table.game {
            unsafe { drop(user, self.pointer()) };
        }
        // SAFETY: it came from `Box::into_raw` in `zeroed`.
        drop(unsafe { Box::from_raw(self.memory) });
    }
}
