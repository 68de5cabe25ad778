//! The timings and limits of play without a server. `docs/lan.md` gives those that players meet.

use std::time::Duration;

/// How often the sequencer broadcasts. It is all that other devices on the network see.
pub const BEACON_EVERY: Duration = Duration::from_secs(1);
/// A beacon is padded to the size of this many notes, as a stranger may send it no more questions.
pub const QUESTIONS_PER_BEACON: usize = 3;
/// How long an address counts as proven after it has answered.
pub const PROOF_TIME: Duration = Duration::from_secs(60);
/// A successor's first beacon waits this long, so that a handover keeps under two a second.
pub const FIRST_BEACON_AFTER: Duration = Duration::from_millis(550);
/// How long a newcomer listens for a beacon before it starts a game of its own.
pub const LISTENING_TIME: Duration = Duration::from_millis(1150);
/// Up to this much is added at random, so that one of many who start together goes first.
pub const LISTENING_SPREAD: Duration = Duration::from_millis(400);
/// How long a newcomer waits for a peer that it has named.
pub const CALLING_TIME: Duration = Duration::from_millis(600);
/// After this long with nothing from a named peer, the player is told about port forwarding.
pub const UNANSWERED_TIME: Duration = Duration::from_secs(8);

/// A sequencer that has been quiet for this long is asked whether it is there.
pub const QUIET_TIME: Duration = Duration::from_millis(150);
/// After this long and a round trip it is given up. That is some ten questions, so loss does not
/// count, and it leaves half of a second for the succession.
pub const SILENCE_UNTIL_GONE: Duration = Duration::from_millis(450);
/// How often a follower measures its round trip, which also shows that it is heard.
pub const MEASURE_EVERY: Duration = Duration::from_secs(1);
/// A sequencer that sends and does not answer is given up after this long.
pub const DEAFNESS_UNTIL_GONE: Duration = Duration::from_millis(2500);
/// How soon a question is repeated.
pub const ASK_AGAIN_AFTER: Duration = Duration::from_millis(30);
/// How long a succession waits for a peer to answer, on top of two round trips.
pub const ANSWER_TIME: Duration = Duration::from_millis(120);
/// How long it waits for a sequencer that others say is there. At twice this it waits for nobody.
pub const PATIENCE: Duration = Duration::from_millis(1500);
/// An answer that has taken longer says nothing about now.
pub const MAX_ROUND_TRIP: Duration = Duration::from_secs(5);

/// A peer runs at least this often, so that it can tell when it has been frozen.
pub const RUN_EVERY: Duration = Duration::from_millis(100);
/// The shortest freeze that could make the others give it up.
pub const FREEZE_TIME: Duration = SILENCE_UNTIL_GONE.saturating_sub(QUIET_TIME);
/// For this long after a freeze, a sequencer gives way to whoever replaced it meanwhile.
pub const WAKING_TIME: Duration = Duration::from_secs(5);
/// A follower that was heard this lately is live. A sequencer needs as long to have a true count.
pub const LIVE_TIME: Duration = Duration::from_millis(450);
/// Between groups of one size, the one that has played for this much longer prevails.
pub const SENIORITY: Duration = Duration::from_secs(2);

/// How often, and for how long, a sequencer asks a rival that it has heard of.
pub const RIVAL_EVERY: Duration = Duration::from_millis(100);
/// See [`RIVAL_EVERY`].
pub const RIVAL_TIME: Duration = Duration::from_secs(2);
/// Without broadcast, how often one of the named or former peers is asked.
pub const CALL_EVERY: Duration = Duration::from_millis(500);
/// How long a former peer is asked for, in case the two were only cut off.
pub const FORMER_TIME: Duration = Duration::from_secs(600);
/// The most rivals, former peers and rumoured sequencers that a peer keeps of each.
pub const MAX_ADDRESSES: usize = 16;
/// The handshakes that a sequencer answers before its room runs again: about a millisecond's work.
pub const HANDSHAKES_AT_ONCE: usize = 4;
/// The shortest between two such turns.
pub const HANDSHAKE_PAUSE: Duration = Duration::from_millis(1);
/// The most peers in line, which is the most connections in a room.
pub const MAX_LINE: usize = 2048;

/// The longest that a sequencer holds its own player back to be level with the others.
pub const MAX_HANDICAP: Duration = Duration::from_millis(300);
/// How long a sequencer that has quit goes on for, until the tick of its leave has closed.
pub const LEAVING_TIME: Duration = Duration::from_millis(1100);
/// How long it then goes on saying that it has gone.
pub const FAREWELL_TIME: Duration = Duration::from_millis(50);
