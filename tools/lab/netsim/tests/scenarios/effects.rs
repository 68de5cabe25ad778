//! Sounds and flashes, which must show once although a tick is run many times.

use serde_json::json;
use tickwire_netsim::World;
use tickwire_netsim::probe::{Command, Counter, Effect, Probe};
use tickwire_sim::{Event, Seat};

use crate::support::*;

fn numbers(world: &World<Probe>, index: usize, by: Seat) -> Vec<u32> {
    let of = |effect: &Effect| (effect.seat == by).then_some(effect.number);
    world[index].effects.iter().filter_map(of).collect()
}

#[test]
fn each_effect_shows_once_through_rollbacks_late_commands_and_reconnections() {
    let mut world = world::<Probe>(&json!({}));
    for _ in 0..4 {
        let index = world.add_player::<Counter>();
        world[index].rest();
        until_seated(&mut world, index);
        world[index].path.impairment = link(200, 60, 20.0);
    }
    (0..4).for_each(|index| world[index].play::<Counter>());
    for outage_ms in [500, 1200, 3500] {
        world.run(secs(20));
        world[1].path.down_until = world.now() + ms(outage_ms);
    }
    world.run(secs(20));
    world.heal_and_audit().unwrap();

    let stats = world[1].client.stats();
    assert!(
        stats.rollbacks > 300
            && stats.commands_on_time + 5 < stats.commands_applied
            && stats.reconnects == 1,
        "{stats:?}"
    );
    for seat in (0..4).map(Seat) {
        let is_number = |(_, event): &(_, &Event<tickwire_sim::Plain>)| matches!(event, Event::Do { seat: by, command } if *by == seat && matches!(command.decode(), Ok(Command::Number(_))));
        let ran = Vec::from_iter(1..=events(&world.log).filter(is_number).count() as u32);
        (0..4).for_each(|index| assert_eq!(numbers(&world, index, seat), ran));
    }
}

#[test]
fn a_player_s_own_effect_shows_at_once_and_a_rival_s_when_it_is_confirmed() {
    let mut world = probe_match(2, &json!({}));
    for index in 0..2 {
        world[index].rest();
        world[index].path.impairment = link(200, 0, 0.0);
    }
    world.run(secs(8));
    world[0].send(&Command::Number(5000)).unwrap();
    let mut until_shown = |index| {
        world.run_until(secs(1), |world| numbers(world, index, Seat(0)).contains(&5000)).unwrap()
    };
    assert!(until_shown(0) <= NO_GAP && until_shown(1) > ms(150));
}
