//! What the game knows of each body, which it keeps in the body's tag.

use serde::{Deserialize, Serialize};
use tickwire_physics::{Body, BodyDef};
use tickwire_sim::Seat;

use super::Kind;

/// An id's remainder by this says who made it: a seat, or else the yard.
const MAKERS: u32 = 32;
const YARD: u32 = MAKERS - 1;

/// Names a piece in commands. Each seat counts its own, so a piece that its builder has so far only
/// predicted keeps its name whatever others build meanwhile. A body's id would not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct PieceId(pub u32);

impl PieceId {
    pub(super) fn of_seat(seat: Seat, serial: u32) -> Self {
        Self(serial.wrapping_mul(MAKERS) | u32::from(seat.0))
    }

    pub(super) fn of_yard(serial: u32) -> Self {
        Self(serial.wrapping_mul(MAKERS) | YARD)
    }

    /// Whether the yard started with it.
    pub const fn is_stock(self) -> bool {
        self.0 % MAKERS == YARD
    }
}

/// A body as the game sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    /// Its name in commands.
    pub id: PieceId,
    /// What it is.
    pub kind: Kind,
    /// Who built or drives it, until they leave.
    pub owner: Option<Seat>,
}

impl Piece {
    /// What a body of the yard is.
    pub fn of(body: Body) -> Self {
        let [kind, owner, a, b, c, d, ..] = body.tag().to_le_bytes();
        Self {
            id: PieceId(u32::from_le_bytes([a, b, c, d])),
            kind: Kind::ALL[usize::from(kind) % Kind::ALL.len()],
            owner: owner.checked_sub(1).map(Seat),
        }
    }

    pub(super) fn tag(self) -> u64 {
        let owner = self.owner.map_or(0, |seat| u64::from(seat.0) + 1);
        u64::from(self.id.0) << 16 | owner << 8 | self.kind as u64
    }

    pub(super) fn body(self) -> BodyDef {
        self.kind.body().tag(self.tag())
    }
}
