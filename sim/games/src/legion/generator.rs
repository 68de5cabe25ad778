//! Makes a map from a seed.
//!
//! Rivers run from top to bottom and ridges from left to right. Each has a crossing in every
//! stretch between two of the others, and noise scatters hills over the land between them.

use tickwire_sim::{Invalid, Rng};

use super::{Ground, Terrain};

/// The distance between two rivers, or two ridges, in cells.
const BARRIER_SPACING: i32 = 170;
/// Land whose noise is above this is hill.
const HILL_NOISE: i32 = 178;
/// Hills shrink this near a river or a ridge, so that they do not close its crossings.
const VALLEY: i32 = 26;

pub(super) fn generate(size: i32, rng: &mut Rng) -> Result<Terrain, Invalid> {
    let count = (size / BARRIER_SPACING - 1).max(1);
    let mut barriers = |half_widths| {
        Vec::from_iter((1..=count).map(|it| Barrier::new(size, it, count + 1, half_widths, rng)))
    };
    let (rivers, ridges) = (barriers([2, 5]), barriers([2, 4 + size / 56]));
    let (land, rock) = (Noise(rng.next_u32()), Noise(rng.next_u32()));
    let hill_scale = (size / 4).min(56);

    Terrain::new(size, size, |x, y| {
        let (river, from_river) = nearest(&rivers, y, x);
        let (ridge, from_ridge) = nearest(&ridges, x, y);
        let roughness = rock.fractal(x, y, 12);
        let from_ridge = from_ridge + (roughness - 128) / 32;
        let valley = (VALLEY - from_river.min(from_ridge)).clamp(0, VALLEY);
        let noise = land.fractal(x, y, hill_scale) - valley * 3;
        // Open land slopes down to a river's bank, and up to a ridge's foot.
        let plain = (noise * 127 / HILL_NOISE).max(110 - from_ridge * 8).clamp(24, 127);
        let plain = plain.min(16 + from_river.max(0) * 8);
        let (ground, elevation) = if from_river <= 0 {
            let is_bridge = river.is_crossing(y) && from_ridge > 0;
            (if is_bridge { Ground::Bridge } else { Ground::Water }, 12 + from_river * 2)
        } else if from_ridge <= 0 && ridge.is_crossing(x) {
            (Ground::Pass, plain)
        } else if from_ridge <= 0 {
            (Ground::Hill, 128 - from_ridge * 9 + roughness / 8)
        } else if noise > HILL_NOISE {
            (Ground::Hill, 128 + (noise - HILL_NOISE) * 3)
        } else {
            (Ground::Grass, plain)
        };
        (ground, u8::try_from(elevation.max(0)).unwrap_or(u8::MAX))
    })
}

/// The barrier that is nearest to a cell, and the cell's distance from its edge.
fn nearest(barriers: &[Barrier], along: i32, across: i32) -> (&Barrier, i32) {
    let distances = barriers.iter().map(|it| (it, it.distance(along, across)));
    distances.min_by_key(|(_, distance)| *distance).expect("a map has a river and a ridge")
}

/// A river or a ridge: a winding band from one edge of the map to the other.
struct Barrier {
    /// Its middle and half its width, at each cell of its length.
    course: Vec<(i32, i32)>,
    /// The first and last cell of each bridge or pass.
    crossings: Vec<(i32, i32)>,
}

impl Barrier {
    /// The barrier after the `number`th of the `strips` into which its kind cuts the map.
    fn new(size: i32, number: i32, strips: i32, [thin, thick]: [i32; 2], rng: &mut Rng) -> Self {
        let (noise, strip) = (Noise(rng.next_u32()), size / strips);
        let course = (0..size).map(|along| {
            let bend = (noise.at(along, 0, strip * 2 / 3) - 128) * strip / 600;
            let wiggle = (noise.at(along, 999, strip / 5) - 128) * strip / 2_800;
            let half_width = thin + noise.at(along, 1_999, 40) * (thick - thin + 1) / 256;
            (number * strip + bend + wiggle, half_width)
        });
        // A barrier of the other kind strays by at most 0.26 of a strip, so the crossing in the
        // middle of a strip is always clear of it.
        let places = (0..strips).flat_map(|it| [1, 3, 5].map(|sixth| (it, sixth)));
        let crossings =
            places.filter(|&(_, sixth)| sixth == 3 || strip >= 100).map(|(it, sixth)| {
                let middle = it * strip + strip * sixth / 6 + rng.between(-strip / 16, strip / 16);
                (middle - 2 - size / 170, middle + rng.between(2, 4 + size / 100))
            });
        Self { course: course.collect(), crossings: crossings.collect() }
    }

    /// How far a cell is from its edge. It is 0 or less inside.
    fn distance(&self, along: i32, across: i32) -> i32 {
        let (middle, half_width) = self.course[along.cast_unsigned() as usize];
        (across - middle).abs() - half_width
    }

    fn is_crossing(&self, along: i32) -> bool {
        self.crossings.iter().any(|&(first, last)| (first..=last).contains(&along))
    }
}

/// Value noise from 0 to 255.
#[derive(Clone, Copy)]
struct Noise(u32);

impl Noise {
    /// Three octaves, of which the largest has features `scale` cells wide.
    fn fractal(self, x: i32, y: i32, scale: i32) -> i32 {
        let fine = self.at(x + 5_000, y + 7, scale * 2 / 5) * 3 + self.at(x + 9_000, y, scale / 6);
        (self.at(x, y, scale) * 6 + fine) / 10
    }

    fn at(self, x: i32, y: i32, scale: i32) -> i32 {
        let blend = |from: i32, to: i32, along: i32| {
            let part = along % scale * 256 / scale;
            from + (to - from) * (part * part * (768 - 2 * part) / 65_536) / 256
        };
        let row = |row| blend(self.corner(x / scale, row), self.corner(x / scale + 1, row), x);
        blend(row(y / scale), row(y / scale + 1), y)
    }

    fn corner(self, x: i32, y: i32) -> i32 {
        let mix = |bits: u32| (bits ^ bits >> 15).wrapping_mul(0x9e37_79b1);
        let hash = mix(mix(mix(self.0 ^ x.cast_unsigned()) ^ y.cast_unsigned()));
        (hash >> 24).cast_signed()
    }
}
