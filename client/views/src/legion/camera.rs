//! Which part of the map is on screen.

use tickwire_ui::{Point, Rect, Transform};

/// In pixels to the cell. A soldier is about half a cell wide.
const MAX_SCALE: f32 = 128.0;
/// A zoom closes about two thirds of the way to its mark in this time.
const LAG_S: f32 = 0.07;

pub struct Camera {
    /// The map, in cells.
    world: Rect,
    /// The part of the window that the camera is centred on.
    area: Rect,
    centre: Point,
    scale: f32,
    wanted_scale: f32,
    /// The place in the window that stands still during a zoom.
    anchor: Point,
}

impl Camera {
    /// One that shows all of `world`.
    pub fn new(world: Rect, area: Rect) -> Self {
        let (centre, anchor) = (world.centre(), area.centre());
        Self { world, area, centre, scale: 0.0, wanted_scale: 0.0, anchor }.limited()
    }

    /// Moves on by a frame.
    pub fn advance(&mut self, area: Rect, elapsed_s: f32) {
        let is_whole = self.shows_all();
        if std::mem::replace(&mut self.area, area) != area && is_whole {
            *self = Self::new(self.world, area);
        }
        let closing = 1.0 - (-elapsed_s / LAG_S).exp();
        self.rescale(self.scale * (self.wanted_scale / self.scale).powf(closing));
    }

    pub fn shows_all(&self) -> bool {
        self.wanted_scale <= self.min_scale()
    }

    /// Pixels to the cell.
    pub fn scale(&self) -> f32 {
        self.scale
    }

    pub fn to_screen(&self) -> Transform {
        Transform::at(self.area.centre()).scaled(self.scale).moved(-self.centre)
    }

    /// The part of the map that is under a part of the window.
    pub fn under(&self, rect: Rect) -> Rect {
        Rect::around(self.to_screen().undo(rect.centre()), rect.size() / self.scale)
    }

    /// The part of the map that no bar covers.
    pub fn seen(&self) -> Rect {
        self.under(self.area)
    }

    pub fn look_at(&mut self, place: Point) {
        self.centre = place;
        self.limit();
    }

    /// Cuts to `place`, with at least `span` cells in sight each way.
    pub fn frame(&mut self, place: Point, span: f32, window: Rect) {
        self.scale = self.area.width.min(self.area.height) / span;
        self.wanted_scale = self.scale;
        // The map fills the picture where it can. Only its foot may rise, clear of the panels.
        let Point { x: width, y: height } = self.world.size() - self.area.size() / self.scale;
        let range = Rect::around(self.world.centre(), (width.max(0.0), height.max(0.0)));
        let mut centre = super::nearest(Rect { height: self.world.height, ..range }, place);
        // It runs on behind the ranking too, unless that would push `place` far from the middle.
        let filling_x = range.right() - (window.right() - self.area.right()) / self.scale;
        let least_x = range.x.max(place.x - self.area.width / self.scale / 4.0);
        centre.x = centre.x.min(filling_x.max(least_x));
        self.look_at(centre);
    }

    pub fn pan(&mut self, by_px: Point) {
        self.look_at(self.centre + by_px / self.scale);
    }

    /// Zooms smoothly, about `anchor` or else the middle.
    pub fn zoom(&mut self, factor: f32, anchor: Option<Point>) {
        self.anchor = anchor.unwrap_or(self.area.centre());
        self.wanted_scale *= factor;
        self.limit();
    }

    /// Zooms at once, so that the ground stays under two fingers.
    pub fn pinch(&mut self, factor: f32, anchor: Point) {
        self.zoom(factor, Some(anchor));
        self.rescale(self.wanted_scale);
    }

    fn rescale(&mut self, scale: f32) {
        let offset_px = self.anchor - self.area.centre();
        self.centre += offset_px * (1.0 / self.scale - 1.0 / scale);
        self.scale = scale;
        self.limit();
    }

    fn min_scale(&self) -> f32 {
        let Self { area, world, .. } = self;
        (area.width / world.width).min(area.height / world.height).clamp(0.01, MAX_SCALE)
    }

    fn limited(mut self) -> Self {
        self.limit();
        self
    }

    fn limit(&mut self) {
        let least = self.min_scale();
        self.scale = self.scale.clamp(least, MAX_SCALE);
        self.wanted_scale = self.wanted_scale.clamp(least, MAX_SCALE);
        // The whole map is centred. From nearer, any corner can be brought out from under the panels.
        let freedom = (1.2 * (1.0 - least / self.scale)).min(1.0);
        let range = Rect::around(self.world.centre(), self.world.size() * freedom);
        self.centre = super::nearest(range, self.centre);
    }
}
