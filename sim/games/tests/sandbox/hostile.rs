//! Commands that no sensible player sends.

use tickwire_games::sandbox::{
    Bearing, Command, Item, Piece, Plan, Refusal, Sandbox, Settings, Site, Throttle,
};
use tickwire_games::ships::Turn;
use tickwire_sim::geometry::{Fixed, Vec2};
use tickwire_sim::{Game, Rng};

use crate::support::{Match, dm, ground, join, leave, order, refusals};

/// The highest speed of any body in so many ticks.
fn watch(play: &mut Match, ticks: u16) -> f32 {
    (0..ticks).fold(0.0, |top, _| {
        play.wait(1);
        play.top_speed().max(top)
    })
}

#[test]
fn a_flood_builds_five_a_second() {
    let mut play = Match::alone();
    let flood = vec![order(0, Command::Build(ground(Item::Disc, Vec2::int(20, 20)))); 50];
    assert_eq!(refusals(&play.step(&flood)), [Refusal::TooFast; 46]);
    (0..60).for_each(|_| drop(play.step(&flood)));
    assert_eq!(play.game.objects(), 4 + 10);
}

#[test]
fn items_inside_each_other_and_the_vehicle_ease_apart_and_come_to_rest() {
    let mut play = Match::alone();
    let mut top = 0.0;
    for item in Item::ALL.into_iter().cycle().take(30) {
        play.send(Command::Build(ground(item, Vec2::int(12, 24))));
        top = watch(&mut play, 5).max(top);
    }
    top = watch(&mut play, 300).max(top);
    assert!(top < 8.0 && play.top_speed() < 0.1, "{top} {}", play.top_speed());
    let is_near = |at: Vec2| at.is_within(Vec2::int(12, 24), Fixed::int(12));
    assert!(
        play.game.world().bodies().filter(|it| !it.is_fixed()).all(|it| is_near(it.position()))
    );
}

#[test]
fn a_beam_welded_into_the_wall_eases_its_rig_out() {
    let mut play = Match::alone();
    let anchor = play.build(ground(Item::Crate, dm(26, 240)));
    let beam = play.weld(anchor, dm(6, 0), Item::Beam, 0);
    assert!(watch(&mut play, 90) < 4.0);
    assert!(play.body(beam).bounds().min().x.to_f32() > -0.05);
    let deeper = play.on(beam, dm(-18, 0), Item::Beam, 0);
    assert_eq!(refusals(&play.send(Command::Build(deeper))), [Refusal::InWall]);
}

fn any_command(play: &Match, rng: &mut Rng) -> Command {
    let pieces = Vec::from_iter(play.game.world().bodies().map(|it| Piece::of(it).id));
    let piece = *rng.pick(&pieces).unwrap();
    let [a, b, c, d] = rng.next_u32().to_le_bytes();
    let (wide, item) = (u16::from_le_bytes([a, b]), *rng.pick(&Item::ALL).unwrap());
    let axis = |byte: u8| [i16::MIN, i16::MAX, i16::from(byte) * 3][usize::from(byte % 8).min(2)];
    match rng.below(12) {
        0 => Command::Drive([Throttle::Forward, Throttle::Reverse][usize::from(c % 2)]),
        1 => Command::Turn(Turn::Right),
        2 => Command::Face(Bearing(wide)),
        3 => Command::Laser((c < 128).then_some(Bearing(wide))),
        4 => Command::Grapple(Bearing(wide)),
        5 => Command::Remove(piece),
        6 => Command::Build(Plan { item, joint: c, site: Site::Ground(axis(a), axis(d)) }),
        _ => Command::Build(Plan { item, joint: c, site: Site::On(piece, d % 26) }),
    }
}

#[test]
fn a_room_of_vandals_keeps_the_state_sound_and_everything_in_the_yard() {
    for seed in 0..3 {
        let (mut play, mut rng, mut top) = (Match::new(40, seed), Rng::new(seed), 0.0);
        for _ in 0..600 {
            let events = [0; 4].map(|_| match (rng.below(9) as u8 * 2, rng.below(60)) {
                (seat, 0..=1) => join(seat),
                (seat, 2) => leave(seat),
                (seat, _) => order(seat, any_command(&play, &mut rng)),
            });
            play.step(&events);
            top = play.top_speed().max(top);
            let room = play.yard.bounds().grown(Fixed::ONE);
            assert!(play.game.world().bodies().all(|it| room.contains(it.position())));
        }
        assert!(play.game.world().welds().count() > 50 && top < 60.0, "{top}");
    }
}

#[test]
fn the_yard_holds_any_number_of_bodies_in_range_at_rest_and_names_the_range() {
    // Each of these is the most that some size of yard is given.
    for bodies in (6..18).map(|side| (side * side - 32) * 7 - 1).chain([0, 1, 1_000, 2_000]) {
        let mut play = Match::new(bodies, bodies.cast_unsigned());
        assert_eq!(play.game.objects() as i64, bodies);
        play.wait(17);
        assert!(play.game.world().bodies().all(|it| it.is_fixed() || it.is_asleep()));
    }
    for bodies in [-1, 2_001, i64::MAX] {
        let error = Sandbox::new(&Settings { bodies }, 0).unwrap_err().to_string();
        assert_eq!(error, format!("bodies must be from 0 to 2000, not {bodies}"));
    }
}
