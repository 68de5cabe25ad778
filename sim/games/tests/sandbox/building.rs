//! Materializing, welding and removing.

use tickwire_games::sandbox::{Command, Item, Kind, Piece, PieceId, Plan, Refusal, Site, Throttle};
use tickwire_games::ships::Turn;
use tickwire_sim::Seat;
use tickwire_sim::geometry::{Angle, Vec2};

use crate::support::{ADA, Match, assert_near, dm, ground, join, leave, order, refusals};

#[test]
fn every_item_lands_where_its_ghost_was_on_a_vehicle_that_has_moved_since() {
    let start = Match::alone();
    for item in Item::ALL {
        for joint in (0..).take(item.joints().len()) {
            let mut play = start.clone();
            let plan = play.on(play.own(), dm(4, 10), item, joint);
            let ghost = play.game.placement(&play.yard, ADA, plan).unwrap();
            let seen =
                (play.vehicle().to_local(ghost.position), ghost.angle - play.vehicle().angle());
            play.step(&[
                order(0, Command::Drive(Throttle::Forward)),
                order(0, Command::Turn(Turn::Right)),
            ]);
            play.wait(20);
            let id = play.build(plan);

            let (body, vehicle) = (play.body(id), play.vehicle());
            assert_near(vehicle.to_local(body.position()), seen.0, 1);
            assert_eq!(body.angle() - vehicle.angle(), seen.1);
            let weld = play.game.world().welds().next().unwrap();
            assert_near(vehicle.to_local(weld.point), dm(4, 10), 1);
            assert_near(body.to_local(weld.point), item.joint(joint).point, 1);
        }
    }
}

#[test]
fn an_item_on_the_ground_is_loose_and_keeps_out_of_the_wall() {
    let mut play = Match::alone();
    let open = play.build(ground(Item::Disc, dm(155, 203)));
    let walled = play.build(ground(Item::Beam, dm(-500, 240)));
    assert_near(play.body(open).position(), dm(155, 203), 1);
    assert_near(play.body(walled).position(), dm(18, 240), 1);
    assert_eq!(play.game.world().welds().count(), 0);
}

#[test]
fn a_plan_finds_a_piece_that_was_only_predicted_whatever_others_build_first() {
    let mut play = Match::alone();
    play.step(&[join(1)]);
    let (first, other) =
        (play.game.next_piece(ADA), play.game.vehicle(Seat(1)).unwrap().position());
    play.step(&[
        order(1, Command::Build(ground(Item::Crate, other + Vec2::int(3, 3)))),
        order(0, Command::Build(ground(Item::Crate, Vec2::int(8, 20)))),
        order(0, Command::Build(Plan { item: Item::Disc, joint: 0, site: Site::On(first, 1) })),
    ]);
    let disc = play.game.built_by(ADA).last().unwrap();
    assert_near(disc.position(), dm(68, 200), 1);
    assert!(disc.is_joined_to(play.body(first).id()));
}

#[test]
fn a_frame_is_welded_shut_and_so_survives_the_loss_of_any_side() {
    let mut play = Match::alone();
    let mut sides = vec![play.drop_item(Item::Crate, 6, 0)];
    for point in [dm(6, 0), dm(0, 6), dm(0, 6)] {
        sides.push(play.weld(*sides.last().unwrap(), point, Item::Crate, 0));
    }
    // One weld for each side, and one where two corners meet in the middle.
    assert_eq!(play.game.world().welds().count(), 5);
    for gone in 0..4 {
        let mut play = play.clone();
        play.send(Command::Remove(sides[gone]));
        play.wait(30);
        let [a, b] = [1, 3].map(|step| play.body(sides[(gone + step) % 4]));
        assert!(a.is_joined_to(b.id()) && play.top_speed() == 0.0);
    }
}

#[test]
fn removing_a_piece_frees_what_hung_from_it_and_never_takes_a_vehicle_or_a_pillar() {
    let mut play = Match::alone();
    let arm = play.weld(play.own(), dm(14, 0), Item::Beam, 0);
    let tip = play.weld(arm, dm(-18, 0), Item::Disc, 0);
    assert_eq!(refusals(&play.send(Command::Remove(arm))), []);
    assert!(play.game.find(arm).is_none() && !play.body(tip).is_joined_to(play.vehicle().id()));
    assert_eq!(refusals(&play.send(Command::Remove(arm))), [Refusal::Gone]);

    let pillar = play.game.world().bodies().map(Piece::of).find(|it| it.kind == Kind::Pillar);
    for id in [play.own(), pillar.unwrap().id] {
        assert_eq!(refusals(&play.send(Command::Remove(id))), [Refusal::Permanent]);
        assert!(play.game.find(id).is_some());
    }
}

#[test]
fn nothing_is_built_or_removed_out_of_reach() {
    let mut play = Match::alone();
    let far = Command::Build(ground(Item::Crate, dm(345, 240)));
    assert_eq!(refusals(&play.send(far)), [Refusal::TooFar]);
    let id = play.build(ground(Item::Crate, dm(335, 240)));
    play.send(Command::Drive(Throttle::Reverse));
    play.wait(20);
    assert_eq!(refusals(&play.send(Command::Remove(id))), [Refusal::TooFar]);
    for site in [Site::On(PieceId(12_345), 0), Site::On(play.own(), 24)] {
        let nowhere = Command::Build(Plan { item: Item::Disc, joint: 0, site });
        assert_eq!(refusals(&play.send(nowhere)), [Refusal::Gone]);
    }
    assert_eq!(play.game.objects(), 1);
}

#[test]
fn what_a_player_built_stays_when_they_leave_and_counts_for_nobody() {
    let mut play = Match::alone();
    let blade = play.weld(play.own(), dm(14, 0), Item::Beam, 1);
    let wing = play.weld(blade, dm(18, 0), Item::Beam, 2);
    let (at, angle) = (play.body(wing).position(), play.body(wing).angle());
    assert_eq!(play.game.built_by(ADA).count(), 2);
    play.step(&[leave(0)]);
    play.wait(30);
    assert!(
        play.game.vehicle(ADA).is_none() && play.body(wing).is_joined_to(play.body(blade).id())
    );
    assert_near(play.body(wing).position(), at, 1);
    assert!(play.body(wing).angle().distance(angle).to_bits() < Angle::degrees(1).to_bits());
    play.step(&[join(0)]);
    assert_eq!((play.game.built_by(ADA).count(), play.game.objects()), (0, 2));
}

#[test]
fn a_full_yard_says_so_until_something_is_removed() {
    let mut play = Match::new(0, 1);
    play.step(&Vec::from_iter((0..16).map(join)));
    let on_own_vehicle = |play: &Match, seat| {
        let site = Site::On(Piece::of(play.game.vehicle(Seat(seat)).unwrap()).id, 2);
        order(seat, Command::Build(Plan { item: Item::Disc, joint: 1, site }))
    };
    let mut told = Vec::new();
    while !told.contains(&Refusal::Full) {
        assert!(play.tick < 500);
        told = refusals(&play.step(&Vec::from_iter((0..16).map(|it| on_own_vehicle(&play, it)))));
    }
    assert_eq!((play.game.objects(), play.yard.limit()), (1_000, 1_000));
    play.wait(30);
    let own = Piece::of(play.game.built_by(ADA).next().unwrap()).id;
    let swap = [order(0, Command::Remove(own)), on_own_vehicle(&play, 0), on_own_vehicle(&play, 0)];
    assert_eq!(refusals(&play.step(&swap)), [Refusal::Full]);
}
