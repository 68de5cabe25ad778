//! A log or a capture, read as plain JSON while it grows.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{list, number, wait_for, wait_until};

pub struct Stream(PathBuf);

impl Stream {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub fn text(&self) -> String {
        fs::read_to_string(&self.0).unwrap_or_default()
    }

    /// The whole lines that have `key`.
    pub fn lines(&self, key: &str) -> Vec<Value> {
        let text = self.text();
        let lines = text.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        lines.filter(|line| line.get(key).is_some()).collect()
    }

    /// The events that have `key`, each with its `tick` added.
    pub fn events(&self, key: &str) -> Vec<Value> {
        let mut events = Vec::new();
        for line in self.lines("events") {
            for event in list(&line["events"]).iter().filter(|event| event.get(key).is_some()) {
                events.push(event.clone());
                events.last_mut().unwrap()["tick"] = line["tick"].clone();
            }
        }
        events
    }

    /// The last tick that any line names.
    pub fn reach(&self) -> u64 {
        self.lines("quiet").last().map_or(0, |line| number(&line["quiet"])).max(self.last_tick())
    }

    pub fn last_tick(&self) -> u64 {
        self.lines("tick").last().map_or(0, |line| number(&line["tick"]))
    }

    /// Waits until there are `count` events with `key`, and returns the last of those.
    #[track_caller]
    pub fn await_event(&self, key: &str, count: usize) -> Value {
        wait_for(&format!("{key} number {count}"), || self.events(key).into_iter().nth(count - 1))
    }

    #[track_caller]
    pub fn await_line(&self, key: &str, count: usize) -> Value {
        wait_for(&format!("{key} number {count}"), || self.lines(key).into_iter().nth(count - 1))
    }

    /// Waits until the room has agreed on a state that lies `ticks` or more ahead.
    #[track_caller]
    pub fn play_on(&self, ticks: u64) {
        let goal = self.last_tick() + ticks;
        wait_until(&format!("a check of tick {goal} or later"), || {
            self.lines("check").iter().any(|line| number(&line["check"]) >= goal)
        });
    }

    /// Holds a client's own hashes against the stream's, and returns the ticks that both have.
    #[track_caller]
    pub fn agreement_with(&self, account: &Value) -> Vec<u64> {
        let mut agreed = Vec::new();
        for line in self.lines("check") {
            if let Some(own) = account["checks"].get(line["check"].to_string()) {
                assert_eq!(*own, line["hash"], "{} at {line}", account["name"]);
                agreed.push(number(&line["check"]));
            }
        }
        agreed
    }
}

impl AsRef<Path> for Stream {
    fn as_ref(&self) -> &Path {
        &self.0
    }
}
