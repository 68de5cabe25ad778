//! What a store owes its one room. It works that out from the disk's bytes and the lines that the
//! relay has written, and reads no record, so that it shares no bug with the store.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use tickwire_protocol::Line;
use tickwire_protocol::wire::Seal;
use tickwire_relay::Stored;
use tickwire_relay::store::Answer;
use tickwire_relay::store::keeper::{Event, Job};
use tickwire_sim::Tick;

use super::Disk;

#[derive(Default)]
pub struct Oracle {
    /// The room's password.
    pub seal: Option<Seal>,
    /// Whether the store has ever taken the room on.
    pub is_stored: bool,
    /// The broken promises.
    pub faults: Vec<String>,
    /// Each snapshot's line, and its tick.
    snapshots: BTreeMap<Vec<u8>, Tick>,
    /// The last two logs. `None` is one that the store may or may not have taken on.
    logs: Vec<Option<PathBuf>>,
    last_save: Option<PathBuf>,
    /// Files whose job has failed, though perhaps only after the store had taken them on.
    doubtful: Vec<PathBuf>,
    /// The history before the room last went back, until something newer has been stored.
    given_up: Option<Vec<Line>>,
    /// The log of a room in which nobody has sat yet.
    early_log: Option<PathBuf>,
    /// The tick of the last sound snapshot, just before the store last read the room.
    owed: Option<Tick>,
}

/// How things stood before some work.
pub struct Before {
    work: Work,
    paths: Vec<PathBuf>,
    harms: u64,
    owed: Option<Tick>,
}

#[derive(PartialEq)]
enum Work {
    Begin { is_held: bool },
    KeepOrSave,
    Other,
}

impl Oracle {
    pub fn see_line(&mut self, line: &Line) {
        if let Line::Snapshot(checkpoint) = line {
            self.snapshots.insert(line.to_json().into_bytes(), checkpoint.tick);
        }
    }

    /// With no job, the work is upkeep. Appending harms nothing, and is too frequent to watch.
    pub fn before(&self, job: Option<&Job>, disk: &Disk) -> Option<Before> {
        let work = match job {
            Some(Job::Append(_)) => return None,
            Some(Job::Begin(excerpt)) => Work::Begin { is_held: excerpt.metadata.is_held },
            Some(Job::Keep(_) | Job::Save(_)) => Work::KeepOrSave,
            _ => Work::Other,
        };
        let owed = self.last_sound_snapshot(self.files(), disk);
        Some(Before { work, paths: disk.paths(), harms: disk.harms(), owed })
    }

    pub fn after(&mut self, before: Before, events: &[Event], disk: &Disk) {
        // A log whose job has failed is zipped at once.
        let unzipped = |path: &PathBuf| match path.extension() {
            Some(ending) if ending == "gz" => path.with_extension(""),
            _ => path.clone(),
        };
        let is_new = |path: &PathBuf| {
            path.extension().is_some_and(|it| it == "jsonl")
                && !before.paths.iter().any(|old| unzipped(old) == *path)
        };
        let new = disk.paths().iter().map(unzipped).find(is_new);
        let left = self.last_sound_snapshot(self.files().chain(&new), disk);
        let mut heir = None;
        if left < before.owed && disk.harms() == before.harms {
            let is_as_far = |path: &&PathBuf| {
                self.last_sound_snapshot(std::iter::once(*path), disk) >= before.owed
            };
            heir = self.doubtful.iter().rfind(is_as_far).cloned();
            let fault = format!("the store has removed its last sound snapshot, {:?}", before.owed);
            self.faults.extend(heir.is_none().then_some(fault));
        }
        self.faults.extend(
            disk.overwritten().iter().map(|path| format!("{} was overwritten", path.display())),
        );
        self.owed = before.owed;

        let has_worked = !events.iter().any(|event| matches!(event, Event::Gap(_)));
        self.doubtful.extend(new.clone().filter(|_| !has_worked || before.work == Work::Other));
        self.given_up.take_if(|_| has_worked && before.work != Work::Other);
        match before.work {
            Work::Begin { is_held: false } => self.early_log = new.filter(|_| has_worked),
            Work::Begin { is_held: true } => {
                self.logs.push(new.filter(|_| has_worked));
                (self.is_stored, self.early_log) = (self.is_stored || has_worked, None);
            }
            Work::KeepOrSave if has_worked => {
                self.logs.extend(self.early_log.take().map(Some));
                (self.is_stored, self.last_save) = (true, new.or(self.last_save.take()));
            }
            Work::KeepOrSave => self.early_log = None,
            // The store may have saved the room by itself.
            Work::Other => self.last_save = self.last_save.take().filter(|_| new.is_none()),
        }
        self.last_save = heir.or(self.last_save.take());
        self.logs.drain(..self.logs.len().saturating_sub(2));
    }

    fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.logs.iter().flatten().chain(&self.last_save)
    }

    fn last_sound_snapshot<'a>(
        &self,
        files: impl Iterator<Item = &'a PathBuf>,
        disk: &Disk,
    ) -> Option<Tick> {
        let last_in = |path: &PathBuf| {
            let text = text(path, disk)?;
            let lines = text.split_inclusive(|byte| *byte == b'\n');
            lines.filter_map(|line| self.snapshots.get(line.strip_suffix(b"\n")?)).max().copied()
        };
        files.filter_map(last_in).max()
    }

    /// Holds what the store has read to `log`, the true history, and takes that back as far.
    pub fn judge(&mut self, answer: &Answer, log: &mut Vec<Line>) {
        let Answer::Found(stored, _) = answer else { return };
        self.early_log = None;
        let tick = stored.as_ref().map_or(0, |stored| stored.metadata.tick);
        if Some(tick) < self.owed {
            self.faults
                .push(format!("it went back to tick {tick}, past the snapshot of {:?}", self.owed));
        }
        match stored {
            None if self.is_stored => self.faults.push("a stored room was taken for none".into()),
            None => {}
            Some(stored) => {
                if self.seal.is_some() && stored.metadata.seal != self.seal {
                    self.faults.push("the room has lost its password".into());
                }
                if untruth(stored, log).is_some() {
                    self.given_up.take().into_iter().for_each(|earlier| *log = earlier);
                }
                self.faults.extend(untruth(stored, log));
            }
        }
        self.given_up.get_or_insert_with(|| log.clone());
        log.retain(|line| tick_of(line) <= tick && stored.is_some());
        self.snapshots.retain(|_, at| *at <= tick);
    }
}

/// A log in whichever form it has. A damaged gzip counts for nothing.
fn text(path: &Path, disk: &Disk) -> Option<Vec<u8>> {
    let unzipped = disk.contents(&path.with_added_extension("gz")).and_then(|zipped| {
        let mut text = Vec::new();
        GzDecoder::new(&zipped[..]).read_to_end(&mut text).ok().map(|_| text)
    });
    unzipped.or_else(|| disk.contents(path))
}

fn untruth(stored: &Stored, log: &[Line]) -> Option<String> {
    let lines = stored.excerpt().lines;
    let base = lines.iter().find(|line| matches!(line, Line::Snapshot(_)));
    let ticks = base.map_or(0, tick_of) + 1..=stored.metadata.tick;
    let is_due = |line: &&Line| matches!(line, Line::Tick(tick, _) if ticks.contains(tick));
    let is_true = base.is_none_or(|base| log.contains(base))
        && lines.iter().filter(is_due).eq(log.iter().filter(is_due));
    (!is_true).then(|| format!("ticks {ticks:?} were read back as they never were"))
}

fn tick_of(line: &Line) -> Tick {
    match line {
        Line::Snapshot(checkpoint) => checkpoint.tick,
        Line::Tick(tick, _) | Line::Check(tick, _) | Line::Dispute(tick, _) | Line::Quiet(tick) => {
            *tick
        }
        _ => 0,
    }
}
