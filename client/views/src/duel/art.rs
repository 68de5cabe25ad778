//! The sprite sheets and the sounds, which the example `duel_art` makes.

use tickwire_games::duel::{Act, Fighter, MoveKind, Style};
use tickwire_sim::geometry::Vec2;
use tickwire_sim::{Invalid, Seat, Tick};
use tickwire_ui::{Colour, Image, Point, Rect, Scene, Sound, asset};

/// A cell's side in pixels, and how far down it the feet are.
const CELL_PX: f32 = 256.0;
const FEET_PX: f32 = 235.0;
const PX_A_METRE: f32 = 80.0;

/// Where each animation starts in a sheet.
#[derive(Clone, Copy)]
pub enum Pose {
    Idle = 0,
    Run = 4,
    Jump = 10,
    Fall = 11,
    Quick = 12,
    Strong = 14,
    Special = 17,
    Shield = 19,
    Hurt = 20,
    Cheer = 22,
}

/// One frame of an animation.
#[derive(Clone, Copy)]
pub struct Cell {
    figure: Image,
    /// A white silhouette that is a little larger.
    outline: Image,
}

#[derive(Default)]
pub struct Art {
    sheets: [Image; 3],
    outlines: [Image; 3],
    pub jump: Sound,
    pub swing: Sound,
    pub special: Sound,
    pub light_hit: Sound,
    pub heavy_hit: Sound,
    pub block: Sound,
    pub out: Sound,
    pub count: Sound,
    pub go: Sound,
    pub fanfare: Sound,
}

impl Art {
    pub fn load() -> Result<Self, Invalid> {
        Ok(Self {
            sheets: [
                Image::load(asset!("../../assets/cinder.png"))?,
                Image::load(asset!("../../assets/boulder.png"))?,
                Image::load(asset!("../../assets/gale.png"))?,
            ],
            outlines: [
                Image::load(asset!("../../assets/cinder-outline.png"))?,
                Image::load(asset!("../../assets/boulder-outline.png"))?,
                Image::load(asset!("../../assets/gale-outline.png"))?,
            ],
            jump: Sound::load(asset!("../../assets/jump.wav"))?,
            swing: Sound::load(asset!("../../assets/swing.wav"))?,
            special: Sound::load(asset!("../../assets/special.wav"))?,
            light_hit: Sound::load(asset!("../../assets/light-hit.wav"))?,
            heavy_hit: Sound::load(asset!("../../assets/heavy-hit.wav"))?,
            block: Sound::load(asset!("../../assets/block.wav"))?,
            out: Sound::load(asset!("../../assets/out.wav"))?,
            count: Sound::load(asset!("../../assets/count.wav"))?,
            go: Sound::load(asset!("../../assets/go.wav"))?,
            fanfare: Sound::load(asset!("../../assets/fanfare.wav"))?,
        })
    }

    pub fn cell(&self, style: Style, pose: Pose, frame: u32) -> Cell {
        let [figure, outline] = [self.sheets, self.outlines]
            .map(|sheets| sheets[style as usize].cell((CELL_PX, CELL_PX), pose as u32 + frame));
        Cell { figure, outline }
    }

    pub fn head(&self, style: Style) -> Image {
        self.cell(style, Pose::Idle, 0).figure.crop(Rect::new(80.0, 64.0, 106.0, 106.0))
    }

    /// Frame `clock_s` of a pose that loops in a menu.
    pub fn looping(&self, style: Style, is_cheering: bool, clock_s: f32) -> Cell {
        match is_cheering {
            true => self.cell(style, Pose::Cheer, (clock_s * 4.0) as u32 % 2),
            false => self.cell(style, Pose::Idle, (clock_s * 6.0) as u32 % 4),
        }
    }

    pub fn of(&self, fighter: &Fighter, tick: Tick) -> Cell {
        let (velocity, beat) =
            (point(fighter.velocity), |every: Tick, of: Tick| (tick / every % of) as u32);
        let (pose, frame) = match fighter.act {
            Act::Move(MoveKind::Shield, _) => (Pose::Shield, 0),
            Act::Move(kind, frame) => {
                let data = fighter.style.data(kind);
                // The striking pose lingers into the recovery, or the eye would miss it.
                let stage = u32::from(frame >= data.startup)
                    + u32::from(frame >= data.startup + data.active + data.recovery / 3);
                match kind {
                    MoveKind::Quick => (Pose::Quick, stage % 2),
                    MoveKind::Strong => (Pose::Strong, stage),
                    _ => (Pose::Special, stage % 2),
                }
            }
            Act::Stunned(_) | Act::Out(_) => (Pose::Hurt, u32::from(fighter.is_grounded)),
            Act::Free if !fighter.is_grounded => {
                (if velocity.y < 0.0 { Pose::Jump } else { Pose::Fall }, 0)
            }
            Act::Free if velocity.x.abs() > 1.0 => (Pose::Run, beat(4, 6)),
            Act::Free => (Pose::Idle, beat(10, 4)),
        };
        let (cell, is_flipped) = (self.cell(fighter.style, pose, frame), fighter.faces_left);
        Cell { figure: cell.figure.flipped(is_flipped), outline: cell.outline.flipped(is_flipped) }
    }
}

impl Cell {
    /// Draws it with its feet at `feet`, in a space that has `scale` units to the metre. The outline
    /// in a seat's colour tells apart those who have chosen the same fighter.
    pub fn draw(
        self,
        scene: &mut Scene,
        feet: Point,
        scale: f32,
        seat: Option<Seat>,
        tint: Colour,
    ) {
        let unit = scale / PX_A_METRE;
        let side = CELL_PX * unit;
        let rect = Rect::new(feet.x - side / 2.0, feet.y - FEET_PX * unit, side, side);
        if let Some(seat) = seat {
            scene.image(self.outline, rect, Colour { a: tint.a, ..colour(seat) });
        }
        scene.image(self.figure, rect, tint);
    }
}

pub fn point(vector: Vec2) -> Point {
    vector.to_f32().into()
}

pub fn colour(seat: Seat) -> Colour {
    [0xff6b6b, 0x5cb8ff, 0xffd75c, 0x7be08a].map(Colour::hex)[seat.index() % 4]
}

/// Its name, and what it is good at.
pub fn words(style: Style) -> [&'static str; 3] {
    match style {
        Style::Cinder => ["Cinder", "All-rounder", "Fireball"],
        Style::Boulder => ["Boulder", "Slow and heavy", "Rising punch"],
        Style::Gale => ["Gale", "Fast and light", "Air dash"],
    }
}
