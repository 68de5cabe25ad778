//! The games of a page. It has no use for bots or for a game without a view, so they add no bytes.

use std::process::ExitCode;

use tickwire_sim::Game;
use tickwire_ui::View;
use tickwire_web::Games;

#[derive(Default)]
pub struct Catalogue(Games);

#[allow(clippy::extra_unused_type_parameters, reason = "the native catalogue uses them")]
impl Catalogue {
    pub fn add<G>(&mut self) {}

    pub fn set_view<G: Game, V: View<G>>(&mut self) {
        self.0.add::<G, V>();
    }

    pub fn set_bot<G, B>(&mut self) {}

    pub fn run(self) -> ExitCode {
        self.0.offer();
        ExitCode::SUCCESS
    }
}
