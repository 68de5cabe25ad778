//! What holds after every tick of any match.

use std::collections::BTreeSet;

use tickwire_games::snake::{Cell, Serpent, Snake};
use tickwire_sim::Rng;

use crate::support::{BotMatch, SIZES, random_events, simulation, step};

/// Checks what must hold of any state, and returns how many cells are empty.
pub fn assert_sound(game: &Snake) -> usize {
    let field = game.field();
    assert!(game.snakes().is_sorted_by(|first, second| first.seat() < second.seat()));
    let colours = BTreeSet::from_iter(game.snakes().iter().map(Serpent::colour));
    assert_eq!(colours.len(), game.snakes().len());
    assert!(colours.iter().all(|&colour| colour < 32));

    let mut taken = BTreeSet::new();
    for snake in game.snakes() {
        let cells = Vec::from_iter(snake.cells());
        assert_eq!(cells.len(), snake.length() as usize);
        assert_eq!(cells.last().copied(), snake.body().map(|body| body.tail()));
        assert!(cells.windows(2).all(|pair| pair[0].distance(pair[1]) == 1));
        for cell in cells {
            assert!(field.contains(cell) && !field.is_open(cell) && taken.insert(cell));
        }
    }
    for &apple in field.apples() {
        assert!(field.is_open(apple) && field.has_apple(apple) && taken.insert(apple));
    }
    usize::from(field.width()) * usize::from(field.height()) - taken.len()
}

/// Checks one snake's tick against the rules, from the outside.
fn assert_moved_by_the_rules(before: &Snake, old: &Serpent, new: &Serpent) {
    assert_eq!((old.colour(), old.name()), (new.colour(), new.name()));
    let mut expected = Vec::from_iter(old.cells());
    let Some(head) = expected.first() else { return assert!(new.length() <= 1) };
    let ahead = head.next(new.heading());
    assert_ne!(Some(&ahead), expected.get(1), "it faces its neck");
    if !new.is_blocked() {
        expected.insert(0, ahead);
    }
    if expected.len() > 1 && (new.is_blocked() || !before.field().has_apple(ahead)) {
        expected.pop();
    }
    assert_eq!(Vec::from_iter(new.cells()), expected);
}

/// A snake is blocked just when a wall, a body or another's new head is ahead of it.
fn assert_blocked_for_a_reason(before: &Snake, after: &Snake, old: &Serpent, new: &Serpent) {
    let Some(body) = old.body() else { return };
    let ahead = body.head().next(new.heading());
    let stayers = || before.snakes().iter().filter(|snake| after.snake(snake.seat()).is_some());
    let obstructed = !before.field().contains(ahead)
        || stayers().any(|snake| snake.cells().any(|cell| cell == ahead));
    let outrun = stayers().any(|rival| {
        let enters = after.snake(rival.seat()).unwrap().cells().next() == Some(ahead);
        enters && rival.seat() != old.seat() && rival.length() >= old.length()
    });
    assert_eq!(new.is_blocked(), obstructed || outrun);
}

fn count_open_cells(game: &Snake) -> usize {
    let cells = (0..=255).flat_map(|y| (0..=255).map(move |x| Cell { x, y }));
    cells.filter(|&cell| game.field().is_open(cell)).count()
}

#[test]
fn random_matches_keep_to_the_rules() {
    for (size, seed) in SIZES.into_iter().chain([(8, 8), (3, 255)]).zip(1..) {
        let (mut game, mut rng) = (simulation(size, seed).game().clone(), Rng::new(seed));
        let (mut was_full, mut was_emptied) = (false, false);
        for tick in 1..=2_000 {
            let before = game.clone();
            step(&mut game, tick, &random_events(&before, tick, &mut rng));

            let empty_cells = assert_sound(&game);
            let (apples, players) = (game.field().apples().len(), game.snakes().len());
            assert!(apples >= players.max(3) || empty_cells == 0);
            assert!(apples <= players.max(3).max(before.field().apples().len()));
            assert!(players > 0 || apples == 3);
            for new in game.snakes() {
                assert!(new.body().is_some() || empty_cells + apples == 0);
                if let Some(old) = before.snake(new.seat()) {
                    assert_moved_by_the_rules(&before, old, new);
                    assert_blocked_for_a_reason(&before, &game, old, new);
                }
            }
            if tick % 100 == 0 {
                assert_eq!(count_open_cells(&game), empty_cells + apples);
            }
            was_full |= players == 32;
            was_emptied |= was_full && players == 0;
        }
        assert!(was_emptied, "the room of {size:?} never filled and drained");
    }
}

#[test]
fn long_snakes_keep_to_the_rules_as_they_grow_and_shrink() {
    let mut bots = BotMatch::new((30, 20), 2);
    let mut longest_blocked = 0;
    for _ in 0..10_000 {
        let before = bots.simulation.game().clone();
        bots.advance(|_| 0);
        for (old, new) in before.snakes().iter().zip(bots.simulation.game().snakes()) {
            assert_moved_by_the_rules(&before, old, new);
            longest_blocked = longest_blocked.max(u32::from(new.is_blocked()) * new.length());
        }
        assert_sound(bots.simulation.game());
    }
    // A body keeps its latest 64 moves apart from the rest.
    assert!(longest_blocked > 70, "{longest_blocked}");
}
