//! Runs a range of seeds: `cargo run --release -p tickwire-netsim --example seeds -- FIRST COUNT`.

use std::process::ExitCode;

fn main() -> ExitCode {
    let numbers: Result<Vec<u64>, _> = std::env::args().skip(1).map(|arg| arg.parse()).collect();
    let Ok(&[first, count]) = numbers.as_deref() else {
        eprintln!("usage: seeds FIRST COUNT");
        return ExitCode::from(2);
    };
    let failures = tickwire_netsim::run_seeds(first..first.saturating_add(count));
    failures.iter().for_each(|failure| println!("{failure}"));
    println!("{} passed, {} failed", count - failures.len() as u64, failures.len());
    ExitCode::from(u8::from(!failures.is_empty()))
}
