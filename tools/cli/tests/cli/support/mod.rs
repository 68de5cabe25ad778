//! Each test has a folder, ports and processes of its own, and waits only on conditions.

pub mod abuse;
mod certificates;
mod display;
mod http;
mod namespace;
mod nats;
mod player;
mod process;
mod proxy;
mod relay;
mod stream;
mod tickets;

use std::cell::Cell;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub use certificates::certify;
pub use display::{Display, Mouse, Window};
pub use http::Answer;
pub use namespace::Machine;
pub use nats::Nats;
pub use nix::sys::signal::Signal;
pub use player::Player;
pub use process::{Ended, Process};
pub use proxy::Proxy;
pub use relay::{Relay, lasting_address};
pub use stream::Stream;
pub use tickets::{TICKET_SECRET, python, sign, ticket};

/// Far longer than anything takes on a loaded machine. Only a failing test waits it out.
pub const PATIENCE: Duration = Duration::from_secs(90);

#[track_caller]
pub fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// The kit's example of that name, as a program.
pub fn example(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_BIN_EXE_tickwire")).with_file_name("examples").join(name);
    assert!(path.exists(), "build it first: cargo build --workspace --example {name}");
    path
}

pub fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or_else(|| panic!("{value} is no number"))
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list"))
}

/// A user with no display, whose home is also the working folder of all that they run.
pub struct User {
    home: TempDir,
    processes: Cell<u32>,
}

impl User {
    pub fn new() -> Self {
        Self { home: tempfile::tempdir().unwrap(), processes: Cell::new(0) }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    /// The permissions of a file.
    pub fn mode(&self, file: impl AsRef<Path>) -> u32 {
        self.home.path().join(file).metadata().unwrap().mode() & 0o777
    }

    /// Copies a match from `replays/recorded`.
    pub fn fetch(&self, name: &str) {
        fs::copy(repository().join("replays/recorded").join(name), self.path(name)).unwrap();
    }

    /// `arguments` are split at spaces. The environment is bare, so no proxy or desktop is used.
    pub fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(arguments.split_whitespace()).current_dir(&self.home).stdin(Stdio::null());
        let kept = ["PATH", "LD_LIBRARY_PATH"].map(|key| Some((key, std::env::var_os(key)?)));
        command.env_clear().envs(kept.into_iter().flatten());
        command.env("HOME", self.home.path()).env("XDG_DATA_HOME", self.path("data"));
        // Left to itself, SDL might take over the console of the machine.
        command.env("SDL_VIDEODRIVER", "x11").env("SDL_RENDER_DRIVER", "software");
        command
    }

    pub fn tickwire(&self, arguments: &str) -> Command {
        self.command(env!("CARGO_BIN_EXE_tickwire"), arguments)
    }

    pub fn spawn(&self, command: &mut Command) -> Process {
        let count = self.processes.replace(self.processes.get() + 1);
        Process::spawn(command, &self.path(&format!("process-{count}")))
    }

    pub fn start(&self, arguments: &str) -> Process {
        self.spawn(&mut self.tickwire(arguments))
    }

    #[track_caller]
    pub fn run(&self, arguments: &str) -> Ended {
        self.start(arguments).wait()
    }

    #[track_caller]
    pub fn run_on(&self, arguments: &str, file: impl AsRef<Path>) -> Ended {
        self.spawn(self.tickwire(arguments).arg(file.as_ref())).wait()
    }

    #[track_caller]
    pub fn run_with_input(&self, arguments: &str, file: &str) -> Ended {
        self.spawn(self.tickwire(arguments).stdin(File::open(self.path(file)).unwrap())).wait()
    }

    /// The verdict on a log that must pass, with hashes to compare.
    #[track_caller]
    pub fn verify(&self, log: impl AsRef<Path>) -> Value {
        let verdict = self.run_on("verify --json", log).success().json();
        assert!(verdict["ok"] == true && number(&verdict["checks"]) > 0, "{verdict}");
        verdict
    }

    #[track_caller]
    pub fn state(&self, log: impl AsRef<Path>, tick: u64) -> Value {
        self.run_on(&format!("state --tick {tick}"), log).success().json()["state"].take()
    }
}
