//! The map, as bands of height that are traced once and are sharp at any zoom.

use tickwire_games::legion::{Ground, Terrain};
use tickwire_ui::{Colour, Point, Rect, Scene};

use super::contours::{self, Grid};
use super::{overlaps, scenery};

/// The colour of each band: two of water, the bank, three of grass, woods, and four of rock.
const BANDS: [u32; 11] = [
    0x28587c, 0x36719a, 0x9c9468, 0x486b3d, 0x4e7240, 0x567945, 0x2f4c31, 0x625f52, 0x777365,
    0x8e897b, 0xaaa698,
];
const FIRST_LAND: usize = 2;
const FIRST_GRASS: usize = 3;
pub const WOODS: usize = 6;
const PASS: Colour = Colour::hex(0x87774f);
/// How far a hill's shadow reaches, in cells.
const SHADOW: Point = Point::new(0.5, 0.8);
/// The grid runs on past the map by this many cells, so that loops close out of sight.
const MARGIN: i32 = 4;

/// How finely a loop is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Detail {
    Near,
    Middle,
    Far,
    Minimap,
}

/// A contour, filled with the colour that lies just inside it.
struct Patch {
    bounds: Rect,
    colour: Colour,
    shadow: Option<Colour>,
    /// By [`Detail`]. One that is too small to see has no points.
    loops: [Vec<Point>; 4],
}

pub struct Land {
    /// In cells, as is everything here.
    pub bounds: Rect,
    /// Contours never cross, so painting the largest first leaves no need for holes.
    patches: Vec<Patch>,
    bridges: Vec<Rect>,
}

impl Land {
    pub fn new(terrain: &Terrain) -> Self {
        let heights = grid(terrain, |x, y| height(terrain, x, y));
        let mut patches = Vec::new();
        for band in 1..BANDS.len() {
            for points in trace(&heights, band as f32) {
                let area = contours::area(&points);
                let colour = Colour::hex(BANDS[band - usize::from(area < 0.0)]);
                let shadow = Colour::hex(BANDS[band - 1]).mix(Colour::BLACK, 0.3);
                let shadow = (area > 0.0 && band >= WOODS).then_some(shadow);
                let is_on_minimap = [FIRST_LAND, FIRST_GRASS, WOODS + 1].contains(&band);
                patches.push((area.abs(), Patch::new(&points, colour, shadow, is_on_minimap)));
            }
        }
        crate::rank(&mut patches, |(area, _)| -(area * 1e3) as i64);
        let mut patches = Vec::from_iter(patches.into_iter().map(|(_, patch)| patch));

        let outlines = |ground| {
            trace(&grid(terrain, |x, y| f32::from(terrain.ground(x, y) == ground)), 0.5)
                .filter(|points| contours::area(points) > 0.0)
        };
        patches.extend(outlines(Ground::Pass).map(|it| Patch::new(&it, PASS, None, true)));
        let bridges = outlines(Ground::Bridge).map(|it| contours::bounds(&it)).collect();
        let bounds = Rect::new(0.0, 0.0, terrain.width() as f32, terrain.height() as f32);
        Self { bounds, patches, bridges }
    }

    /// Draws the part in `visible`, at `scale` pixels to the cell.
    pub fn draw(&self, scene: &mut Scene, visible: Rect, scale: f32) {
        let detail = match scale {
            12.0.. => Detail::Near,
            4.0.. => Detail::Middle,
            _ => Detail::Far,
        };
        self.draw_patches(scene, visible.inset(-2.0), detail);
        for &bridge in self.bridges.iter().filter(|it| overlaps(it.inset(-2.0), visible)) {
            scenery::bridge(scene, bridge, scale);
        }
        // The frame hides the seams where loops are cut off.
        let width = 3.0 / scale;
        scene.outline(self.bounds.inset(-width / 2.0), 0.0, width, Colour::hex(0x1c2618));
    }

    pub fn draw_minimap(&self, scene: &mut Scene) {
        self.draw_patches(scene, self.bounds, Detail::Minimap);
        self.bridges.iter().for_each(|&bridge| scenery::bridge(scene, bridge, 0.0));
    }

    fn draw_patches(&self, scene: &mut Scene, visible: Rect, detail: Detail) {
        let corners = [(visible.x, visible.y), (visible.right(), visible.bottom())];
        let window = contours::bounds(&corners.map(|at| super::nearest(self.bounds, at.into())));
        let (mut ground, mut shapes) = (Colour::hex(BANDS[0]), Vec::new());
        for patch in self.patches.iter().filter(|patch| overlaps(patch.bounds, window)) {
            let points = &patch.loops[detail as usize];
            let inside = contours::clipped(points, window);
            let area = contours::area(&inside).abs() as f32;
            if area > window.width * window.height * 0.99999 {
                // It hides all that came before.
                ground = patch.colour;
                shapes.clear();
            } else if area > 0.01 {
                if let Some(shadow) = patch.shadow.filter(|_| detail != Detail::Minimap) {
                    let moved = Rect::around(window.centre() - SHADOW, window.size());
                    let cast = contours::clipped(points, moved).into_iter().map(|at| at + SHADOW);
                    shapes.push((cast.collect(), shadow));
                }
                shapes.push((inside, patch.colour));
            }
        }
        scene.rect(window, ground);
        shapes.into_iter().for_each(|(points, colour)| scene.polygon(points, colour));
    }
}

impl Patch {
    fn new(points: &[Point], colour: Colour, shadow: Option<Colour>, is_on_minimap: bool) -> Self {
        let bounds = contours::bounds(points).inset(-1.0);
        let coarse = |tolerance: f32, is_shown: bool| match is_shown {
            true => contours::simplified(points, tolerance),
            false => Vec::new(),
        };
        let span = bounds.width.max(bounds.height);
        // A small loop would collapse, and it may be an obstacle.
        let middle = contours::rounded(&coarse(if span < 8.0 { 0.1 } else { 0.5 }, true));
        let (far, minimap) = (coarse(0.8, span > 5.0), coarse(2.0, is_on_minimap && span > 8.0));
        Self { bounds, colour, shadow, loops: [contours::rounded(&middle), middle, far, minimap] }
    }
}

/// The whole part of a cell's height is its band.
pub fn height(terrain: &Terrain, x: i32, y: i32) -> f32 {
    let elevation = f32::from(terrain.elevation(x, y));
    match terrain.ground(x, y) {
        Ground::Water | Ground::Bridge => (elevation / 8.5).min(1.45),
        Ground::Swamp => 2.5,
        Ground::Grass | Ground::Pass => (2.5 + elevation / 40.0).clamp(3.2, 5.7),
        Ground::Forest => 6.9,
        Ground::Hill => 6.4 + (elevation - f32::from(Terrain::HILL_ELEVATION)).max(0.0) / 17.0,
    }
}

fn grid(terrain: &Terrain, height_at: impl Fn(i32, i32) -> f32) -> Grid {
    let (right, bottom) = (terrain.width() - 1, terrain.height() - 1);
    let mut heights = Vec::new();
    for y in -MARGIN..=bottom + MARGIN {
        heights.extend((-MARGIN..=right + MARGIN).map(|x| {
            let is_border = x.min(y) == -MARGIN || (x - right).max(y - bottom) == MARGIN;
            if is_border { -1.0 } else { height_at(x.clamp(0, right), y.clamp(0, bottom)) }
        }));
    }
    Grid { width: (terrain.width() + 2 * MARGIN) as usize, heights }
}

/// A grid's loops, in the map's cells.
fn trace(grid: &Grid, level: f32) -> impl Iterator<Item = Vec<Point>> + use<> {
    let to_map = |at: Point| at + [0.5 - MARGIN as f32; 2];
    grid.trace(level).into_iter().map(move |points| points.into_iter().map(to_map).collect())
}
