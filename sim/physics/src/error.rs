//! Why the world refuses something.

use tickwire_sim::Invalid;

use crate::limits::{
    MAX_BODIES, MAX_CORNERS, MAX_GRAVITY, MAX_MASS, MAX_POSITION, MAX_RADIUS, MAX_RATE, MAX_ROPES,
    MAX_SPAN, MAX_SUBSTEPS, MAX_WELDS, MIN_RATE, MIN_WIDTH,
};

/// Why a shape, a world, a body or a joint cannot be made. Nothing has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The rate or the number of substeps is out of range.
    #[error(
        "a world takes {MIN_RATE} to {MAX_RATE} steps a second, in 1 to {MAX_SUBSTEPS} substeps"
    )]
    Rate,
    /// The arena is too small or too far out.
    #[error("an arena is at least {MIN_WIDTH} m wide, and within {MAX_POSITION} m of both axes")]
    Arena,
    /// Gravity is too strong.
    #[error("gravity is at most {MAX_GRAVITY} m/s²")]
    Gravity,
    /// The shape is too thin or too large.
    #[error("a shape is at least {MIN_WIDTH} m wide, and within {MAX_RADIUS} m of its origin")]
    Size,
    /// The corners are not those of a convex polygon.
    #[error("a polygon is convex, and has 3 to {MAX_CORNERS} corners in order, no three in line")]
    Polygon,
    /// There are [`MAX_BODIES`] already.
    #[error("a world holds at most {MAX_BODIES} bodies")]
    TooManyBodies,
    /// There are [`MAX_WELDS`] already.
    #[error("a world holds at most {MAX_WELDS} welds")]
    TooManyWelds,
    /// There are [`MAX_ROPES`] already.
    #[error("a world holds at most {MAX_ROPES} ropes")]
    TooManyRopes,
    /// The welded bodies would exceed [`MAX_SPAN`] or [`MAX_MASS`].
    #[error("welded bodies span at most {MAX_SPAN} m, and weigh at most {MAX_MASS} kg")]
    GroupTooLarge,
    /// A body that was named has been removed.
    #[error("there is no such body")]
    NoSuchBody,
    /// Both ends of the joint are on one body.
    #[error("a joint needs two different bodies")]
    SameBody,
}

impl From<Error> for Invalid {
    fn from(error: Error) -> Self {
        Self::new(error)
    }
}
