//! Peers that are frozen or cut off, and how they become one game again.

use crate::support::*;

#[test]
fn a_sequencer_that_wakes_joins_the_others_and_undoes_none_of_their_play() {
    for (count, frozen_ms) in [(2, 700), (2, 4000), (4, 1500), (4, 30_000)] {
        let mut mesh = lan_match(count, 30);
        mesh[0].frozen_until = mesh.now() + ms(frozen_ms);
        mesh.run(ms(frozen_ms + 2000));
        assert_eq!(mesh.sequencers(), [1], "{count} peers, {frozen_ms} ms");
        assert!(mesh.is_one_game() && !mesh.peers()[1..].iter().any(was_undone));
        assert_eq!(mesh.heal_and_audit(), Ok(()));
    }
}

#[test]
fn it_gives_way_even_when_most_peers_were_frozen_with_it() {
    let mut mesh = lan_match(4, 30);
    let until = mesh.now() + secs(3);
    (0..3).for_each(|index| mesh[index].frozen_until = until);
    mesh.run(secs(6));
    assert_eq!(mesh.sequencers(), [3]);
    assert!(mesh.is_one_game() && !was_undone(&mesh[3]));
    assert_eq!(mesh.heal_and_audit(), Ok(()));
}

#[test]
fn a_frozen_follower_and_a_frozen_machine_change_nothing() {
    for frozen in [1..2, 0..3] {
        let mut mesh = lan_match(3, 30);
        let until = mesh.now() + secs(2);
        frozen.for_each(|index| mesh[index].frozen_until = until);
        mesh.run(secs(4));
        assert_eq!(mesh.sequencers(), [0]);
        assert_eq!(mesh.audit_unbroken(&[]), Ok(()));
    }
}

#[test]
fn both_sides_of_a_split_play_on_and_the_smaller_joins_the_larger() {
    for (smaller, larger) in [([0, 1], [2, 3, 4]), ([3, 4], [0, 1, 2])] {
        for seconds in [2, 30] {
            let mut mesh = lan_match(5, 30);
            mesh.split(&smaller);
            let wait = longest_wait(&mut mesh, &[0, 1, 2, 3, 4], secs(seconds));
            assert!(wait <= ms(800) && mesh.sequencers().len() == 2, "{wait:?}");
            mesh.cuts.clear();
            assert!(until_one_game(&mut mesh) <= secs(2));
            mesh.run(ms(200));
            assert!(larger.iter().all(|index| !was_undone(&mesh[*index])));
            assert!(smaller.iter().all(|index| was_undone(&mesh[*index])));
            if seconds == 2 {
                // Within the grace time they keep their seats, and what they did apart runs again.
                let since = Vec::from_iter(mesh.peers().iter().map(|peer| peer.notices.len()));
                assert_eq!(mesh.audit_unbroken(&since), Ok(()));
            }
            assert_eq!(mesh.heal_and_audit(), Ok(()));
        }
    }
}

#[test]
fn a_peer_that_loses_one_direction_disturbs_nobody_and_comes_back() {
    for cut in [(0, 2), (2, 0)] {
        let mut mesh = lan_match(4, 30);
        mesh.cuts.insert(cut);
        assert!(longest_wait(&mut mesh, &[0, 1, 3], secs(10)) <= NO_GAP);
        assert!(longest_wait(&mut mesh, &[2], secs(5)) <= NO_GAP, "it plays on alone");
        mesh.cuts.clear();
        assert!(until_one_game(&mut mesh) <= secs(2));
        assert!([0, 1, 3].iter().all(|index| !was_undone(&mesh[*index])));
        assert_eq!(mesh.heal_and_audit(), Ok(()));
    }
}

#[test]
fn one_who_was_playing_alone_does_not_inherit_the_room() {
    let mut mesh = lan_match(4, 30);
    mesh.split(&[1]);
    mesh.run(secs(2));
    let now = mesh.now();
    mesh[0].kill(now);
    mesh.cuts.clear();
    mesh.run(secs(4));
    assert!(mesh.is_one_game() && !was_undone(&mesh[2]) && !was_undone(&mesh[3]));
    assert_eq!(mesh.heal_and_audit(), Ok(()));
}

#[test]
fn a_sequencer_that_hears_nobody_is_replaced() {
    let mut mesh = lan_match(3, 30);
    mesh.cuts.extend([(1, 0), (2, 0)]);
    mesh.run(secs(6));
    assert_eq!(mesh.sequencers().len(), 2);
    assert!(mesh[1].client.seat().is_some() && mesh[1].client.pending_commands() <= 1);
    assert_eq!(mesh.heal_and_audit(), Ok(()));
    assert!(!was_undone(&mesh[1]) && !was_undone(&mesh[2]));
}

/// A laptop's network is often back some seconds after its programs are.
#[test]
fn a_follower_that_wakes_with_no_network_undoes_none_of_the_other_s_play() {
    let mut mesh = lan_match(2, 30);
    mesh.split(&[1]);
    mesh[1].frozen_until = mesh.now() + secs(20);
    mesh.run(secs(23));
    assert_eq!(mesh.sequencers(), [0, 1]);
    assert_eq!(mesh.heal_and_audit(), Ok(()));
    assert!(!was_undone(&mesh[0]));
}

#[test]
fn a_sequencer_s_hiccup_does_not_hand_the_game_to_one_who_left_long_before() {
    let mut mesh = lan_match(4, 30);
    mesh.split(&[3]);
    mesh.run(secs(15));
    mesh[0].frozen_until = mesh.now() + ms(350);
    mesh.run(secs(1));
    assert_eq!(mesh.sequencers(), [0, 3]);
    assert_eq!(mesh.heal_and_audit(), Ok(()));
    assert!(!mesh.peers()[..3].iter().any(was_undone));
}

#[test]
fn a_crowd_is_one_game_again_after_the_whole_network_has_been_down() {
    let (mut mesh, count) = (mesh(2), 255);
    (0..count).for_each(|_| _ = mesh.add(None, |_| ()));
    mesh.run(secs(4));
    (0..count).for_each(|index| mesh.split(&[index]));
    mesh.run(secs(2));
    assert_eq!(mesh.sequencers().len(), count);
    mesh.cuts.clear();
    assert!(until_one_game(&mut mesh) <= secs(5));
}
