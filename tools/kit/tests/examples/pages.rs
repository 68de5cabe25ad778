//! The examples' sizes, and that the docs show only code that is compiled.

use tickwire::Check;

const TUG: &str = include_str!("../../examples/tug.rs");
const COINS: &str = include_str!("../../examples/coins.rs");

pub fn rust_blocks(page: &str) -> Vec<&str> {
    page.split("```rust\n").skip(1).map(|rest| rest.split_once("```").unwrap().0).collect()
}

/// Indentation aside, each block must be a run of lines from one of `sources`.
#[track_caller]
pub fn assert_quotes(blocks: &[&str], sources: &[&str]) {
    assert!(!blocks.is_empty());
    for block in blocks {
        let quoted = Vec::from_iter(block.lines().map(str::trim));
        let holds = |source: &&str| {
            let lines = Vec::from_iter(source.lines().map(str::trim));
            lines.windows(quoted.len()).any(|run| run == quoted)
        };
        assert!(sources.iter().any(holds), "no source file holds this block:\n{block}");
    }
}

/// `cargo fmt --check` holds them to the layout that they are counted in.
#[test]
fn a_game_takes_50_lines_and_one_with_a_window_117() {
    let settings = include_str!("../../examples/rustfmt.toml");
    assert!(settings.lines().all(|line| line.starts_with('#')), "rustfmt's defaults must apply");
    for (source, limit) in [(TUG, 50), (COINS, 117)] {
        assert!(source.lines().count() <= limit, "{} lines", source.lines().count());
        assert!(source.lines().all(|line| line.chars().count() <= 100));
        assert!(!source.contains("rustfmt::skip"));
    }
}

#[test]
fn tug_is_deterministic() {
    Check::<crate::tug::Tug>::new().assert();
}

#[test]
fn the_tutorial_shows_coins_whole_and_then_what_is_added() {
    let blocks = rust_blocks(include_str!("../../../../docs/tutorial.md"));
    assert_eq!(blocks[0], COINS);
    assert_quotes(&blocks[1..], &[include_str!("tutorial.rs")]);
}

#[test]
fn the_page_on_matches_quotes_sprint() {
    let sources = [
        include_str!("../../examples/sprint/rules.rs"),
        include_str!("../../examples/sprint/view.rs"),
        include_str!("matches.rs"),
    ];
    assert_quotes(&rust_blocks(include_str!("../../../../docs/matches.md")), &sources);
}

#[test]
fn the_page_on_embedding_quotes_its_example() {
    let blocks = rust_blocks(include_str!("../../../../docs/embedding.md"));
    assert_quotes(&blocks, &[include_str!("../../examples/embedded.rs")]);
}

#[test]
fn the_page_on_the_window_quotes_the_guestbook() {
    let blocks = rust_blocks(include_str!("../../../../docs/window.md"));
    assert_quotes(&blocks, &[include_str!("../../examples/guestbook/main.rs")]);
}
