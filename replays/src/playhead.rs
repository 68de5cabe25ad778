//! Simulating forwards from any place in an indexed log.

use std::io::{BufRead, Seek};

use tickwire_protocol::{Checkpoint, Line};
use tickwire_sim::{Tick, TickEvents};

use crate::index::{Anchor, Index, Part};
use crate::lines::{Entry, Lines, Place};
use crate::{Error, keyframes::Keyframe, run::Run};

pub trait Text: BufRead + Seek {}
impl<T: BufRead + Seek> Text for T {}

pub type Source = Lines<Box<dyn Text>>;

/// A running simulation and its place in the text.
pub struct Playhead {
    pub position: u64,
    run: Run,
    /// The place below the line of the latest tick that has run.
    resume: Place,
    /// The next tick line and the place below it, while the empty ticks before it run.
    upcoming: Option<(Tick, TickEvents, Place)>,
}

impl Playhead {
    /// The first tick of `part`. `run` is its tick 0.
    pub fn at_start(
        source: &mut Source,
        index: &Index,
        part: &Part,
        mut run: Run,
    ) -> Result<Self, Error> {
        if let Some(place) = part.snapshot {
            let checkpoint = read_snapshot(source, place, part.first_tick)?;
            run.restore(&checkpoint).map_err(|flaw| Error::line(place.number, flaw))?;
        }
        let (position, resume) = (part.position, part.ticks_start);
        let mut head = Self { position, run, resume, upcoming: None };
        head.load_snapshots(source, index)?;
        Ok(head)
    }

    pub fn at_keyframe(keyframe: &Keyframe) -> Self {
        let &Keyframe { position, resume, .. } = keyframe;
        Self { position, run: keyframe.run.fork(), resume, upcoming: None }
    }

    pub fn keyframe(&self) -> Keyframe {
        Keyframe { position: self.position, run: self.run.fork().into(), resume: self.resume }
    }

    /// Goes to `anchor`, at `tick` of the same part. Returns false if its snapshot does not load.
    pub fn jump(&mut self, source: &mut Source, anchor: Anchor, tick: Tick) -> Result<bool, Error> {
        let loaded = self.run.restore(&read_snapshot(source, anchor.snapshot, tick)?).is_ok();
        if loaded {
            (self.position, self.resume, self.upcoming) = (anchor.position, anchor.resume, None);
        }
        Ok(loaded)
    }

    /// Runs the next tick, which must be in `part`.
    pub fn step(&mut self, source: &mut Source, index: &Index, part: &Part) -> Result<(), Error> {
        let next = self.run.tick() + 1;
        if self.upcoming.is_none() && self.resume.offset < part.ticks_end.offset {
            self.upcoming = Some(read_tick(source, self.resume, next)?);
        }
        let line = self.upcoming.take_if(|(tick, ..)| *tick == next);
        let (_, events, resume) = line.unwrap_or((next, TickEvents::default(), self.resume));
        self.run.advance(&events)?;
        (self.position, self.resume) = (self.position + 1, resume);
        self.load_snapshots(source, index)
    }

    /// Loading every snapshot that it passes is what makes a tick the same whether it was reached
    /// by playing or by a jump. Of several for one tick, the last that loads counts.
    fn load_snapshots(&mut self, source: &mut Source, index: &Index) -> Result<(), Error> {
        let so_far = index.anchor_before(self.position).map_or(0, |last| last + 1);
        let latest_first = index.anchors[..so_far].iter().rev();
        for anchor in latest_first.take_while(|anchor| anchor.position == self.position) {
            let checkpoint = read_snapshot(source, anchor.snapshot, self.run.tick())?;
            if self.run.restore(&checkpoint).is_ok() {
                break;
            }
        }
        Ok(())
    }
}

fn read_snapshot(source: &mut Source, place: Place, tick: Tick) -> Result<Checkpoint, Error> {
    source.seek(place)?;
    match source.next()?.map(|entry| entry.line) {
        Some(Line::Snapshot(checkpoint)) if checkpoint.tick == tick => Ok(checkpoint),
        _ => Err(changed(place)),
    }
}

fn read_tick(
    source: &mut Source,
    place: Place,
    earliest: Tick,
) -> Result<(Tick, TickEvents, Place), Error> {
    source.seek(place)?;
    loop {
        match source.next()? {
            Some(Entry { line: Line::Tick(tick, events), end, .. }) if tick >= earliest => {
                return Ok((tick, events, end));
            }
            Some(Entry { line: Line::Tick(..) | Line::Header(_), .. }) | None => {
                return Err(changed(place));
            }
            Some(_) => {}
        }
    }
}

fn changed(place: Place) -> Error {
    Error::line(place.number, "the log has changed since it was opened")
}
