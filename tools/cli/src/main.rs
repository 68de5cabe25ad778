//! The `tickwire` command: the kit, with the bundled games.

use std::process::ExitCode;

use tickwire_games::duel::{Duel, DuelBot};
use tickwire_games::legion::{Legion, LegionBot};
use tickwire_games::pirates::{Pirates, PiratesBot};
use tickwire_games::sandbox::{Sandbox, SandboxBot};
use tickwire_games::snake::{Snake, SnakeBot};
use tickwire_games::space::{Space, SpaceBot};
use tickwire_views::{DuelView, LegionView, PiratesView, SandboxView, SnakeView, SpaceView};

fn main() -> ExitCode {
    let app = tickwire::app::<Snake>().view::<SnakeView>().bot::<SnakeBot>();
    let app = app.game::<Pirates>().view::<PiratesView>().bot::<PiratesBot>();
    let app = app.game::<Space>().view::<SpaceView>().bot::<SpaceBot>();
    let app = app.game::<Sandbox>().view::<SandboxView>().bot::<SandboxBot>();
    let app = app.game::<Legion>().view::<LegionView>().bot::<LegionBot>();
    let app = app.game::<Duel>().view_with(|_| DuelView::load());
    app.bot_with(|args| Ok(DuelBot::new(args.value("strength")?.unwrap_or_default())))
        .option("strength", "How well Duel's bots fight: weak, normal or strong [default: normal]")
        .title("Tickwire")
        .about("Deterministic lockstep multiplayer")
        .version(env!("CARGO_PKG_VERSION"))
        .run()
}
