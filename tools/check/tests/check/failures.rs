//! Games that cannot go on.

use std::time::Duration;

use tickwire_check::{Check, Fault};
use tickwire_sim::{Bot, Event, Invalid, Think};

use crate::support::{catch, catch_with, commands, game};

#[test]
fn a_panic_on_an_odd_command_is_shrunk_to_a_join_and_that_command() {
    game!(Board { cells: [u8; 20] }, u16, |game, step| {
        commands(step).for_each(|&cell| game.cells[usize::from(cell)] = 1);
    });
    let caught = catch::<Board>(Fault::Panic).says("failures.rs").says("index out of bounds");
    assert_eq!(caught.log.matches(r#""seat":"#).count(), 2, "{}", caught.log);
    caught.says(r#""do":"#).crashes_in_verify();
}

#[test]
fn an_overflow_is_caught() {
    // `strict_add` overflows as `+` does in a debug build, whatever the profile of this test.
    game!(Purse { gold: u64 }, u64, |game, step| {
        commands(step).for_each(|&gift| game.gold = game.gold.strict_add(gift));
    });
    catch::<Purse>(Fault::Panic).says("arithmetic overflows").crashes_in_verify();
}

#[test]
fn odd_strings_and_lists_are_tried() {
    game!(Chat { initial: String }, String, |game, step| {
        commands(step)
            .filter(|text| !text.is_empty())
            .for_each(|text| game.initial = text[..1].into());
    });
    catch::<Chat>(Fault::Panic).says("char boundary").crashes_in_verify();
}

#[test]
fn a_panic_that_needs_an_owner_is_reached_and_stays_possible_when_shrunk() {
    game!(
        Lobby { locked: bool },
        (),
        |game, step| for event in step.events() {
            match event {
                Event::Lock { locked, .. } => game.locked = *locked,
                Event::Pause { .. } => assert!(!game.locked, "paused while locked"),
                _ => {}
            }
        },
        const HAS_OWNER: bool = true;
    );
    let caught = catch::<Lobby>(Fault::Panic).says("paused while locked");
    assert_eq!(caught.log.matches(r#""seat":"#).count(), 3, "{}", caught.log);
    caught.crashes_in_verify();
}

#[test]
fn a_step_that_ends_the_process_is_survived() {
    game!(Quitter {}, u8, |_, step| if commands(step).any(|&code| code == u8::MAX) {
        eprintln!("farewell");
        std::process::exit(0);
    });
    catch::<Quitter>(Fault::Panic).says("farewell").says(r#""do":255"#);
}

#[test]
fn a_step_without_end_is_given_up() {
    game!(Sleeper {}, (), |_, step| while step.tick() == 7 {
        std::thread::park();
    });
    let check = Check::<Sleeper>::new().patience(Duration::from_secs(1));
    let caught = catch_with(check, Fault::Hang).says("at tick 7");
    assert!(caught.log.lines().last().unwrap().starts_with(r#"{"tick":7"#));
}

#[test]
fn a_state_that_the_game_itself_refuses_is_caught() {
    game!(
        Tower { height: u8 },
        u8,
        |game, step| game.height = commands(step).last().map_or(game.height, |height| *height),
        fn validate(&self, _: &()) -> Result<(), Invalid> {
            if self.height > 200 { Err(Invalid::new("it would topple")) } else { Ok(()) }
        }
    );
    let caught = catch::<Tower>(Fault::Unloadable).says("it would topple");
    let expected =
        format!("tick {}: the state does not load: it would topple", caught.finding.tick);
    assert_eq!(caught.verify().unwrap_err(), expected);
}

#[test]
fn a_bot_that_panics_is_not_blamed_on_the_step() {
    game!(Calm {}, (), |_, _| {});
    #[derive(Default)]
    struct Nervous;
    impl Bot<Calm> for Nervous {
        fn think(&mut self, _: &Calm, _: &mut Think<Calm>) {
            panic!("stage fright");
        }
    }
    let caught = catch_with(Check::<Calm>::new().bot::<Nervous>(), Fault::Panic);
    assert!(caught.says("stage fright").says("No step has failed").verify().unwrap().ok());
}
