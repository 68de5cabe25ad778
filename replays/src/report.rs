//! What playing a log through has shown.

use std::fmt;

use tickwire_sim::{Invalid, StateHash, Tick};

/// What playing a log through has shown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The first tick of the first part.
    pub first_tick: Tick,
    /// The last tick of the last part.
    pub last_tick: Tick,
    /// How many recorded hashes were compared with the re-simulation, those of snapshots included.
    pub checks: u64,
    /// How many recorded results were compared with it.
    pub results: u64,
    /// The hash of the last state. There is none only if the last part's opening snapshot is bad,
    /// which is a mismatch.
    pub hash: Option<StateHash>,
    /// The first place, in the order of play, where the log and the re-simulation disagree.
    pub mismatch: Option<Mismatch>,
    /// How many events the game never saw: commands that it lacks, or events for the wrong seat.
    pub skipped_events: u64,
    /// How many checks the log marks as tied between the players.
    pub disputes: u64,
    /// Whether the log, or one of the captures in it, breaks off within a line or within its
    /// gzip data. The whole lines before that were played.
    pub cut: bool,
}

impl Report {
    /// Whether every recorded hash, snapshot and result agrees with the re-simulation.
    pub fn ok(&self) -> bool {
        self.mismatch.is_none()
    }
}

/// A check, a snapshot or a result that disagrees with the re-simulation. It prints as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The tick that it names.
    pub tick: Tick,
    /// The number of its line.
    pub line: u64,
    /// The hash in the log.
    pub recorded: StateHash,
    /// The hash of the re-simulation. There is none for the snapshot that opens a part.
    pub simulated: Option<StateHash>,
    /// What is wrong with a result, or with a snapshot if it is not that the hashes differ.
    pub flaw: Option<Invalid>,
    /// Whether the log was recorded with other assets than the game has here.
    pub other_assets: bool,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "tick {} (line {}): ", self.tick, self.line)?;
        if let Some(flaw) = &self.flaw {
            flaw.fmt(f)?;
        } else {
            write!(f, "the log has the hash {}", self.recorded)?;
            self.simulated
                .map_or(Ok(()), |own| write!(f, ", and the re-simulation gives {own}"))?;
        }
        if self.other_assets {
            f.write_str("; the log was recorded with other assets than the game has here")?;
        }
        Ok(())
    }
}
