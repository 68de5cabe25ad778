//! Both games under the engine's own check.

use tickwire_check::Check;
use tickwire_games::pirates::{Pirates, PiratesBot};
use tickwire_games::space::{Space, SpaceBot};

#[test]
fn pirates_passes_the_check() {
    Check::<Pirates>::new().bot::<PiratesBot>().assert();
}

#[test]
fn space_passes_the_check() {
    Check::<Space>::new().bot::<SpaceBot>().assert();
}
