//! The report that a client writes when its state has differed from the room's.

use std::collections::BTreeMap;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::{Deserialize, Serialize, de::IgnoredAny};
use tickwire_sim::{Invalid, Snapshot, StateHash, Tick};

use crate::Line;

/// The evidence of one failed check. As text it is a log, with three more kinds of line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Desync {
    /// The header, the last agreed sync's snapshot, and the ticks from there to the failed check.
    pub log: Vec<Line>,
    /// The ticks and hashes of the failed check, and the build that failed it.
    pub account: Account,
    /// The client's state at the failed check.
    pub own_state: Snapshot,
    /// The room's state at the failed check, unless nobody could supply it in time.
    pub room_state: Option<Snapshot>,
}

/// The `desync` line of a report.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Account {
    /// The tick of the failed check.
    #[serde(rename = "desync")]
    pub tick: Tick,
    /// The last tick at which the client's hash is known to have been the room's.
    pub agreed: Tick,
    /// The client's hash at the failed check.
    pub own_hash: StateHash,
    /// The room's hash at the failed check.
    pub room_hash: StateHash,
    /// The client's hashes between those two ticks, as far as it has them.
    pub trace: BTreeMap<Tick, StateHash>,
    /// The engine's version and profile.
    pub build: String,
    /// The system, processor, word size and byte order.
    pub platform: String,
}

/// Only the keys that say which of a report's lines this is.
#[derive(Deserialize)]
struct Kind {
    desync: Option<IgnoredAny>,
    own_state: Option<IgnoredAny>,
    room_state: Option<IgnoredAny>,
}

impl Account {
    /// Reads a JSON object, if it is a `desync` line.
    pub fn parse(text: &str) -> Result<Option<Self>, Invalid> {
        let kind: Kind = contents(text)?;
        kind.desync.map(|_| contents(text)).transpose()
    }

    /// Reads a JSON object, if it is an `own_state` line, or a `room_state` line.
    pub fn parse_states(text: &str) -> Result<[Option<Snapshot>; 2], Invalid> {
        #[derive(Deserialize)]
        struct StateKeys {
            data: String,
        }
        let state = |_| {
            let data = STANDARD.decode(contents::<StateKeys>(text)?.data);
            data.map(Snapshot::from)
                .map_err(|error| Invalid::new(format_args!("`data` is not base64: {error}")))
        };
        let kind: Kind = contents(text)?;
        Ok([kind.own_state.map(state).transpose()?, kind.room_state.map(state).transpose()?])
    }
}

pub(crate) fn contents<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Invalid> {
    // The parser sees one line at a time, so its own line number would mislead.
    serde_json::from_str(text)
        .map_err(|error| Invalid::new(error.to_string().replace(" at line 1 ", " at ")))
}

impl Desync {
    /// A report that does not have the room's state yet.
    pub fn new(log: Vec<Line>, account: Account, own_state: Snapshot) -> Self {
        Self { log, account, own_state, room_state: None }
    }

    /// The tick of the failed check.
    pub fn tick(&self) -> Tick {
        self.account.tick
    }

    /// The report's file.
    pub fn to_text(&self) -> String {
        let state = |key: &str, snapshot: &Snapshot| {
            let (tick, data) = (self.account.tick, STANDARD.encode(snapshot.as_bytes()));
            format!(r#"{{"{key}":{tick},"data":"{data}"}}"#)
        };
        let mut lines = Vec::from_iter(self.log.iter().map(Line::to_json));
        lines.push(serde_json::to_string(&self.account).expect("an account fits JSON"));
        lines.push(state("own_state", &self.own_state));
        lines.extend(self.room_state.as_ref().map(|snapshot| state("room_state", snapshot)));
        lines.join("\n") + "\n"
    }
}
