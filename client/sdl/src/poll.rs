//! Takes events from SDL's queue.
//!
//! The `sdl2` crate panics on a gamepad's button or axis that is newer than itself, such as a Steam
//! Deck's paddles under sdl2-compat. So those events are read here, as plain numbers.

use std::mem::MaybeUninit;

use sdl2::event::{Event, EventType};
use sdl2::{EventPump, sys};

/// `which` is SDL's id for a gamepad, and `number` its own for a button or an axis.
#[derive(Debug, PartialEq)]
pub enum Polled {
    Button { which: u32, number: u8, is_down: bool },
    Axis { which: u32, number: u8, value: i16 },
    Other(Event),
}

#[expect(unsafe_code, reason = "the safe way can panic")]
pub fn poll(_: &mut EventPump) -> Option<Polled> {
    let mut raw = MaybeUninit::<sys::SDL_Event>::zeroed();
    // SAFETY: the pump proves that this is the thread of SDL's events. Zeroes are a valid event,
    // and each part of the union that is read holds only integers.
    let (raw, kind, button, axis) = unsafe {
        if sys::SDL_PollEvent(raw.as_mut_ptr()) == 0 {
            return None;
        }
        let raw = raw.assume_init();
        (raw, raw.type_, raw.cbutton, raw.caxis)
    };
    let (which, is_down) =
        (button.which.cast_unsigned(), kind == EventType::ControllerButtonDown as u32);
    Some(if is_down || kind == EventType::ControllerButtonUp as u32 {
        Polled::Button { which, number: button.button, is_down }
    } else if kind == EventType::ControllerAxisMotion as u32 {
        Polled::Axis { which, number: axis.axis, value: axis.value }
    } else {
        Polled::Other(Event::from_ll(raw))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[expect(unsafe_code, reason = "the safe way cannot make such an event")]
    fn a_button_that_the_bindings_do_not_know_is_delivered() {
        let sdl = sdl2::init().unwrap();
        let mut pump = sdl.event_pump().unwrap();
        // SAFETY: zeroes are a valid event, and SDL copies it.
        let pushed = unsafe {
            let mut raw: sys::SDL_Event = std::mem::zeroed();
            raw.cbutton.type_ = EventType::ControllerButtonDown as u32;
            (raw.cbutton.which, raw.cbutton.button) = (3, 21);
            sys::SDL_PushEvent(&raw mut raw)
        };
        assert_eq!(pushed, 1);
        assert_eq!(poll(&mut pump), Some(Polled::Button { which: 3, number: 21, is_down: true }));
    }
}
