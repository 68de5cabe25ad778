//! How Tickwire's bundled games look and are steered.

mod glide;
mod labels;
mod minimap;
mod pirates;
mod sandbox;
mod ships;
mod snake;
mod space;

pub use pirates::PiratesView;
pub use sandbox::SandboxView;
pub use snake::SnakeView;
pub use space::SpaceView;
