//! The geometry, against `f64` and against exact integers.

#![expect(clippy::disallowed_types, reason = "floats are the reference")]

mod angles;
mod circles;
mod extremes;
mod forms;
mod grid;
mod numbers;
mod support;
mod vectors;

#[test]
fn extreme_arguments_give_the_pinned_results() {
    assert_eq!(extremes::hash().to_string(), extremes::PINNED);
}
