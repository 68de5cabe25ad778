//! The `tickwire` command: the kit, with the bundled games.

use std::process::ExitCode;

use tickwire_games::snake::{Snake, SnakeBot};
use tickwire_views::SnakeView;

fn main() -> ExitCode {
    tickwire::app::<Snake>().view::<SnakeView>().bot::<SnakeBot>().run()
}
