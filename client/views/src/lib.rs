//! How Tickwire's bundled games look and are steered.

mod snake;

pub use snake::SnakeView;
