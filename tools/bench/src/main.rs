//! Measures Tickwire beside other libraries. `tools/bench/run` starts it.

mod bandwidth;
mod chart;
mod child;
mod duel;
mod fanout;
mod nav;
mod physics;
mod replay;

use std::path::Path;
use std::process::ExitCode;

type Report = fn(&Path);

const SUBJECTS: [(&str, Report); 7] = [
    ("bandwidth", bandwidth::report),
    ("duel", duel::report),
    ("fanout", fanout::report),
    ("capacity", fanout::capacity::report),
    ("replay", replay::report),
    ("physics", physics::report),
    ("nav", nav::report),
];

fn main() -> ExitCode {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let arguments = Vec::from_iter(arguments.iter().map(String::as_str));
    let is_subject = |word: &&str| SUBJECTS.iter().any(|(name, _)| name == word);
    match arguments[..] {
        // These are the benchmark's own children.
        ["--serve", ref server @ ..] => fanout::serve(server),
        ["--seek", log] => replay::print_seeks(Path::new(log)),
        [_, "nav", folder] if !is_subject(&folder) => {
            if let Err(error) = nav::report_folder(Path::new(folder)) {
                eprintln!("error: {error}");
                return ExitCode::FAILURE;
            }
        }
        [work, ref wanted @ ..] if wanted.iter().all(is_subject) => {
            for (name, report) in SUBJECTS {
                if wanted.is_empty() || wanted.contains(&name) {
                    println!("\n## {name}\n");
                    report(Path::new(work));
                }
            }
        }
        _ => {
            eprintln!("error: the subjects are {}", SUBJECTS.map(|(name, _)| name).join(", "));
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    percentile(values, 50)
}

fn percentile(values: impl IntoIterator<Item = f64>, percent: usize) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[(values.len() * percent / 100).min(values.len() - 1)]
}
