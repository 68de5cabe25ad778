//! Finding the furthest sound point of a match, among its logs and saves.

use tickwire_protocol::{Header, Line};
use tickwire_sim::Invalid;

use super::backend::{Backend, Contents, Piece, Result};
use super::record::{Current, Match};
use super::sums::sound_lines;
use crate::{Metadata, Stored};

/// What has come of reading a match.
pub struct Recovery {
    /// `None` if nothing of it is sound.
    pub best: Option<Stored>,
    /// Each piece that is not as it was written, and what is wrong with it.
    pub damage: Vec<(Piece, Invalid)>,
    /// The logs from which nothing at all can be had.
    pub useless_logs: Vec<String>,
    /// The match's, with its map if any copy of that is sound.
    pub header: Option<Header>,
    metadata: Metadata,
}

/// Any error in reading is passed on, since a piece that cannot be read now may be the furthest.
pub async fn recover(
    backend: &mut impl Backend,
    current: &Current,
    it: &Match,
) -> Result<Recovery> {
    let metadata = current.metadata.clone().sealed(it.seal);
    let (best, damage, useless_logs) = Default::default();
    let mut recovery =
        Recovery { best, damage, useless_logs, header: current.header.clone(), metadata };

    if let Some(last) = it.logs.last() {
        recovery.try_log(backend, last, !it.is_saved).await?;
    }
    for save in it.saves.iter().rev() {
        // A damaged log may reach the same tick from an older snapshot.
        if recovery.tick() < Some(save.tick + u64::from(!recovery.damage.is_empty())) {
            let contents = backend.read(&save.piece()).await?;
            let contents = contents.map(|read| Contents { sums: Some(save.sums.clone()), ..read });
            recovery.take(save.piece(), contents);
        }
    }
    if !recovery.damage.is_empty() || recovery.tick() == Some(0) {
        recovery.try_earlier_log(backend, it, current.metadata.tick).await?;
    }
    recovery.fill_map(backend, it).await?;
    let saved_tick = it.saves.last().map(|save| save.tick);
    let is_saved = saved_tick == recovery.tick() && recovery.damage.is_empty();
    recovery.best.iter_mut().for_each(|best| best.is_saved = is_saved);
    Ok(recovery)
}

impl Recovery {
    fn tick(&self) -> Option<u64> {
        self.best.as_ref().map(|best| best.tail.position().tick)
    }

    /// The log before the last cannot truly reach past `recorded_tick`. If it does, the last log
    /// began from an earlier tick, and the rest was given up.
    async fn try_earlier_log(
        &mut self,
        backend: &mut impl Backend,
        it: &Match,
        recorded_tick: u64,
    ) -> Result<()> {
        let is_version_1 = it.origin.is_none();
        let earlier = match &it.logs[..] {
            [.., earlier, _] => Some(earlier.clone()),
            [last] if is_version_1 => backend.log_before(last).await?,
            _ => None,
        };
        let Some(earlier) = earlier else { return Ok(()) };
        let (later, bound) = (self.best.clone(), self.tick().max(Some(recorded_tick)));
        self.try_log(backend, &earlier, false).await?;
        if later.is_some() && !is_version_1 && self.tick() > bound {
            self.best = later;
        }
        Ok(())
    }

    /// A log that is only a spare copy may have been removed as history.
    async fn try_log(
        &mut self,
        backend: &mut impl Backend,
        name: &str,
        is_needed: bool,
    ) -> Result<()> {
        let piece = Piece::Log(name.to_owned());
        let contents = backend.read(&piece).await?;
        if (contents.is_none() && !is_needed) || !self.take(piece, contents) {
            self.useless_logs.push(name.to_owned());
        }
        Ok(())
    }

    /// Any copy of the map will do, since its hash proves it. With none, a client has to bring it.
    async fn fill_map<B: Backend>(&mut self, backend: &mut B, it: &Match) -> Result<()> {
        let Some(header) = &mut self.header else { return Ok(()) };
        if let Some(hash) = header.missing_map() {
            header.fill_map(backend.read_map(hash).await?.as_ref());
        }
        for piece in it.pieces().filter(|_| B::PIECES_HOLD_MAPS) {
            if header.missing_map().is_none() {
                break;
            }
            let bytes = backend.read(&piece).await?.unwrap_or_default().bytes;
            let text = bytes.split(|byte| *byte == b'\n').nth(1).map(String::from_utf8_lossy);
            if let Some(Ok(Some(Line::Content(map)))) = text.as_deref().map(Line::parse) {
                header.fill_map(Some(&map).filter(|map| map.is_sound()));
            }
        }
        self.best.iter_mut().for_each(|best| best.tail.fill_map(header.content.as_ref()));
        Ok(())
    }

    /// Returns whether the piece has a sound point.
    fn take(&mut self, piece: Piece, contents: Option<Contents>) -> bool {
        let read = contents.ok_or_else(|| Invalid::new("it is missing")).and_then(|contents| {
            Stored::read(self.header.as_ref(), &self.metadata, &sound_lines(&contents))
        });
        match read {
            Ok((stored, damage)) => {
                self.damage.extend(damage.map(|why| (piece, why)));
                let own = stored.tail.header();
                self.header.get_or_insert_with(|| own.clone()).fill_map(own.content.as_ref());
                let reach = |it: &Stored| (it.metadata.tick, it.tail.base_tick());
                if self.best.as_ref().map(reach) < Some(reach(&stored)) {
                    self.best = Some(stored);
                }
                true
            }
            Err(why) => {
                self.damage.push((piece, why));
                false
            }
        }
    }
}
