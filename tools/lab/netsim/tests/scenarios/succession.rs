//! Peers go on when the one that runs the room goes.

use tickwire_client::Notice;
use tickwire_netsim::probe::Command;
use tickwire_protocol::Line;
use tickwire_sim::{Event, LeaveReason, Order, Seat};

use crate::support::*;

#[test]
fn play_goes_on_within_200_ms_of_a_quit_and_the_seat_is_free_at_once() {
    for rate in [10, 30] {
        let mut mesh = lan_match(4, rate);
        mesh[0].client.quit();
        let wait = longest_wait(&mut mesh, &[1, 2, 3], secs(1));
        assert!(wait <= ms(1000 / u64::from(rate) + 30), "{wait:?} at {rate} Hz");
        let left = leaves(&mesh[2].recording).pop().unwrap().1;
        assert_eq!(left, Event::Leave { seat: Seat(0), reason: LeaveReason::Quit });
        assert_eq!(mesh.audit_unbroken(&[]), Ok(()));
        let is_away = |(_, event): (_, &Event<_>)| matches!(event, Event::Away { .. });
        assert!(!events(&mesh[2].recording).any(is_away));
    }
}

#[test]
fn a_quit_is_as_quick_when_the_next_in_line_has_just_died() {
    let mut mesh = lan_match(5, 10);
    let now = mesh.now();
    mesh[1].kill(now);
    mesh[0].client.quit();
    let wait = longest_wait(&mut mesh, &[2, 3, 4], secs(1));
    assert!(wait <= ms(200), "{wait:?}");
    assert_eq!(mesh.audit_unbroken(&[]), Ok(()));
}

#[test]
fn play_goes_on_within_a_second_as_peers_are_killed_down_to_the_last() {
    for rate in [10, 30] {
        let mut mesh = lan_match(6, rate);
        while let [_, _, ..] = mesh.alive()[..] {
            let (now, sequencer) = (mesh.now(), mesh.sequencers()[0]);
            mesh[sequencer].kill(now);
            let survivors = mesh.alive();
            let wait = longest_wait(&mut mesh, &survivors, ms(1100));
            assert!(wait <= ms(750), "{wait:?} with {survivors:?} at {rate} Hz");
        }
        assert_eq!(mesh.audit_unbroken(&[]), Ok(()));
        let recording = &mesh[mesh.alive()[0]].recording;
        assert_eq!(recording.iter().filter(|line| matches!(line, Line::Header(_))).count(), 1);
    }
}

#[test]
fn play_goes_on_within_a_second_when_most_of_the_line_dies_with_the_sequencer() {
    for dead in [2, 13] {
        let mut mesh = lan_match(16, 10);
        let now = mesh.now();
        (0..dead).for_each(|index| mesh[index].kill(now));
        let survivors = mesh.alive();
        let wait = longest_wait(&mut mesh, &survivors, secs(2));
        assert!(wait <= ms(800), "{wait:?} with {dead} dead");
        assert_eq!(mesh.audit_unbroken(&[]), Ok(()));
    }
}

#[test]
fn the_peer_with_the_most_ticks_takes_over_wherever_it_stands_in_line() {
    let mut mesh = lan_match(4, 30);
    mesh.cuts.extend([(0, 1), (0, 2)]);
    mesh[1].rest();
    // This runs in a tick that only the last in line is sent.
    mesh[1].send(&Command::Number(9999)).unwrap();
    mesh.run(ms(130));
    let (now, furthest) = (mesh.now(), mesh[3].tick());
    mesh[0].kill(now);
    assert!(mesh[1].tick() + 3 <= furthest && mesh[1].client.pending_commands() > 0);
    mesh.run(secs(1));
    assert_eq!(mesh.sequencers(), [3]);
    assert_eq!(mesh.audit_unbroken(&[]), Ok(()));
}

#[test]
fn one_who_answers_too_late_is_rewound_and_sends_its_commands_again() {
    let mut mesh = lan_match(4, 30);
    mesh.cuts.extend([(0, 1), (0, 2)]);
    mesh[3].rest();
    mesh[3].send(&Command::Number(9999)).unwrap();
    mesh.run(ms(130));
    assert_eq!(mesh[3].client.pending_commands(), 0, "it has seen the command run");
    let (now, seat) = (mesh.now(), mesh[3].client.seat().unwrap());
    mesh[0].kill(now);
    mesh[3].frozen_until = now + secs(2);
    mesh.run(secs(4));

    assert!(matches!(mesh[3].notices.last(), Some(Notice::Rewound(_))), "{:?}", mesh[3].notices);
    assert_eq!(mesh[3].client.seat(), Some(seat));
    assert_eq!(mesh[1].client.confirmed().unwrap().game().last[seat.index()].0, 9999);
    let stats = mesh[3].client.stats();
    assert_eq!(stats.commands_sent, stats.commands_applied);
    let since = Vec::from_iter(mesh.peers().iter().map(|peer| peer.notices.len()));
    assert!(!was_undone(&mesh[1]) && !was_undone(&mesh[2]));
    assert_eq!(mesh.audit_unbroken(&since), Ok(()));
}

#[test]
fn a_successor_starts_newcomers_from_a_recent_state() {
    let mut mesh = lan_match(2, 30);
    mesh.run(secs(100));
    let (now, tick) = (mesh.now(), mesh[1].tick());
    mesh[0].kill(now);
    mesh.run(secs(1));
    let newcomer = add_peer(&mut mesh, None);
    until_one_game(&mut mesh);
    assert!(mesh[newcomer].client.stats().first_tick + 31 * 30 >= tick);
    assert_eq!(mesh.audit_unbroken(&[]), Ok(()));
}

#[test]
fn a_pause_and_a_kick_outlast_the_sequencer() {
    let mut mesh = lan_match(3, 30);
    mesh[0].client.order(Order::Kick(Seat(2))).unwrap();
    mesh[0].client.order(Order::Pause(true)).unwrap();
    mesh.run(secs(3));
    assert_eq!(mesh.sequencers(), [0], "a pause is no silence");
    let now = mesh.now();
    mesh[0].kill(now);
    mesh.run(secs(9));
    assert_eq!(mesh[1].client.status(), tickwire_client::Status::Paused);
    mesh[2].sit();
    mesh.run(secs(2));
    assert_eq!((mesh[2].client.seat(), mesh[2].notices.last()), (None, Some(&Notice::Kicked)));
    mesh[1].client.order(Order::Pause(false)).unwrap();
    assert_eq!(mesh.heal_and_audit(), Ok(()));
}

#[test]
fn a_room_runs_and_is_inherited_where_the_frame_loop_has_stalled() {
    let mut mesh = lan_match(4, 30);
    let frame = mesh[0].frame;
    (mesh[0].frame, mesh[1].frame) = (secs(25), secs(25));
    assert!(longest_wait(&mut mesh, &[2, 3], secs(5)) <= NO_GAP);
    (mesh[0].frame, mesh[1].frame) = (frame, frame);
    let now = mesh.now();
    mesh[0].kill(now);
    assert!(longest_wait(&mut mesh, &[2, 3], secs(22)) <= secs(1));
    assert_eq!(mesh.sequencers(), [1]);
    assert_eq!(mesh.heal_and_audit(), Ok(()));
    assert!(!mesh.peers().iter().any(was_undone));
}

#[test]
fn a_room_at_one_tick_a_second_is_handed_on() {
    let mut mesh = lan_match(4, 1);
    mesh[0].client.quit();
    assert!(longest_wait(&mut mesh, &[1, 2, 3], secs(4)) <= ms(1100));
    let now = mesh.now();
    mesh[1].kill(now);
    assert!(longest_wait(&mut mesh, &[2, 3], secs(4)) <= ms(1700));
    assert_eq!(mesh.audit_unbroken(&[]), Ok(()));
}

#[test]
fn a_sequencer_that_is_started_again_with_its_secret_has_its_seat_back() {
    let mut mesh = mesh(30);
    mesh.header.grace_ms = 5000;
    let first = mesh.add(None, |options| options.secret = [7; 16]);
    mesh[first].sit();
    until_one_game(&mut mesh);
    let other = add_peer(&mut mesh, None);
    mesh.run(secs(3));
    let now = mesh.now();
    mesh[first].kill(now);
    let again = mesh.add(None, |options| options.secret = [7; 16]);
    mesh.run(secs(8));
    assert_eq!(mesh[again].client.seat(), Some(Seat(0)));
    assert!(leaves(&mesh[other].recording).is_empty());
    assert!(!was_undone(&mesh[other]));
    assert_eq!(mesh.heal_and_audit(), Ok(()));
}

#[test]
fn a_saved_game_outlasts_the_peer_that_brought_it() {
    let earlier = lan_match(2, 30);
    let saved = checkpoint(earlier[0].client.confirmed().unwrap(), 9000);
    let mut mesh = mesh(30);
    mesh.add(None, |options| options.from = Some(saved));
    until_one_game(&mut mesh);
    let other = mesh.add(None, |_| ());
    until_one_game(&mut mesh);
    mesh[0].client.quit();
    mesh.run(secs(1));
    assert!(mesh.sequencers() == [other] && mesh[other].tick() > 9030);
    assert!(!was_undone(&mesh[other]));
}
