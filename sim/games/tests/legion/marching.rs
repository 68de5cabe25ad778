//! Orders, and finding the way.

use tickwire_games::legion::{Action, CELL, Command, Kind, MAX_LEGS, MAX_ORDERS, Point};
use tickwire_sim::IdSet;

use crate::support::{Match, cell_of, map, send, then_walk, walk};

/// Waits until no unit of a set has an order, and fails if that takes more than `ticks`.
fn finish(play: &mut Match, ids: &IdSet, ticks: u64) {
    let deadline = play.tick + ticks;
    while play.living(ids).any(|unit| !play.game.route(unit).is_empty()) {
        assert!(play.tick < deadline, "some units are still on their way");
        play.wait(10);
    }
}

#[test]
fn a_thousand_units_sent_through_a_pass_three_cells_wide_all_arrive() {
    let cell = |x, y| if (50..60).contains(&x) && !(30..33).contains(&y) { '@' } else { '.' };
    let mut play = Match::alone(&map(120, 64, cell), 1_000);
    let kinds = [(Kind::Spearman, 4, 10), (Kind::Archer, 14, 10), (Kind::Rider, 24, 5)];
    let blocks = kinds.map(|(kind, x, width)| play.deploy(0, kind, (x, 2), (width, 40)));
    let army = IdSet::from_iter(blocks.iter().flat_map(IdSet::iter));
    let to = Point::of_cell(95, 32);
    play.step(&[send(0, walk(&army, to))]);
    finish(&mut play, &army, 2_000);
    // They fill a disc of about 18 cells, which bulges on the side that they came from.
    assert_eq!(play.living(&army).filter(|it| it.at.is_within(to, 22 * CELL)).count(), 1_000);
}

#[test]
fn an_army_rounds_a_wall_about_as_quickly_to_the_right_as_to_the_left() {
    let cell = |x, y| if (58..62).contains(&x) && y >= 24 { '@' } else { '.' };
    for (from, to) in [(38, 90), (62, 29)] {
        let mut play = Match::alone(&map(120, 64, cell), 400);
        let army = play.deploy(0, Kind::Spearman, (from, 40), (20, 20));
        play.step(&[send(0, walk(&army, Point::of_cell(to, 50)))]);
        finish(&mut play, &army, 1_450);
    }
}

#[test]
fn a_unit_finds_its_way_out_of_a_dead_end() {
    let is_wall = |x, y| {
        (x == 50 && (20..=70).contains(&y)) || ((30..50).contains(&x) && [20, 70].contains(&y))
    };
    let mut play = Match::alone(&map(96, 96, |x, y| if is_wall(x, y) { '@' } else { '.' }), 200);
    let (rider, to) = (play.deploy(0, Kind::Rider, (48, 45), (1, 1)), Point::of_cell(52, 45));
    play.step(&[send(0, walk(&rider, to))]);
    finish(&mut play, &rider, 600);
    assert!(play.living(&rider).all(|unit| unit.at.is_within(to, 2 * CELL)));
}

#[test]
fn units_stop_when_they_arrive_and_keep_apart() {
    let mut play = Match::arena();
    let (army, to) = (play.deploy(0, Kind::Spearman, (20, 2), (10, 10)), Point::of_cell(60, 7));
    play.step(&[send(0, walk(&army, to))]);
    finish(&mut play, &army, 500);
    play.wait(160);
    let places = Vec::from_iter(play.living(&army).map(|unit| unit.at));
    play.wait(20);
    assert!(play.living(&army).zip(&places).all(|(it, at)| it.at.is_within(*at, CELL / 16)));
    for (index, at) in places.iter().enumerate() {
        assert!(at.is_within(to, 9 * CELL));
        assert!(places[..index].iter().all(|other| !other.is_within(*at, CELL / 2)));
    }
}

#[test]
fn a_mixed_army_marches_at_the_pace_of_its_slowest() {
    let mut play = Match::arena();
    let rider = play.deploy(0, Kind::Rider, (20, 3), (1, 1));
    let archer = play.deploy(0, Kind::Archer, (20, 9), (1, 1));
    let both = IdSet::from_iter(rider.iter().chain(archer.iter()));
    play.step(&[send(0, walk(&both, Point::of_cell(150, 6)))]);
    play.wait(200);
    let columns = Vec::from_iter(play.living(&both).map(|unit| unit.at.cell().x));
    assert!(columns[0] > 45 && columns[0].abs_diff(columns[1]) <= 2, "{columns:?}");
}

#[test]
fn queued_legs_run_in_turn_and_only_for_the_units_chosen() {
    let mut play = Match::arena();
    let pair = play.deploy(0, Kind::Rider, (20, 6), (1, 2));
    let [one, other] = [0, 1].map(|nth| IdSet::from_iter(pair.iter().nth(nth)));
    let (far, back) = (Point::of_cell(60, 7), Point::of_cell(30, 7));
    play.step(&[send(0, walk(&pair, far)), send(0, then_walk(&one, back))]);
    finish(&mut play, &other, 300);
    assert!(play.living(&pair).all(|unit| unit.at.is_within(far, 6 * CELL)));
    finish(&mut play, &one, 300);
    assert!(play.living(&one).all(|unit| unit.at.is_within(back, 2 * CELL)));
    assert!(play.living(&other).all(|unit| unit.at.is_within(far, 2 * CELL)));
}

#[test]
fn a_queue_is_bounded_and_a_halt_empties_it() {
    let mut play = Match::arena();
    let units = play.deploy(0, Kind::Spearman, (20, 6), (1, 1));
    for x in 100..120 {
        play.step(&[send(0, then_walk(&units, Point::of_cell(x, 6)))]);
    }
    assert_eq!(play.game.route(play.living(&units).next().unwrap()).len(), MAX_LEGS);
    play.step(&[send(0, Command::Halt { units: units.clone() })]);
    let stopped = *play.living(&units).next().unwrap();
    play.wait(10);
    assert_eq!((stopped.action, play.game.route(&stopped)), (Action::Idle, &[][..]));
    assert_eq!(play.living(&units).next().unwrap().at, stopped.at);
}

#[test]
fn a_goal_that_is_blocked_or_off_the_map_means_the_nearest_open_cell() {
    let mut play = Match::arena();
    let unit = play.deploy(0, Kind::Spearman, (20, 6), (1, 1));
    for (to, cell) in
        [(Point::of_cell(80, 16), (80, 13)), (Point::new(i32::MAX, i32::MIN), (159, 0))]
    {
        play.step(&[send(0, walk(&unit, to))]);
        assert_eq!(cell_of(play.game.route(play.living(&unit).next().unwrap())[0].to), cell);
    }
}

#[test]
fn a_flood_of_orders_ends_only_its_own_oldest_and_delays_nobody() {
    let mut play = Match::arena();
    let flood = play.deploy(0, Kind::Spearman, (10, 2), (12, 10));
    let rival = play.deploy(1, Kind::Spearman, (150, 2), (1, 10));
    let orders = flood
        .iter()
        .zip(30..)
        .map(|(id, x)| send(0, walk(&[id].into_iter().collect(), Point::of_cell(x, 180))));
    for orders in Vec::from_iter(orders).chunks(2) {
        let before = play.game.routed_goals().to_vec();
        play.step(orders);
        assert!(play.game.routed_goals().iter().filter(|it| !before.contains(it)).count() <= 1);
    }
    let is_marching = Vec::from_iter(play.living(&flood).map(|it| !play.game.route(it).is_empty()));
    assert_eq!(is_marching, [vec![false; 120 - MAX_ORDERS], vec![true; MAX_ORDERS]].concat());

    for (id, y) in rival.iter().zip(0..) {
        let to = Point::of_cell(100, y);
        play.step(&[send(1, walk(&[id].into_iter().collect(), to))]);
        play.step(&[]);
        assert!(play.game.routed_goals().contains(&to));
        assert!(play.game.routed_goals().len() <= play.world.max_fields());
    }
}
