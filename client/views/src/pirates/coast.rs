//! Outlines round an island, which the rules know only as overlapping circles.

use tickwire_games::ships::Island;
use tickwire_ui::Point;

use crate::ships::point;

const STEP: f32 = 16.0;
/// Several times round the largest island.
const MAX_STEPS: usize = 800;
/// In radians: how finely the next step is looked for.
const SWEEP: f32 = 0.25;

/// A line round an island's lobes, each scaled by `share` and then grown by `margin`.
#[derive(Clone, Copy)]
pub struct Contour {
    pub share: f32,
    pub margin: f32,
    /// How far it strays, either way.
    pub wobble: f32,
}

impl Contour {
    /// Walks round clockwise, with the land on its right.
    pub fn trace(self, island: &Island) -> Vec<Point> {
        let lobes = island.lobes().iter();
        let lobes = Vec::from_iter(lobes.map(|it| (point(it.centre), it.radius.to_f32())));
        let Some(&(core, _)) = lobes.first() else { return Vec::new() };
        let offshore = |at: Point| self.offshore(&lobes, at);

        let west = point(island.bounds().min()).x - self.margin.max(0.0) - self.wobble - 1.0;
        let approach = (0..(core.x - west) as u16).map(|x| Point::new(west + f32::from(x), core.y));
        let mut corners = Vec::from_iter(approach.filter(|&at| offshore(at) <= 0.0).take(1));
        let mut course = -std::f32::consts::FRAC_PI_2;
        while let [start, ..] = corners[..]
            && let [.., at] = corners[..]
            && corners.len() < MAX_STEPS
            && (corners.len() < 4 || (at - start).length() > STEP * 1.2)
        {
            let ahead = |course: f32| offshore(at + Point::from_angle(course) * STEP);
            let mut here = ahead(course);
            let turn = SWEEP.copysign(here);
            let crossing = (0..16).find_map(|_| {
                let last = std::mem::replace(&mut here, ahead(course + turn));
                course += turn;
                ((last < 0.0) != (here < 0.0)).then(|| course - turn * here / (here - last))
            });
            let Some(crossing) = crossing else { break };
            course = crossing;
            corners.push(at + Point::from_angle(course) * STEP);
        }
        if corners.len() == MAX_STEPS {
            // It has stepped over a narrow neck and gone round and round beyond it. One lap will do.
            let (end, earlier) = (corners[MAX_STEPS - 1], &corners[..MAX_STEPS - 3]);
            let lap = earlier.iter().rposition(|&at| (at - end).length() <= STEP * 0.6);
            corners.drain(..lap.map_or(0, |start| start + 1));
        }
        corners
    }

    /// About how far `at` lies outside the line.
    fn offshore(self, lobes: &[(Point, f32)], at: Point) -> f32 {
        let gaps =
            lobes.iter().map(|&(centre, radius)| (at - centre).length() - radius * self.share);
        let phase = self.share * 9.0 + self.margin * 0.03;
        let swell = (at.x * 0.031 + at.y * 0.017 + phase).sin() * (at.y * 0.037 - phase).sin();
        let ripple = (at.x * 0.083 - at.y * 0.052 + phase).sin();
        gaps.fold(f32::MAX, f32::min) - self.margin + self.wobble * (0.75 * swell + 0.25 * ripple)
    }
}

#[cfg(test)]
mod tests {
    use tickwire_games::pirates::Pirates;
    use tickwire_sim::{Plain, Simulation};

    use super::*;

    #[test]
    fn every_outline_closes_after_one_lap() {
        let lines = [
            (1.0, 84.0, 14.0),
            (1.0, 0.0, 6.0),
            (1.0, -6.0, 6.0),
            (0.76, -2.0, 9.0),
            (0.52, -2.0, 9.0),
            (0.36, -2.0, 9.0),
        ];
        for seed in 0..20 {
            let sea = Simulation::<Pirates>::new(&Plain::default(), seed).unwrap();
            for island in sea.assets().islands() {
                for (share, margin, wobble) in lines {
                    let corners = Contour { share, margin, wobble }.trace(island);
                    let bounds = island.bounds();
                    let across = |axis: fn(Point) -> f32| {
                        let reach = corners.iter().map(|&at| axis(at)).fold(f32::MIN, f32::max);
                        reach > axis(point(bounds.max())) - 30.0
                    };
                    assert!(
                        share < 1.0 || (across(|at| at.x) && across(|at| at.y)),
                        "a shore is cut short"
                    );
                    // A forest that is narrower than a step has no outline, and is not drawn.
                    let corners = corners.len();
                    assert!(corners < 300, "seed {seed}, {share}, {margin}: {corners}");
                }
            }
        }
    }
}
