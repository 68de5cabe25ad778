//! The world's edge.

use tickwire_ui::{Colour, Point, Rect, Scene};

/// More would run together on screen.
const MAX_POSTS_A_SIDE: f32 = 100.0;

/// Covers what is visible outside the world.
pub fn shade_beyond(scene: &mut Scene, world: Rect, visible: Rect, colour: Colour) {
    let Rect { x, y, .. } = visible;
    let strips = [
        Rect { height: world.y - y, ..visible },
        Rect { y: world.bottom(), height: visible.bottom() - world.bottom(), ..visible },
        Rect { x, width: world.x - x, ..world },
        Rect { x: world.right(), width: visible.right() - world.right(), ..world },
    ];
    for strip in strips.into_iter().filter(|strip| strip.width > 0.0 && strip.height > 0.0) {
        scene.rect(strip, colour);
    }
}

/// The visible ones of evenly spaced places round the edge, about `spacing` apart.
pub fn posts(world: Rect, visible: Rect, spacing: f32) -> impl Iterator<Item = Point> {
    let Rect { x, y, .. } = world;
    let corners =
        [(x, y), (world.right(), y), (world.right(), world.bottom()), (x, world.bottom())];
    let side = move |index: usize| {
        let [from, to] = [index, (index + 1) % 4].map(|index| Point::from(corners[index]));
        let count = ((to - from).length() / spacing).round().clamp(1.0, MAX_POSTS_A_SIDE);
        (0..count as u8).map(move |post| from.mix(to, f32::from(post) / count))
    };
    (0..4).flat_map(side).filter(move |&at| visible.inset(-20.0).contains(at))
}
