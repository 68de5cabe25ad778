//! Measures one part of Tickwire beside other libraries. `tools/bench/run SUBJECT` starts it.

mod physics;

use std::process::ExitCode;

fn main() -> ExitCode {
    match std::env::args().nth(1).as_deref() {
        Some("physics") => physics::report(),
        _ => {
            eprintln!("usage: tools/bench/run SUBJECT");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}
