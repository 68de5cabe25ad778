//! Chat, beside the stream.

use serde_json::json;
use tickwire_client::Refusal;
use tickwire_netsim::World;
use tickwire_netsim::probe::Probe;
use tickwire_protocol::wire::ToRelay;
use tickwire_sim::Order;

use crate::support::{
    NO_GAP, add_peer, header, lan_match, link, longest_gap, probe_match, secs, store, until_live,
};

fn say(world: &mut World<Probe>, index: usize, text: &str) -> Result<(), Refusal> {
    world[index].client.say(&"guest".parse().unwrap(), text)
}

pub fn heard(world: &mut World<Probe>, index: usize) -> Vec<String> {
    let lines = std::iter::from_fn(|| world[index].client.poll_chat());
    lines
        .map(|line| {
            format!("{:?} {}", line.from.and_then(|from| from.seat).map(|it| it.0), line.text)
        })
        .collect()
}

#[test]
fn players_and_spectators_chat_in_a_pause_and_no_log_has_it() {
    let mut world = probe_match(2, &json!({}));
    let watcher = world.add(|_| ());
    world.order(Order::Pause(true));
    world.run(secs(1));
    say(&mut world, 1, "<b>hi</b>\x1b[2J\nthere\u{202e}").unwrap();
    world.run(secs(1));
    say(&mut world, watcher, "hello").unwrap();
    world.run(secs(1));
    for index in 0..=watcher {
        assert_eq!(
            heard(&mut world, index),
            ["Some(1) <b>hi</b>\u{fffd}[2J there\u{fffd}", "None hello"]
        );
    }
    assert!(
        world.log.iter().chain(&world[0].recording).all(|line| !line.to_json().contains("hello"))
    );
}

#[test]
fn a_muted_player_is_not_heard_and_a_client_keeps_to_its_rate() {
    let mut world = probe_match(3, &json!({}));
    let talker = world[0].id;
    world[1].client.mute(talker, true);
    let said = Vec::from_iter((0..6).map(|_| say(&mut world, 0, "again")));
    assert_eq!(said[4..], [Ok(()), Err(Refusal::TooChatty)]);
    assert!(matches!(say(&mut world, 2, &"x".repeat(201)), Err(Refusal::NotChat(_))));
    world.run(secs(1));
    assert_eq!([1, 2].map(|index| heard(&mut world, index).len()), [0, 5]);
    world[1].client.mute(talker, false);
    say(&mut world, 0, "better").unwrap();
    world.run(secs(1));
    assert_eq!(heard(&mut world, 1), ["Some(0) better"]);
}

#[test]
fn a_flood_from_modified_clients_delays_no_tick_and_drowns_no_player() {
    let mut world = probe_match(2, &json!({}));
    world[0].path.impairment = link(60, 0, 0.0);
    for _ in 0..20 {
        let flooder = world.add(|_| ());
        let line = ToRelay::Chat("troll".parse().unwrap(), "蛇".repeat(200).parse().unwrap());
        let flood = move |message| vec![line.clone(); 50].into_iter().chain([message]).collect();
        until_live(&mut world, flooder);
        world[flooder].tamper = Some(Box::new(flood));
    }
    world.run(secs(5));
    heard(&mut world, 0);
    say(&mut world, 1, "still here").unwrap();
    assert!(longest_gap(&mut world, 0, secs(10), |_| false) <= NO_GAP);
    let lines = heard(&mut world, 0);
    assert!(
        lines.contains(&"Some(1) still here".into()) && (40..=52).contains(&lines.len()),
        "{}",
        lines.len()
    );
}

#[test]
fn a_relay_with_chat_off_passes_none_on() {
    let mut world =
        World::with_store(header::<Probe>(&json!({})), store(|limits| limits.chat = false));
    let [honest, modified] = [(); 2].map(|()| world.add(|_| ()));
    world.run(secs(1));
    let line = ToRelay::Chat("troll".parse().unwrap(), "hi".parse().unwrap());
    world[modified].tamper = Some(Box::new(move |message| vec![line.clone(), message]));
    world.run(secs(1));
    assert_eq!(say(&mut world, honest, "hi"), Err(Refusal::NoChat));
    assert!(heard(&mut world, honest).is_empty());
}

#[test]
fn peers_chat_too() {
    let mut mesh = lan_match(1, 30);
    let guest = add_peer(&mut mesh, None);
    mesh.run(secs(5));
    mesh[guest].client.say(&"guest".parse().unwrap(), "hi").unwrap();
    mesh.run(secs(1));
    assert_eq!(mesh[0].client.poll_chat().unwrap().text.as_str(), "hi");
}
