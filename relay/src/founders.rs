//! Clients who are creating a room from a saved game, and have yet to upload its snapshot.

use std::collections::BTreeMap;

use tickwire_protocol::wire::{Assembler, Hello, ToRelay};
use tickwire_protocol::{Checkpoint, Time};
use tickwire_sim::Invalid;

use crate::ConnectionId;
use crate::limits::{MAX_FOUNDERS, UPLOAD_TIME};

#[derive(Default)]
pub struct Founders(BTreeMap<ConnectionId, Founder>);

struct Founder {
    hello: Hello,
    parts: Assembler,
    until: Time,
}

impl Founders {
    /// Returns false if too many are uploading already.
    pub fn admit(&mut self, connection: ConnectionId, hello: Hello, now: Time) -> bool {
        let admitted = self.0.len() < MAX_FOUNDERS;
        let founder = Founder { hello, parts: Assembler::default(), until: now + UPLOAD_TIME };
        self.0.extend(admitted.then_some((connection, founder)));
        admitted
    }

    pub fn contains(&self, connection: ConnectionId) -> bool {
        self.0.contains_key(&connection)
    }

    pub fn remove(&mut self, connection: ConnectionId) {
        self.0.remove(&connection);
    }

    /// Takes a founder's message, and returns their hello and saved game once that is whole.
    pub fn handle_message(
        &mut self,
        connection: ConnectionId,
        bytes: &[u8],
    ) -> Result<Option<(Hello, Checkpoint)>, Invalid> {
        let (Some(mut founder), ToRelay::Part(part)) =
            (self.0.remove(&connection), ToRelay::decode(bytes)?)
        else {
            return Err(Invalid::new("the saved game's snapshot was not sent"));
        };
        let Some(snapshot) = founder.parts.add(&part)? else {
            self.0.insert(connection, founder);
            return Ok(None);
        };
        let (tick, hash, roster) =
            founder.hello.saved.take().expect("that is what makes a founder");
        snapshot.open(hash)?;
        Ok(Some((founder.hello, Checkpoint { tick, hash, roster, snapshot })))
    }

    pub fn next_deadline(&self) -> Option<Time> {
        self.0.values().map(|founder| founder.until).min()
    }

    pub fn take_overdue(&mut self, now: Time) -> Vec<ConnectionId> {
        self.0
            .extract_if(.., |_, founder| now >= founder.until)
            .map(|(connection, _)| connection)
            .collect()
    }
}
