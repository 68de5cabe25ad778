//! Generated maps, loaded maps and settings.

use tickwire_games::legion::{Ground, Legion, Settings, Terrain, World};
use tickwire_sim::Game;

use crate::support::{Match, cell_of, map};

/// How many cells can be reached from the first town.
fn reachable(play: &Match) -> usize {
    let terrain = play.world.terrain();
    let mut seen = vec![false; (terrain.width() * terrain.height()) as usize];
    let mut stack = vec![cell_of(play.game.towns()[0].at)];
    while let Some((x, y)) = stack.pop() {
        let index = (y * terrain.width() + x) as usize;
        if terrain.ground(x, y).is_open() && !std::mem::replace(&mut seen[index], true) {
            stack.extend([(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)]);
        }
    }
    seen.into_iter().filter(|&it| it).count()
}

fn cells(terrain: &Terrain) -> Vec<Ground> {
    let row = |y| (0..terrain.width()).map(move |x| terrain.ground(x, y));
    (0..terrain.height()).flat_map(row).collect()
}

fn assert_playable(size: i64, seed: u64) {
    let play = Match::new(size, 200, seed);
    let (terrain, case) = (play.world.terrain(), format!("size {size}, seed {seed}"));
    let open = terrain.open_cells().count();
    assert_eq!(reachable(&play), open, "{case}");
    assert!(open as i64 * 100 > size * size * 66, "{case}: only {open} cells are open");
    assert!(play.game.towns().len() >= 20, "{case}");
    assert!(play.game.towns().iter().all(|town| terrain.is_open(town.at)), "{case}");
    let cells = cells(terrain);
    for ground in [Ground::Hill, Ground::Water, Ground::Bridge, Ground::Pass] {
        assert!(cells.contains(&ground), "{case}: no {ground:?}");
    }
}

#[test]
fn small_generated_maps_are_connected_and_have_every_feature() {
    (0..100).for_each(|seed| assert_playable(96 + (seed % 25 * (seed % 4)) as i64, seed));
}

#[test]
fn large_generated_maps_are_connected_and_have_every_feature() {
    [255, 340, 511, 512, 1_024]
        .into_iter()
        .zip(0..)
        .for_each(|(size, seed)| assert_playable(size, seed));
}

#[test]
fn the_seed_decides_the_map() {
    let [a, again, b] = [1, 1, 2].map(|seed| cells(Match::new(96, 200, seed).world.terrain()));
    assert!(a == again && a != b);
}

fn load(map: &[u8], units: i64) -> Result<(Legion, World), String> {
    Legion::from_map(&Settings { units, ..Settings::default() }, 1, map)
        .map_err(|it| it.to_string())
}

#[test]
fn a_loaded_map_keeps_its_ground_and_has_its_towns_in_the_largest_region() {
    let cell = |x, y| match (x, y) {
        (30, _) => 'W',
        (100, 0) => 'T',
        (101, 0) => 'S',
        (102, 0) => 'O',
        _ => '.',
    };
    let (game, world) = load(&map(140, 70, cell), 1_000).unwrap();
    let ground = [30, 100, 101, 102, 103].map(|x| world.terrain().ground(x, 0));
    assert_eq!(ground, [Ground::Water, Ground::Forest, Ground::Swamp, Ground::Hill, Ground::Grass]);
    assert!(game.towns().iter().all(|town| town.at.cell().x > 30));
    assert_eq!((game.units().len(), game.validate(&world)), (500, Ok(())));
}

#[test]
fn a_map_of_narrow_corridors_has_towns_too() {
    let cell = |x, y| if x % 12 < 2 || y % 12 < 2 { '.' } else { '@' };
    let (game, world) = load(&map(120, 120, cell), 1_000).unwrap();
    assert_eq!((game.towns().len(), game.validate(&world)), (20, Ok(())));
}

#[test]
fn a_maze_whose_corridors_are_one_cell_wide_has_towns_too() {
    let cell = |x, y| if x % 2 == 1 || y % 2 == 1 { '.' } else { '@' };
    let (game, world) = load(&map(121, 121, cell), 1_000).unwrap();
    assert_eq!((game.towns().len(), game.validate(&world)), (20, Ok(())));
}

#[test]
fn a_map_without_room_is_refused_with_the_reason() {
    let refusal = |map: &[u8], units| load(map, units).unwrap_err();
    assert!(refusal(&map(20, 20, |_, _| '.'), 200).contains("no room for 20 towns"));
    assert!(refusal(&map(90, 90, |_, _| '@'), 200).contains("no room for 20 towns"));
    assert!(refusal(&map(90, 90, |_, _| '.'), 9_000).contains("room for 8100 units"));
    assert!(load(b"not a map", 200).is_err());
}

#[test]
fn settings_out_of_range_are_refused_by_name() {
    for (size, units, name) in
        [(95, 200, "size"), (1_025, 200, "size"), (96, 199, "units"), (512, 100_001, "units")]
    {
        let refusal = Legion::new(&Settings { size, units }, 1).unwrap_err().to_string();
        assert!(refusal.starts_with(name), "{refusal}");
    }
}
