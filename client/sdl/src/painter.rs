//! Turns a scene into a mesh.

use cosmic_text::CacheKey;
use tickwire_ui::{Align, Colour, Image, Item, Point, Rect, Scene, Shape, Text, Transform};

use crate::{
    atlas::{self, Atlas, Bitmap, Sprite, SpriteKey},
    fonts::{Fonts, SHAPED_SIZE},
    lines,
    mesh::{Fill, Mesh},
    shapes::{self, Rounded},
};

/// Larger text is stretched from this size, so that a few glyphs cannot fill the atlas.
const MAX_GLYPH_PX: f32 = 192.0;
/// Past this an `f32` no longer tells pixels apart, so what reaches further is left out.
const MAX_REACH_PX: f32 = 16_000_000.0;
/// Points that are closer than this give an edge no direction.
const MIN_EDGE_PX: f32 = 0.02;
/// In texels. It makes up for rounding.
const MIN_MARGIN: f32 = 1.0 / 1024.0;

pub struct Painter {
    pub atlas: Atlas,
    fonts: Fonts,
    mesh: Mesh,
    size_px: Point,
}

impl Painter {
    pub fn new() -> Self {
        Self {
            atlas: Atlas::new(),
            fonts: Fonts::new(),
            mesh: Mesh::default(),
            size_px: Point::ZERO,
        }
    }

    /// The scene's triangles, at `density` pixels to a logical one.
    pub fn mesh(&mut self, scene: &Scene, density: f32) -> Mesh {
        let mesh = self.attempt(scene, density);
        if !self.atlas.is_full() {
            return mesh;
        }
        self.atlas.clear();
        self.attempt(scene, density)
    }

    fn attempt(&mut self, scene: &Scene, density: f32) -> Mesh {
        self.size_px = scene.size() * density;
        let mut items = scene.items();
        if let Some(last) = items.iter().rposition(|item| hides_all(item, scene.bounds())) {
            let Colour { r, g, b, .. } = items[last].colour;
            (self.mesh.background, items) = ([r, g, b], &items[last + 1..]);
        }
        for item in items {
            let to_pixels = Transform::IDENTITY.scaled(density).nest(item.transform);
            if to_pixels.scale().is_normal() {
                self.item(item, to_pixels);
            }
        }
        std::mem::take(&mut self.mesh)
    }

    fn item(&mut self, &Item { ref shape, colour, .. }: &Item, to_pixels: Transform) {
        let scale = to_pixels.scale();
        let shows = |rect: Rect| {
            self.shows(&[to_pixels.apply(rect.centre())], rect.size().length() / 2.0 * scale)
        };
        match *shape {
            Shape::Fill { rect, radius } if shows(rect) => {
                Rounded::new(rect, radius, to_pixels).fill(
                    self.mesh.batch(Fill::Plain),
                    colour,
                    colour,
                );
            }
            Shape::Gradient { rect, bottom } if shows(rect) => {
                Rounded::new(rect, 0.0, to_pixels).fill(
                    self.mesh.batch(Fill::Plain),
                    colour,
                    bottom,
                );
            }
            Shape::Outline { rect, radius, width } if shows(rect) && width > 0.0 => {
                let rounded = Rounded::new(rect, radius, to_pixels);
                rounded.outline(self.mesh.batch(Fill::Plain), width * scale, colour);
            }
            Shape::Glow { centre, radius } if radius > 0.0 => {
                if let Some(glow) = self.atlas.sprite(SpriteKey::Glow, || Some(Bitmap::glow())) {
                    let stretch = 2.0 * radius / glow.texels.width;
                    self.sprite(glow, to_pixels.moved(centre).scaled(stretch), colour);
                }
            }
            Shape::Polygon(ref corners) => {
                let corners = path(corners, to_pixels);
                if self.shows(&corners, 0.0) {
                    shapes::polygon(self.mesh.batch(Fill::Plain), &corners, colour);
                }
            }
            Shape::Line { ref points, width } if width > 0.0 => {
                let points = path(points, to_pixels);
                if self.shows(&points, width * scale / 2.0) {
                    lines::line(self.mesh.batch(Fill::Plain), &points, width * scale, colour);
                }
            }
            Shape::Dots { ref centres, side } if side > 0.0 => {
                self.dots(centres, (side * scale).round().max(1.0), to_pixels, colour)
            }
            Shape::Text(ref text) if colour.a > 0 => self.text(text, to_pixels, colour),
            Shape::Image { image, rect } if colour.a > 0 => {
                self.image(image, rect, to_pixels, colour)
            }
            _ => {}
        }
    }

    /// Whole pixels need no fading edge, so each dot is only two triangles.
    fn dots(&mut self, centres: &[Point], side_px: f32, to_pixels: Transform, colour: Colour) {
        for at in centres.iter().map(|&centre| to_pixels.apply(centre)) {
            if self.shows(&[at], side_px) {
                let [x, y] = [at.x, at.y].map(|middle| (middle - side_px / 2.0).round());
                let corners = corners_of(Rect::new(x, y, side_px, side_px));
                self.mesh.batch(Fill::Plain).textured_quad(corners, colour, [Point::ZERO; 4]);
            }
        }
    }

    fn image(&mut self, image: Image, rect: Rect, to_pixels: Transform, tint: Colour) {
        let corners = corners_of(rect).map(|corner| to_pixels.apply(corner));
        let Image { part, is_flipped, is_nearest, .. } = image;
        let has_area = [rect, part].iter().all(|it| it.width > 0.0 && it.height > 0.0);
        let Some(media) = image.media.filter(|_| has_area && self.shows(&corners, 0.0)) else {
            return;
        };
        // The outermost pixels must not reach into the next cell of a sheet.
        let is_unscaled = (rect.width * to_pixels.scale() - part.width).abs() < 0.5;
        let margin = if is_nearest || is_unscaled { MIN_MARGIN } else { 0.5 };
        let mut places = corners_of(part.inset(margin))
            .map(|at| Point::new(at.x / media.size.0 as f32, at.y / media.size.1 as f32));
        if is_flipped {
            places = [1, 0, 3, 2].map(|corner| places[corner]);
        }
        self.mesh.batch(Fill::Image { media, is_nearest }).textured_quad(corners, tint, places);
    }

    /// Whether what lies within `reach` of these points is sound and may be in sight.
    fn shows(&self, points: &[Point], reach: f32) -> bool {
        let sound = |point: &Point| point.x.abs() + point.y.abs() + reach < MAX_REACH_PX;
        let reach = reach + 1.0;
        points.iter().all(sound)
            && points.iter().any(|point| point.x > -reach)
            && points.iter().any(|point| point.y > -reach)
            && points.iter().any(|point| point.x < self.size_px.x + reach)
            && points.iter().any(|point| point.y < self.size_px.y + reach)
    }

    fn text(&mut self, text: &Text, to_pixels: Transform, colour: Colour) {
        let size_px = text.size * to_pixels.scale();
        if !(1.0..MAX_REACH_PX).contains(&size_px) {
            return;
        }
        let run = self.fonts.run(text);
        let share = match text.align {
            Align::Left => 0.0,
            Align::Centre => 0.5,
            Align::Right => 1.0,
        };
        let start = text.at
            + Point::new(-share * run.width / SHAPED_SIZE, run.cap_height / 2.0) * text.size;
        let (mut start, angle) = (to_pixels.apply(start), to_pixels.angle());
        if !self.shows(&[start], size_px * (run.width / SHAPED_SIZE + 1.0)) {
            return;
        }
        // Upright glyphs sit on whole pixels, which keeps them sharp. Their bitmaps come in four
        // shifts, which take up the fraction.
        let mut shift = 0.0;
        if angle == 0.0 {
            shift = start.x - start.x.floor();
            start = Point::new(start.x.floor(), start.y.round());
        }
        let drawn_px = size_px.min(MAX_GLYPH_PX);
        let placed = Transform::at(start).rotated(angle).scaled(size_px / drawn_px);
        for glyph in &run.glyphs {
            let physical = glyph.physical((shift, 0.0), drawn_px / SHAPED_SIZE);
            // Half pixels keep a camera's zoom from making new bitmaps in every frame.
            let font_size_bits = ((drawn_px * 2.0).round() / 2.0).to_bits();
            let key = CacheKey { font_size_bits, ..physical.cache_key };
            let placed = placed.moved((physical.x, physical.y));
            if self.shows(&[placed.apply(Point::ZERO)], 4.0 * size_px)
                && let Some(sprite) = self
                    .atlas
                    .sprite(SpriteKey::Glyph(run.face, key), || self.fonts.bitmap(run.face, key))
            {
                self.sprite(sprite, placed, colour);
            }
        }
    }

    fn sprite(&mut self, sprite: Sprite, placed: Transform, colour: Colour) {
        let colour = if sprite.coloured { Colour { a: colour.a, ..Colour::WHITE } } else { colour };
        let Rect { x, y, width, height } = sprite.texels;
        let (right, bottom) = (width + 0.5, height + 0.5);
        let texels = [(-0.5, -0.5), (right, -0.5), (right, bottom), (-0.5, bottom)];
        let corners = texels.map(|texel| placed.apply(sprite.offset + texel));
        if !self.shows(&corners, 0.0) {
            return;
        }
        let places = texels.map(|texel| (Point::new(x, y) + texel) / atlas::SIDE as f32);
        self.mesh.batch(Fill::Atlas).textured_quad(corners, colour, places);
    }
}

/// Whether it is an opaque, upright rectangle over the whole window, as most backdrops are.
fn hides_all(item: &Item, window: Rect) -> bool {
    let Shape::Fill { rect, radius: 0.0 } = item.shape else { return false };
    let from = item.transform.apply((rect.x, rect.y));
    let to = item.transform.apply((rect.right(), rect.bottom()));
    let covers = from.x <= 0.0 && from.y <= 0.0 && to.x >= window.width && to.y >= window.height;
    covers && item.colour.a == 255 && item.transform.angle() == 0.0
}

/// Clockwise from the top left.
fn corners_of(rect: Rect) -> [Point; 4] {
    let (right, bottom) = (rect.right(), rect.bottom());
    [(rect.x, rect.y), (right, rect.y), (right, bottom), (rect.x, bottom)].map(Point::from)
}

fn path(points: &[Point], to_pixels: Transform) -> Vec<Point> {
    let mut path: Vec<_> = points.iter().map(|&point| to_pixels.apply(point)).collect();
    path.dedup_by(|next, kept| (*next - *kept).length() < MIN_EDGE_PX);
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_glyph_goes_missing_when_the_atlas_fills_up() {
        let (mut painter, mut area) = (Painter::new(), 0.0);
        for size in 100..190 {
            let mut scene = Scene::new((2000, 400));
            scene.text("ABCDEFGH", (0, 200), size as f32, Colour::WHITE);
            let mesh = painter.mesh(&scene, 1.0);
            assert_eq!(mesh.batches[0].triangles.len(), 16, "at size {size}");
            for quad in mesh.batches[0].vertices.chunks(4) {
                let diagonal = quad[2].position - quad[0].position;
                area += diagonal.x() * diagonal.y();
            }
        }
        assert!(area > atlas::SIDE.pow(2) as f32, "it all fitted at once");
    }
}
