//! Games that must pass.

use std::collections::{BTreeSet, HashMap};
use std::{rc::Rc, sync::LazyLock};

use serde::{Deserialize, Serialize, Serializer};
use tickwire_check::Check;
use tickwire_games::snake::{Settings, Snake, SnakeBot};
use tickwire_sim::{Event, LeaveReason, Seat};

use crate::support::{commands, game};

#[test]
fn snake_passes() {
    let findings = Check::<Snake>::new().bot::<SnakeBot>().run().unwrap();
    println!("{findings}");
    assert!(findings.ok());
    assert_eq!((findings.matches, findings.ticks), (4, 4000));
    assert!(findings.bot_commands > 1000 && findings.random_commands > 1000);
}

#[test]
fn snake_passes_on_its_smallest_field_without_its_bot() {
    Check::<Snake>::new().settings(Settings { width: 3, height: 3 }).seed(u64::MAX).assert();
}

#[test]
fn what_only_looks_like_a_fault_passes() {
    static SQUARES: LazyLock<HashMap<u8, u64>> =
        LazyLock::new(|| (0..=255).map(|n| (n, u64::from(n).pow(2))).collect());

    /// A fixed-point number that prints as a fraction.
    #[derive(Clone, Default, Deserialize)]
    struct Halves(u32);
    impl Serialize for Halves {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            if to.is_human_readable() {
                to.serialize_f64(f64::from(self.0) / 2.0)
            } else {
                to.serialize_u32(self.0)
            }
        }
    }

    game!(
        Careful { moves: Rc<Vec<u8>>, speed: Halves, best: u64, #[serde(skip)] sum: Option<u64> },
        u8,
        |game, step| for &command in commands(step) {
            let sum = game.sum.unwrap_or_else(|| game.moves.iter().map(|n| SQUARES[n]).sum());
            game.sum = Some(sum + SQUARES[&command]);
            Rc::make_mut(&mut game.moves).push(command);
            game.best = HashMap::from([(0, sum), (1, game.best)]).into_values().max().unwrap();
            println!("a game may print");
        }
    );
    Check::<Careful>::new().ticks(300).assert();
}

#[test]
fn a_game_without_commands_passes() {
    #[derive(Serialize, Deserialize)]
    enum Never {}
    game!(Lamp { lit: bool }, Never, |game, _| game.lit ^= true);
    Check::<Lamp>::new().matches(1).assert();
}

#[test]
fn events_come_only_as_a_relay_sends_them() {
    game!(
        Strict { seats: Vec<Seat>, away: BTreeSet<Seat>, paused: bool },
        (),
        |game, step| {
            assert!(!game.paused || !step.events().is_empty());
            for event in step.events() {
                match *event {
                    Event::Join { seat, .. } => game.seats.push(seat),
                    Event::Away { seat } => assert!(game.away.insert(seat)),
                    Event::Back { seat } => assert!(game.away.remove(&seat)),
                    Event::Leave { seat, reason } => {
                        assert_eq!(game.away.remove(&seat), reason == LeaveReason::Timeout);
                        assert!(reason != LeaveReason::Kicked || seat != game.seats[0]);
                        game.seats.retain(|other| *other != seat);
                        game.paused &= !game.seats.is_empty();
                    }
                    Event::Do { .. } => assert!(!game.paused),
                    Event::Pause { seat, paused } => {
                        assert!(seat == game.seats[0] && paused != game.paused);
                        game.paused = paused;
                    }
                    _ => assert_eq!(event.seat(), game.seats[0]),
                }
            }
        },
        const HAS_OWNER: bool = true;
    );
    Check::<Strict>::new().matches(8).assert();
}
