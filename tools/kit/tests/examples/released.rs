//! What the first release showed its users goes on compiling and running, unchanged.
#![deny(
    clippy::float_arithmetic,
    clippy::cast_possible_truncation,
    clippy::cast_precision_loss,
    clippy::cast_sign_loss
)]

use std::process::ExitCode;

use tickwire::geometry::{Bounds, Fixed, Vec2};
use tickwire::physics::{BodyDef, Config, Shape, World};
use tickwire::{Bot, StateHash, Think};

use crate::pages::{assert_quotes, rust_blocks};
use crate::tug::{Tug as Chase, Tug as Snake};

/// The examples, which the other tests run, each with its hash in that release.
const EXAMPLES: [(&str, &str); 6] = [
    (include_str!("../../examples/tug.rs"), "4c6246654a0908fc4ab0cf7580e890d5"),
    (include_str!("released_coins.rs"), "76e82eb8ebb549ce98748e5d051f59cf"),
    (include_str!("../../examples/embedded.rs"), "41fab5e6392bf7d4e1f410dd45c5d94d"),
    (include_str!("../../examples/sprint/main.rs"), "93546257885533b2cbd778318c7fc9fd"),
    (include_str!("../../examples/sprint/rules.rs"), "4a7e4e05d9c7e7555e3e62a97effd764"),
    (include_str!("../../examples/sprint/view.rs"), "fe09df3f62ac287c7b28f10dff61dd46"),
];

#[test]
fn the_examples_are_those_of_the_release() {
    for (source, hash) in EXAMPLES {
        let why = "before changing an example, copy it here and have the tests run the copy too";
        assert_eq!(StateHash::of(source.as_bytes()).to_string(), hash, "{why}");
    }
}

#[test]
fn every_snippet_of_the_release_is_in_code_that_is_tested() {
    let tests =
        [include_str!("tutorial.rs"), include_str!("matches.rs"), include_str!("released.rs")];
    let sources = Vec::from_iter(EXAMPLES.into_iter().map(|(source, _)| source).chain(tests));
    assert_quotes(&rust_blocks(include_str!("released.md")), &sources);
}

/// Erasing a game's type must not cost its users an auto trait.
const _: () = {
    const fn is_plain<T: Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {}
    is_plain::<(tickwire::client::Client<Snake>, tickwire::Check<Snake>, tickwire::replay::Games)>(
    );
};

#[derive(Default)]
struct SnakeBot;

impl Bot<Snake> for SnakeBot {
    fn think(&mut self, _: &Snake, think: &mut Think<Snake>) {
        think.send(1);
    }
}

#[test]
fn the_game_is_deterministic() {
    tickwire::Check::<Snake>::new().bot::<SnakeBot>().assert();
}

mod old {
    pub use crate::embedded::Bell as Chase;
}

#[expect(dead_code, reason = "it would read the test's own command line")]
fn with_old_rules() -> ExitCode {
    tickwire::app::<Chase>().game::<old::Chase>().run()
}

#[test]
fn a_ball_is_thrown() -> Result<(), Box<dyn std::error::Error>> {
    let arena = Bounds::new(Vec2::ZERO, Vec2::int(40, 30));
    let mut world = World::new(Config::new(30, arena))?;
    let ball = BodyDef::new(Shape::circle(Fixed::ONE)?).position(Vec2::int(5, 5));
    let ball = world.add(ball.restitution(Fixed::ratio(1, 2)))?;

    world.apply_impulse(ball, Vec2::int(60, 0), Vec2::int(5, 5));
    for hit in world.step() {
        println!("a hit at {} m/s", hit.speed);
    }
    assert!(world.body(ball).unwrap().position().x > Fixed::int(5));
    Ok(())
}
