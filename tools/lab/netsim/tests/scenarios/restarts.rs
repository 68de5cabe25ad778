//! A relay that stops, and another that goes on from its log.

use serde_json::json;
use tickwire_client::Notice;
use tickwire_netsim::probe::Probe;
use tickwire_netsim::{Transport, World};
use tickwire_protocol::Line;
use tickwire_sim::{Order, Seat};

use crate::support::{leaves, ms, probe_match, secs, until_seated, was_undone, world};

#[test]
fn after_an_orderly_stop_nothing_is_lost_however_often() {
    let mut world = probe_match(3, &json!({"ballast_bytes": 5000}));
    world[2].transport = Transport::WebSocket;
    for pause_ms in [40, 700, 5, 31_000, 1200] {
        world.restart();
        world.run(ms(pause_ms));
    }
    assert_eq!(world.heal_and_audit(), Ok(()));
    assert!(leaves(&world.log).is_empty() && !world.peers().iter().any(was_undone));
}

#[test]
fn clients_that_are_ahead_of_the_log_are_rewound_and_their_commands_run_once() {
    for lost_lines in [1, 4, 15] {
        let mut world = probe_match(3, &json!({}));
        world.crash(world.log.len() - lost_lines);
        world.run(secs(5));
        assert_eq!(world.heal_and_audit(), Ok(()));
        assert!(leaves(&world.log).is_empty());
        let is_rewound = |notice: &Notice| matches!(notice, Notice::Rewound(_));
        assert!(
            lost_lines == 1 || world.peers().iter().all(|peer| peer.notices.iter().any(is_rewound))
        );
    }
}

#[test]
fn a_crash_loses_little_of_a_match_in_which_nobody_does_anything() {
    let mut header = world::<Probe>(&json!({})).header;
    (header.rate, header.check_every) = (30, 100_000);
    let mut world = World::<Probe>::new(header, None);
    let idler = world.add(|_| ());
    world[idler].sit();
    world.run(ms(12_345));
    let played = world[idler].tick();
    assert!(matches!(world.log.last(), Some(Line::Quiet(_))));
    world.crash(world.log.len());
    world.run(secs(4));
    let kept = world[idler].notices.iter().find_map(Notice::undoes_after).unwrap();
    assert!(played - kept <= 15 && world[idler].tick() > played, "{kept} of {played}");
}

#[test]
fn a_kick_is_remembered_whether_it_came_before_the_last_snapshot_or_after() {
    for wait in [ms(200), secs(35)] {
        let mut world = probe_match(2, &json!({}));
        world.order(Order::Kick(Seat(1)));
        world.run(wait);
        world.restart();
        world.run(secs(2));
        world[1].notices.clear();
        world[1].sit();
        let newcomer = world.add(|_| ());
        world[newcomer].sit();
        until_seated(&mut world, newcomer);
        assert_eq!((world[1].client.seat(), &world[1].notices[..]), (None, &[Notice::Kicked][..]));
    }
}
