//! A server in a process of its own, and what that process uses.

use std::io::{BufRead, BufReader};
use std::net::{Ipv4Addr, SocketAddr};
use std::process::{Command, Stdio};
use std::time::Duration;

use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
use nix::time::{clock_getcpuclockid, clock_gettime};
use nix::unistd::Pid;

pub struct Child {
    process: std::process::Child,
    pub address: SocketAddr,
}

pub fn this_program() -> Command {
    Command::new(std::env::current_exe().unwrap())
}

/// Runs `work`, and any process that it starts, on the nth of the cores that may be used.
pub fn on_core<T>(nth: usize, work: impl FnOnce() -> T) -> T {
    let (this, mut one) = (Pid::from_raw(0), CpuSet::new());
    let all = sched_getaffinity(this).unwrap();
    let core = (0..CpuSet::count()).filter(|core| all.is_set(*core) == Ok(true)).nth(nth);
    one.set(core.expect("the benchmark needs two cores")).unwrap();
    sched_setaffinity(this, &one).unwrap();
    let result = work();
    sched_setaffinity(this, &all).unwrap();
    result
}

/// A line of `/proc/PROCESS/status`.
pub fn memory_kib(process: &str, key: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    status.split_once(key).unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
}

impl Child {
    /// The server must print a line that ends with its port on 127.0.0.1.
    pub fn start(command: &mut Command) -> Self {
        let mut process = on_core(0, || command.stdout(Stdio::piped()).spawn())
            .unwrap_or_else(|why| panic!("cannot run {command:?}: {why}"));
        let mut lines = BufReader::new(process.stdout.as_mut().unwrap()).lines();
        let port = |line: String| line.rsplit("127.0.0.1:").next()?.parse::<u16>().ok();
        let port = lines.find_map(|line| port(line.unwrap())).expect("the server has ended");
        Self { process, address: (Ipv4Addr::LOCALHOST, port).into() }
    }

    /// Of all its threads, in user space and in the kernel.
    pub fn processor_time(&self) -> Duration {
        let clock = clock_getcpuclockid(Pid::from_raw(self.process.id() as i32)).unwrap();
        clock_gettime(clock).unwrap().into()
    }

    pub fn resident_kib(&self) -> f64 {
        memory_kib(&self.process.id().to_string(), "VmRSS:")
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
