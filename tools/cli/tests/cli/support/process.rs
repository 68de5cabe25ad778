//! A child process, which does not outlive its test.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;

use super::wait_for;

/// Its output goes to files, which never fill up as a pipe does.
pub struct Process {
    child: Child,
    title: String,
    out: PathBuf,
    err: PathBuf,
}

#[derive(Debug)]
pub struct Ended {
    /// `None` if a signal killed it.
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Process {
    pub fn spawn(command: &mut Command, stem: &Path) -> Self {
        let (out, err) = (stem.with_extension("out"), stem.with_extension("err"));
        command.stdout(File::create(&out).unwrap()).stderr(File::create(&err).unwrap());
        let title = format!("{:?} {:?}", command.get_program(), Vec::from_iter(command.get_args()));
        let child = command.spawn().unwrap_or_else(|error| {
            panic!("cannot run {title}: {error}; tools/test installs what the tests need")
        });
        Self { child, title, out, err }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn out_path(&self) -> &Path {
        &self.out
    }

    pub fn out(&self) -> String {
        text(&self.out)
    }

    pub fn err(&self) -> String {
        text(&self.err)
    }

    pub fn keyboard(&mut self) -> &mut ChildStdin {
        self.child.stdin.as_mut().expect("its input is a pipe")
    }

    /// Waits for `words` on standard error, and returns the rest of their line.
    #[track_caller]
    pub fn says(&self, words: &str) -> String {
        wait_for(&format!("{} to say {words:?}", self.title), || {
            Some(self.err().split_once(words)?.1.split_once('\n')?.0.to_owned())
        })
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.child.id().try_into().unwrap()), signal).unwrap();
    }

    #[track_caller]
    pub fn stop(self, signal: Signal) -> Ended {
        self.signal(signal);
        self.wait()
    }

    #[track_caller]
    pub fn wait(mut self) -> Ended {
        let status = wait_for(&format!("{} to end", self.title), || self.child.try_wait().unwrap());
        let ended = Ended { code: status.code(), out: self.out(), err: self.err() };
        assert!(!ended.err.contains("panicked"), "{ended:?}");
        ended
    }

    /// Gives it the chance to tidy up. Unlike `stop`, it may be called during a panic.
    pub fn terminate(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            self.signal(Signal::SIGTERM);
            let _ = self.child.wait();
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            eprintln!("--- {} said:\n{}", self.title, self.err());
        }
    }
}

impl Ended {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:?}");
        self
    }

    #[track_caller]
    pub fn success(self) -> Self {
        self.exits(0)
    }

    /// It could not do its work, printed no result, and gave each of `words` as the cause.
    #[track_caller]
    pub fn refuses(self, words: &[&str]) {
        let ended = self.exits(2);
        assert!(ended.out.is_empty(), "{ended:?}");
        assert!(words.iter().all(|word| ended.err.contains(word)), "not {words:?}: {ended:?}");
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

fn text(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}
