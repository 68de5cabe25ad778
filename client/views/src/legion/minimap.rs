//! The whole map in a corner, with the armies, the towns and the camera's place.

use tickwire_games::legion::Legion;
use tickwire_sim::Tick;
use tickwire_ui::{Between, Colour, Point, Rect, Scene, theme};

use super::{contours, dots::Dots, hud::Layout, land::Land, nearest, palette, place};

/// How often the dots are refreshed. Units move less than a minimap pixel in this time.
const REFRESH_TICKS: Tick = 5;
/// A larger army is sampled, since hundreds of units share a dot.
const MAX_SAMPLES: usize = 8_000;

#[derive(Default)]
pub struct Minimap {
    dots: Dots,
    /// The tick that the dots show.
    tick: Option<Tick>,
}

impl Minimap {
    /// `seen` is the part of the map that the camera shows.
    pub fn draw(
        &mut self,
        scene: &mut Scene,
        layout: &Layout,
        land: &Land,
        now: Between<Legion>,
        seen: Rect,
    ) {
        let Some(panel) = layout.minimap else { return };
        let (scale, units) = (layout.to_minimap.scale(), now.after.units());
        if self.tick.is_none_or(|tick| tick.abs_diff(now.tick) >= REFRESH_TICKS) {
            self.tick = Some(now.tick);
            self.dots.begin(land.bounds, scale.max(0.01), units.len());
            let mask = (units.len() / MAX_SAMPLES + 1).next_power_of_two() as u32 - 1;
            let sample = units.iter().filter(|unit| unit.id & mask == 0);
            sample.for_each(|unit| self.dots.add(place(unit.at), unit, false));
        }
        theme::panel(scene, panel);
        scene.transformed(layout.to_minimap, |scene| {
            land.draw_minimap(scene);
            self.dots.draw(scene);
            let (towns, side_px) = (now.after.towns(), (panel.width / 45.0).round().max(2.0));
            scene.dots(
                towns.iter().map(|town| place(town.at)),
                (side_px + 2.0) / scale,
                palette::INK,
            );
            for town in towns {
                scene.dots([place(town.at)], side_px / scale, palette::of(town.side));
            }
            let corners = [Point::new(seen.x, seen.y), Point::new(seen.right(), seen.bottom())];
            let seen = contours::bounds(&corners.map(|corner| nearest(land.bounds, corner)));
            scene.outline(seen.inset(-1.0 / scale), 0.0, 1.2 / scale, Colour::WHITE);
        });
    }
}
