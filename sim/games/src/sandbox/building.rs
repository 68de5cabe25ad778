//! Materializing and removing objects.

use serde::{Deserialize, Serialize};
use tickwire_physics::{Body, BodyId};
use tickwire_sim::Seat;
use tickwire_sim::geometry::{Angle, Fixed, Vec2};

use super::kind::decimetres;
use super::{Effect, Item, Piece, PieceId, REACH, Refusal, Sandbox, Yard};

/// A connection point this near to another part of the same whole is welded to that as well.
const SEAM_GAP: Fixed = Fixed::ratio(1, 16);

/// What to build, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    /// What.
    pub item: Item,
    /// Which of its [`joints`](Item::joints) is welded. On the ground, that one faces left.
    pub joint: u8,
    /// Where.
    pub site: Site,
}

/// Where an item goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Site {
    /// Loose, with its middle at this x and y in decimetres, or as near as the walls allow.
    Ground(i16, i16),
    /// Welded to one of a piece's [`sockets`](super::Kind::sockets), wherever that has moved to.
    On(PieceId, u8),
}

/// What a [`Plan`] comes to in one state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placement {
    /// Where the item's middle goes.
    pub position: Vec2,
    /// How it is turned.
    pub angle: Angle,
    /// What it is welded to, and where. The piece that the plan names comes first.
    pub welds: Vec<(BodyId, Vec2)>,
    /// Why it cannot be built.
    pub refusal: Option<Refusal>,
}

impl Sandbox {
    /// Where a plan puts its item, for the rule and for the ghost that foretells it. There is no
    /// such place if the plan names what is not there.
    pub fn placement(&self, yard: &Yard, seat: Seat, plan: Plan) -> Option<Placement> {
        let joint = plan.item.joint(plan.joint);
        let (position, angle, welds) = match plan.site {
            Site::Ground(x, y) => {
                let angle = Angle::HALF - joint.facing;
                let room = yard.bounds();
                let margin = extent(plan.item, angle);
                let Vec2 { x, y } = decimetres(x.into(), y.into());
                let (min, max) = (room.min() + margin, room.max() - margin);
                (Vec2::new(x.clamp(min.x, max.x), y.clamp(min.y, max.y)), angle, Vec::new())
            }
            Site::On(piece, socket) => {
                let host = self.find(piece)?;
                let socket = Piece::of(host).kind.sockets().nth(socket.into())?;
                let angle = host.angle() + socket.facing + Angle::HALF - joint.facing;
                let seam = host.to_world(socket.point);
                let position = seam - joint.point.rotated(angle);
                (position, angle, self.seams(host, seam, plan.item, position, angle))
            }
        };
        let refusal = if self.objects() >= yard.limit() {
            Some(Refusal::Full)
        } else if !self.reaches(seat, position) {
            Some(Refusal::TooFar)
        } else {
            (!yard.bounds().contains(position)).then_some(Refusal::InWall)
        };
        Some(Placement { position, angle, welds, refusal })
    }

    /// Why a player cannot remove a body, if they cannot.
    pub fn removal_refusal(&self, seat: Seat, body: Body) -> Option<Refusal> {
        if !Piece::of(body).kind.is_item() {
            return Some(Refusal::Permanent);
        }
        (!self.reaches(seat, body.position())).then_some(Refusal::TooFar)
    }

    fn reaches(&self, seat: Seat, point: Vec2) -> bool {
        self.vehicle(seat).is_some_and(|vehicle| vehicle.position().is_within(point, REACH))
    }

    /// Closing a frame welds it shut. Only parts of the host's own whole count, since no other
    /// body is sure to be where the player saw it.
    fn seams(
        &self,
        host: Body,
        first: Vec2,
        item: Item,
        position: Vec2,
        angle: Angle,
    ) -> Vec<(BodyId, Vec2)> {
        let mut welds = vec![(host.id(), first)];
        for offset in item.joints().iter().flat_map(|joint| [joint.point, -joint.point]) {
            let point = position + offset.rotated(angle);
            let touched = self.world.nearest(point, SEAM_GAP, |body| {
                body.is_joined_to(host.id()) && welds.iter().all(|weld| weld.0 != body.id())
            });
            welds.extend(touched.map(|surface| (surface.body, point)));
        }
        welds
    }

    pub(super) fn build(
        &mut self,
        yard: &Yard,
        seat: Seat,
        id: PieceId,
        plan: Plan,
    ) -> Result<Effect, Refusal> {
        let placement = self.placement(yard, seat, plan).ok_or(Refusal::Gone)?;
        let Placement { position, angle, welds, refusal } = placement;
        refusal.map_or(Ok(()), Err)?;
        let piece = Piece { id, kind: plan.item.kind(), owner: Some(seat) };
        let mut body = piece.body().position(position).angle(angle);
        // Born at rest, it would jolt a moving vehicle.
        if let Some(host) = welds.first().and_then(|weld| self.world.body(weld.0)) {
            body = body.velocity(host.velocity_at(position)).spin(host.spin());
        }
        let body = self.world.add(body).map_err(|_| Refusal::Full)?;
        if welds.iter().any(|&(other, point)| self.world.weld(body, other, point).is_err()) {
            self.world.remove(body);
            return Err(Refusal::TooLarge);
        }
        Ok(Effect::Made { piece: id, welded: !welds.is_empty() })
    }

    pub(super) fn remove(&mut self, seat: Seat, piece: PieceId) -> Result<Effect, Refusal> {
        let body = self.find(piece).ok_or(Refusal::Gone)?;
        self.removal_refusal(seat, body).map_or(Ok(()), Err)?;
        let effect = Effect::Removed { kind: Piece::of(body).kind, position: body.position() };
        self.world.remove(body.id());
        Ok(effect)
    }
}

/// Half the size of the box around an item that is turned by `angle`.
fn extent(item: Item, angle: Angle) -> Vec2 {
    let (Vec2 { x, y }, sin, cos) = (item.kind().half_size(), angle.sin().abs(), angle.cos().abs());
    Vec2::new(x * cos + y * sin, x * sin + y * cos)
}
