//! The colours of the sides and of orders.

use tickwire_games::legion::Side;
use tickwire_ui::Colour;

pub const INK: Colour = Colour::hex(0x161a14);
pub const BLOW: Colour = Colour::hex(0xfff3c4);
/// Lies under selected units.
pub const HALO: Colour = Colour::hex(0x9bc98a);
pub const SHADE: Colour = Colour::hex(0x35502f);
const MOVE: Colour = Colour::hex(0xb6ffcf);
const ATTACK: Colour = Colour::hex(0xff6a55);

/// Each stands out on grass, and the first few are the furthest apart. The last is nobody's.
const SIDES: [u32; Side::COUNT] = [
    0xff4d45, 0x47a8ff, 0xffd93b, 0xc978ff, 0x35e6d5, 0xff9330, 0xff7ec4, 0xb4f23c, 0x6a6cff,
    0xc2183f, 0xa5dcff, 0xffc59a, 0xe32ee0, 0x2fe070, 0xb8741a, 0x1a2a78, 0xa39f95,
];

pub fn of(side: Side) -> Colour {
    Colour::hex(SIDES[side.index()])
}

pub fn of_order(is_attack: bool) -> Colour {
    if is_attack { ATTACK } else { MOVE }
}
