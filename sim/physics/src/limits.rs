//! The ranges within which the physics works. Its 64-bit arithmetic relies on them.

use tickwire_sim::geometry::Fixed;

/// Bodies in a world. With the other counts, it keeps a snapshot within the engine's limit.
pub const MAX_BODIES: usize = 16_384;
/// Welds in a world: enough for every body to be in a lattice.
pub const MAX_WELDS: usize = 32_768;
/// Ropes in a world. Each costs about as much as four contacts.
pub const MAX_ROPES: usize = 4_096;
/// Corners of a polygon, which a shape holds without an allocation.
pub const MAX_CORNERS: usize = 8;

/// How far the arena can reach from the origin along each axis, in metres.
pub const MAX_POSITION: Fixed = Fixed::int(4_096);
/// The least width of a shape or the arena, in metres: well above the overlap of bodies at rest.
pub const MIN_WIDTH: Fixed = Fixed::ratio(1, 16);
/// How far a shape can reach from its origin, in metres, so that its corners fit in 32 bits.
pub const MAX_RADIUS: Fixed = Fixed::int(64);
/// The side of a square, in metres, that has to hold the positions of bodies that are welded
/// together. The square turns with them.
pub const MAX_SPAN: Fixed = Fixed::int(256);
/// The longest rope or ray, in metres. It is longer than the diagonal of any arena.
pub const MAX_LENGTH: Fixed = Fixed::int(12_000);

/// The least density, in kg/m². It leaves the lightest body's mass 19 bits.
pub const MIN_DENSITY: Fixed = Fixed::ratio(1, 16);
/// The greatest density, in kg/m².
pub const MAX_DENSITY: Fixed = Fixed::int(1_024);
/// The most that bodies which are welded together can weigh, in kg, so that sums do not saturate.
pub const MAX_MASS: Fixed = Fixed::int(1_000_000_000);
/// The greatest coefficient of friction: twice that of rubber.
pub const MAX_FRICTION: Fixed = Fixed::int(2);
/// The greatest damping, per second. It all but stops a body in a tenth of a second.
pub const MAX_DAMPING: Fixed = Fixed::int(100);

/// Top speed in m/s, both of a centre of mass and of the farthest point about it.
pub const MAX_SPEED: Fixed = Fixed::int(100);
/// The most radians that a body turns in a step. Contacts are found once a step, and would miss
/// the corners of one that turned further.
pub const MAX_TURN: Fixed = Fixed::ratio(3, 4);
/// The strongest gravity, in m/s².
pub const MAX_GRAVITY: Fixed = Fixed::int(1_000);

/// The fewest steps a second. A body at top speed then moves 10 m in one.
pub const MIN_RATE: u16 = 10;
/// The most steps a second.
pub const MAX_RATE: u16 = 240;
/// The most substeps in a step.
pub const MAX_SUBSTEPS: u8 = 8;

/// Contacts that a body has with larger ones that move, which keeps the cost of a heap linear. As
/// many again can count against it where one of the two is fixed.
pub(crate) const MAX_CONTACTS_PER_BODY: u8 = 12;
/// Contacts whose impulses are kept for the next step: four for each body.
pub(crate) const MAX_REMEMBERED: usize = 4 * MAX_BODIES;
/// Boxes that the broad phase holds open at once, and how many a box that moves is paired with.
pub(crate) const MAX_OPEN: usize = 256;
pub(crate) const MAX_PARTNERS: usize = 48;
/// Any point that is stored or asked about. Welded bodies can stick out of the arena.
pub(crate) const MAX_COORDINATE: Fixed = Fixed::int(5_120);
/// A body's offset from the centre of its group, along an axis: the span and a radius, rounded up.
pub(crate) const MAX_OFFSET: Fixed = Fixed::int(321);
