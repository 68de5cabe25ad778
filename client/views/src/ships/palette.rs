//! The colours that both games use.

use tickwire_sim::Seat;
use tickwire_ui::Colour;

pub const INK: Colour = Colour::hex(0x0a0e16);
pub const PANEL: Colour = Colour::hex(0x0d1420).faded(0.85);
pub const EDGE: Colour = Colour::hex(0x3a4a63);
pub const TEXT: Colour = Colour::hex(0xe9eef6);
pub const MUTED: Colour = Colour::hex(0x97a4b8);
pub const AWAY: Colour = Colour::hex(0x7b8089);
const HEALTHY_HULL: Colour = Colour::hex(0x5fe08a);
pub const GOLD: Colour = Colour::hex(0xffd04d);
pub const ALARM: Colour = Colour::hex(0xff5a4f);
pub const SHIELD: Colour = Colour::hex(0x9fe4ff);
pub const FLAME: Colour = Colour::hex(0xff8a2a);
pub const WHITE_HEAT: Colour = Colour::hex(0xfff3c4);

/// Steps of this angle never repeat a hue, and keep the first few far apart.
const GOLDEN_DEGREES: f32 = 137.508;

pub fn of_seat(seat: Seat) -> Colour {
    let lightness = [0.58, 0.7, 0.5][seat.index() / 8 % 3];
    Colour::hsl(2.0 + f32::from(seat.0) * GOLDEN_DEGREES, 0.85, lightness)
}

/// For a hull of which `share` is left.
pub fn of_hull(share: f32) -> Colour {
    match share {
        0.6.. => HEALTHY_HULL,
        0.35.. => GOLD,
        _ => ALARM,
    }
}
