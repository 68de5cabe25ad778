//! The bodies as one frame shows them.

use std::collections::BTreeMap;

use tickwire_client::Sight;
use tickwire_games::sandbox::{Kind, Piece, PieceId, Sandbox};
use tickwire_physics::Body;
use tickwire_sim::geometry::Vec2;
use tickwire_sim::{Game, Seat};
use tickwire_ui::{Point, Rect, Transform};

use super::point;
use crate::glide::{Glide, Pose};
use crate::ships::pace::Stride;

#[derive(Clone, Copy, Debug)]
pub struct Figure {
    pub piece: Piece,
    /// Where it is drawn.
    pub place: Transform,
    /// In units a second.
    pub velocity: Point,
    /// Where the predicted state has it.
    settled: Transform,
    glide: Glide,
}

/// Every vehicle, and the other pieces that are in sight.
#[derive(Debug, Default)]
pub struct Figures {
    vehicles: BTreeMap<PieceId, Figure>,
    pieces: BTreeMap<PieceId, Figure>,
}

impl Figure {
    fn of(body: Body, last: Option<&Self>, sight: &Sight<Sandbox>, stride: Stride) -> Self {
        let (piece, moment) = (Piece::of(body), sight.predicted);
        let stance = |body: Body| (point(body.position()), body.angle().radians().to_f32());
        let (at, radians) = stance(body);
        let velocity = point(body.velocity());
        // A new piece on a moving rig has to be where it would have been.
        let tick_s = 1.0 / f32::from(Sandbox::RATE);
        let unborn = || (at - velocity * tick_s, radians - body.spin().to_f32() * tick_s);
        let before =
            moment.before.world().body(body.id()).filter(|&it| Piece::of(it).id == piece.id);
        let pose = Pose::between(before.map_or_else(unborn, stance), (at, radians), moment.blend);
        let mut glide = last.map_or(Glide::new(pose), |last| last.glide);
        if last.is_some() {
            glide.follow(pose, stride);
        }
        let place = |(at, radians)| Transform::at(at).rotated(radians);
        Self { piece, place: place(glide.shown()), velocity, settled: place((at, radians)), glide }
    }

    pub fn at(&self) -> Point {
        self.place.apply(Point::ZERO)
    }

    /// Where to draw a point of the predicted state that moves with it.
    pub fn carry(&self, metres: Vec2) -> Point {
        self.place.apply(self.settled.undo(point(metres)))
    }

    /// The same for an angle.
    pub fn carry_angle(&self, radians: f32) -> f32 {
        radians + self.place.angle() - self.settled.angle()
    }

    /// How far a point is outside it, roughly. It is negative inside.
    fn gap_to(&self, at: Point) -> f32 {
        let (local, half) = (self.place.undo(at), point(self.piece.kind.half_size()));
        match self.piece.kind.is_round() {
            true => local.length() - half.x,
            false => (local.x.abs() - half.x).max(local.y.abs() - half.y),
        }
    }
}

impl Figures {
    /// These come first, since the camera follows one of them.
    pub fn follow_vehicles(&mut self, sight: &Sight<Sandbox>, stride: Stride) {
        let game = sight.predicted.after;
        let mut bodies = game.drivers().iter().filter_map(|it| game.world().body(it.vehicle));
        follow(&mut self.vehicles, &mut bodies, sight, stride);
    }

    pub fn follow_pieces(&mut self, sight: &Sight<Sandbox>, stride: Stride, near: Rect) {
        let mut bodies = sight.predicted.after.world().bodies().filter(|&body| {
            near.contains(point(body.position())) && Piece::of(body).kind != Kind::Vehicle
        });
        follow(&mut self.pieces, &mut bodies, sight, stride);
    }

    /// Vehicles last, as they are drawn.
    pub fn all(&self) -> impl Iterator<Item = &Figure> + Clone {
        self.pieces.values().chain(self.vehicles.values())
    }

    pub fn vehicles(&self) -> impl Iterator<Item = (Seat, &Figure)> {
        self.vehicles.values().filter_map(|figure| Some((figure.piece.owner?, figure)))
    }

    pub fn vehicle(&self, seat: Seat) -> Option<&Figure> {
        self.vehicles.values().find(|figure| figure.piece.owner == Some(seat))
    }

    pub fn get(&self, id: PieceId) -> Option<&Figure> {
        self.pieces.get(&id).or(self.vehicles.get(&id))
    }

    pub fn of(&self, body: Body) -> Option<&Figure> {
        self.get(Piece::of(body).id)
    }

    /// Where to draw a point of the predicted state that is on `body`, or else on the ground.
    pub fn carry(&self, body: Option<Body>, metres: Vec2) -> Point {
        body.and_then(|body| self.of(body)).map_or(point(metres), |figure| figure.carry(metres))
    }

    /// The figure that is nearest to a point, if the gap is at most `within`.
    pub fn nearest(&self, at: Point, within: f32) -> Option<&Figure> {
        let near = self.all().map(|figure| (figure.gap_to(at), figure)).filter(|it| it.0 <= within);
        near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, figure)| figure)
    }
}

fn follow(
    figures: &mut BTreeMap<PieceId, Figure>,
    bodies: &mut dyn Iterator<Item = Body>,
    sight: &Sight<Sandbox>,
    stride: Stride,
) {
    let last = std::mem::take(figures);
    for body in bodies {
        let id = Piece::of(body).id;
        figures.insert(id, Figure::of(body, last.get(&id), sight, stride));
    }
}
