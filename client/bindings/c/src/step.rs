//! What a step has to work with.

use std::ffi::{c_char, c_void};
use std::ptr::{null, null_mut};

use tickwire::dynamic::{DynStep, PlainEffect};
use tickwire::{Event, Invalid, Plain, Player, Seat};

use crate::TwValue;
use crate::boundary::{Arena, required_text};

/// One tick.
#[repr(C)]
pub struct TwStep {
    /// The tick that this step produces. The first is 1.
    pub tick: u64,
    /// What has happened in it, in order.
    pub events: *const TwEvent,
    /// How many events.
    pub event_count: usize,
    /// The room's ticks a second.
    pub rate: u16,
    /// The seat of the room's owner, or -1.
    pub owner: i16,
    /// The library's own.
    pub internal: *mut c_void,
}

/// Something that a player has done.
#[repr(C)]
pub struct TwEvent {
    /// What.
    pub kind: TwEventKind,
    /// Who.
    pub seat: u8,
    /// For TW_DO, the command to read. Any value can arrive, so skip one that does not read.
    pub command: *mut TwValue,
}

/// The kinds of event.
#[repr(C)]
pub enum TwEventKind {
    /// They have sent a command.
    TwDo,
    /// They have taken a free seat.
    TwJoin,
    /// Their seat is free.
    TwLeave,
    /// Their link is lost, and they keep the seat.
    TwAway,
    /// They have returned.
    TwBack,
    /// The owner has locked the seats.
    TwLocked,
    /// The owner has unlocked them.
    TwUnlocked,
    /// The owner has paused the match.
    TwPaused,
    /// The owner has resumed it.
    TwResumed,
}

/// A seated player.
#[repr(C)]
pub struct TwPlayer {
    /// What they are called.
    pub name: *const c_char,
    /// 32 hexadecimal digits, which are the same whenever they come back.
    pub id: *const c_char,
    /// The account in their ticket, or NULL.
    pub account: *const c_char,
    /// The value that they have brought, to read, or NULL.
    pub data: *mut TwValue,
    /// Their seat.
    pub seat: u8,
    /// Whether their link is lost.
    pub is_away: bool,
}

impl TwPlayer {
    pub(crate) fn of(player: &Player, arena: &mut Arena) -> Self {
        Self {
            name: arena.string(player.name.as_str()),
            id: arena.string(&player.id.to_string()),
            account: player.account.as_ref().map_or(null(), |it| arena.string(it.as_str())),
            data: player.data.as_ref().map_or(null_mut(), |it| arena.value(TwValue::of(it))),
            seat: player.seat.0,
            is_away: player.away,
        }
    }
}

struct Lent<'a> {
    players: &'a [Player],
    arena: Arena,
    effects: Vec<(Option<Seat>, Result<String, Invalid>, *mut TwValue)>,
}

/// Has `call` run with the C form of `step`, and passes on the effects that it emits.
pub(crate) fn lend(
    step: &mut DynStep,
    has_owner: bool,
    call: impl FnOnce(*const TwStep) -> Result<(), Invalid>,
) -> Result<(), Invalid> {
    let mut lent = Lent { players: step.players, arena: Arena::default(), effects: Vec::new() };
    let events = Vec::from_iter(step.events.iter().filter_map(|event| {
        let mut command = null_mut();
        let kind = match event {
            Event::Do { command: plain, .. } => {
                command = lent.arena.value(TwValue::of(plain));
                TwEventKind::TwDo
            }
            Event::Join { .. } => TwEventKind::TwJoin,
            Event::Leave { .. } => TwEventKind::TwLeave,
            Event::Away { .. } => TwEventKind::TwAway,
            Event::Back { .. } => TwEventKind::TwBack,
            Event::Lock { locked: true, .. } => TwEventKind::TwLocked,
            Event::Lock { .. } => TwEventKind::TwUnlocked,
            Event::Pause { paused: true, .. } => TwEventKind::TwPaused,
            Event::Pause { .. } => TwEventKind::TwResumed,
            _ => return None,
        };
        Some(TwEvent { kind, seat: event.seat().0, command })
    }));
    call(&TwStep {
        tick: step.tick,
        events: events.as_ptr(),
        event_count: events.len(),
        rate: step.rate,
        owner: step.players.first().filter(|_| has_owner).map_or(-1, |it| it.seat.0.into()),
        internal: (&raw mut lent).cast(),
    })?;
    for (seat, kind, value) in lent.effects.drain(..) {
        // SAFETY: the arena still has it, and the callback has returned.
        let value = unsafe { &mut *value }.take_plain()?.map_or_else(|| Plain::encode(&()), Ok)?;
        step.emit(seat, PlainEffect { kind: kind?, value });
    }
    Ok(())
}

unsafe fn lent<'a>(step: *const TwStep) -> Option<&'a mut Lent<'a>> {
    unsafe { step.as_ref()?.internal.cast::<Lent>().as_mut() }
}

/// Fills in who is in `seat` once this tick's events have happened. Returns false if nobody is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_player(step: *const TwStep, seat: u8, player: *mut TwPlayer) -> bool {
    let Some(lent) = (unsafe { lent(step) }).filter(|_| !player.is_null()) else { return false };
    let found = lent.players.iter().find(|it| it.seat.0 == seat);
    found.map(|found| unsafe { player.write(TwPlayer::of(found, &mut lent.arena)) }).is_some()
}

/// Emits something to show once, such as a sound, and gives a value to write any details to. With a
/// `seat` it is of that player's own doing, and they get it as soon as it is predicted. Else give -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_emit(
    step: *const TwStep,
    seat: i32,
    kind: *const c_char,
) -> *mut TwValue {
    let Some(lent) = (unsafe { lent(step) }) else { return null_mut() };
    let kind = unsafe { required_text(kind, "an effect's kind") }.map(str::to_owned);
    let value = lent.arena.value(TwValue::writing());
    lent.effects.push((u8::try_from(seat).ok().map(Seat), kind, value));
    value
}
