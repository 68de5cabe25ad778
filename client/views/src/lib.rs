//! How Tickwire's bundled games look and are steered.

mod pirates;
mod ships;
mod snake;
mod space;

pub use pirates::PiratesView;
pub use snake::SnakeView;
pub use space::SpaceView;
