use tickwire_sim::geometry::Vec2;

use super::*;
use crate::Point;

const MAP: &str = "type octile\nheight 2\nwidth 4\nmap\n.GS@\nOTW.\n";

#[test]
fn a_map_reads_the_same_from_any_editor() {
    let grid = Grid::parse(MAP.as_bytes()).unwrap();
    let open = Vec::from_iter(cells(&grid).map(|cell| u8::from(grid.is_open(cell))));
    assert_eq!((grid.width(), open), (4, vec![1, 1, 1, 0, 0, 0, 0, 1]));
    let crlf = MAP.replace('\n', "\r\n");
    for text in [&format!("\u{feff}{crlf}\r\n \r\n"), &crlf, MAP.trim(), &MAP.replace(' ', " \t")] {
        assert_eq!(Grid::parse(text.as_bytes()).as_ref(), Ok(&grid), "{text:?}");
    }
}

#[test]
fn a_bad_map_is_refused_with_its_line_and_cause() {
    for (from, to, expected) in [
        (MAP, "", "line 1 of the map: expected `type octile`, found the end of the file"),
        ("octile", "hex", "line 1 of the map: expected `type octile`, found `type hex`"),
        ("height 2", "height 0", "line 2 of the map: expected `height` and a number from 1"),
        ("width 4", "width 2049", "line 3 of the map: expected `width` and a number from 1"),
        ("width 4", "width 99999999999", "line 3 of the map: expected `width`"),
        ("map\n", "", "line 4 of the map: expected `map`, found `.GS@`"),
        (".GS@", ".GS", "line 5 of the map: the row has 3 cells, not 4"),
        ("OTW", "O\0W", "line 6 of the map: column 2 is `\\x00`"),
        ("height 2", "height 3", "line 7 of the map: the file ends after 2 of 3 rows"),
        ("W.\n", "W.\n\n....", "line 8 of the map: more rows than the height, 2"),
        ("OTW", &".".repeat(9 << 20), "a map has at most 8388608 bytes"),
    ] {
        let error = Grid::parse(MAP.replace(from, to).as_bytes()).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
    assert!((0..MAP.len() - 1).all(|end| Grid::parse(&MAP.as_bytes()[..end]).is_err()));
}

#[test]
fn a_grid_survives_a_snapshot_and_a_forged_one_is_refused() {
    on_changing_grids(60, |grid, _, _| {
        let bytes = rmp_serde::to_vec(grid).unwrap();
        assert_eq!(&rmp_serde::from_slice::<Grid>(&bytes).unwrap(), grid);
    });
    let load = |width: i32, height: i32, length| {
        let forged = (width, height, serde_bytes::ByteBuf::from(vec![255; length]));
        rmp_serde::from_slice::<Grid>(&rmp_serde::to_vec(&forged).unwrap()).ok()
    };
    assert_eq!(load(9, 2, 4), Some(Grid::new(9, 2).unwrap()));
    for (width, height, length) in [(9, 2, 3), (9, 2, 5), (0, 0, 0), (-8, -1, 1), (i32::MAX, 9, 1)]
    {
        assert_eq!(load(width, height, length), None);
    }
}

#[test]
fn connections_and_nearest_cells_match_a_full_search() {
    on_changing_grids(150, |grid, size, rng| {
        let (layer, start, click) =
            (grid.layer(size), random_cell(grid, rng), random_cell(grid, rng));
        let reached = dijkstra(grid, size, start);
        for cell in cells(grid) {
            assert_eq!(layer.is_open(cell), fits(grid, size, cell));
            assert_eq!(layer.are_connected(start, cell), reached.contains_key(&cell));
        }
        let gap = |cell: Cell| (cell.x - click.x).pow(2) + (cell.y - click.y).pow(2);
        let open = cells(grid).filter(|&cell| layer.is_open(cell));
        let nearest = layer.nearest_open(click).filter(|&cell| layer.is_open(cell));
        assert_eq!(nearest.map(gap), open.map(gap).min());
        let nearest = layer.nearest_reachable(start, click).filter(|it| reached.contains_key(it));
        assert_eq!(nearest.map(gap), reached.into_keys().map(gap).min());
    });
}

#[test]
fn a_line_of_sight_is_cut_by_each_cell_that_it_touches() {
    on_changing_grids(150, |grid, _, rng| {
        let (from, to) = (random_cell(grid, rng), random_cell(grid, rng));
        let (x, y) = (to.x - from.x, to.y - from.y);
        let is_touched = |cell: &Cell| {
            (cell.x - from.x) * (cell.x - to.x) <= 0
                && (cell.y - from.y) * (cell.y - to.y) <= 0
                && 2 * ((cell.x - from.x) * y - (cell.y - from.y) * x).abs() <= x.abs() + y.abs()
        };
        let expected = cells(grid).filter(is_touched).all(|cell| grid.is_open(cell));
        assert_eq!(grid.layer(Size::ONE).has_line_of_sight(from, to), expected);
    });
}

#[test]
fn points_convert_and_saturate() {
    let point = Point::new(-1, 640);
    assert_eq!(Vec2::from(point), Vec2::new(Fixed::ratio(-1, 256), Fixed::ratio(5, 2)));
    assert_eq!((Point::from(Vec2::from(point)), point.cell()), (point, Cell::new(-1, 2)));
    assert_eq!(Point::ZERO.step_towards(Point::new(30, -40), 10), Point::new(6, -8));
    let (least, most) = (Point::new(i32::MIN, i32::MIN), Point::of_cell(i32::MAX, i32::MAX));
    assert_eq!(least.distance_squared(most), i64::MAX);
    assert_eq!(most.step_towards(least, 10), Point::new(-7, -7));
    assert_eq!([1, 128, 129, i32::MAX].map(|it| Size::of_radius(it).cells()), [1, 1, 2, 8]);
}
