//! What the yard's bodies are made of, and where they join.

use serde::{Deserialize, Serialize};
use tickwire_physics::{BodyDef, Shape};
use tickwire_sim::geometry::{Angle, Fixed, Vec2};

/// Sockets are this many decimetres apart, a beam's width. Every side is an odd multiple of it, so
/// it has a socket in its middle, and one that sets a beam flush with each end.
const PITCH_DM: i32 = 4;
const SOCKETS_ON_A_RIM: i32 = 16;

/// What a player can build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Item {
    /// A wooden box.
    Crate,
    /// A steel girder.
    Beam,
    /// A rubber disc, which bounces and slides far.
    Disc,
}

/// What a body is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// See [`Item::Crate`].
    Crate,
    /// See [`Item::Beam`].
    Beam,
    /// See [`Item::Disc`].
    Disc,
    /// What a player drives. It faces along x.
    Vehicle,
    /// An immovable post, to swing round and to build on.
    Pillar,
}

/// A place for a weld, in the frame of its body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Joint {
    /// Where it is.
    pub point: Vec2,
    /// Which way it faces. A weld sets two joints face to face.
    pub facing: Angle,
}

pub(super) const fn decimetres(x: i32, y: i32) -> Vec2 {
    Vec2::new(Fixed::ratio(x, 10), Fixed::ratio(y, 10))
}

const fn joint(x_dm: i32, y_dm: i32, degrees: i32) -> Joint {
    Joint { point: decimetres(x_dm, y_dm), facing: Angle::degrees(degrees) }
}

impl Item {
    /// In the order of their keys.
    pub const ALL: [Self; 3] = [Self::Crate, Self::Beam, Self::Disc];

    /// Its connection points, in the order that the wheel goes through them.
    pub fn joints(self) -> &'static [Joint] {
        match self {
            Self::Crate => {
                const { &[joint(6, 0, 0), joint(6, 6, 45), joint(6, 4, 0), joint(6, -4, 0)] }
            }
            Self::Beam => {
                const {
                    &[
                        joint(18, 0, 0),
                        joint(0, 2, 90),
                        joint(18, 0, 45),
                        joint(18, 0, -45),
                        joint(16, 2, 90),
                        joint(-16, 2, 90),
                    ]
                }
            }
            Self::Disc => const { &[joint(6, 0, 0), joint(0, 0, 0)] },
        }
    }

    /// The connection point of a number, which wraps.
    pub fn joint(self, number: u8) -> Joint {
        self.joints()[usize::from(number) % self.joints().len()]
    }

    /// What its body is.
    pub const fn kind(self) -> Kind {
        match self {
            Self::Crate => Kind::Crate,
            Self::Beam => Kind::Beam,
            Self::Disc => Kind::Disc,
        }
    }
}

impl Kind {
    /// In the order of their discriminants.
    pub(super) const ALL: [Self; 5] =
        [Self::Crate, Self::Beam, Self::Disc, Self::Vehicle, Self::Pillar];

    /// Whether it can be built and removed.
    pub const fn is_item(self) -> bool {
        matches!(self, Self::Crate | Self::Beam | Self::Disc)
    }

    /// Whether it is a circle, and not a rectangle.
    pub const fn is_round(self) -> bool {
        matches!(self, Self::Disc | Self::Pillar)
    }

    /// Half its length and half its width.
    pub const fn half_size(self) -> Vec2 {
        let (x, y) = self.half_size_dm();
        decimetres(x, y)
    }

    const fn half_size_dm(self) -> (i32, i32) {
        match self {
            Self::Crate | Self::Disc => (6, 6),
            Self::Beam => (18, 2),
            Self::Vehicle => (14, 10),
            Self::Pillar => (9, 9),
        }
    }

    /// The places on its outline to which an item can be welded.
    pub fn sockets(self) -> impl Iterator<Item = Joint> {
        let (x, y) = self.half_size_dm();
        let sides = if self.is_round() { SOCKETS_ON_A_RIM } else { 4 };
        (0..sides).flat_map(move |side| {
            let (depth, across) = if side % 2 == 0 { (x, y) } else { (y, x) };
            let last = if self.is_round() { 0 } else { across / PITCH_DM };
            let facing = Angle::ratio(side, sides);
            (-last..=last).map(move |step| Joint {
                point: decimetres(depth, step * PITCH_DM).rotated(facing),
                facing,
            })
        })
    }

    /// The number of the socket that is nearest to a point in its frame, and how far off it is.
    pub fn nearest_socket(self, point: Vec2) -> (u8, Fixed) {
        let distances = self.sockets().map(|socket| socket.point.distance(point));
        (0..).zip(distances).min_by_key(|&(_, distance)| distance).unwrap_or((0, Fixed::MAX))
    }

    pub(super) fn shape(self) -> Shape {
        let Vec2 { x, y } = self.half_size();
        let shape = if self.is_round() { Shape::circle(x) } else { Shape::rectangle(x * 2, y * 2) };
        shape.expect("every kind's size is within the limits of the physics")
    }

    pub(super) fn body(self) -> BodyDef {
        // The density is in kg/m², and the rest in tenths. Damping stands for the ground.
        let (density, friction, restitution, damping) = match self {
            Self::Crate => (10, 5, 1, 22),
            Self::Beam => (12, 3, 1, 22),
            Self::Disc => (9, 6, 7, 8),
            Self::Vehicle | Self::Pillar => (22, 2, 2, 20),
        };
        let tenths = |count| Fixed::ratio(count, 10);
        let body = BodyDef::new(self.shape())
            .density(Fixed::int(density))
            .friction(tenths(friction))
            .restitution(tenths(restitution))
            .damping(tenths(damping), tenths(damping));
        if self == Self::Pillar { body.fixed() } else { body }
    }
}
