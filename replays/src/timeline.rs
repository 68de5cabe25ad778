//! Seeking in a log.

use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::rc::Rc;

use tickwire_sim::dynamic::{DynEffect, DynSimulation};
use tickwire_sim::{Game, Simulation};

use crate::index::{Index, Part, Spot};
use crate::keyframes::Keyframes;
use crate::playhead::{Playhead, Source, Text};
use crate::run::Run;
use crate::{Error, Games, lines::Lines, text};

/// A log that can be shown at any tick.
///
/// Ticks can repeat or jump from one part to the next, so a timeline counts *positions*: one for
/// each tick of each part, from 0 to [`end`](Self::end). [`seek`](Self::seek) sets a target, and
/// [`work`](Self::work) moves towards it in portions that fit a frame. Playing is seeking to the
/// next position.
///
/// A position shows the same state however it was reached. Where a recorded snapshot differs from
/// the re-simulation the snapshot wins; one that does not load is passed over.
pub struct Timeline {
    games: Games,
    source: Source,
    index: Index,
    keyframes: Keyframes,
    head: Option<Playhead>,
    target: u64,
    position: u64,
    before: Rc<Run>,
    after: Rc<Run>,
}

/// What a timeline shows.
#[non_exhaustive]
pub struct Shown<'a, G: Game> {
    /// The state one tick earlier. Straight after a jump it may be the same as `after`.
    pub before: &'a Simulation<G>,
    /// The state at the timeline's position.
    pub after: &'a Simulation<G>,
    /// What the step from `before` to `after` emitted.
    pub effects: &'a [G::Effect],
}

impl Timeline {
    /// Opens a log at position 0. It reads `text` through once, without simulating.
    ///
    /// The text must be UTF-8 and not gzipped. For a log in any other form use [`Self::spool`].
    pub fn open(games: &Games, mut text: impl BufRead + Seek + 'static) -> Result<Self, Error> {
        text.rewind().map_err(Error::Read)?;
        let mut index = Index::scan(games, &mut text)?;
        index.damage.take().map_or_else(|| Self::new(games, index, Box::new(text)), Err)
    }

    /// Opens a log as it was saved, from a reader that need not seek. Its text is decoded into
    /// `scratch`, an empty temporary file or a `Cursor`, in the same pass that reads it through.
    /// It ends early at any [damage](Self::damage) after the first tick.
    pub fn spool(
        games: &Games,
        log: impl Read,
        mut scratch: impl Read + Write + Seek + 'static,
    ) -> Result<Self, Error> {
        scratch.rewind().map_err(Error::Write)?;
        let mut tee = Tee { from: text::decode(log)?.0, to: &mut scratch, failed: false };
        let index = match Index::scan(games, BufReader::new(&mut tee)) {
            Err(Error::Read(error)) | Ok(Index { damage: Some(Error::Read(error)), .. })
                if tee.failed =>
            {
                Err(Error::Write(error))
            }
            scanned => scanned,
        }?;
        scratch.flush().map_err(Error::Write)?;
        Self::new(games, index, Box::new(BufReader::new(scratch)))
    }

    fn new(games: &Games, index: Index, mut text: Box<dyn Text>) -> Result<Self, Error> {
        text.rewind().map_err(Error::Read)?;
        let mut source = Lines::new(text);
        let part = &index.parts[0];
        let run = games.start(&part.header, part.number)?;
        let first = Playhead::at_start(&mut source, &index, part, run)?.keyframe();
        let (before, after) = (first.run.clone(), first.run.clone());
        let mut keyframes = Keyframes::new(index.end());
        keyframes.insert(first);
        let games = games.clone();
        Ok(Self {
            games,
            source,
            index,
            keyframes,
            head: None,
            target: 0,
            position: 0,
            before,
            after,
        })
    }

    /// The log's parts, in order. There is at least one.
    pub fn parts(&self) -> &[Part] {
        &self.index.parts
    }

    /// Why the timeline ends before the log does. What comes before a damaged line still plays.
    pub fn damage(&self) -> Option<&Error> {
        self.index.damage.as_ref()
    }

    /// The last position.
    pub fn end(&self) -> u64 {
        self.index.end()
    }

    /// The part, tick and time at `position`, or at the end if it lies beyond.
    pub fn spot(&self, position: u64) -> Spot {
        self.index.spot(position)
    }

    /// The position shown. It stays as it is until a seek is complete.
    pub fn position(&self) -> u64 {
        self.position
    }

    /// The position being sought, which is the one shown once a seek is complete.
    pub fn target(&self) -> u64 {
        self.target
    }

    /// The states at the position shown, unless its part is of another game than `G`.
    pub fn shown<G: Game>(&self) -> Option<Shown<'_, G>> {
        let (before, after, effects) = self.shown_dyn();
        let (before, after) = (before.typed()?, after.typed()?);
        let typed = || Box::new(DynEffect::all::<G::Effect>(&self.after.effects)) as _;
        let typed: &Vec<_> = self.after.typed_effects.get_or_init(typed).downcast_ref()?;
        Some(Shown { before, after, effects: &typed[..effects.len()] })
    }

    /// The same three for any game.
    pub fn shown_dyn(&self) -> (&DynSimulation, &DynSimulation, &[DynEffect]) {
        let stepped = !Rc::ptr_eq(&self.before, &self.after);
        let effects = if stepped { &self.after.effects[..] } else { &[] };
        (&self.before.simulation, &self.after.simulation, effects)
    }

    /// Sets the target to `position`, or to the end if it lies beyond. This does no work yet.
    pub fn seek(&mut self, position: u64) {
        self.target = position.min(self.end());
        self.keyframes.thin(self.target);
    }

    /// Simulates at most `max_ticks` towards the target, and returns whether it is now shown.
    ///
    /// After an error the seek is given up, and the timeline can seek elsewhere.
    pub fn work(&mut self, max_ticks: u64) -> Result<bool, Error> {
        if self.position != self.target {
            self.approach(max_ticks).inspect_err(|_| self.target = self.position)?;
        }
        Ok(self.position == self.target)
    }

    fn approach(&mut self, max_ticks: u64) -> Result<(), Error> {
        let part = self.spot(self.target).part;
        let mut head = self.nearest_head(part)?;
        let part = &self.index.parts[part];
        for _ in 0..max_ticks.min(self.target - head.position) {
            head.step(&mut self.source, &self.index, part)?;
            if self.keyframes.wants(head.position, self.target) {
                self.keyframes.insert(head.keyframe());
            }
        }
        if head.position == self.target {
            let kept = |position| {
                let keyframe = self.keyframes.before(position)?;
                (keyframe.position == position).then(|| keyframe.run.clone())
            };
            self.after = kept(self.target).unwrap_or_else(|| head.keyframe().run);
            let before = (self.target > part.position).then(|| kept(self.target - 1)).flatten();
            self.before = before.unwrap_or_else(|| self.after.clone());
            self.position = self.target;
        }
        self.head = Some(head);
        Ok(())
    }

    /// The latest state at hand that is in the target's part and not past the target.
    fn nearest_head(&mut self, part: usize) -> Result<Playhead, Error> {
        let reach = self.index.parts[part].position..=self.target;
        let head = self.head.take().filter(|head| reach.contains(&head.position));
        let keyframe = self.keyframes.before(self.target).filter(|keyframe| {
            reach.contains(&keyframe.position)
                && head.as_ref().is_none_or(|head| head.position < keyframe.position)
        });
        let mut head = match keyframe.map(Playhead::at_keyframe).or(head) {
            Some(head) => head,
            None => {
                let part = &self.index.parts[part];
                let run = self.games.start(&part.header, part.number)?;
                Playhead::at_start(&mut self.source, &self.index, part, run)?
            }
        };
        // A snapshot of the very next tick is met by stepping, which also gives the effects.
        while let Some(found) = self.index.anchor_before(self.target)
            && let anchor = self.index.anchors[found]
            && anchor.position > head.position + 1
        {
            let tick = self.spot(anchor.position).tick;
            if !head.jump(&mut self.source, anchor, tick)? {
                self.index.anchors.remove(found);
            }
        }
        if self.keyframes.wants(head.position, self.target) {
            self.keyframes.insert(head.keyframe());
        }
        Ok(head)
    }
}

/// Copies what is read through it.
struct Tee<R, W> {
    from: R,
    to: W,
    /// Whether the last error came from writing.
    failed: bool,
}

impl<R: Read, W: Write> Read for Tee<R, W> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.from.read(buffer)?;
        self.to.write_all(&buffer[..length]).inspect_err(|_| self.failed = true)?;
        Ok(length)
    }
}
