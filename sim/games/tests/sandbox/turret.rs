//! The laser and the hook.

use tickwire_games::sandbox::{Bearing, Command, Effect, Item, Throttle};
use tickwire_physics::Rope;
use tickwire_sim::Seat;
use tickwire_sim::geometry::Vec2;

use crate::support::{ADA, Match, assert_near, dm, join, leave, order, speed};

fn rope(play: &Match) -> Option<Rope> {
    play.game.world().ropes().next()
}

fn span(play: &Match) -> f32 {
    let [from, to] = rope(play).unwrap().ends;
    from.point.distance(to.point).to_f32()
}

#[test]
fn the_laser_passes_over_the_own_rig_and_pushes_only_the_first_thing_it_meets() {
    let mut play = Match::alone();
    play.weld(play.own(), dm(14, 0), Item::Beam, 1);
    let [near, far] = [6, 20].map(|x| play.drop_item(Item::Crate, x, 0));
    play.send(Command::Laser(Some(Bearing(0))));
    play.wait(9);
    assert!(play.body(near).velocity().x.to_f32() > 11.0, "{}", speed(play.body(near)));
    assert_eq!([speed(play.body(far)), speed(play.vehicle())], [0.0; 2]);
}

#[test]
fn the_shortest_click_still_shoves_and_a_thousand_do_no_more_than_holding() {
    let click = [Some(Bearing(0)), None].map(|it| order(0, Command::Laser(it)));
    let shove = |first: &[_], later: &[_]| {
        let mut play = Match::alone();
        let mark = play.drop_item(Item::Crate, 6, 0);
        play.step(first);
        (0..12).for_each(|_| drop(play.step(later)));
        play.body(mark).position().x.to_f32() - 18.0
    };
    let flood = Vec::from_iter(click.iter().cycle().take(200).cloned());
    assert!((1.5..3.0).contains(&shove(&click, &[])), "{}", shove(&click, &[]));
    assert_eq!(shove(&flood, &flood), shove(&click[..1], &[]));
}

#[test]
fn the_rope_reels_a_crate_in_pulls_both_ends_and_tows() {
    let mut play = Match::alone();
    let load = play.drop_item(Item::Crate, -10, 0);
    let thrown = play.send(Command::Grapple(Bearing(180)));
    assert_eq!(thrown, [Effect::Thrown { seat: ADA, caught: true }]);
    play.wait(45);
    assert_eq!(rope(&play).unwrap().length.to_f32(), 5.0);
    let [vehicle, crate_] = [play.vehicle(), play.body(load)].map(|it| it.position().x.to_f32());
    assert!(vehicle < 11.9 && crate_ > 5.5, "{vehicle} {crate_}");

    play.send(Command::Drive(Throttle::Forward));
    play.wait(60);
    assert!((span(&play) - 5.0).abs() < 0.1 && speed(play.body(load)) > 10.0);
    assert_eq!(play.send(Command::Release), [Effect::Released { seat: ADA }]);
    assert!(rope(&play).is_none());
}

#[test]
fn a_rope_to_the_wall_winches_the_vehicle_there_and_a_miss_lets_go() {
    let mut play = Match::alone();
    play.send(Command::Grapple(Bearing(180)));
    play.wait(90);
    assert!(play.vehicle().position().x.to_f32() < 5.1);
    assert_near(rope(&play).unwrap().ends[1].point, Vec2::int(0, 24), 10);
    let thrown = play.send(Command::Grapple(Bearing(0)));
    assert_eq!((thrown, rope(&play)), (vec![Effect::Thrown { seat: ADA, caught: false }], None));
}

#[test]
fn a_rope_goes_quietly_with_whatever_it_holds() {
    let mut play = Match::alone();
    let load = play.drop_item(Item::Crate, -8, 0);
    play.send(Command::Grapple(Bearing(180)));
    play.send(Command::Drive(Throttle::Forward));
    play.wait(40);
    play.send(Command::Remove(load));
    assert!(rope(&play).is_none() && play.game.drivers()[0].rope.is_none());
    assert!(play.top_speed() < 13.2);

    play.step(&[join(1)]);
    let way = play.game.vehicle(Seat(1)).unwrap().position() - play.vehicle().position();
    play.send(Command::Grapple(Bearing::of(way.angle())));
    assert_eq!(rope(&play).unwrap().ends[1].body, Some(play.game.drivers()[1].vehicle));
    play.step(&[leave(1)]);
    assert!(rope(&play).is_none() && play.game.drivers()[0].rope.is_none());
}
