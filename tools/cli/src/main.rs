//! The `tickwire` command: the kit, with the bundled games.

use std::process::ExitCode;

use tickwire_games::pirates::{Pirates, PiratesBot};
use tickwire_games::sandbox::{Sandbox, SandboxBot};
use tickwire_games::snake::{Snake, SnakeBot};
use tickwire_games::space::{Space, SpaceBot};
use tickwire_views::{PiratesView, SandboxView, SnakeView, SpaceView};

fn main() -> ExitCode {
    let app = tickwire::app::<Snake>().view::<SnakeView>().bot::<SnakeBot>();
    let app = app.game::<Pirates>().view::<PiratesView>().bot::<PiratesBot>();
    let app = app.game::<Space>().view::<SpaceView>().bot::<SpaceBot>();
    app.game::<Sandbox>().view::<SandboxView>().bot::<SandboxBot>().run()
}
