//! Walking and jumping: a kinematic body that slides along what it meets.

use tickwire_sim::geometry::{Angle, Fixed, Vec2};

use crate::group::TOP_SPEED;
use crate::hull::Hull;
use crate::limits::MAX_RADIUS;
use crate::narrow::{Gap, TOUCHING};
use crate::number::{Num, Vector};
use crate::tree::{around, overlap};
use crate::{Body, BodyId, World};

/// A character keeps this far from everything, in metres, so that it catches on no seam.
const SKIN: Num = Num::ratio(1, 100);
/// It stands on what is this near.
const FOOTING: Num = Num::ratio(1, 50);
/// A travel that closes a gap by less than this runs along it.
const PARALLEL: Num = Num::ratio(1, 16_384);
/// How many surfaces a move slides along, and how often it is stepped towards each.
const MAX_ROUNDS: u32 = 6;

/// How a character treats the ground, for [`World::move_character`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Character {
    up: Vec2,
    max_slope: Angle,
    snap: Fixed,
}

impl Character {
    /// One for whom `up` is away from the ground.
    pub const fn new(up: Vec2) -> Self {
        Self { up, max_slope: Angle::degrees(50), snap: Fixed::ratio(1, 4) }
    }

    /// The steepest ground: 50° by default. It cannot climb what is steeper, and slides down that.
    pub const fn max_slope(self, max_slope: Angle) -> Self {
        Self { max_slope, ..self }
    }

    /// How far it steps down to stay on the ground, as over the top of a slope: 0.25 m by default.
    pub const fn snap(self, snap: Fixed) -> Self {
        Self { snap, ..self }
    }
}

/// What a character's move comes to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Moved {
    /// The velocity that was asked for, less what the ground, a wall or a ceiling has stopped.
    pub velocity: Vec2,
    /// What it stands on at the end.
    pub ground: Option<Ground>,
}

/// What a character stands on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ground {
    /// The body, or none for a wall of the arena.
    pub body: Option<BodyId>,
    /// The unit vector out of it.
    pub normal: Vec2,
}

enum Obstacle {
    /// The direction into it, and how far that way its face is.
    Wall(Vector, Num),
    Body(BodyId, Box<Hull>, Vector),
}

/// The character's shape among the obstacles, as they lie at one moment.
struct Course {
    hull: Hull,
    obstacles: Vec<Obstacle>,
    up: Vector,
    /// The least that the normal of the ground has along `up`.
    flatness: Num,
}

impl Course {
    /// How far the character at `at` is from `obstacle`, and the direction out of that.
    fn gap(&self, obstacle: &Obstacle, at: Vector) -> (Num, Vector) {
        match *obstacle {
            Obstacle::Wall(inward, face) => {
                (face - inward.dot(at) - self.hull.reach(inward), -inward)
            }
            Obstacle::Body(_, ref hull, position) => {
                let gap = Gap::between([hull, &self.hull], at - position);
                (gap.distance, gap.normal)
            }
        }
    }

    fn is_floor(&self, normal: Vector) -> bool {
        normal.dot(self.up) >= self.flatness
    }

    /// The flattest ground that the character stands on at `at`.
    fn ground(&self, at: Vector) -> Option<(Option<BodyId>, Vector)> {
        let footing = |obstacle| {
            let (distance, normal) = self.gap(obstacle, at);
            let body = if let Obstacle::Body(id, ..) = obstacle { Some(*id) } else { None };
            (distance <= FOOTING && self.is_floor(normal)).then_some((body, normal))
        };
        self.obstacles.iter().filter_map(footing).max_by_key(|(_, normal)| normal.dot(self.up))
    }

    /// The place near `at` that is clear of everything, as far as a few pushes find one.
    fn clear(&self, mut at: Vector) -> Vector {
        for _ in 0..MAX_ROUNDS {
            let gaps = self.obstacles.iter().map(|obstacle| self.gap(obstacle, at));
            // The deepest comes first, or a tile of the floor that is barely covered would push sideways.
            match gaps.min_by_key(|(distance, _)| *distance) {
                Some((distance, normal)) if distance < SKIN.half() => {
                    at += normal * (SKIN - distance).min(Num::ONE);
                }
                _ => break,
            }
        }
        at
    }

    /// The share of `travel` that is free, and the normal of what ends it.
    fn sweep(&self, from: Vector, travel: Vector) -> Option<(Num, Vector)> {
        let meet = |obstacle| {
            let mut done = Num::ZERO;
            for round in 1.. {
                let (distance, normal) = self.gap(obstacle, from + travel * done);
                let closing = -normal.dot(travel);
                if closing < PARALLEL || distance >= closing * (Num::ONE - done) {
                    break;
                }
                if distance <= TOUCHING || round == MAX_ROUNDS {
                    let excess = (SKIN - distance).within(SKIN) / closing;
                    return Some(((done - excess).clamp(Num::ZERO, Num::ONE), normal));
                }
                done += distance / closing;
            }
            None
        };
        self.obstacles.iter().filter_map(meet).min_by_key(|(done, _)| *done)
    }

    /// `travel` without its part along `up`, turned to follow the floor.
    fn along_floor(&self, travel: Vector, normal: Vector) -> Vector {
        normal.perpendicular() * self.up.perpendicular().dot(travel)
    }

    /// Goes from `at` by `travel`, and takes from `velocity` what is stopped on the way.
    fn slide(&self, mut at: Vector, mut travel: Vector, velocity: &mut Vector) -> Vector {
        let without =
            |vector: Vector, normal: Vector| vector - normal * normal.dot(vector).min(Num::ZERO);
        for _ in 0..MAX_ROUNDS {
            let Some((done, normal)) = self.sweep(at, travel) else { return at + travel };
            at += travel * done;
            travel = travel * (Num::ONE - done);
            if self.is_floor(normal) {
                (travel, *velocity) =
                    (self.along_floor(travel, normal), without(*velocity, self.up));
                continue;
            }
            // Pushing against a steep slope must not hold it up, so that counts as an upright wall.
            let wall = (normal - self.up * normal.dot(self.up).max(Num::ZERO)).polar().1;
            (travel, *velocity) =
                (without(without(travel, wall), normal), without(*velocity, wall));
        }
        at
    }
}

impl World {
    /// Steers a [kinematic](crate::BodyDef::kinematic) body through the next step, as near to
    /// `velocity` as the walls and the bodies that `blocks` accepts allow. Call it before each step,
    /// and after setting the velocities of the platforms.
    ///
    /// The body follows slopes, rides on ground that moves, and pushes the dynamic bodies that do
    /// not block it. It has no gravity of its own: add that to the velocity that is returned.
    ///
    /// ```
    /// # use tickwire_physics::{BodyDef, Character, Config, Shape, World};
    /// # use tickwire_sim::geometry::{Bounds, Fixed, Vec2};
    /// # let mut world = World::new(Config::new(60, Bounds::new(Vec2::ZERO, Vec2::int(40, 30))))?;
    /// const WALKER: Character = Character::new(Vec2::int(0, -1));
    /// let shape = Shape::rectangle(Fixed::ONE, Fixed::int(2))?;
    /// let hero = world.add(BodyDef::new(shape).kinematic().position(Vec2::int(5, 25)))?;
    /// let mut velocity = Vec2::int(3, 0);
    /// for _ in 0..60 {
    ///     velocity.y += Fixed::ratio(1, 2);
    ///     velocity = world.move_character(hero, WALKER, velocity, |_| true).velocity;
    ///     world.step();
    /// }
    /// assert_eq!(world.body(hero).map(|body| body.position().y.round()), Some(29));
    /// # Ok::<(), tickwire_physics::Error>(())
    /// ```
    pub fn move_character(
        &mut self,
        id: BodyId,
        character: Character,
        velocity: Vec2,
        mut blocks: impl FnMut(Body) -> bool,
    ) -> Moved {
        let Some(own) = self.body(id) else { return Moved::default() };
        let (start, rate) = (own.part.position, i32::from(self.config.rate));
        let (step_s, snap) = (Num::ratio(1, rate), character.snap.clamp(Fixed::ZERO, MAX_RADIUS));
        // Both it and an obstacle may come at top speed.
        let range = own.part.shape.radius + Num::of(snap) + (TOP_SPEED + TOP_SPEED) * step_s;
        let near = self.near(|extent| overlap(extent, around(start, range))).filter(|&body| {
            body.part.group != own.part.group && body.part.blocks(own.part) && blocks(body)
        });
        let near = Vec::from_iter(near);
        let [now, next] =
            [Fixed::ZERO, step_s.fixed()].map(|ahead| self.course_of(own, character, &near, ahead));

        let mut velocity = Vector::of(velocity.clamp_length(TOP_SPEED.fixed()));
        let mut travel = velocity * step_s;
        let ground = now.ground(start);
        let carrier = ground.and_then(|(body, _)| self.body(body?));
        let carried = carrier.map_or(Vec2::ZERO, |body| body.velocity_at(own.position()) / rate);
        let stays_down = ground.filter(|_| velocity.dot(now.up) <= Num::ZERO);
        if let Some((_, normal)) = stays_down {
            travel = now.along_floor(travel, normal);
        }
        let mut at = next.slide(next.clear(start + Vector::of(carried)), travel, &mut velocity);
        let fall = -next.up * Num::of(snap);
        if stays_down.is_some()
            && let Some((done, normal)) = next.sweep(at, fall)
            && next.is_floor(normal)
        {
            at += fall * done;
        }

        let ground = next.ground(at).filter(|_| velocity.dot(next.up) <= Num::ZERO);
        if ground.is_some() || stays_down.is_some() {
            velocity -= next.up * velocity.dot(next.up);
        }
        self.set_velocity(id, (at - start).fixed() * rate);
        let ground = ground.map(|(body, normal)| Ground { body, normal: normal.fixed() });
        Moved { velocity: velocity.fixed(), ground }
    }

    /// With the bodies where they will be in `ahead` seconds.
    fn course_of(&self, own: Body, character: Character, near: &[Body], ahead: Fixed) -> Course {
        let obstacle = |body: &Body| {
            let rotation =
                Vector::from_angle(body.angle() + Angle::from_radians(body.spin() * ahead));
            let position = body.part.position + Vector::of(body.velocity() * ahead);
            Obstacle::Body(body.id(), Hull::new(body.shape(), rotation).into(), position)
        };
        let walls = self.config.walls().map(|(inward, face)| Obstacle::Wall(inward, face));
        Course {
            hull: own.part.hull(),
            obstacles: walls.into_iter().chain(near.iter().map(obstacle)).collect(),
            up: Vector::of(character.up.normalised()),
            flatness: Vector::from_angle(character.max_slope).x.max(PARALLEL),
        }
    }
}
