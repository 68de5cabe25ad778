//! Settling how a match has ended, among honest players and liars, and across restarts.

use serde_json::{Value, json};
use tickwire_client::Notice;
use tickwire_netsim::probe::{Command, Counter, Probe};
use tickwire_netsim::{Stop, World};
use tickwire_protocol::Line;
use tickwire_protocol::wire::ToRelay;
use tickwire_relay::store::posting::Posting;
use tickwire_sim::{Plain, Tick};

use crate::support::{header, link, ms, probe_match, secs, store, until_live, until_seated};

fn data(posting: &Posting) -> Value {
    serde_json::from_str::<Value>(&posting.body).unwrap()["data"].take()
}

fn verdicts(world: &World<Probe>) -> Vec<Value> {
    let verdict = |data: Value| json!([data["outcome"], data["vouched"]]);
    world.postings.iter().map(data).map(verdict).collect()
}

fn results(lines: &[Line]) -> Vec<(Tick, Plain)> {
    let result = |line: &Line| match line {
        Line::Result(tick, outcome) => Some((*tick, outcome.clone())),
        _ => None,
    };
    lines.iter().filter_map(result).collect()
}

fn end(world: &mut World<Probe>, index: usize, outcome: Option<u8>) {
    world[index].send(&Command::End(outcome)).unwrap();
    world.run(secs(1));
}

/// Has a player say `lie` in place of each outcome.
fn make_lie(world: &mut World<Probe>, index: usize, lie: Option<u8>) {
    world[index].tamper = Some(Box::new(move |message| match message {
        ToRelay::Outcome(tick, _) => vec![ToRelay::Outcome(tick, lie.map(|it| vec![it].into()))],
        other => vec![other],
    }));
}

/// Has a player claim that `tick` has brought the outcome 9.
fn make_up(world: &mut World<Probe>, index: usize, tick: Tick) {
    let mut claim = Some(ToRelay::Outcome(tick, Some(vec![9].into())));
    let tamper = move |message| claim.take().into_iter().chain([message]).collect();
    world[index].tamper = Some(Box::new(tamper));
}

fn refereed_match() -> World<Probe> {
    let mut world = World::refereed(header::<Probe>(&json!({})), [9; 16]);
    for _ in 0..2 {
        let player = world.add_player::<Counter>();
        until_seated(&mut world, player);
    }
    let referee = world.add(|it| (it.secret, it.is_referee_on_call) = ([9; 16], true));
    until_live(&mut world, referee);
    world
}

#[test]
fn each_match_has_one_result_in_the_log_the_recordings_and_the_webhook() {
    let mut world = probe_match(2, &json!({}));
    world[1].path.impairment = link(200, 20, 5.0);
    let watcher = world.add(|_| ());
    for outcome in [Some(1), None, Some(1), Some(2)] {
        end(&mut world, 0, outcome);
    }
    world.heal_and_audit().unwrap();
    assert_eq!(verdicts(&world), [1, 1, 2].map(|it| json!([it, "unanimous"])));
    assert_ne!(world.postings[0].id, world.postings[1].id);
    let logged = results(&world.log);
    assert_eq!(logged.len(), 3);
    for index in 0..=watcher {
        let told = world[index].notices.iter().filter(|it| matches!(it, Notice::Result(..)));
        assert_eq!((told.count(), &results(&world[index].recording)), (3, &logged));
    }
}

#[test]
fn a_loser_who_lies_denies_or_keeps_silent_gets_a_disputed_result() {
    for (liar, lie, outcome) in [(1, Some(9), 1), (0, Some(9), 9), (0, None, 1)] {
        let mut world = probe_match(2, &json!({}));
        make_lie(&mut world, liar, lie);
        end(&mut world, 0, Some(1));
        assert_eq!(verdicts(&world), [json!([outcome, "disputed"])]);
    }
    let mut world = probe_match(2, &json!({}));
    let is_told = |message: &ToRelay| !matches!(message, ToRelay::Outcome(..));
    world[1].tamper = Some(Box::new(move |it| Vec::from_iter(Some(it).filter(is_told))));
    end(&mut world, 0, Some(1));
    assert!(world.postings.is_empty());
    world.run(secs(10));
    assert_eq!(verdicts(&world), [json!([1, "disputed"])]);
}

#[test]
fn two_of_three_outvote_a_liar_and_a_result_that_it_makes_up_comes_to_nothing() {
    let mut world = probe_match(3, &json!({}));
    let tick = world[0].tick();
    make_up(&mut world, 0, tick);
    world.run(secs(15));
    make_lie(&mut world, 0, Some(9));
    end(&mut world, 1, Some(1));
    assert_eq!(verdicts(&world), [json!([1, "majority"])]);
    world.heal_and_audit().unwrap();
}

#[test]
fn whoever_has_left_is_listed_and_keeps_the_others_from_being_unanimous() {
    for (players, vouched) in [(2, "disputed"), (3, "majority")] {
        let mut world = probe_match(players, &json!({}));
        world[0].client.quit();
        world.run(secs(1));
        end(&mut world, 1, Some(1));
        let first = data(&world.postings[0]);
        assert_eq!(
            (&first["vouched"], &first["players"][0]["left"]),
            (&json!(vouched), &json!(true))
        );
        assert_eq!(first["players"][1].as_object().unwrap().len(), 2, "{first}");
        end(&mut world, 1, Some(2));
        assert_eq!(data(&world.postings[1])["players"].as_array().unwrap().len(), players - 1);
    }
}

#[test]
fn seats_on_one_connection_have_one_vote_and_a_spectator_has_none() {
    let mut world = probe_match(1, &json!({}));
    world[0].client.local(1).sit("second".parse().unwrap());
    let watcher = world.add(|_| ());
    world.run(secs(2));
    let tick = world[0].tick();
    make_up(&mut world, watcher, tick);
    end(&mut world, 0, Some(1));
    assert_eq!(verdicts(&world), [json!([1, "disputed"])]);
}

#[test]
fn with_a_referee_no_player_can_change_a_result_or_make_one_up() {
    let mut world = refereed_match();
    for tick in [1, world[0].tick()] {
        make_up(&mut world, 0, tick);
        world.run(secs(35));
    }
    (0..2).for_each(|index| make_lie(&mut world, index, Some(9)));
    end(&mut world, 0, Some(1));
    world[1].client.quit();
    end(&mut world, 0, Some(2));
    assert_eq!(verdicts(&world), [json!([1, "referee"]), json!([2, "referee"])]);
}

#[test]
fn a_room_never_goes_back_past_a_result() {
    let mut world = probe_match(2, &json!({}));
    end(&mut world, 0, Some(1));
    (0..2).for_each(|index| world[index].rest());
    // With no command in the fatal tick, the room drops the earlier ones.
    world[0].send(&Command::Crash(10)).unwrap();
    world.run(secs(15));
    assert_eq!((world.crashes, world.postings.len()), (1, 1));
    assert_eq!(
        world[1].client.confirmed().map(|it| tickwire_sim::Game::outcome(it.game())),
        Some(Plain::encode(&1).ok())
    );
    world.heal_and_audit().unwrap();
}

#[test]
fn a_relay_that_dies_around_the_end_posts_one_result_under_one_id() {
    for (how, after_ms) in [Stop::Killed, Stop::PowerCut, Stop::Orderly]
        .into_iter()
        .flat_map(|how| [0, 40, 70, 100, 130, 400].map(|it| (how, it)))
    {
        let mut world = World::<Probe>::with_store(header::<Probe>(&json!({})), store(|_| ()));
        for index in 0..3 {
            world.add_player::<Counter>();
            world[index].path.impairment = link(40, 5, 0.0);
            until_seated(&mut world, index);
        }
        world[2].client.quit();
        world.run(secs(5));
        world[0].send(&Command::End(Some(1))).unwrap();
        world.run(ms(after_ms));
        world.reboot(how);
        world.run(secs(15));
        // The webhook has yet to take it, so each start posts it again.
        world.reboot(Stop::Killed);
        world.run(secs(5));

        let postings = &world.store.as_ref().unwrap().postings;
        let scene = format!("{how:?} after {after_ms} ms: {postings:?}");
        assert!(postings.len() >= 2 && postings.iter().all(|it| *it == postings[0]), "{scene}");
        let result = data(&postings[0]);
        assert_eq!(
            (&result["vouched"], &result["players"][2]["left"]),
            (&json!("majority"), &json!(true)),
            "{scene}"
        );
    }
}
