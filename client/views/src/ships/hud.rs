//! The panels over the game.

use tickwire_client::Sight;
use tickwire_games::ships::{ShipGame, WRECK_TICKS};
use tickwire_sim::Seat;
use tickwire_ui::{Colour, Device, Point, Rect, Scene, Transform};

use super::{palette, thumbs::THUMB_PX};

/// The free area at which one of the panels' units is a pixel.
const NATURAL_SIZE: Point = Point::new(980.0, 660.0);
const STATUS: Point = Point::new(190.0, 46.0);

/// The free area, in units that grow and shrink with it.
#[derive(Clone, Copy)]
pub struct Hud {
    pub to_screen: Transform,
    pub area: Rect,
    /// On a touch screen, the lower corners are kept free for the touch controls.
    pub is_touched: bool,
}

impl Hud {
    pub fn new(area: Rect, device: Device) -> Self {
        let is_touched = device == Device::Touch;
        let fit = (area.width / NATURAL_SIZE.x).min(area.height / NATURAL_SIZE.y);
        // Rounding to eighths limits how many sizes of text the host has to cache.
        let scale = ((fit * 8.0).round() / 8.0).clamp(if is_touched { 0.875 } else { 0.75 }, 3.0);
        let to_screen = Transform::at((area.x, area.y)).scaled(scale);
        Self {
            to_screen,
            area: Rect::new(0.0, 0.0, area.width / scale, area.height / scale),
            is_touched,
        }
    }

    /// The top of a panel that belongs in a corner.
    pub fn corner_y(self, height: f32) -> f32 {
        if self.is_touched { 0.0 } else { self.area.bottom() - height }
    }

    /// The width for a row of cards at the foot. On its side, a phone keeps the corners for thumbs.
    pub fn row_width(self) -> f32 {
        let has_thumbs = self.is_touched && self.area.width > 1.3 * self.area.height;
        self.area.width - if has_thumbs { 2.0 * THUMB_PX / self.scale() + 4.0 } else { 0.0 }
    }

    /// What is left of the area for the feed, at its top left.
    pub fn under_status(self) -> Rect {
        let y = if self.is_touched { STATUS.y + 6.0 } else { 0.0 };
        Rect { y, height: self.area.height - y, ..self.area }
    }

    pub fn to_px(self, rect: Rect) -> Rect {
        Rect::around(self.to_screen.apply(rect.centre()), rect.size() * self.scale())
    }

    pub fn to_units(self, px: Rect) -> Rect {
        Rect::around(self.to_screen.undo(px.centre()), px.size() / self.scale())
    }

    pub fn scale(self) -> f32 {
        self.to_screen.scale()
    }

    /// The player's hull, or how long they must wait and whose doing that is.
    pub fn draw_status<G: ShipGame>(
        self,
        scene: &mut Scene,
        sight: &Sight<G>,
        nemesis: Option<&str>,
        verb: &str,
    ) {
        let battle = sight.confirmed.after.battle();
        let Some(ship) = sight.seat.and_then(|seat| battle.ship(seat)) else { return };
        if ship.is_alive() {
            let share = f32::from(ship.hull()) / f32::from(ship.spec().hull);
            let card = Rect::new(
                0.0,
                self.corner_y(STATUS.y),
                STATUS.x.min(self.area.width * 0.65),
                STATUS.y,
            );
            let (left, right, y) = (card.x + 12.0, card.right() - 12.0, card.y + 15.0);
            panel(scene, card, if ship.flash_ticks() > 0 { palette::ALARM } else { palette::EDGE });
            scene.text("HULL", (left, y), 11.0, palette::MUTED).bold();
            scene.text(ship.hull(), (right, y), 14.0, palette::TEXT).bold().right_aligned();
            bar(
                scene,
                Rect::new(left, y + 13.0, right - left, 8.0),
                share,
                palette::of_hull(share),
            );
        } else if ship.deaths() > 0 {
            let size = Point::new(self.area.width.min(290.0), 92.0);
            let card = Rect::around(
                (self.area.centre().x, (self.area.height * 0.42).max(size.y / 2.0)),
                size,
            );
            let (x, ticks) = (card.centre().x, u16::from(ship.wreck_ticks()));
            panel(scene, card, palette::EDGE);
            let cause = nemesis.map_or("ship lost".to_owned(), |name| format!("{name} {verb} you"));
            scene
                .text(cause, (x, card.y + 22.0), 14.0, palette::ALARM)
                .centred()
                .max_width(size.x - 20.0);
            let wait = format!("back in {} s", ticks.div_ceil(sight.rate.max(1)).max(1));
            scene.text(wait, (x, card.y + 50.0), 24.0, palette::TEXT).bold().centred();
            let waited = 1.0 - f32::from(ticks) / f32::from(WRECK_TICKS);
            bar(
                scene,
                Rect::around((x, card.y + 76.0), (size.x - 50.0, 4.0)),
                waited,
                palette::GOLD,
            );
        }
    }
}

pub fn panel(scene: &mut Scene, rect: Rect, edge: Colour) {
    scene.reserve(rect);
    scene.rounded_rect(rect, 8.0, palette::PANEL);
    scene.outline(rect, 8.0, 1.0, edge);
}

pub fn bar(scene: &mut Scene, rect: Rect, share: f32, colour: Colour) {
    scene.rounded_rect(rect.inset(-1.0), rect.height, palette::INK.faded(0.75));
    let width = rect.width * share.clamp(0.0, 1.0);
    scene.rounded_rect(Rect { width, ..rect }, rect.height, colour);
}

pub fn name<G: ShipGame>(sight: &Sight<G>, seat: Seat) -> String {
    let player = sight.players.iter().find(|player| player.seat == seat);
    player.map_or_else(|| format!("seat {}", seat.0), |player| player.name.to_string())
}
