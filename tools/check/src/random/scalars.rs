//! Numbers, lengths and texts: mostly ordinary, and often those that code forgets.

use tickwire_sim::Rng;

const WORDS: [&str; 8] = ["a", "go", "ada", "hello", "red", "0", "1", "two words"];
const ODD_TEXTS: [&str; 10] = [
    "",
    " ",
    "-1",
    "99999999999999999999",
    "a\0b",
    "\n",
    "\x1b[2J",
    "é",
    "e\u{301}ß",
    "\u{202e}🐍",
];
const CHARACTERS: [char; 10] = ['a', 'Z', '0', ' ', '\0', '\n', 'é', '蛇', '🐍', char::MAX];

/// A number from `low` to `high`, which are the ends of an integer type.
pub fn integer(rng: &mut Rng, low: i128, high: i128) -> i128 {
    let size = match rng.below(20) {
        0..10 => rng.below(4).into(),
        10..13 => rng.below(16).into(),
        13..15 => rng.below(256).into(),
        15 => (1 << rng.below(high.ilog2() + 1)) + i128::from(rng.between(-1, 1)),
        16 => i128::from(rng.next_u64()) % high,
        _ => return *rng.pick(&[low, low + 1, high - 1, high, high]).unwrap_or(&high),
    };
    (if low < 0 && rng.chance(1, 3) { -size } else { size }).clamp(low, high)
}

/// The length of a list or a map.
pub fn length(rng: &mut Rng) -> usize {
    let length = match rng.below(10) {
        0..2 => 0,
        2..8 => 1 + rng.below(3),
        8 => rng.below(20),
        _ => rng.below(1000),
    };
    length as usize
}

pub fn character(rng: &mut Rng) -> char {
    *rng.pick(&CHARACTERS).unwrap_or(&'a')
}

pub fn text(rng: &mut Rng) -> String {
    match rng.below(10) {
        0..5 => rng.pick(&WORDS).copied().unwrap_or_default().into(),
        5..8 => rng.pick(&ODD_TEXTS).copied().unwrap_or_default().into(),
        8 => (0..rng.below(20)).map(|_| character(rng)).collect(),
        _ => {
            let character = character(rng);
            character.to_string().repeat(rng.below(1000) as usize / character.len_utf8())
        }
    }
}
