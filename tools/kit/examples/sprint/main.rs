//! Sprint, a game with matches: a lobby, a race, a result and a rematch.

mod rules;
mod view;

fn main() -> std::process::ExitCode {
    tickwire::app::<rules::Sprint>().view::<view::Track>().run()
}
