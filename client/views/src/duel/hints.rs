//! The keys on screen.

use tickwire_games::duel::{Phase, REPLAY_TICKS};
use tickwire_ui::{Device, Hint};

const LOBBY: &[Hint] = &[
    Hint::new("Space", "join, ready"),
    Hint::new("A D", "choose"),
    Hint::new("T", "leave"),
    Hint::new("Enter", "a second player joins"),
    Hint::new("A", "join, ready").on(Device::Gamepad),
    Hint::new("Stick", "choose").on(Device::Gamepad),
    Hint::new("LB", "leave").on(Device::Gamepad),
];
const SHARED_LOBBY: &[Hint] = &[
    Hint::new("A D", "left player chooses"),
    Hint::new("Space", "ready"),
    Hint::new("T", "leave"),
    Hint::new("← →", "right player chooses"),
    Hint::new("Enter", "ready"),
    Hint::new("L", "leave"),
];
const FIGHT: &[Hint] = &[
    Hint::new("W A S D", "jump, run, drop"),
    Hint::new("F", "quick"),
    Hint::new("G", "strong"),
    Hint::new("H", "special"),
    Hint::new("T", "shield"),
    Hint::new("Stick", "run, drop").on(Device::Gamepad),
    Hint::new("A", "jump").on(Device::Gamepad),
    Hint::new("X", "quick").on(Device::Gamepad),
    Hint::new("Y", "strong").on(Device::Gamepad),
    Hint::new("B", "special").on(Device::Gamepad),
    Hint::new("LB RB", "shield").on(Device::Gamepad),
];
const SHARED_FIGHT: &[Hint] = &[
    Hint::new("W A S D", "left player"),
    Hint::new("F G H T", "quick, strong, special, shield"),
    Hint::new("↑ ← ↓ →", "right player"),
    Hint::new(", . / L", "quick, strong, special, shield"),
];
const RESULT: &[Hint] =
    &[Hint::new("Space", "rematch"), Hint::new("A", "rematch").on(Device::Gamepad)];
const SHARED_RESULT: &[Hint] =
    &[Hint::new("Space", "left player: rematch"), Hint::new("Enter", "right player: rematch")];

/// `is_shared` says whether two play at the keyboard.
pub fn of(phase: Phase, is_shared: bool) -> &'static [Hint] {
    let (alone, shared) = match phase {
        Phase::Lobby(_) => (LOBBY, SHARED_LOBBY),
        Phase::Fight(_) | Phase::Over(..REPLAY_TICKS) => (FIGHT, SHARED_FIGHT),
        Phase::Over(_) => (RESULT, SHARED_RESULT),
    };
    if is_shared { shared } else { alone }
}
