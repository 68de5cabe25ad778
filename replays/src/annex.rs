//! The lines that the report of a desync or a crash adds to a log.

use tickwire_protocol::{Account, LineError, Panic};
use tickwire_sim::{Invalid, Snapshot};

use crate::{fields::clip, limits::MAX_LINE_CHARS};

#[derive(Default)]
pub struct Annex {
    pub account: Option<Account>,
    pub panic: Option<Panic>,
    pub own_state: Option<Snapshot>,
    pub room_state: Option<Snapshot>,
}

impl Annex {
    /// Takes in a JSON object that is no line of a log.
    pub fn read(&mut self, text: &str) -> Result<(), LineError> {
        // The parser quotes the value at fault, which may be megabytes long.
        let malformed = |cause| LineError::Malformed(Invalid::new(clip(cause, MAX_LINE_CHARS)));
        if let Some(account) = Account::parse(text).map_err(malformed)? {
            self.account = Some(account);
        }
        self.panic = Panic::parse(text).map_err(malformed)?.or(self.panic.take());
        let [own, room] = Account::parse_states(text).map_err(malformed)?;
        self.own_state = own.or(self.own_state.take());
        self.room_state = room.or(self.room_state.take());
        Ok(())
    }
}
