//! What a folder and NATS each have to offer for one room.

use tickwire_protocol::Content;
use tickwire_sim::{Invalid, StateHash};

use super::record::{Record, UnixTime};
pub use super::sums::Sum;
use crate::Metadata;

/// Why a backend did not do something.
#[derive(Debug)]
pub enum Fault {
    /// It failed, perhaps only this once.
    Failed(Invalid),
    /// Another relay has the room. This is the URL of its page, if that is known.
    Elsewhere(Option<String>),
}

impl From<Invalid> for Fault {
    fn from(why: Invalid) -> Self {
        Self::Failed(why)
    }
}

/// A backend's result.
pub type Result<T> = std::result::Result<T, Fault>;

/// Stored lines, by name. Each plays on its own.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Piece {
    /// A part of the room's stream, which grows while the room is played.
    Log(String),
    /// The room at one moment, which is written once.
    Save(String),
}

/// All that can still be read of a [`Piece`].
#[derive(Default)]
pub struct Contents {
    /// Its text.
    pub bytes: Vec<u8>,
    /// What is left of its checksums. If it never had any, lines are judged by their syntax.
    pub sums: Option<Vec<Sum>>,
    /// Whether the backend knows that the end is missing.
    pub is_cut: bool,
}

/// One room's share of a store. `None` from a read means that the thing does not exist: any doubt
/// about that is an error.
#[expect(async_fn_in_trait, reason = "a store's futures stay on its one thread")]
pub trait Backend {
    /// Whether each log and save holds the room's map. If not, the backend keeps that by its hash.
    const PIECES_HOLD_MAPS: bool = true;

    /// Takes the right to write the room, which relays of a cluster compete for.
    async fn claim(&mut self, has_space: bool) -> Result<()>;
    /// Fails if that right has been lost, or some of what was written.
    async fn confirm(&mut self) -> Result<()>;
    /// Gives that right up.
    async fn release(&mut self);

    /// Reads the record. This needs no claim.
    async fn read_record(&mut self) -> Result<Option<Record>>;
    /// Replaces the record, or removes it if it is empty. The old one stays whole until the new
    /// one, and every piece that has been begun or written, would survive a power cut.
    async fn write_record(&mut self, record: &Record) -> Result<()>;

    /// Starts another log, and returns its name.
    async fn begin_log(
        &mut self,
        metadata: &Metadata,
        text: &[u8],
        now: UnixTime,
    ) -> Result<String>;
    /// Adds whole lines to the log that was begun last.
    async fn append(&mut self, text: &[u8]) -> Result<()>;
    /// Writes a save.
    async fn write_save(&mut self, name: &str, text: &[u8]) -> Result<()>;
    /// Reads a log or a save.
    async fn read(&mut self, piece: &Piece) -> Result<Option<Contents>>;
    /// Removes one, if it exists.
    async fn remove(&mut self, piece: &Piece) -> Result<()>;

    /// Stores a map apart from the pieces, unless it is there already.
    async fn write_map(&mut self, _map: &Content) -> Result<()> {
        Ok(())
    }
    /// Reads such a map, if it is sound.
    async fn read_map(&mut self, _hash: StateHash) -> Result<Option<Content>> {
        Ok(None)
    }

    /// A log will get no more lines.
    fn finish_log(&mut self, _name: &str) {}
    /// The room will never be reopened from this log, which stays as history.
    fn retire_log(&mut self, _name: &str) {}
    /// The room has got a password, so nobody but the operator may read this log.
    fn restrict_log(&mut self, _name: &str) {}
    /// The room's log before this one, for a record of version 1, which names only the last.
    async fn log_before(&mut self, _name: &str) -> Result<Option<String>> {
        Ok(None)
    }
}
