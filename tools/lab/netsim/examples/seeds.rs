//! Runs a range of seeds: `cargo run --release -p tickwire-netsim --example seeds -- FIRST COUNT`.
//! With `--peers` first, they are matches without a relay. With `--disk`, the relay's disk fails.

use std::process::ExitCode;

use tickwire_netsim::Topology;

fn main() -> ExitCode {
    let mut args = std::env::args().skip(1).peekable();
    let topology =
        match args.next_if(|arg| ["--peers", "--disk"].contains(&arg.as_str())).as_deref() {
            Some("--peers") => Topology::Peers,
            Some(_) => Topology::FailingDisk,
            None => Topology::Relay,
        };
    let numbers: Result<Vec<u64>, _> = args.map(|arg| arg.parse()).collect();
    let Ok(&[first, count]) = numbers.as_deref() else {
        eprintln!("usage: seeds [--peers | --disk] FIRST COUNT");
        return ExitCode::from(2);
    };
    let failures = tickwire_netsim::run_seeds(topology, first..first.saturating_add(count));
    failures.iter().for_each(|failure| println!("{failure}"));
    println!("{} passed, {} failed", count - failures.len() as u64, failures.len());
    ExitCode::from(u8::from(!failures.is_empty()))
}
