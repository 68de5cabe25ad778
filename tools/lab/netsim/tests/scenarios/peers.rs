//! Peers finding each other, by broadcast or by name.

use tickwire_client::Notice;
use tickwire_netsim::probe::Command;
use tickwire_protocol::wire::VERSION;
use tickwire_sim::Rng;

use crate::support::*;

#[test]
fn ten_that_start_in_one_instant_end_up_in_one_game() {
    for lag_ms in [0, 300] {
        let mut mesh = mesh(30);
        mesh.impairment = link(lag_ms, 0, 0.0);
        (0..10).for_each(|_| _ = add_peer(&mut mesh, None));
        assert!(until_one_game(&mut mesh) <= ms(1500 + 30 * lag_ms));
        assert_eq!(mesh.heal_and_audit(), Ok(()));
        assert_eq!(mesh[9].client.confirmed().unwrap().roster().players().len(), 10);
    }
}

#[test]
fn a_newcomer_that_missed_the_beacon_gives_way_to_a_lone_player() {
    for seed in 0..6 {
        let mut mesh = lan_match(1, 30);
        mesh.run(secs(2) + ms(seed * 100));
        (0..seed).for_each(|_| {
            _ = mesh.add(None, |options| options.header.room = "other".parse().unwrap())
        });
        let newcomer = add_peer(&mut mesh, None);
        mesh.split(&[newcomer]);
        mesh.run(secs(3));
        mesh.cuts.clear();
        mesh.run(secs(3));
        assert!(!was_undone(&mesh[0]) && was_undone(&mesh[newcomer]), "seed {seed}");
    }
}

#[test]
fn only_beacons_are_broadcast_and_never_three_in_a_second() {
    let mut mesh = lan_match(8, 30);
    while let [_, _, ..] = mesh.alive()[..] {
        let sequencer = mesh.sequencers()[0];
        mesh[sequencer].client.quit();
        mesh.run(ms(700));
    }
    assert!(mesh.broadcasts.len() >= 10);
    assert!(mesh.broadcasts.windows(3).all(|three| three[2] - three[0] > secs(1)));
}

#[test]
fn a_succession_costs_each_peer_a_few_datagrams_however_many_there_are() {
    let extra_per_peer = |count: u64| {
        let mut mesh = mesh(2);
        (0..count).for_each(|_| _ = mesh.add(None, |_| ()));
        mesh.run(secs(5));
        let (before, now, sequencer) = (mesh.datagrams, mesh.now(), mesh.sequencers()[0]);
        mesh[sequencer].kill(now);
        mesh.run(secs(1));
        assert!(mesh.is_one_game());
        (mesh.datagrams - before) / count
    };
    let (few, many) = (extra_per_peer(16), extra_per_peer(255));
    assert!(many <= few * 3 / 2, "{few} and {many}");
}

#[test]
fn rooms_share_a_network_and_other_traffic_does_no_harm() {
    let mut mesh = lan_match(2, 30);
    let other = mesh.add(None, |options| options.header.room = "other".parse().unwrap());
    let mut rng = Rng::new(1);
    for round in 0..3000 {
        let mut junk = Vec::from_iter((0..rng.below(300)).map(|_| rng.next_u32() as u8));
        junk.splice(..0, b"\xfeTWL".iter().copied().chain([VERSION]).filter(|_| round % 2 == 0));
        mesh.inject(&junk);
        mesh.run(ms(1));
    }
    assert_eq!(mesh.sequencers(), [0, other]);
    assert!(mesh[1].notices.iter().all(|notice| matches!(notice, Notice::Seated(_))));
    mesh[other].client.quit();
    assert_eq!(mesh.audit_unbroken(&[]), Ok(()));
}

#[test]
fn another_version_s_beacon_is_explained_once() {
    let mut mesh = lan_match(1, 30);
    for _ in 0..3 {
        mesh.inject(b"\xfeTWL\x63 and whatever that version says");
        let beacon = b"\x05probe\x05probe\x07\x00\x01\x00\x00\x00\x03";
        mesh.inject(&[b"\xfeTWL", &[VERSION][..], beacon, &[0; 256]].concat());
        mesh.run(secs(1));
    }
    let mut told = Vec::from_iter(mesh[0].notices[1..].iter().map(Notice::to_string));
    told.sort();
    assert_eq!(told.len(), 2, "{told:?}");
    assert!(told[0].contains("by rules 7 and this program by rules 1"), "{told:?}");
    assert!(told[1].contains("protocol version 99"), "{told:?}");
    assert_eq!(mesh.audit_unbroken(&[]), Ok(()));
}

/// A third player is named by nobody, so an answer is all that could tell them.
#[test]
fn another_version_s_question_is_answered_and_its_answer_is_not() {
    for (bytes, answers) in [(240, 1), (5, 0)] {
        let mut mesh = lan_match(1, 30);
        let mut datagram = b"\xfeTWL\x63".to_vec();
        datagram.resize(bytes, 0);
        mesh.inject(&datagram);
        mesh.run(secs(1));
        assert_eq!(mesh.datagrams - mesh.broadcasts.len() as u64, answers);
    }
}

#[test]
fn two_behind_nats_meet_in_either_order_and_outlive_each_other() {
    for head_start_ms in [0, 300, 5000] {
        let mut mesh = mesh(30);
        (mesh.behind_nat, mesh.impairment) = (true, link(80, 5, 2.0));
        add_peer(&mut mesh, Some(1));
        mesh.run(ms(head_start_ms));
        add_peer(&mut mesh, Some(0));
        assert!(until_one_game(&mut mesh) <= secs(2), "{head_start_ms}");
        mesh.run(secs(2));
        let (now, sequencer) = (mesh.now(), mesh.sequencers()[0]);
        mesh[sequencer].kill(now);
        assert!(longest_wait(&mut mesh, &[1 - sequencer], secs(2)) <= secs(1));
        assert_eq!(mesh.audit_unbroken(&[]), Ok(()));
    }
}

#[test]
fn a_third_may_name_the_follower_of_a_sequencer_behind_a_nat() {
    let mut mesh = mesh(30);
    mesh.behind_nat = true;
    add_peer(&mut mesh, Some(1));
    mesh.run(secs(2));
    mesh.behind_nat = false;
    add_peer(&mut mesh, Some(0));
    until_one_game(&mut mesh);
    mesh.behind_nat = true;
    add_peer(&mut mesh, Some(1));
    until_one_game(&mut mesh);
    assert_eq!(mesh.sequencers(), [0]);
    assert_eq!(mesh.audit_unbroken(&[]), Ok(()));
}

#[test]
fn named_peers_find_each_other_after_a_split_without_the_one_they_named() {
    let mut mesh = mesh(30);
    for names in [1, 0, 0] {
        add_peer(&mut mesh, Some(names));
        until_one_game(&mut mesh);
    }
    mesh[0].client.quit();
    mesh.run(secs(2));
    mesh.split(&[1]);
    mesh.run(secs(30));
    assert_eq!(mesh.sequencers(), [1, 2]);
    assert_eq!(mesh.heal_and_audit(), Ok(()));
}

#[test]
fn one_who_hears_nothing_is_told_about_port_forwarding() {
    let mut mesh = mesh(30);
    add_peer(&mut mesh, Some(9));
    add_peer(&mut mesh, Some(0));
    mesh.run(secs(20));
    let advice = |index: usize| {
        Vec::from_iter(
            mesh[index]
                .notices
                .iter()
                .map(Notice::to_string)
                .filter(|text| text.contains("forward")),
        )
    };
    assert!(matches!(&advice(0)[..], [text] if text.contains("10.0.0.9:7000")), "{:?}", advice(0));
    assert_eq!(advice(1), [""; 0]);
}

/// The ticks from the one that a player has seen to the one in which their reply runs.
#[test]
fn a_duel_is_as_slow_for_the_sequencer_as_for_the_other() {
    for (lag_ms, input_delay, least) in [(0, 4, 5), (120, 0, 4), (120, 6, 7)] {
        let mut mesh = mesh(30);
        mesh.impairment = link(lag_ms, 0, 0.0);
        for names in [1, 0] {
            let index = mesh.add(Some(names), |options| {
                (options.predict, options.input_delay) = (false, Some(input_delay));
            });
            mesh[index].sit();
        }
        mesh.run(secs(10));
        let mut waited = [0, 0];
        for number in 1..=20 {
            let seen = [0, 1].map(|index| mesh[index].tick());
            (0..2).for_each(|index| mesh[index].send(&Command::Number(number)).unwrap());
            mesh.run(ms(507));
            for index in 0..2 {
                let client = &mesh[index].client;
                let (last, ran) =
                    client.confirmed().unwrap().game().last[client.seat().unwrap().index()];
                assert!(last == number && ran - seen[index] >= least - 1);
                waited[index] += ran - seen[index];
            }
        }
        assert!(
            waited[0].abs_diff(waited[1]) <= 6 && waited[0] >= 20 * least - 10,
            "{waited:?} at {lag_ms} ms"
        );
    }
}

#[test]
fn peers_with_other_passwords_keep_apart_and_are_told_why() {
    let mut mesh = mesh(30);
    for password in [Some("one"), Some("one"), Some("two"), None] {
        mesh.add(None, |options| options.password = password.map(|text| text.parse().unwrap()));
        mesh.run(secs(3));
    }
    assert_eq!(mesh.sequencers(), [0, 2, 3]);
    for (index, words) in
        [(2, "it has another password"), (3, "it has a password"), (0, "it has no password")]
    {
        assert!(
            mesh[index].notices.iter().any(|notice| notice.to_string().ends_with(words)),
            "{words}"
        );
    }
    mesh[0].client.quit();
    mesh.run(secs(2));
    assert_eq!(mesh.sequencers(), [1, 2, 3]);
}
