//! How Tickwire's bundled games look and are steered.

mod advice_line;
mod duel;
mod glide;
mod labels;
mod legion;
mod minimap;
mod pirates;
mod sandbox;
mod ships;
mod snake;
mod space;

use tickwire_ui::{Action, Key, Shell};

pub use duel::DuelView;
pub use legion::LegionView;
pub use pirates::PiratesView;
pub use sandbox::SandboxView;
pub use snake::SnakeView;
pub use space::SpaceView;

/// For the games that have no use of their own for Enter.
const SHELL: Shell =
    Shell::STANDARD.key(Action::Chat, Some(Key::Enter)).key(Action::Bots, Some(Key::B));

/// A stable sort, lowest key first. With one type of key, the page has its code only once.
fn rank<T>(items: &mut [T], key: impl FnMut(&T) -> i64) {
    items.sort_by_cached_key(key);
}
