//! Handing the room's map to those who lack it.

use tickwire_protocol::Content;
use tickwire_protocol::wire::{Lane, Part, ToClient};
use tickwire_sim::{Invalid, PlayerId, Snapshot};

use super::Room;
use crate::Output;

impl Room {
    /// Takes the data of its map, if its store had lost that.
    pub(crate) fn fill_map(&mut self, map: Option<&Content>) {
        let was_missing = self.header.missing_map();
        self.header.fill_map(map);
        if self.header.missing_map() != was_missing {
            self.doubt_save();
            self.save();
        }
    }

    pub(super) fn send_map(&mut self, id: PlayerId) -> Result<(), Invalid> {
        let Some(member) = self.members.get_mut(&id) else { return Ok(()) };
        let gzipped = self.header.content.as_ref().and_then(Content::gzipped);
        let gzipped = gzipped.ok_or_else(|| Invalid::new("the room has no map to send"))?;
        if std::mem::replace(&mut member.has_asked_for_map, true) {
            return Ok(());
        }
        if self.map_parts.is_empty() {
            let parts = Part::cut(Part::CONTENT, gzipped);
            self.map_parts = parts.map(|part| ToClient::Part(part).encode()).collect();
        }
        let (to, parts) = (member.connection, self.map_parts.iter());
        self.outputs.extend(parts.map(|part| Output::Send(to, Lane::Bulk, part.clone())));
        Ok(())
    }

    /// The memory that its map takes, whole and in parts.
    pub(super) fn map_bytes(&self) -> usize {
        let gzipped = self.header.content.as_ref().and_then(Content::gzipped);
        2 * gzipped.map(Snapshot::as_bytes).map_or(0, <[u8]>::len)
    }
}
