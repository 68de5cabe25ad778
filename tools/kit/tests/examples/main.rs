//! The examples, and the pages that quote them.

// The examples are formatted from their own folder, by its settings, and their `main` is unused.
#[allow(dead_code)]
#[rustfmt::skip]
#[path = "../../examples/coins.rs"]
mod coins;
#[allow(dead_code)]
#[rustfmt::skip]
#[path = "../../examples/embedded.rs"]
mod embedded;
#[allow(dead_code)]
#[rustfmt::skip]
mod released_coins;
#[rustfmt::skip]
#[path = "../../examples/sprint/rules.rs"]
mod rules;
#[allow(dead_code)]
#[rustfmt::skip]
#[path = "../../examples/tug.rs"]
mod tug;
#[rustfmt::skip]
#[path = "../../examples/sprint/view.rs"]
mod view;

mod embedding;
mod extending;
mod matches;
mod pages;
mod released;
mod support;
mod tutorial;
