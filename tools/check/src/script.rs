//! A match as a list of ticks, and as a log.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use tickwire_protocol::{Header, Line};
use tickwire_sim::{StateHash, Tick, TickEvents};

use crate::Finding;

/// A finding, and the text of the log that is to be saved with it.
pub struct Case {
    pub finding: Finding,
    pub log: Option<String>,
}

#[derive(Clone)]
pub struct Script {
    pub header: Header,
    /// From tick 1.
    pub ticks: Vec<TickEvents>,
}

impl Script {
    pub fn length(&self) -> Tick {
        self.ticks.len() as Tick
    }

    pub fn numbered(&self) -> impl Iterator<Item = (Tick, &TickEvents)> {
        (1..).zip(&self.ticks)
    }

    pub fn up_to(&self, last: Tick) -> Self {
        let ticks = self.ticks.iter().take(last as usize).cloned().collect();
        Self { header: self.header.clone(), ticks }
    }

    pub fn with_syncs(&self, mut is_sync: impl FnMut(Tick) -> bool) -> Self {
        let mut script = self.clone();
        (1..).zip(&mut script.ticks).for_each(|(tick, events)| events.sync = is_sync(tick));
        script
    }

    /// The line of `tick`, if it has events.
    pub fn line(&self, tick: Tick) -> Option<String> {
        let events = self.ticks.get(tick.checked_sub(1)? as usize)?;
        (!events.events.is_empty()).then(|| Line::Tick(tick, events.clone()).to_json())
    }

    /// A log with a check of each of `hashes`, which start at tick 0.
    pub fn log(&self, hashes: &[StateHash]) -> String {
        let check = |tick| hashes.get(tick as usize).map(|hash| Line::Check(tick, *hash));
        let mut header = self.header.clone();
        header.check_every = if hashes.is_empty() { header.check_every } else { 1 };
        let mut lines = vec![Line::Header(header.clone())];
        lines.extend(check(0));
        for (tick, events) in self.numbered() {
            let last = (tick == self.length()).then(|| Line::Tick(tick, events.clone()));
            lines.extend(last.or_else(|| Line::for_tick(&header, tick, events)));
            lines.extend(check(tick));
        }
        lines.iter().map(|line| line.to_json() + "\n").collect()
    }

    pub fn parse(log: &str) -> Option<Self> {
        let mut lines = log.lines().map(|text| Line::parse(text).ok().flatten());
        let Line::Header(header) = lines.next()?? else { return None };
        let mut ticks = Vec::new();
        for line in lines {
            let Line::Tick(tick, events) = line? else { return None };
            ticks.resize_with(tick as usize - 1, TickEvents::default);
            ticks.push(events);
        }
        Some(Self { header, ticks })
    }
}

/// A script travels as its log, so what is played is what a saved log holds.
impl Serialize for Script {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.log(&[]).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Script {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).ok_or(de::Error::custom("it is no log"))
    }
}
