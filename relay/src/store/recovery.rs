//! Finding the furthest sound point of a match, among its logs and saves.

use tickwire_protocol::Header;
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
    header: Option<Header>,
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
        if !recovery.damage.is_empty() || recovery.tick() == Some(0) {
            let before = match it.logs.iter().nth_back(1) {
                None if it.origin.is_none() => backend.log_before(last).await?,
                before => before.cloned(),
            };
            if let Some(before) = before {
                let later = recovery.best.clone().filter(|_| it.origin.is_some());
                recovery.try_log(backend, &before, false).await?;
                // The last log began from an earlier tick, so these were given up.
                if later.is_some()
                    && recovery.tick()
                        > Some(current.metadata.tick).max(later.as_ref().map(|it| it.metadata.tick))
                {
                    recovery.best = later;
                }
            }
        }
    }
    for save in it.saves.iter().rev() {
        // A damaged log may reach the same tick from an older snapshot.
        if recovery.tick() < Some(save.tick + u64::from(!recovery.damage.is_empty())) {
            let contents = backend.read(&save.piece()).await?;
            let contents = contents.map(|read| Contents { sums: Some(save.sums.clone()), ..read });
            recovery.take(save.piece(), contents);
        }
    }
    let saved_tick = it.saves.last().map(|save| save.tick);
    let is_saved = saved_tick == recovery.tick() && recovery.damage.is_empty();
    recovery.best.iter_mut().for_each(|best| best.is_saved = is_saved);
    Ok(recovery)
}

impl Recovery {
    fn tick(&self) -> Option<u64> {
        self.best.as_ref().map(|best| best.tail.position().tick)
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

    /// Returns whether the piece has a sound point.
    fn take(&mut self, piece: Piece, contents: Option<Contents>) -> bool {
        let read = contents.ok_or_else(|| Invalid::new("it is missing")).and_then(|contents| {
            Stored::read(self.header.as_ref(), &self.metadata, &sound_lines(&contents))
        });
        match read {
            Ok((stored, damage)) => {
                self.damage.extend(damage.map(|why| (piece, why)));
                self.header.get_or_insert_with(|| stored.tail.header().clone());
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
