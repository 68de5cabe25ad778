//! A connection, and what a player does with it.

use std::ffi::c_char;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use tickwire::client::Connection;
use tickwire::{Invalid, Order, Plain, Seat};
use tickwire_binding::{Wish, local_player};
use tickwire_protocol::unwind;

use crate::boundary::{is_null, required_text, shield, text};
use crate::game::{Foreign, read_settings};
use crate::sight::Shown;
use crate::{TwGame, TwSight, TwValue};

/// One client of a room, with up to 16 local players, who are numbered from 0.
pub struct TwConnection {
    /// After a panic it is given up, and this says why.
    connection: Result<Connection, Invalid>,
    shown: Option<Shown>,
    /// From `Box::into_raw`, since C keeps the pointer while it calls other functions.
    draft: *mut TwValue,
}

/// Where to connect and how. Only `address` is required.
#[repr(C)]
pub struct TwOptions {
    /// HOST, HOST:PORT or a room's link.
    pub address: *const c_char,
    /// The room, which is created if need be. The default is the game's name.
    pub room: *const c_char,
    /// Its password.
    pub password: *const c_char,
    /// A studio's ticket, which names the room.
    pub ticket: *const c_char,
    /// A JSON object with some of the game's settings, for a new room.
    pub settings: *const c_char,
    /// 16 random bytes. Whoever has them is this player. The default is a new player.
    pub secret: *const u8,
    /// Adds this much to the round trip, to try a bad network.
    pub lag_ms: u16,
    /// Varies each packet's delay by up to this much.
    pub jitter_ms: u16,
    /// Loses this share of the packets.
    pub loss_percent: u8,
    /// Has the relay choose a public room with a free seat. Call tw_sit before the first update.
    pub quick: bool,
    /// Keeps a new room out of the list.
    pub unlisted: bool,
    /// Gives the room's log, as messages of the kind TW_LINE.
    pub record: bool,
}

/// What only a room's owner can do.
#[repr(C)]
pub enum TwOrder {
    /// Locks the seats, or with 0 unlocks them.
    TwLock,
    /// Pauses the match, or with 0 resumes it.
    TwPause,
    /// Turns out the player in a seat.
    TwKick,
}

/// Starts connecting, and sets `*connection`, to NULL on an error. It does not block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_connect(
    game: *const TwGame,
    options: *const TwOptions,
    connection: *mut *mut TwConnection,
) -> *const c_char {
    shield(|| unsafe {
        let out = connection.as_mut().ok_or_else(|| is_null("the place for the connection"))?;
        *out = null_mut();
        let options = options.as_ref().ok_or_else(|| is_null("the pointer to the options"))?;
        let owned = |pointer| Ok::<_, Invalid>(text(pointer)?.map(str::to_owned));
        let wish = Wish {
            address: required_text(options.address, "the address")?.into(),
            room: owned(options.room)?,
            password: owned(options.password)?,
            ticket: owned(options.ticket)?,
            settings: read_settings(options.settings)?,
            secret: options.secret.cast::<[u8; 16]>().as_ref().copied(),
            quick: options.quick,
            unlisted: options.unlisted,
            record: options.record,
            lag_ms: options.lag_ms,
            jitter_ms: options.jitter_ms,
            loss_percent: options.loss_percent,
            corrupt_at: None,
        };
        let connection = Ok(wish.connect(Arc::new(Foreign::new(game)?))?);
        let draft = Box::into_raw(Box::new(TwValue::writing()));
        *out = Box::into_raw(Box::new(TwConnection { connection, shown: None, draft }));
        Ok(())
    })
}

/// Sends, receives, and runs the ticks that are due. Call it once a frame, between input and drawing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_update(connection: *mut TwConnection) -> *const TwSight {
    let Some(own) = (unsafe { connection.as_mut() }) else { return null() };
    let shown = own.connection.as_mut().map_err(|why| why.clone()).and_then(|connection| {
        unwind::catch(|| {
            connection.update();
            Shown::of(connection)
        })
    });
    let shown = shown.unwrap_or_else(|why| {
        let broken = std::mem::replace(&mut own.connection, Err(why.clone()));
        _ = unwind::catch(|| drop(broken));
        Shown::of_failure(&why.to_string())
    });
    &raw const own.shown.insert(shown).sight
}

/// Gives an empty value, to write a command to before tw_send, or a player's data before tw_sit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_draft(connection: *mut TwConnection) -> *mut TwValue {
    let Some(own) = (unsafe { connection.as_ref() }) else { return null_mut() };
    unsafe { *own.draft = TwValue::writing() };
    own.draft
}

unsafe fn with(
    connection: *mut TwConnection,
    work: impl FnOnce(&mut Connection, &mut TwValue) -> Result<(), Invalid>,
) -> *const c_char {
    shield(|| {
        let own = unsafe { connection.as_mut() }.ok_or_else(|| is_null("the connection"))?;
        work(own.connection.as_mut().map_err(|why| why.clone())?, unsafe { &mut *own.draft })
    })
}

/// Asks for a seat for a local player, who brings anything that is in the draft. A `name` of NULL gives
/// the seat up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_sit(
    connection: *mut TwConnection,
    local: u32,
    name: *const c_char,
) -> *const c_char {
    unsafe {
        with(connection, |connection, draft| {
            let mut player = local_player(connection, local)?;
            match (draft.take_plain()?, text(name)?.map(str::parse).transpose()?) {
                (Some(data), Some(name)) => player.sit_with(name, &data).map_err(Invalid::new)?,
                (None, Some(name)) => player.sit(name),
                (_, None) => player.stand(),
            }
            Ok(())
        })
    }
}

/// Sends the draft as a local player's command, which then runs exactly once on every client. One that
/// `is_held` says which buttons are down, and is sent only if that has changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_send(
    connection: *mut TwConnection,
    local: u32,
    is_held: bool,
) -> *const c_char {
    let send = |connection: &mut Connection, draft: &mut TwValue| {
        let command: Plain =
            draft.take_plain()?.ok_or(Invalid::new("nothing has been written to the draft"))?;
        let mut player = local_player(connection, local)?;
        if is_held { player.hold_plain(command) } else { player.send_plain(command) }
            .map_err(Invalid::new)
    };
    unsafe { with(connection, send) }
}

/// Gives an order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_order(
    connection: *mut TwConnection,
    order: TwOrder,
    value: u8,
) -> *const c_char {
    let order = match order {
        TwOrder::TwLock => Order::Lock(value > 0),
        TwOrder::TwPause => Order::Pause(value > 0),
        TwOrder::TwKick => Order::Kick(Seat(value)),
    };
    unsafe { with(connection, |connection, _| connection.order(order).map_err(Invalid::new)) }
}

/// Says a line of chat. `name` counts only for a spectator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_say(
    connection: *mut TwConnection,
    name: *const c_char,
    text: *const c_char,
) -> *const c_char {
    unsafe {
        with(connection, |connection, _| {
            let name = required_text(name, "the name")?.parse()?;
            connection.say(&name, required_text(text, "the text")?).map_err(Invalid::new)
        })
    }
}

/// Stops or starts hearing the chat of the player with this id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_mute(
    connection: *mut TwConnection,
    id: *const c_char,
    is_muted: bool,
) -> *const c_char {
    unsafe {
        with(connection, |connection, _| {
            required_text(id, "the id")?.parse().map(|id| connection.mute(id, is_muted))
        })
    }
}

/// Says goodbye, which can take up to a second, and frees the connection. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_disconnect(connection: *mut TwConnection) {
    if !connection.is_null() {
        _ = unwind::catch(|| unsafe { drop(Box::from_raw(Box::from_raw(connection).draft)) });
    }
}
