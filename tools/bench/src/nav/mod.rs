//! Shortest paths of `tickwire-nav` beside those of two other crates, and the cost of a crowd.

mod crowd;
#[cfg(feature = "peers")]
mod peers;
mod problems;

use std::path::Path;
use std::time::Duration;

use nix::time::{ClockId, clock_gettime};
use problems::{Problem, Set};
use tickwire_nav::{Cell, Grid, Pathfinder, Size};

/// The lengths in a `.scen` file are rounded.
const TOLERANCE: f64 = 0.01;

/// A library, prepared for one map.
trait Solver {
    /// The length of the path that it finds.
    fn solve(&mut self, start: Cell, goal: Cell) -> Option<f64>;
    /// The memory that it keeps between searches, as far as its API shows.
    fn bytes(&self) -> usize;
}

struct Library {
    name: &'static str,
    prepare: fn(&Grid) -> Box<dyn Solver>,
    /// Its time is the least of this many runs.
    runs: usize,
    /// If so, some of its paths are shorter than the rules allow.
    cuts_corners: bool,
}

const LIBRARIES: &[Library] = &[
    Library { name: "Tickwire", prepare: Ours::prepare, runs: 3, cuts_corners: false },
    #[cfg(feature = "peers")]
    Library { name: "grid_pathfinding JPS", prepare: peers::jps, runs: 3, cuts_corners: true },
    #[cfg(feature = "peers")]
    Library { name: "pathfinding A*", prepare: peers::astar, runs: 1, cuts_corners: false },
];

#[derive(Clone, Copy, Default)]
struct Score {
    problems: usize,
    exact: usize,
    search_us: f64,
    prepare_us: f64,
    bytes: usize,
}

/// Measures paths on a generated map, and then crowds.
pub fn report(_work: &Path) {
    compare(&[problems::generate()]).expect("every path has its known length");
    crowd::report();
}

/// Measures paths on a folder of Moving AI maps and problems. It fails if a length is wrong.
pub fn report_folder(folder: &Path) -> Result<(), String> {
    compare(&problems::read_folder(folder)?)
}

fn compare(sets: &[Set]) -> Result<(), String> {
    println!(
        "| Map | Library | At the known length | µs a path | Times Tickwire | Preparation, ms | KiB kept |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    let mut totals = [Score::default(); LIBRARIES.len()];
    for set in sets {
        let scores: Vec<_> =
            LIBRARIES.iter().map(|it| measure(it, set)).collect::<Result<_, _>>()?;
        print_rows(&set.name, &scores);
        for (total, score) in totals.iter_mut().zip(scores) {
            total.problems += score.problems;
            total.exact += score.exact;
            total.search_us += score.search_us;
            total.prepare_us += score.prepare_us;
            total.bytes += score.bytes;
        }
    }
    if sets.len() > 1 {
        print_rows("All", &totals);
    }
    for library in LIBRARIES.iter().filter(|library| library.cuts_corners) {
        println!("\n{} always cuts corners, so its lengths are not enforced.", library.name);
    }
    Ok(())
}

fn print_rows(map: &str, scores: &[Score]) {
    for (library, score) in LIBRARIES.iter().zip(scores) {
        println!(
            "| {map} | {} | {} of {} | {:.1} | {:.1} | {:.1} | {} |",
            library.name,
            score.exact,
            score.problems,
            score.search_us / score.problems as f64,
            score.search_us / scores[0].search_us,
            score.prepare_us / 1e3,
            score.bytes / 1024,
        );
    }
}

fn measure(library: &Library, set: &Set) -> Result<Score, String> {
    let (mut solver, prepare_us) = cpu_micros(|| (library.prepare)(&set.grid));
    let (mut lengths, mut search_us) = (Vec::new(), f64::INFINITY);
    for _ in 0..library.runs {
        let solve = |problem: &Problem| solver.solve(problem.start, problem.goal);
        let (found, micros) = cpu_micros(|| Vec::from_iter(set.problems.iter().map(solve)));
        (lengths, search_us) = (found, search_us.min(micros));
    }
    let mut exact = 0;
    for (Problem { start, goal, length }, found) in set.problems.iter().zip(lengths) {
        if found.is_some_and(|found| (found - length).abs() <= TOLERANCE) {
            exact += 1;
        } else if !library.cuts_corners {
            let found = found.map_or("no path".into(), |found| format!("a length of {found:.3}"));
            return Err(format!(
                "{}: from ({}, {}) to ({}, {}) {} finds {found}, but the known length is {length}",
                set.name, start.x, start.y, goal.x, goal.y, library.name
            ));
        }
    }
    Ok(Score { problems: set.problems.len(), exact, search_us, prepare_us, bytes: solver.bytes() })
}

/// The thread's own time, which other processes disturb less than they do the wall clock.
fn cpu_micros<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let now = || Duration::from(clock_gettime(ClockId::CLOCK_THREAD_CPUTIME_ID).unwrap());
    let start = now();
    let result = std::hint::black_box(work());
    (result, (now() - start).as_secs_f64() * 1e6)
}

/// The length of a path whose legs are straight or diagonal.
fn length(waypoints: impl IntoIterator<Item = (i32, i32)>) -> f64 {
    let mut last = None;
    let legs = waypoints.into_iter().filter_map(|to| Some((last.replace(to)?, to)));
    legs.map(|(from, to)| f64::from((to.0 - from.0).pow(2) + (to.1 - from.1).pow(2)).sqrt()).sum()
}

struct Ours {
    grid: Grid,
    finder: Pathfinder,
}

impl Ours {
    fn prepare(map: &Grid) -> Box<dyn Solver> {
        let grid = Grid::from_fn(map.width(), map.height(), |cell| map.is_open(cell)).unwrap();
        // This builds the layer and its regions, which the first search would otherwise do.
        grid.layer(Size::ONE).nearest_open(Cell::new(0, 0));
        Box::new(Self { grid, finder: Pathfinder::default() })
    }
}

impl Solver for Ours {
    fn solve(&mut self, start: Cell, goal: Cell) -> Option<f64> {
        let mut budget = u32::MAX;
        let path = self.finder.find(self.grid.layer(Size::ONE), start, goal, &mut budget).ok()?;
        Some(length(path.waypoints().iter().map(|cell| (cell.x, cell.y))))
    }

    fn bytes(&self) -> usize {
        self.grid.memory_bytes() + self.finder.memory_bytes()
    }
}
