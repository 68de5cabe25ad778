//! Games whose runs differ, each for one reason.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};
use std::{rc::Rc, sync::LazyLock};

use serde::{Deserialize, Serialize};
use tickwire_check::{Check, Fault};

use crate::support::{catch, catch_with, commands, game};

fn since_1970() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap()
}

#[test]
fn a_skipped_field_is_state_missing_from_the_snapshot() {
    game!(
        Combo {
            score: u32,
            #[serde(skip)]
            streak: u32
        },
        (),
        |game, step| {
            game.streak += 1;
            game.score += if step.tick() == 50 { game.streak } else { 0 };
        }
    );
    let caught = catch::<Combo>(Fault::Unsaved).at(50, "score");
    let caught =
        caught.says("score: 50 if never reloaded, but 1 after a reload").says("serde(skip)");
    assert_eq!(caught.log.matches(r#""sync":true"#).count(), 1);
    caught.fails_to_verify();
}

#[test]
fn a_field_that_is_saved_but_not_loaded_is_named() {
    game!(
        Amnesia {
            #[serde(skip_deserializing)]
            age: u32
        },
        (),
        |game, _| game.age += 1
    );
    catch::<Amnesia>(Fault::Unsaved).at(1, "age").fails_to_verify();
}

#[test]
fn a_panic_that_needs_a_reload_is_blamed_on_the_snapshot() {
    game!(Cache { age: usize, #[serde(skip)] seen: Vec<u8> }, (), |game, _| {
        game.seen.push(1);
        game.age += usize::from(game.seen[game.age]);
    });
    catch::<Cache>(Fault::Unsaved).says("Only after a reload: panicked at").crashes_in_verify();
}

#[test]
fn the_field_is_found_late_in_a_large_state() {
    game!(
        Large {
            text: String,
            score: u8,
            #[serde(skip)]
            warm: bool
        },
        (),
        |game, step| {
            game.text = "x".repeat(200_000);
            game.score = u8::from(game.warm && step.tick() >= 95);
            game.warm = true;
        }
    );
    catch_with(Check::<Large>::new().ticks(100), Fault::Unsaved).at(95, "score").fails_to_verify();
}

#[test]
fn a_saved_hash_map_is_caught() {
    game!(Bag { items: HashMap<u64, u8> }, (), |game, step| if step.tick() == 5 {
        game.items.extend((0..30).map(|item| (item, 1)));
    });
    catch::<Bag>(Fault::HashOrder).at(5, "items").says("keys in the order").fails_to_verify();
}

#[test]
fn a_hash_set_that_lives_within_one_step_is_caught() {
    game!(Duel { mix: u64 }, (), |game, _| {
        let first = HashSet::from([1, 2]).into_iter().next().unwrap();
        game.mix = game.mix.wrapping_mul(31).wrapping_add(first);
    });
    let caught = catch::<Duel>(Fault::HashOrder).says("in mix").says("iterates over");
    assert!(!caught.verify().unwrap().ok());
}

#[test]
fn a_static_hash_set_is_caught() {
    static DECK: LazyLock<HashSet<u64>> = LazyLock::new(|| (0..100_000).collect());
    game!(Cards { top: u64 }, (), |game, _| game.top = *DECK.iter().next().unwrap());
    catch::<Cards>(Fault::HashOrder).at(1, "top").says("as for a static");
}

#[test]
fn a_clock_that_counts_seconds_is_caught() {
    game!(Dawn { second: u64 }, (), |game, step| if step.tick() == 9 {
        game.second = since_1970().as_secs();
    });
    catch::<Dawn>(Fault::Clock).at(9, "second").says("waiting changes").fails_to_verify();
}

#[test]
fn a_fine_clock_is_not_mistaken_for_a_hash_map_beside_it() {
    game!(Stamp { at: u128 }, (), |game, _| {
        game.at = HashMap::from([(1, since_1970().as_nanos())])[&1];
    });
    catch::<Stamp>(Fault::Clock).at(1, "at").says("higher on every run").fails_to_verify();
}

#[test]
fn a_timer_that_a_quick_run_never_reaches_is_caught() {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    game!(Fuse { burnt: u128 }, (), |game, _| game.burnt = START.elapsed().as_millis() / 900);
    catch_with(Check::<Fuse>::new().ticks(20), Fault::Clock).says("in burnt");
}

#[test]
fn a_static_is_caught() {
    static NEXT_ID: AtomicU64 = AtomicU64::new(0);
    game!(Spawner { ids: Vec<u64> }, (), |game, step| if step.tick() % 10 == 0 {
        game.ids.push(NEXT_ID.fetch_add(1, Relaxed));
    });
    catch::<Spawner>(Fault::Global).at(10, "ids[0]").says("a static").fails_to_verify();
}

#[test]
fn a_thread_local_is_caught() {
    thread_local!(static LAST: Cell<u64> = const { Cell::new(0) });
    game!(Echo { heard: u64 }, (), |game, step| game.heard = LAST.replace(step.tick()));
    catch::<Echo>(Fault::Global).at(1, "heard").says("a thread-local").fails_to_verify();
}

#[test]
fn state_shared_between_clones_is_caught() {
    game!(Ledger { rows: Rc<RefCell<Vec<u8>>> }, u8, |game, step| {
        game.rows.borrow_mut().extend(commands(step));
    });
    catch::<Ledger>(Fault::Cloning).says("in rows").says("Rc or Arc").fails_to_verify();
}

#[test]
fn a_clone_that_forgets_is_caught() {
    #[derive(Default, Serialize, Deserialize)]
    struct Fresh(u32);
    impl Clone for Fresh {
        fn clone(&self) -> Self {
            Self(0)
        }
    }
    game!(Forgetful { count: Fresh }, (), |game, _| game.count.0 += 1);
    catch::<Forgetful>(Fault::Cloning).at(2, "count").says("derive `Clone`").fails_to_verify();
}

#[test]
fn a_result_of_the_process_is_caught() {
    game!(Badge { owner: u32 }, (), |game, step| if step.tick() == 3 {
        game.owner = std::process::id();
    });
    catch::<Badge>(Fault::Process).at(3, "owner").says("in one process").fails_to_verify();
}

#[test]
fn random_numbers_from_outside_are_caught() {
    game!(Dice { roll: u64 }, (), |game, _| {
        game.roll = std::thread::spawn(|| RandomState::new().hash_one(0)).join().unwrap();
    });
    let caught = catch_with(Check::<Dice>::new().ticks(20), Fault::Clock);
    caught.at(1, "roll").says("the system's random numbers").fails_to_verify();
}
