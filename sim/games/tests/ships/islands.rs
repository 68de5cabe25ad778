//! The land of Pirates.

use tickwire_games::pirates::Pirates;
use tickwire_games::ships::Class::Sloop;
use tickwire_games::ships::Command::{self, Thrust};
use tickwire_games::ships::Effect;
use tickwire_sim::geometry::{Angle, Circle, Fixed, Vec2};

use crate::support::{Match, pirates, space, victims};

/// The first open water on the way from `land` in a direction.
fn offshore(play: &Match<Pirates>, land: Vec2, direction: Angle) -> Vec2 {
    let spots = (0..).map(|steps| land + Vec2::from_angle(direction) * (steps * 4));
    let mut spots = spots.map(|spot| Vec2::int(spot.x.round(), spot.y.round()));
    spots.find(|&spot| play.world.land_under(Circle::new(spot, Fixed::int(60))).is_none()).unwrap()
}

#[test]
fn islands_come_from_the_seed_and_space_has_none() {
    assert_eq!(pirates(1).world, pirates(1).world);
    assert_ne!(pirates(1).world.islands(), pirates(2).world.islands());
    assert_eq!(space(4_000, 1).world.islands(), []);
    assert_ne!(space(4_000, 1).world.scenery_seed(), space(4_000, 2).world.scenery_seed());
}

#[test]
fn every_sea_has_whole_islands_with_channels_between_them() {
    for seed in 0..100 {
        let world = pirates(seed).world;
        assert!(world.islands().len() >= 14, "seed {seed}: {}", world.islands().len());
        for (index, island) in world.islands().iter().enumerate() {
            for (count, lobe) in island.lobes().iter().enumerate() {
                let joined = island.lobes()[..count].iter().any(|old| old.contains(lobe.centre));
                assert!(joined || count == 0);
                let berth = Circle::new(lobe.centre, lobe.radius + 219);
                let corners = [berth.bounds().min(), berth.bounds().max()];
                assert!(corners.iter().all(|&corner| world.bounds().contains(corner)));
                let mut others = world.islands()[..index].iter().flat_map(|other| other.lobes());
                assert!(!others.any(|other| other.overlaps(berth)));
            }
        }
    }
}

#[test]
fn land_stops_a_ship_from_any_side_and_never_holds_it() {
    let sea = pirates(3);
    for (island, degrees) in sea.world.islands().iter().cycle().zip((0..360).step_by(5)) {
        let (mut play, core, out) = (sea.clone(), island.lobes()[0], Angle::degrees(degrees));
        play.place(0, Sloop, offshore(&sea, core.centre, out), out + Angle::HALF);
        play.send(0, &[Thrust(true)]);
        let mut touched = false;
        for _ in 0..60 {
            play.wait(1);
            let hull = play.ship(0).circle();
            assert!(island.lobes().iter().all(|lobe| !lobe.overlaps(hull)));
            touched |= play.world.land_under(Circle::new(hull.centre, hull.radius + 6)).is_some();
        }
        assert!(touched, "at {degrees} degrees");

        let aground = play.ship(0).position();
        play.send(0, &[Command::aim(out)]);
        play.wait(90);
        assert!(
            !play.ship(0).position().is_within(aground, Fixed::int(60)),
            "at {degrees} degrees"
        );
        assert_eq!(play.ship(0).hull(), 100);
    }
}

#[test]
fn land_stops_a_shot_at_the_coast_and_shelters_a_ship() {
    let mut play = pirates(3);
    let core = play.world.islands().last().unwrap().lobes()[0].centre;
    let (west, east) = (offshore(&play, core, Angle::HALF), offshore(&play, core, Angle::ZERO));
    assert!(west.distance(east) < Sloop.spec().gun.range());
    play.place(0, Sloop, west, Angle::ZERO);
    play.place(1, Sloop, east, Angle::ZERO);
    play.click(0);
    let [Effect::StruckLand { position }] = play.wait(40)[..] else { panic!("it missed the land") };
    let is_land = |x: i32| play.world.land_under(Circle::point(position + Vec2::int(x, 0)));
    assert!(is_land(-1).is_none() && is_land(1).is_some());

    // In front of the same coast, a ship is hit.
    play.set(1, "position", west);
    play.set(0, "position", west - Vec2::int(80, 0));
    play.click(0);
    assert_eq!(victims(&play.wait(10)), [1]);
}
