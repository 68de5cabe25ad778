//! The three fighters, as limbs, a trunk and a head that follow a pose.

use tickwire_ui::{Colour, Point, Rect, Scene, Transform};

use crate::poses::Pose;

const INK: Colour = Colour::hex(0x1b1430);
const LINE: f32 = 0.045;
const CREAM: Colour = Colour::hex(0xffeccb);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Figure {
    Cinder,
    Boulder,
    Gale,
}

/// Widths are in metres.
struct Look {
    skin: Colour,
    /// Of hands and feet.
    tips: Colour,
    limb: f32,
    fist: f32,
    trunk: f32,
}

impl Figure {
    fn look(self) -> Look {
        let (skin, tips, limb, fist, trunk) = match self {
            Self::Cinder => (0xf5793a, 0x5a2f3c, 0.16, 0.125, 0.44),
            Self::Boulder => (0x9aa3ad, 0x737d8c, 0.27, 0.24, 0.82),
            Self::Gale => (0x45c4d6, 0xffc94a, 0.115, 0.095, 0.35),
        };
        Look { skin: Colour::hex(skin), tips: Colour::hex(tips), limb, fist, trunk }
    }

    /// From the back to the front.
    pub fn draw(self, scene: &mut Scene, pose: &Pose) {
        let (look, trunk) = (self.look(), Transform::at(pose.hips).rotated(pose.lean));
        let shoulder = |side: f32| trunk.apply((side * look.trunk * 0.3, -0.44));
        scene.transformed(trunk, |scene| self.behind(scene, &look, pose.sway));
        limb(scene, &look, [shoulder(1.0), pose.hands[1]], true, 0.22);
        limb(scene, &look, [pose.hips + (0.08, 0.0), pose.feet[1]], false, 0.22);
        limb(scene, &look, [pose.hips - (0.08, 0.0), pose.feet[0]], false, 0.0);
        scene.transformed(trunk, |scene| self.trunk(scene, &look));
        let head =
            trunk.moved((0.05, -0.84)).rotated(-pose.lean * if pose.is_hurt { 0.0 } else { 0.6 });
        scene.transformed(head, |scene| self.head(scene, &look, pose));
        limb(scene, &look, [shoulder(-1.0), pose.hands[0]], true, 0.0);
    }

    fn behind(self, scene: &mut Scene, look: &Look, sway: f32) {
        let wave = sway.sin() * 0.07;
        match self {
            Self::Cinder => {
                let tip = (-0.86 - wave, -0.66 + wave);
                shape(
                    scene,
                    &[
                        (-0.1, 0.04),
                        (-0.48, 0.1),
                        (-0.8, -0.14),
                        tip,
                        (-0.44, -0.36),
                        (-0.1, -0.12),
                    ],
                    look.skin,
                );
                scene.polygon(
                    [(-0.8, -0.16), tip, (-0.56, -0.44), (-0.68, -0.38), (-0.62, -0.26)],
                    Colour::hex(0xffd75c),
                );
            }
            Self::Boulder => shape(
                scene,
                &[(-0.4, -0.3), (-0.62, -0.62), (-0.42, -0.64), (-0.4, -0.88), (-0.1, -0.62)],
                look.tips,
            ),
            Self::Gale => {
                shape(
                    scene,
                    &[(-0.05, -0.1), (-0.6, 0.0), (-0.42, 0.08), (-0.52, 0.22), (0.0, 0.06)],
                    look.skin.mix(INK, 0.3),
                );
                let end = -0.6 + wave * 2.0;
                let scarf = [
                    (0.0, -0.62),
                    (-0.45, -0.68 - wave),
                    (-0.92, end - 0.08),
                    (-0.8, end + 0.02),
                    (-0.9, end + 0.14),
                    (-0.45, -0.52 - wave),
                    (0.0, -0.5),
                ];
                shape(scene, &scarf, Colour::hex(0xf2556d));
            }
        }
    }

    fn trunk(self, scene: &mut Scene, look: &Look) {
        if self == Self::Boulder {
            shape(
                scene,
                &[
                    (-0.3, 0.1),
                    (0.3, 0.1),
                    (0.48, -0.36),
                    (0.36, -0.68),
                    (-0.36, -0.7),
                    (-0.5, -0.34),
                ],
                look.skin,
            );
            scene.polygon(
                [(-0.3, 0.1), (0.3, 0.1), (0.38, -0.12), (-0.4, -0.1)],
                look.skin.mix(INK, 0.2),
            );
            scene.line(
                [(0.14, -0.5), (0.26, -0.36), (0.14, -0.22), (0.02, -0.36), (0.14, -0.5)],
                0.045,
                Colour::hex(0x8dffd0),
            );
            return;
        }
        stroke(scene, &[Point::new(0.0, -0.06), Point::new(0.0, -0.38)], look.trunk, look.skin);
        scene.line([(0.07, -0.14), (0.07, -0.36)], look.trunk * 0.52, CREAM);
        let (y, band) = if self == Self::Gale { (-0.54, 0xf2556d) } else { (0.0, 0x5a2f3c) };
        stroke(scene, &[Point::new(-0.16, y), Point::new(0.16, y)], 0.1, Colour::hex(band));
    }

    fn head(self, scene: &mut Scene, look: &Look, pose: &Pose) {
        match self {
            Self::Cinder => {
                for x in [0.12, -0.14] {
                    shape(
                        scene,
                        &[(x - 0.13, -0.14), (x - 0.05, -0.52), (x + 0.14, -0.2)],
                        look.skin,
                    );
                    scene.polygon(
                        [(x - 0.06, -0.22), (x - 0.035, -0.41), (x + 0.06, -0.24)],
                        look.tips,
                    );
                }
                shape(scene, &[(-0.2, -0.04), (-0.42, 0.14), (-0.1, 0.22)], CREAM);
                stroke(scene, &[Point::ZERO], 0.56, look.skin);
                shape(
                    scene,
                    &[(0.14, 0.02), (0.46, 0.05), (0.36, 0.2), (0.08, 0.24), (-0.02, 0.14)],
                    CREAM,
                );
                scene.circle((0.45, 0.05), 0.05, INK);
            }
            Self::Boulder => {
                shape(
                    scene,
                    &[
                        (-0.2, 0.2),
                        (-0.24, -0.1),
                        (-0.1, -0.24),
                        (0.26, -0.2),
                        (0.34, 0.02),
                        (0.3, 0.24),
                    ],
                    look.skin.mix(CREAM, 0.15),
                );
                stroke(
                    scene,
                    &[Point::new(-0.2, -0.16), Point::new(-0.06, -0.25), Point::new(0.2, -0.22)],
                    0.11,
                    Colour::hex(0x7fc96b),
                );
                let height = if pose.is_hurt { 0.025 } else { 0.07 };
                scene.rounded_rect(Rect::around((0.14, -0.02), (0.38, 0.14)), 0.04, INK);
                for x in [0.06, 0.23] {
                    scene.rect(Rect::around((x, -0.02), (0.09, height)), Colour::hex(0x8dffd0));
                }
                return scene.line([(0.08, 0.15), (0.26, 0.14)], 0.03, INK);
            }
            Self::Gale => {
                let lift = pose.sway.cos() * 0.03;
                shape(
                    scene,
                    &[
                        (0.1, -0.2),
                        (-0.2, -0.46 + lift),
                        (-0.16, -0.28),
                        (-0.5, -0.32 + lift),
                        (-0.32, -0.14),
                        (-0.52, -0.04),
                        (-0.15, 0.1),
                    ],
                    CREAM,
                );
                stroke(scene, &[Point::ZERO], 0.5, look.skin);
                shape(scene, &[(0.19, -0.02), (0.52, 0.1), (0.17, 0.17)], look.tips);
            }
        }
        eye(scene, Point::new(0.1, -0.06), pose.is_hurt);
    }
}

fn eye(scene: &mut Scene, at: Point, is_shut: bool) {
    if is_shut {
        return scene.line([at + (-0.06, -0.05), at + (0.05, 0.0), at + (-0.06, 0.05)], 0.04, INK);
    }
    scene.circle(at, 0.075, Colour::WHITE);
    scene.circle(at + (0.025, 0.005), 0.045, INK);
    scene.line([at + (-0.08, -0.1), at + (0.09, -0.05)], 0.04, INK);
}

/// An arm or a leg of two bones, which bends at the elbow or the knee. A far one is in `shade`.
fn limb(scene: &mut Scene, look: &Look, [root, tip]: [Point; 2], is_arm: bool, shade: f32) {
    let (along, bone) = (tip - root, 0.33_f32);
    let bend = (bone * bone - along.length().powi(2) / 4.0).max(0.0).sqrt()
        * if is_arm { 1.0 } else { -1.0 };
    let joint = root.mix(tip, 0.5) + Point::new(-along.y, along.x) / along.length() * bend;
    stroke(scene, &[root, joint, tip], look.limb, look.skin.mix(INK, shade));
    let (end, width) = if is_arm {
        (tip, 2.0 * look.fist)
    } else {
        (tip + (0.13, 0.0), look.limb.min(0.2) + 0.02)
    };
    stroke(scene, &[tip, end], width, look.tips.mix(INK, shade));
}

fn stroke(scene: &mut Scene, points: &[Point], width: f32, colour: Colour) {
    scene.line(points.iter().copied(), width + 2.0 * LINE, INK);
    scene.line(points.iter().copied(), width, colour);
}

fn shape(scene: &mut Scene, corners: &[(f32, f32)], colour: Colour) {
    scene.line(corners.iter().chain(corners.first()).copied(), 2.0 * LINE, INK);
    scene.polygon(corners.iter().copied(), colour);
}
