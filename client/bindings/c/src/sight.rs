//! What an update gives.

use std::ffi::{c_char, c_void};
use std::ptr::{null, null_mut};

use tickwire::Seat;
use tickwire::client::{Between, Client, Status};
use tickwire::dynamic::DynSimulation;
use tickwire_binding::{Message, MessageKind, take_messages};

use crate::boundary::Arena;
use crate::game::State;
use crate::{TwPlayer, TwValue};

/// How things stand after an update. All of it lasts until the next update or tw_disconnect.
#[repr(C)]
pub struct TwSight {
    /// How the client stands with its room.
    pub status: TwStatus,
    /// Its estimate of the round trip to the relay.
    pub round_trip_ms: u32,
    /// For TW_FAILED, why. Else NULL.
    pub failure: *const c_char,
    /// The room's name, or NULL until the relay has answered.
    pub room: *const c_char,
    /// What every client agrees on.
    pub confirmed: TwBetween,
    /// A guess, some ticks ahead, that includes this client's own latest commands. Draw this one.
    pub predicted: TwBetween,
    /// The seat of each local player, or -1.
    pub seats: [i16; 16],
    /// Who is seated, longest first.
    pub players: *const TwPlayer,
    /// How many they are.
    pub player_count: usize,
    /// What has happened since the last update.
    pub messages: *const TwMessage,
    /// How many messages.
    pub message_count: usize,
}

/// A moment between two ticks. Both states are NULL until the client has one.
#[repr(C)]
pub struct TwBetween {
    /// The state one tick earlier.
    pub before: *const c_void,
    /// The state at `tick`.
    pub after: *const c_void,
    /// The tick of `after`.
    pub tick: u64,
    /// From 0 at `before` to 1 at `after`.
    pub blend: f32,
}

/// How a client stands with its room.
#[repr(C)]
pub enum TwStatus {
    /// The relay has not answered yet.
    TwConnecting,
    /// It is loading a snapshot, or running the ticks since.
    TwCatchingUp,
    /// It is in step with the room.
    TwLive,
    /// The same, and the owner has paused the match.
    TwInPause,
    /// Ticks have stopped arriving, or the room is recovering from a crash.
    TwWaiting,
    /// It is making a new link.
    TwReconnecting,
    /// It has given up.
    TwFailed,
}

/// Something that has happened. A string that its kind has no use for is empty.
#[repr(C)]
pub struct TwMessage {
    /// What it is.
    pub kind: TwMessageKind,
    /// A speaker's seat, or -1.
    pub seat: i32,
    /// The kind of a notice, an effect or a report, or a speaker's name.
    pub name: *const c_char,
    /// Its words.
    pub text: *const c_char,
    /// A speaker's id. The operator has none.
    pub id: *const c_char,
    /// An effect's details or an outcome, to read, or NULL.
    pub value: *mut TwValue,
    /// The tick of a result or a report.
    pub tick: u64,
}

/// The kinds of message.
#[repr(C)]
pub enum TwMessageKind {
    /// Something to tell the player, such as that the room is full.
    TwNotice,
    /// The room has settled on an outcome.
    TwResult,
    /// A line of chat.
    TwChat,
    /// The game has emitted an effect.
    TwEffect,
    /// An earlier effect came from a wrong guess, and has not happened.
    TwRetracted,
    /// The report of a desync or a crash. Save its text for the `diff` command.
    TwReport,
    /// A line of the log, with the option `record`.
    TwLine,
}

/// A sight with all that it points to, but for the states.
pub(crate) struct Shown {
    pub sight: TwSight,
    _owned: (Vec<TwPlayer>, Vec<TwMessage>, Arena),
}

impl Shown {
    pub fn of(client: &mut Client) -> Self {
        let mut arena = Arena::default();
        let messages =
            Vec::from_iter(take_messages(client).iter().map(|it| message(it, &mut arena)));
        let sight = client.dyn_sight();
        let players = sight.iter().flat_map(|sight| sight.roster().players());
        let players = Vec::from_iter(players.map(|player| TwPlayer::of(player, &mut arena)));
        let (status, failure) = match client.status() {
            Status::Connecting => (TwStatus::TwConnecting, null()),
            Status::CatchingUp { .. } => (TwStatus::TwCatchingUp, null()),
            Status::Live => (TwStatus::TwLive, null()),
            Status::Paused => (TwStatus::TwInPause, null()),
            Status::Reconnecting => (TwStatus::TwReconnecting, null()),
            Status::Failed(why) => (TwStatus::TwFailed, arena.string(&why.to_string())),
            _ => (TwStatus::TwWaiting, null()),
        };
        let sight = TwSight {
            status,
            round_trip_ms: client.stats().round_trip.as_millis() as u32,
            failure,
            room: client.header().map_or(null(), |header| arena.string(header.room.as_str())),
            confirmed: between(sight.as_ref().map(|sight| sight.confirmed)),
            predicted: between(sight.as_ref().map(|sight| sight.predicted)),
            seats: client.seats().map(number),
            players: players.as_ptr(),
            player_count: players.len(),
            messages: messages.as_ptr(),
            message_count: messages.len(),
        };
        Self { sight, _owned: (players, messages, arena) }
    }

    pub fn of_failure(why: &str) -> Self {
        let mut arena = Arena::default();
        let sight = TwSight {
            status: TwStatus::TwFailed,
            round_trip_ms: 0,
            failure: arena.string(why),
            room: null(),
            confirmed: between(None),
            predicted: between(None),
            seats: [-1; 16],
            players: null(),
            player_count: 0,
            messages: null(),
            message_count: 0,
        };
        Self { sight, _owned: (Vec::new(), Vec::new(), arena) }
    }
}

fn number(seat: Option<Seat>) -> i16 {
    seat.map_or(-1, |seat| seat.0.into())
}

fn between(moment: Option<Between<DynSimulation>>) -> TwBetween {
    let pointer =
        |state: &DynSimulation| state.state().map_or(null_mut(), State::pointer).cast_const();
    match moment {
        Some(it) => TwBetween {
            before: pointer(it.before),
            after: pointer(it.after),
            tick: it.tick,
            blend: it.blend,
        },
        None => TwBetween { before: null(), after: null(), tick: 0, blend: 0.0 },
    }
}

fn message(message: &Message, arena: &mut Arena) -> TwMessage {
    TwMessage {
        kind: match message.kind {
            MessageKind::Notice => TwMessageKind::TwNotice,
            MessageKind::Result => TwMessageKind::TwResult,
            MessageKind::Chat => TwMessageKind::TwChat,
            MessageKind::Effect => TwMessageKind::TwEffect,
            MessageKind::Retracted => TwMessageKind::TwRetracted,
            MessageKind::Report => TwMessageKind::TwReport,
            MessageKind::Line => TwMessageKind::TwLine,
        },
        seat: number(message.speaker.and_then(|(_, seat)| seat)).into(),
        name: arena.string(&message.name),
        text: arena.string(&message.text),
        id: arena.string(&message.speaker.map(|(id, _)| id.to_string()).unwrap_or_default()),
        value: message.value.as_ref().map_or(null_mut(), |it| arena.value(TwValue::of(it))),
        tick: message.tick,
    }
}
