//! Maps and their problems: read from Moving AI files, or generated.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs;
use std::io::Read;
use std::path::Path;

use flate2::read::MultiGzDecoder;
use tickwire_nav::{Cell, Grid, Size};
use tickwire_sim::Rng;

/// The costs of steps, in a ratio very near √2.
pub const STRAIGHT: u64 = 33_461;
pub const DIAGONAL: u64 = 47_321;
const SIDE: i32 = 512;
const MAX_FILE_BYTES: u64 = 64 << 20;

/// The problems of one map.
pub struct Set {
    pub name: String,
    pub grid: Grid,
    pub problems: Vec<Problem>,
}

pub struct Problem {
    pub start: Cell,
    pub goal: Cell,
    pub length: f64,
}

/// Reads each `.scen` or `.scen.gz` in a folder, with the maps that it names from the same folder.
pub fn read_folder(folder: &Path) -> Result<Vec<Set>, String> {
    let entries = fs::read_dir(folder).map_err(|error| in_file(folder, error))?;
    let paths = entries.flatten().map(|entry| entry.path());
    let unpacked = paths.map(|path| if is(&path, "gz") { path.with_extension("") } else { path });
    let mut scenarios = Vec::from_iter(unpacked.filter(|path| is(path, "scen")));
    scenarios.sort();
    scenarios.dedup();
    let mut sets: Vec<Set> = Vec::new();
    for path in scenarios {
        let text = String::from_utf8(read(&path)?).map_err(|error| in_file(&path, error))?;
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            if line.trim().is_empty() || number == 1 && line.starts_with("version") {
                continue;
            }
            let at_line = |cause: &str| in_file(&path, format_args!("line {number}: {cause}"));
            let (name, sides, problem) = parse(line).ok_or_else(|| {
                at_line("expected a bucket, a map, its sides, a start, a goal and a length")
            })?;
            let known = sets.iter().position(|set| set.name == name).unwrap_or(sets.len());
            if known == sets.len() {
                let map = folder.join(&name);
                let grid = Grid::parse(&read(&map)?).map_err(|error| in_file(&map, error))?;
                sets.push(Set { name, grid, problems: Vec::new() });
            }
            let Set { grid, problems, .. } = &mut sets[known];
            if sides != [grid.width(), grid.height()] {
                return Err(at_line("the width and height are not those of the map"));
            }
            if !grid.is_open(problem.start) || !grid.is_open(problem.goal) {
                return Err(at_line("the start or the goal is blocked, or outside the map"));
            }
            problems.push(problem);
        }
    }
    if sets.is_empty() {
        return Err(in_file(folder, "there are no problems in .scen or .scen.gz files"));
    }
    Ok(sets)
}

/// The map's file name, its width and height, and the problem.
fn parse(line: &str) -> Option<(String, [i32; 2], Problem)> {
    let words = Vec::from_iter(line.split_whitespace());
    let ([_bucket, map @ ..], [numbers @ .., length]) = words.split_last_chunk::<7>()? else {
        return None;
    };
    let [width, height, x, y, goal_x, goal_y] = numbers.map(|number| number.parse().ok());
    let (start, goal) = (Cell::new(x?, y?), Cell::new(goal_x?, goal_y?));
    let name = map.join(" ").rsplit(['/', '\\']).next().filter(|name| !name.is_empty())?.into();
    Some((name, [width?, height?], Problem { start, goal, length: length.parse().ok()? }))
}

/// Reads a file, or else the same name with `.gz`.
fn read(path: &Path) -> Result<Vec<u8>, String> {
    let packed = path.with_added_extension("gz");
    let path = if !path.exists() && packed.exists() { &packed } else { path };
    let file = fs::File::open(path).map_err(|error| in_file(path, error))?;
    let reader: Box<dyn Read> =
        if is(path, "gz") { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    let mut bytes = Vec::new();
    match reader.take(MAX_FILE_BYTES).read_to_end(&mut bytes) {
        Ok(length) if (length as u64) < MAX_FILE_BYTES => Ok(bytes),
        Ok(_) => Err(in_file(path, "it has 64 MiB or more")),
        Err(error) => Err(in_file(path, error)),
    }
}

fn is(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it == extension)
}

fn in_file(path: &Path, cause: impl std::fmt::Display) -> String {
    format!("{}: {cause}", path.display())
}

/// A plain with round lakes and long walls.
pub fn generate_map() -> Grid {
    let (mut grid, mut rng) = (Grid::new(SIDE, SIDE).unwrap(), Rng::new(1));
    for obstacle in 0..180 {
        let (middle_x, middle_y) = (rng.between(0, SIDE), rng.between(0, SIDE));
        let (long, round) = (rng.between(20, 70), rng.between(3, 16));
        let [a, b] = [[long, 2], [2, long], [round, round], [round, round]][obstacle % 4];
        for (x, y) in (-b..=b).flat_map(|y| (-a..=a).map(move |x| (x, y))) {
            if (x * b).pow(2) + (y * a).pow(2) < (a * b).pow(2) {
                grid.set_open(Cell::new(middle_x + x, middle_y + y), false);
            }
        }
    }
    grid
}

/// A random cell that can be reached from near the middle of the generated map.
pub fn random_cell(grid: &Grid, rng: &mut Rng) -> Cell {
    let layer = grid.layer(Size::ONE);
    let middle = layer.nearest_open(Cell::new(SIDE / 2, SIDE / 2)).unwrap();
    let cell = Cell::new(rng.between(0, SIDE - 1), rng.between(0, SIDE - 1));
    layer.nearest_reachable(middle, cell).unwrap()
}

/// A thousand problems on the generated map, with lengths from a plain Dijkstra.
pub fn generate() -> Set {
    let (grid, mut rng, mut problems) = (generate_map(), Rng::new(2), Vec::new());
    for _ in 0..20 {
        let start = random_cell(&grid, &mut rng);
        let mut costs = vec![None; (SIDE * SIDE) as usize];
        let slot = |(x, y)| (y * SIDE + x) as usize;
        let mut queue = BinaryHeap::from([Reverse((0, (start.x, start.y)))]);
        while let Some(Reverse((cost, cell))) = queue.pop() {
            if costs[slot(cell)].is_none() {
                costs[slot(cell)] = Some(cost);
                let fresh = steps(&grid, cell).filter(|&(to, _)| costs[slot(to)].is_none());
                queue.extend(fresh.map(|(to, step)| Reverse((cost + step, to))));
            }
        }
        for goal in (0..50).map(|_| random_cell(&grid, &mut rng)) {
            let length = costs[slot((goal.x, goal.y))].unwrap() as f64 / STRAIGHT as f64;
            problems.push(Problem { start, goal, length });
        }
    }
    Set { name: "Generated".into(), grid, problems }
}

/// The steps from a cell, and their costs. None cuts a corner.
pub fn steps(grid: &Grid, (x, y): (i32, i32)) -> impl Iterator<Item = ((i32, i32), u64)> + use<> {
    const AROUND: [(i32, i32); 8] =
        [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];
    let open = AROUND.map(|(right, down)| grid.is_open(Cell::new(x + right, y + down)));
    let is_allowed =
        move |&it: &usize| open[it] && (it % 2 == 0 || open[it - 1] && open[(it + 1) % 8]);
    let step =
        move |it: usize| ((x + AROUND[it].0, y + AROUND[it].1), [STRAIGHT, DIAGONAL][it % 2]);
    (0..8).filter(is_allowed).map(step)
}
