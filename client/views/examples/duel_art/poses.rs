//! Where the hips, hands and feet are in each cell. A figure faces right, in metres from its feet.

use std::f32::consts::TAU;

use tickwire_ui::Point;

use crate::figures::Figure;

#[derive(Clone, Copy)]
pub struct Pose {
    pub hips: Point,
    /// Forwards, in radians.
    pub lean: f32,
    /// The near one and the far one.
    pub hands: [Point; 2],
    pub feet: [Point; 2],
    /// Where a tail or a scarf is in its swing, in radians.
    pub sway: f32,
    pub is_hurt: bool,
}

type Pair = (f32, f32);

fn pose(hips: Pair, lean: f32, hands: [Pair; 2], feet: [Pair; 2]) -> Pose {
    let [hands, feet] = [hands, feet].map(|pair| pair.map(Point::from));
    Pose { hips: hips.into(), lean, hands, feet, sway: lean * 5.0, is_hurt: false }
}

/// In the order of the view's `Pose`.
pub fn all(figure: Figure) -> Vec<Pose> {
    let (stance, wide) = ([(-0.24, -0.08), (0.26, -0.08)], [(-0.42, -0.08), (0.44, -0.08)]);
    let idle = (0..4_u8).map(|frame| {
        let sway = f32::from(frame) / 4.0 * TAU;
        let bob = sway.sin() * 0.03;
        Pose {
            sway,
            ..pose((0.0, -0.64 + bob), 0.08, [(0.2, -0.84 + bob), (0.5, -1.0 + bob)], stance)
        }
    });
    let run = (0..6_u8).map(|frame| {
        let sway = f32::from(frame) / 6.0 * TAU;
        let foot = |turn: f32| (turn.cos() * 0.48, -0.08 + turn.sin().min(0.0) * 0.34);
        let hand = |turn: f32| (0.16 + turn.cos() * 0.42, -0.85 - turn.cos() * 0.1);
        let (near, far) = (sway, sway + TAU / 2.0);
        Pose {
            sway,
            ..pose(
                (0.0, -0.63 - sway.sin().abs() * 0.06),
                0.32,
                [hand(far), hand(near)],
                [foot(near), foot(far)],
            )
        }
    });
    let hurt = |pose: Pose| Pose { is_hurt: true, ..pose };
    let jump = pose((0.0, -0.72), 0.1, [(-0.3, -0.8), (0.45, -1.5)], [(-0.2, -0.1), (0.25, -0.42)]);
    let fall =
        pose((0.0, -0.7), -0.06, [(-0.52, -1.3), (0.55, -1.3)], [(-0.3, -0.16), (0.24, -0.06)]);
    let quick = [
        pose((-0.04, -0.62), -0.08, [(-0.15, -1.0), (0.4, -1.02)], stance),
        pose((0.2, -0.6), 0.34, [(1.08, -1.02), (0.2, -0.86)], wide),
    ];
    let rest = [
        pose((-0.04, -0.5), 0.2, [(0.42, -0.82), (0.48, -1.1)], wide),
        hurt(pose((0.05, -0.78), -0.6, [(0.2, -1.4), (-0.1, -1.7)], [(0.55, -0.45), (0.35, -0.2)])),
        hurt(pose((-0.05, -0.52), 0.5, [(0.25, -0.35), (0.5, -0.4)], stance)),
        pose((0.0, -0.66), -0.04, [(-0.42, -0.8), (0.5, -1.7)], stance),
        pose((0.0, -0.8), -0.1, [(-0.6, -1.75), (0.55, -1.85)], [(-0.26, -0.24), (0.26, -0.28)]),
    ];
    idle.chain(run)
        .chain([jump, fall])
        .chain(quick)
        .chain(strong(figure))
        .chain(special(figure))
        .chain(rest)
        .collect()
}

/// Wind-up, strike and recovery.
fn strong(figure: Figure) -> [Pose; 3] {
    let wide = [(-0.42, -0.08), (0.48, -0.08)];
    match figure {
        Figure::Boulder => [
            pose((-0.1, -0.64), -0.38, [(-0.8, -1.75), (-0.45, -1.9)], wide),
            pose((0.25, -0.54), 0.6, [(1.22, -0.8), (1.2, -1.02)], wide),
            pose((0.12, -0.48), 0.65, [(0.8, -0.24), (1.0, -0.28)], wide),
        ],
        _ => [
            pose((-0.1, -0.6), 0.3, [(0.35, -0.95), (0.55, -1.1)], [(-0.66, -0.42), (0.1, -0.08)]),
            pose(
                (0.42, -0.76),
                -0.62,
                [(-0.55, -0.95), (0.3, -1.45)],
                [(1.22, -1.0), (0.2, -0.08)],
            ),
            pose(
                (0.2, -0.68),
                -0.2,
                [(-0.25, -0.9), (0.45, -1.15)],
                [(0.72, -0.45), (0.05, -0.08)],
            ),
        ],
    }
}

fn special(figure: Figure) -> [Pose; 2] {
    let wide = [(-0.42, -0.08), (0.44, -0.08)];
    let crouch = pose((-0.1, -0.46), 0.35, [(-0.3, -0.55), (-0.1, -0.62)], wide);
    match figure {
        Figure::Cinder => [crouch, pose((0.1, -0.58), 0.25, [(0.9, -0.92), (0.9, -1.12)], wide)],
        Figure::Boulder => [
            crouch,
            pose((0.05, -0.8), -0.08, [(-0.4, -0.8), (0.6, -2.05)], [(-0.1, -0.1), (0.32, -0.48)]),
        ],
        Figure::Gale => [
            crouch,
            pose(
                (-0.1, -0.8),
                1.25,
                [(-0.2, -1.2), (-0.1, -1.35)],
                [(-0.8, -0.62), (-0.72, -0.86)],
            ),
        ],
    }
}
