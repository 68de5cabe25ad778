//! A ship as one frame shows it.

use std::f32::consts::{PI, TAU};

use tickwire_games::ships::Class;
use tickwire_sim::Seat;
use tickwire_ui::{Colour, Point, Scene, Transform};

use super::palette;

#[derive(Clone, Copy, Debug)]
pub struct Figure {
    pub seat: Seat,
    pub at: Point,
    pub radians: f32,
    /// In units a second.
    pub velocity: Point,
    pub gun_radians: f32,
    pub class: Class,
    pub is_shielded: bool,
    pub is_own: bool,
    pub is_away: bool,
    /// These run from 0 to 1.
    pub hull: f32,
    pub thrust: f32,
    pub flash: f32,
    /// How far it has grown in since it arrived.
    pub arrival: f32,
    /// How far it has sunk or burnt since it was destroyed.
    pub ruin: f32,
}

impl Figure {
    /// Whole, and at rest at the origin.
    pub fn new(seat: Seat, class: Class) -> Self {
        Self {
            seat,
            at: Point::ZERO,
            radians: 0.0,
            velocity: Point::ZERO,
            gun_radians: 0.0,
            class,
            is_shielded: false,
            is_own: false,
            is_away: false,
            hull: 1.0,
            thrust: 0.0,
            flash: 0.0,
            arrival: 1.0,
            ruin: 0.0,
        }
    }

    /// From a space in which the ship has a radius of 1 and points along x.
    pub fn place(&self) -> Transform {
        Transform::at(self.at).rotated(self.radians).scaled(self.radius())
    }

    pub fn radius(&self) -> f32 {
        self.class.spec().radius.to_f32()
    }

    /// Where a shot in this direction leaves it.
    pub fn muzzle(&self, radians: f32) -> Point {
        self.at + Point::from_angle(radians) * self.radius() * 1.2
    }

    pub fn is_afloat(&self) -> bool {
        self.ruin == 0.0
    }

    pub fn colour(&self) -> Colour {
        if self.is_away { palette::AWAY } else { palette::of_seat(self.seat) }
    }

    /// How a part of the ship looks just now: white when hit, and grey when away.
    pub fn paint(&self, colour: Colour) -> Colour {
        let grey = colour.r / 3 + colour.g / 3 + colour.b / 3;
        let colour = if self.is_away { Colour::rgb(grey, grey, grey) } else { colour };
        colour.mix(Colour::WHITE, self.flash * 0.85)
    }
}

/// The turn from one angle to another, the short way round.
pub fn swing(from: f32, to: f32) -> f32 {
    (to - from + PI).rem_euclid(TAU) - PI
}

/// Fills a shape that is the same on both sides of x, given one side from front to back.
pub fn mirrored(scene: &mut Scene, side: &[(f32, f32)], colour: Colour) {
    let other = side.iter().rev().filter(|&&(_, y)| y != 0.0).map(|&(x, y)| (x, -y));
    scene.polygon(side.iter().copied().chain(other), colour);
}

/// Fills a shape, and its reflection in x.
pub fn paired(scene: &mut Scene, corners: &[(f32, f32)], colour: Colour) {
    for side in [1.0, -1.0] {
        scene.polygon(corners.iter().map(|&(x, y)| (x, y * side)), colour);
    }
}
