//! The `tickwire` command: the kit, with the bundled games.

#[cfg(not(target_family = "wasm"))]
mod javascript;

use std::process::ExitCode;

use tickwire::ui::asset;
use tickwire_games::duel::{Duel, DuelBot};
use tickwire_games::legion::{Legion, LegionBot};
use tickwire_games::pirates::{Pirates, PiratesBot};
use tickwire_games::sandbox::{Sandbox, SandboxBot};
use tickwire_games::snake::{Snake, SnakeBot};
use tickwire_games::space::{Space, SpaceBot};
use tickwire_views::{DuelView, LegionView, PiratesView, SandboxView, SnakeView, SpaceView};

fn main() -> ExitCode {
    #[cfg(not(target_family = "wasm"))]
    if let [program, command, rest @ ..] = &Vec::from_iter(std::env::args_os())[..]
        && command == "js"
    {
        let code = javascript::run(program, rest.iter().cloned());
        return code.inspect_err(|why| eprintln!("error: {why}")).unwrap_or(2).into();
    }
    let app = tickwire::app::<Snake>()
        .view::<SnakeView>()
        .bot::<SnakeBot>()
        .picture(asset!("../pictures/snake.png"));
    let app = app
        .game::<Pirates>()
        .view::<PiratesView>()
        .bot::<PiratesBot>()
        .picture(asset!("../pictures/pirates.png"));
    let app = app
        .game::<Space>()
        .view::<SpaceView>()
        .bot::<SpaceBot>()
        .picture(asset!("../pictures/space.png"));
    let app = app
        .game::<Sandbox>()
        .view::<SandboxView>()
        .bot::<SandboxBot>()
        .picture(asset!("../pictures/sandbox.png"));
    let app = app
        .game::<Legion>()
        .view::<LegionView>()
        .bot::<LegionBot>()
        .picture(asset!("../pictures/legion.png"));
    let app =
        app.game::<Duel>().view_with(|_| DuelView::load()).picture(asset!("../pictures/duel.png"));
    app.bot_with(|args| Ok(DuelBot::new(args.value("strength")?.unwrap_or_default())))
        .option("strength", "How well Duel's bots fight: weak, normal or strong [default: normal]")
        .title("Tickwire")
        .about("Deterministic lockstep multiplayer. For a game in JavaScript: tickwire js FILE COMMAND")
        .version(env!("CARGO_PKG_VERSION"))
        .run()
}
