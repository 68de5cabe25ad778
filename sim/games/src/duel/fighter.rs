//! One fighter, and how buttons move it.

use serde::{Deserialize, Serialize};
use tickwire_physics::{Body, BodyId, Character, World};
use tickwire_sim::geometry::{Angle, Bounds, Fixed, Vec2};
use tickwire_sim::{Buttons, Seat};

use super::brain::Brain;
use super::button::{DOWN, JUMP, LEFT, QUICK, RIGHT, SHIELD, SPECIAL, STRONG};
use super::stage::{self, HALF_FIGHTER, UP};
use super::{Effect, MoveKind, Style};

const WALKER: Character = Character::new(UP);
/// A press that comes up to this many frames too early still counts.
const BUFFER_FRAMES: u8 = 7;
const FALL: Fixed = Fixed::int(16);
const FAST_FALL: Fixed = Fixed::int(25);
/// How much a tick can change the speed to the side: on the ground, in the air, and in a launch.
const GRIP: [Fixed; 3] = [Fixed::ratio(14, 10), Fixed::ratio(6, 10), Fixed::ratio(1, 4)];
/// A shield loses 2 in each tick in which it is up, and gains 1 in any other.
pub(super) const FULL_SHIELD: u16 = 400;
const BROKEN_SHIELD_TICKS: u8 = 100;
const RESPAWN_TICKS: u8 = 70;
const SAFE_TICKS: u8 = 120;

/// What a fighter is busy with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Act {
    /// Nothing.
    Free,
    /// This frame of a move, counted from 0.
    Move(MoveKind, u8),
    /// It is helpless for this many more ticks.
    Stunned(u8),
    /// It has left the stage. With a life left, it is back in this many ticks.
    Out(u8),
}

/// Somebody in a fight.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fighter {
    /// The seat that it began the fight in.
    pub seat: Seat,
    /// Its kind.
    pub style: Style,
    /// Its middle.
    pub at: Vec2,
    /// In metres a second.
    pub velocity: Vec2,
    /// Which way it looks.
    pub faces_left: bool,
    /// Whether it stands on something.
    pub is_grounded: bool,
    /// What it is busy with.
    pub act: Act,
    /// The ticks for which a blow still freezes it.
    pub frozen: u8,
    /// Those for which it cannot be hit, after a return.
    pub safe: u8,
    /// In per cent.
    pub damage: u16,
    /// With the present one.
    pub lives: u8,
    /// The tick of the fight in which it last lost a life.
    pub fell_at: u32,
    pub(super) shield: u16,
    pub(super) has_jump: bool,
    pub(super) has_special: bool,
    /// A bit for each seat that the present move has hit.
    pub(super) struck: u8,
    /// It fights on for a player who has left.
    pub(super) stand_in: Option<Brain>,
    /// The latest presses, and for how long they still count.
    buffer: (Buttons, u8),
    body: BodyId,
}

impl Fighter {
    pub(super) fn new(world: &mut World, seat: Seat, style: Style, x: i32, lives: u8) -> Self {
        let at = Vec2::new(Fixed::int(x), -HALF_FIGHTER.y - Fixed::ratio(1, 100));
        Self {
            seat,
            style,
            at,
            velocity: Vec2::ZERO,
            faces_left: x > 0,
            is_grounded: true,
            act: Act::Free,
            frozen: 0,
            safe: 0,
            damage: 0,
            lives,
            fell_at: 0,
            shield: FULL_SHIELD,
            has_jump: true,
            has_special: true,
            struck: 0,
            stand_in: None,
            buffer: (Buttons::NONE, 0),
            body: stage::add_fighter(world, at),
        }
    }

    /// Whether its player has gone, and a stand-in fights on.
    pub fn has_left(&self) -> bool {
        self.stand_in.is_some()
    }

    /// Whether it is on the stage or in the air around it.
    pub fn is_in(&self) -> bool {
        !matches!(self.act, Act::Out(_))
    }

    /// How much is left of its shield, from 0 to 1, while that blocks.
    pub fn guard(&self) -> Option<Fixed> {
        let is_up = self.striking() == Some(MoveKind::Shield);
        is_up.then(|| Fixed::ratio(self.shield.min(FULL_SHIELD).into(), FULL_SHIELD.into()))
    }

    /// The move that is in its active frames.
    pub fn striking(&self) -> Option<MoveKind> {
        let Act::Move(kind, frame) = self.act else { return None };
        self.style.data(kind).is_active(frame).then_some(kind)
    }

    /// -1 if it faces left, and else 1.
    pub fn way(&self) -> i32 {
        if self.faces_left { -1 } else { 1 }
    }

    pub(super) fn bounds(&self) -> Bounds {
        Bounds::new(self.at - HALF_FIGHTER, self.at + HALF_FIGHTER)
    }

    /// Steers it through the world's next step.
    pub(super) fn control(
        &mut self,
        world: &mut World,
        held: Buttons,
        pressed: Buttons,
    ) -> Option<Effect> {
        let wishes = pressed.without(LEFT | RIGHT | DOWN | SHIELD);
        if wishes != Buttons::NONE {
            self.buffer = (wishes, BUFFER_FRAMES);
        }
        if self.frozen > 0 || !self.is_in() {
            self.wait(world);
            return None;
        }
        let effect = self.go_on(held).or_else(|| self.begin(held));
        (self.buffer.1, self.safe) = (self.buffer.1.saturating_sub(1), self.safe.saturating_sub(1));
        self.accelerate(held);

        let drops = held.has(DOWN) && self.act == Act::Free;
        let moved = world.move_character(self.body, WALKER, self.velocity, |it: Body| {
            !(drops && it.is_one_way())
        });
        (self.velocity, self.is_grounded) = (moved.velocity, moved.ground.is_some());
        self.has_jump |= self.is_grounded;
        self.has_special |= self.is_grounded;
        effect
    }

    /// After the world's step.
    pub(super) fn follow(&mut self, world: &World) {
        self.at = world.body(self.body).map_or(self.at, Body::position);
    }

    pub(super) fn fall_out(&mut self, tick: u32) {
        (self.act, self.frozen, self.velocity) = (Act::Out(RESPAWN_TICKS), 0, Vec2::ZERO);
        (self.lives, self.fell_at, self.damage) = (self.lives.saturating_sub(1), tick, 0);
    }

    /// Takes `wear` from the shield, which breaks if nothing is left.
    pub(super) fn wear_shield(&mut self, wear: u16) {
        self.shield = self.shield.saturating_sub(wear);
        if self.shield == 0 {
            (self.act, self.shield) = (Act::Stunned(BROKEN_SHIELD_TICKS), FULL_SHIELD / 2);
        }
    }

    fn wait(&mut self, world: &mut World) {
        self.frozen = self.frozen.saturating_sub(1);
        match self.act {
            Act::Out(0) if self.lives > 0 => {
                world.place(self.body, Vec2::int(0, -9), Angle::ZERO);
                (self.act, self.safe, self.shield) = (Act::Free, SAFE_TICKS, FULL_SHIELD);
                (self.has_jump, self.has_special, self.is_grounded) = (true, true, false);
                self.buffer.1 = 0;
            }
            Act::Out(ticks) => self.act = Act::Out(ticks.saturating_sub(1)),
            _ => {}
        }
        world.set_velocity(self.body, Vec2::ZERO);
    }

    /// Moves on by a frame in what it is busy with.
    fn go_on(&mut self, held: Buttons) -> Option<Effect> {
        match self.guard() {
            Some(_) => self.wear_shield(2),
            None => self.shield = self.shield.saturating_add(1).min(FULL_SHIELD),
        }
        let Act::Move(kind, frame) = self.act else {
            self.act = if let Act::Stunned(ticks @ 2..) = self.act {
                Act::Stunned(ticks - 1)
            } else {
                Act::Free
            };
            return None;
        };
        let (data, next) = (self.style.data(kind), frame.saturating_add(1));
        let stays_up = self.guard().is_some() && held.has(SHIELD) && !data.is_active(next);
        if !stays_up {
            self.act = if next < data.frames() { Act::Move(kind, next) } else { Act::Free };
        }
        (next == data.startup && kind != MoveKind::Shield).then_some(Effect::Strike(self.at, kind))
    }

    /// Starts what has been asked for, if it is free to.
    fn begin(&mut self, held: Buttons) -> Option<Effect> {
        if self.act != Act::Free {
            return None;
        }
        let (wishes, way) = (self.buffer.0.when(self.buffer.1 > 0), held.axis(LEFT, RIGHT));
        self.faces_left = if way == 0 { self.faces_left } else { way < 0 };
        let jumps = wishes.has(JUMP) && (self.is_grounded || std::mem::take(&mut self.has_jump));
        if jumps {
            let build = self.style.build();
            (self.velocity, self.is_grounded) = (Vec2::int(way * build.run, -build.jump), false);
        }
        let moves = [
            (MoveKind::Special, wishes.has(SPECIAL) && self.has_special),
            (MoveKind::Strong, wishes.has(STRONG)),
            (MoveKind::Quick, wishes.has(QUICK)),
            (MoveKind::Shield, held.has(SHIELD) && self.is_grounded),
        ];
        if let Some((kind, _)) = moves.into_iter().find(|(_, is_wanted)| *is_wanted) {
            (self.act, self.struck) = (Act::Move(kind, 0), 0);
            self.has_special &= kind != MoveKind::Special;
            // Nobody attacks from behind the safety of a return.
            self.safe = 0;
        }
        if jumps || self.act != Act::Free {
            self.buffer.1 = 0;
        }
        jumps.then(|| Effect::Jump(self.at + Vec2::new(Fixed::ZERO, HALF_FIGHTER.y)))
    }

    fn accelerate(&mut self, held: Buttons) {
        let build = self.style.build();
        if self.striking() == Some(MoveKind::Special) {
            return self.velocity = Vec2::new(build.lunge.x * self.way(), build.lunge.y);
        }
        let (grip, way) = match self.act {
            Act::Stunned(_) if !self.is_grounded => (GRIP[2], 0),
            Act::Free if self.is_grounded => (GRIP[0], held.axis(LEFT, RIGHT)),
            // A dash ends as sharply in the air as on the ground.
            _ if self.is_grounded
                || self.velocity.x.abs() > Fixed::int(12) && self.act != Act::Free =>
            {
                (GRIP[0], 0)
            }
            _ => (GRIP[1], held.axis(LEFT, RIGHT)),
        };
        self.velocity.x += (Fixed::int(way * build.run) - self.velocity.x).clamp(-grip, grip);
        let is_diving = held.has(DOWN)
            && self.act == Act::Free
            && !self.is_grounded
            && self.velocity.y > Fixed::int(-4);
        self.velocity.y = match is_diving {
            true => (self.velocity.y + build.gravity * 5).min(FAST_FALL),
            false => (self.velocity.y + build.gravity).min(FALL),
        };
    }
}
