//! Duel through the public test kit, and its seats from the command line.

use std::time::Duration;

use tickwire::testing::{Impairment, Room};
use tickwire::{Buttons, Rng};
use tickwire_games::duel::{Command, Duel, DuelBot, Effect, Phase, Settings, Strength};

use crate::support::{Relay, User};

const MINUTE: Duration = Duration::from_secs(60);

fn bad_link() -> Impairment {
    Impairment::new(80, 15, 5.0)
}

#[test]
fn a_whole_match_on_a_bad_network_has_a_winner_and_a_history() {
    let mut room = Room::<Duel>::new(&Settings::default(), 1).unwrap();
    room.add_bot(DuelBot::new(Strength::Weak), bad_link());
    let strong = room.add_bot(DuelBot::new(Strength::Strong), bad_link());
    let outcome = |room: &Room<Duel>| room[strong].confirmed()?.game().outcome;
    assert!(room.run_until(3 * MINUTE, |room| outcome(room).is_some()));
    assert_eq!(outcome(&room).unwrap().winner, room[strong].seat());
    room.verify().unwrap();

    let (end, history) = (room[strong].confirmed().unwrap().tick(), room[strong].history());
    assert!(matches!(
        history.between::<Duel>(end - 400, 0.5).unwrap().after.phase,
        Phase::Fight(_)
    ));
    assert!(history.get(end - 420).is_none());
}

#[test]
fn each_blow_that_is_shown_has_either_landed_or_is_retracted() {
    let mut room = Room::<Duel>::new(&Settings::default(), 4).unwrap();
    (0..2).for_each(|_| {
        _ = room.add_bot(DuelBot::new(Strength::Strong), Impairment::new(200, 15, 5.0))
    });
    let watcher = room.add(Impairment::default(), |_| ());
    let hits =
        |effects: Vec<Effect>| effects.iter().filter(|it| matches!(it, Effect::Hit(..))).count();
    let (mut shown, mut retracted, mut landed) = (0, 0, 0);
    assert!(room.run_until(3 * MINUTE, |room| {
        shown += hits(room[0].take_effects());
        retracted += hits(room[0].take_retracted());
        landed += hits(room[watcher].take_effects());
        room[0].confirmed().is_some_and(|state| state.game().phase == Phase::Over(100))
    }));
    assert!(retracted > 0 && shown == landed + retracted, "{shown}, {landed}, {retracted}");
}

/// Has the first client press for `span`, and gives how many of its presses ran, and ran on time.
fn press_for(room: &mut Room<Duel>, span: Duration) -> (u64, u64) {
    room.run(Duration::from_secs(5));
    let (mut rng, mut shown) = (Rng::new(7), 0);
    room.run_until(span, |room| {
        let tick = room[0].predicted().unwrap().tick();
        if std::mem::replace(&mut shown, tick) != tick && rng.chance(1, 8) {
            room[0].send(&Command::Hold(Buttons(rng.below(256)))).unwrap();
        }
        false
    });
    (room[0].stats().commands_applied, room[0].stats().commands_on_time)
}

#[test]
fn all_but_a_thousandth_of_presses_run_on_their_own_frame() {
    let mut room = Room::<Duel>::new(&Settings::default(), 2).unwrap();
    room.add_player(bad_link());
    let (ran, on_time) = press_for(&mut room, 20 * MINUTE);
    assert!(ran > 8_000 && (ran - on_time) * 1000 <= ran, "{on_time} of {ran}");
}

#[test]
fn a_player_at_800_ms_delays_nobody() {
    let play = |with_laggard: bool| {
        let mut room = Room::<Duel>::new(&Settings::default(), 3).unwrap();
        room.add_player(Impairment::new(40, 0, 0.0));
        let laggard =
            with_laggard.then(|| room.add_bot(DuelBot::default(), Impairment::new(800, 50, 10.0)));
        room.run(Duration::from_secs(10));
        assert!(laggard.is_none_or(|laggard| room[laggard].seat().is_some()));
        (
            press_for(&mut room, MINUTE),
            room[0].confirmed().unwrap().tick(),
            room[0].stats().predicted_ticks,
        )
    };
    let (alone, beside) = (play(false), play(true));
    assert!(alone == beside && alone.0.0 == alone.0.1, "{alone:?}, {beside:?}");
}

#[test]
fn two_connections_of_two_bots_each_give_four_accounts() {
    let user = User::new();
    let relay = Relay::start(&user, "duel --check-every 10");
    let bots = relay.bots("duel --count 2 --local 2 --predict");
    let log = relay.log("duel");
    log.await_event("do", 60);
    let accounts = Relay::dismiss(bots);
    let names = Vec::from_iter(accounts.iter().map(|bot| bot["name"].as_str().unwrap()));
    assert_eq!(names, ["bot-1", "bot-1 2", "bot-2", "bot-2 2"]);
    log.await_event("leave", 4);
    for bot in accounts {
        let own = log.events("do").into_iter().filter(|event| event["seat"] == bot["seat"]);
        assert!(bot["applied"] == own.count() && !log.agreement_with(&bot).is_empty(), "{bot}");
    }
    user.verify(&log);
}

#[test]
fn the_test_kit_fails_when_one_client_is_outvoted_and_repaired() {
    let mut room = Room::<Duel>::new(&Settings::default(), 5).unwrap();
    (0..2).for_each(|_| _ = room.add_player(Impairment::default()));
    let odd = room.add(Impairment::default(), |options| options.corrupt_at = Some(200));
    room[odd].sit("odd".parse().unwrap());
    room.run(Duration::from_secs(8));
    assert_eq!(room.verify().unwrap_err().to_string(), "client 2 has left the others' state");
}
