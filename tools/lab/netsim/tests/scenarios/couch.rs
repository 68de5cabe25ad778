//! Several seats on one connection.

use serde_json::json;
use tickwire_client::Notice;
use tickwire_netsim::probe::{Counter, Probe};
use tickwire_sim::{Event, Order, Seat};

use crate::support::*;

#[test]
fn five_seats_on_one_connection_are_outvoted_by_two_others() {
    let mut world = world::<Probe>(&json!({}));
    let couch = world.add(|options| options.corrupt_at = Some(150));
    (0..5).for_each(|local| world[couch].play_as::<Counter>(local));
    world[couch].faulty = true;
    until_seated(&mut world, couch);
    let others = [world.add_player::<Counter>(), world.add_player::<Counter>()];
    world.run(secs(10));
    assert_eq!(world[couch].client.seats().iter().flatten().count(), 5);
    assert_eq!([couch, others[0], others[1]].map(|it| world[it].client.stats().repairs), [1, 0, 0]);
    world.heal_and_audit().unwrap();
}

#[test]
fn they_keep_their_seats_and_commands_through_an_outage_and_a_restart() {
    let mut world = probe_match(1, &json!({}));
    world[0].play_as::<Counter>(3);
    world.run(secs(2));
    let seats = world[0].client.seats();
    world[0].path.down_until = world.now() + secs(3);
    world.run(secs(6));
    world.restart();
    world.run(secs(3));
    assert_eq!((world[0].client.seats(), seats[3]), (seats, Some(Seat(1))));
    assert!(
        events(&world.log).filter(|(_, event)| matches!(event, Event::Away { .. })).count() >= 2
    );
    world.heal_and_audit().unwrap();
}

#[test]
fn one_who_is_kicked_cannot_come_back_as_the_next_on_their_couch() {
    let mut world = probe_match(2, &json!({}));
    world.order(Order::Kick(Seat(1)));
    world.run(secs(1));
    world[1].play_as::<Counter>(1);
    world.run(secs(1));
    assert!(world[1].notices.contains(&Notice::Kicked) && world[1].client.seats() == [None; 16]);
}

#[test]
fn a_value_that_is_brought_to_a_join_reaches_a_latecomer_and_a_saved_game() {
    let mut world = probe_match(1, &json!({}));
    world[0].client.local(1).sit_with("bo".parse().unwrap(), &["red", "archer"]).unwrap();
    assert!(world[0].client.local(2).sit_with("cy".parse().unwrap(), &"x".repeat(2000)).is_err());
    world.run(secs(40));
    let late = world.add(|_| ());
    until_live(&mut world, late);
    let brought = world[late].client.confirmed().unwrap().roster().get(Seat(1)).unwrap().data_as();
    assert_eq!(brought, Some(["red".to_owned(), "archer".to_owned()]));

    let (games, saved) =
        (tickwire_replay::Games::new().add::<Probe>().clone(), world[late].client.save().unwrap());
    let (_, from) = tickwire_replay::checkpoint(&games, saved.as_bytes(), None).unwrap();
    assert_eq!(from, checkpoint(world[late].client.confirmed().unwrap(), world[late].tick()));
    world.heal_and_audit().unwrap();
}
