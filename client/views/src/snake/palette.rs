//! Snake's colours.

use tickwire_games::snake::{Serpent, Snake};
use tickwire_sim::Game;
use tickwire_ui::Colour;

pub const FLOOR: Colour = Colour::hex(0x121b26);
pub const GRID: Colour = Colour::hex(0x182432);
pub const WALL: Colour = Colour::hex(0x34465f);
pub const INK: Colour = Colour::hex(0x0a0e16);
pub const APPLE: Colour = Colour::hex(0xe8343c);
pub const ALARM: Colour = Colour::hex(0xff5a4f);
pub const GOLD: Colour = Colour::hex(0xffd04d);
pub const AWAY: Colour = Colour::hex(0x6b7079);

/// The rules hand out the lowest free number. So the first eight are the easiest to tell apart,
/// and each later one is the furthest, in Oklab, from an apple and from all before it.
const SNAKES: [u32; Snake::SEATS as usize] = [
    0x4ade80, 0x38a8f8, 0xfacc3c, 0xf472b6, 0x9b7bfa, 0xfb8a3c, 0x3ce0e0, 0xc2f04a, 0x2e8644,
    0xffc8ff, 0xbd239c, 0x187ba7, 0xa77023, 0x91a718, 0x18b29c, 0x3965f4, 0xa7709c, 0xbda7e9,
    0x9144d3, 0x9cffc8, 0xffa7a7, 0xbdbd7b, 0xff91ff, 0xd35ade, 0xd38686, 0x18a718, 0xb24f5a,
    0x7065b2, 0x86c8ff, 0xa7c818, 0xe93986, 0xbd9144,
];

/// The colour that a player keeps while they are connected.
pub fn of_player(snake: &Serpent) -> Colour {
    Colour::hex(SNAKES[usize::from(snake.colour())])
}

/// The colour that a snake is drawn in now.
pub fn of_skin(snake: &Serpent) -> Colour {
    if snake.is_away() { AWAY } else { of_player(snake) }
}
