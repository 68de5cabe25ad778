//! Quick play on one relay.

use std::collections::BTreeMap;

use serde_json::json;
use tickwire_client::Options;
use tickwire_netsim::World;
use tickwire_netsim::probe::Probe;
use tickwire_sim::Order;

use crate::support::{header, link, secs, store, until_seated, with_password};

fn world() -> World<Probe> {
    let mut header = header::<Probe>(&json!({}));
    header.seats = 4;
    World::with_store(header, store(|_| ()))
}

fn add_quick(world: &mut World<Probe>, locals: u8) -> usize {
    let index = world.add(|options| options.quick = true);
    (0..locals).for_each(|local| world[index].client.local(local).sit("q".parse().unwrap()));
    index
}

fn room_of(world: &World<Probe>, index: usize) -> String {
    world[index].client.header().unwrap().room.to_string()
}

fn add_named(world: &mut World<Probe>, room: &str, adjust: impl FnOnce(&mut Options)) -> usize {
    let index = world.add(|options| {
        options.header.room = room.parse().unwrap();
        adjust(options);
    });
    world[index].sit();
    until_seated(world, index);
    index
}

#[test]
fn a_crowd_fills_the_fewest_rooms_however_long_each_takes_to_sit_down() {
    let mut world = world();
    for number in 0..41 {
        let index = add_quick(&mut world, 1);
        world[index].path.impairment = link(number % 5 * 100, 10, 2.0);
    }
    world.run(secs(6));
    let mut rooms = BTreeMap::<_, usize>::new();
    (0..41).for_each(|index| *rooms.entry(room_of(&world, index)).or_default() += 1);
    assert!(world.peers().iter().all(|peer| peer.client.seat().is_some()));
    assert_eq!(rooms.len(), 11, "{rooms:?}");
}

#[test]
fn only_a_public_room_with_enough_free_seats_is_chosen() {
    let mut world = world();
    add_named(&mut world, "guarded", with_password("secret"));
    add_named(&mut world, "hidden", |options| options.header.unlisted = true);
    let owner = add_named(&mut world, "locked", |_| ());
    world[owner].client.order(Order::Lock(true)).unwrap();
    (0..2).for_each(|_| _ = add_named(&mut world, "open", |_| ()));
    world.run(secs(1));

    let rooms = [3, 2, 1, 1].map(|locals| {
        let index = add_quick(&mut world, locals);
        world.run(secs(1));
        assert_eq!(world[index].client.seats().iter().flatten().count(), usize::from(locals));
        room_of(&world, index)
    });
    assert!(
        rooms[0].starts_with("quick-") && rooms[0] == rooms[2] && rooms[3] != rooms[0],
        "{rooms:?}"
    );
    assert_eq!(rooms[1], "open");
}

#[test]
fn a_quick_player_who_loses_the_link_returns_to_the_same_room_and_an_emptied_one_is_not_used_again()
{
    let mut world = world();
    let first = add_quick(&mut world, 1);
    until_seated(&mut world, first);
    let room = room_of(&world, first);
    world[first].path.down_until = world.now() + secs(3);
    world.run(secs(5));
    assert_eq!((room_of(&world, first), world[first].client.stats().reconnects), (room.clone(), 1));

    world[first].client.quit();
    world.run(secs(1));
    let second = add_quick(&mut world, 1);
    until_seated(&mut world, second);
    assert_ne!(room_of(&world, second), room);
}
