//! The rigs that a bot builds on its vehicle.

use tickwire_sim::Rng;

use super::Me;
use crate::sandbox::Item::{self, Beam, Crate, Disc};
use crate::sandbox::kind::decimetres;
use crate::sandbox::{Command, Piece, PieceId, Plan, Site};

/// An item and its joint, the part that it goes on, and the place on that in decimetres. Part 0 is
/// the vehicle. An item's joint faces its host, so its free end is at negative x.
type Part = (Item, u8, usize, (i32, i32));

const PLOUGH: &[Part] = &[(Beam, 1, 0, (14, 0)), (Beam, 2, 1, (18, 0)), (Beam, 3, 1, (-18, 0))];
const FLAIL: &[Part] = &[
    (Beam, 0, 0, (0, 10)),
    (Beam, 0, 0, (0, -10)),
    (Disc, 0, 1, (-18, 0)),
    (Disc, 0, 2, (-18, 0)),
];
const FORK: &[Part] = &[(Beam, 0, 0, (14, 8)), (Beam, 0, 0, (14, -8)), (Crate, 0, 0, (-14, 0))];
const BUMPER: &[Part] = &[
    (Beam, 1, 0, (14, 0)),
    (Disc, 0, 1, (12, -2)),
    (Disc, 0, 1, (0, -2)),
    (Disc, 0, 1, (-12, -2)),
    (Crate, 0, 0, (-14, 0)),
];
const HAMMER: &[Part] = &[
    (Beam, 0, 0, (-14, 0)),
    (Crate, 0, 1, (-18, 0)),
    (Disc, 0, 2, (0, 6)),
    (Disc, 0, 2, (0, -6)),
    (Beam, 1, 0, (14, 0)),
];

/// A rig that is being built.
#[derive(Debug)]
pub(super) struct Works {
    parts: &'static [Part],
    made: Vec<PieceId>,
}

impl Works {
    pub fn choose(rng: &mut Rng) -> Self {
        let parts = rng.pick(&[PLOUGH, FLAIL, FORK, BUMPER, HAMMER]).copied().unwrap_or(PLOUGH);
        Self { parts, made: Vec::new() }
    }

    /// The command for the next part, unless the rig is finished or has lost what that goes on.
    pub fn next(&mut self, me: Me) -> Option<Command> {
        let &(item, joint, host, (x, y)) = self.parts.get(self.made.len())?;
        let host = match host.checked_sub(1) {
            Some(part) => Piece::of(me.game.find(self.made[part])?),
            None => Piece::of(me.vehicle),
        };
        self.made.push(me.game.next_piece(me.seat()));
        let (socket, _) = host.kind.nearest_socket(decimetres(x, y));
        Some(Command::Build(Plan { item, joint, site: Site::On(host.id, socket) }))
    }
}
