//! One texture that holds every glyph in use.

use std::{collections::HashMap, ops::Range};

use cosmic_text::CacheKey;
use etagere::{BucketedAtlasAllocator, size2};
use tickwire_ui::{Point, Rect};

use crate::fonts::Face;

/// Every graphics card supports a texture of this size. It holds some thousands of glyphs.
pub const SIDE: usize = 2048;
const GLOW_SIDE: usize = 128;
/// White, so that blending with a glyph's edge does not darken it.
const CLEAR: [u8; 4] = [255, 255, 255, 0];
/// Blank glyphs take no room, so they need a bound of their own.
const MAX_SPRITES: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SpriteKey {
    Glyph(Face, CacheKey),
    Glow,
}

/// A small picture to go in the atlas.
pub struct Bitmap {
    /// From its anchor to its top left corner.
    pub offset: Point,
    pub width: usize,
    pub pixels: Vec<[u8; 4]>,
    /// Whether it has colours of its own, as an emoji has.
    pub coloured: bool,
}

impl Bitmap {
    pub fn glow() -> Self {
        let radius = GLOW_SIDE as f32 / 2.0;
        let pixel = |index: usize| {
            let at = Point::new((index % GLOW_SIDE) as f32, (index / GLOW_SIDE) as f32);
            let nearness = (1.0 - (at - [radius - 0.5; 2]).length() / radius).max(0.0);
            [255, 255, 255, (nearness * nearness * 255.0).round() as u8]
        };
        let pixels = (0..GLOW_SIDE * GLOW_SIDE).map(pixel).collect();
        Self { offset: [-radius; 2].into(), width: GLOW_SIDE, pixels, coloured: false }
    }
}

/// A bitmap's place in the atlas.
#[derive(Clone, Copy)]
pub struct Sprite {
    pub offset: Point,
    pub texels: Rect,
    pub coloured: bool,
}

pub struct Atlas {
    pixels: Vec<[u8; 4]>,
    allocator: BucketedAtlasAllocator,
    sprites: HashMap<SpriteKey, Option<Sprite>>,
    changed_rows: Option<Range<usize>>,
    full: bool,
}

impl Atlas {
    pub fn new() -> Self {
        Self {
            pixels: vec![[0; 4]; SIDE * SIDE],
            allocator: BucketedAtlasAllocator::new(size2(SIDE as i32, SIDE as i32)),
            sprites: HashMap::new(),
            changed_rows: None,
            full: false,
        }
    }

    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// Finds a sprite, or has `make` draw it. `None` is a blank one, or one with no room left.
    pub fn sprite(
        &mut self,
        key: SpriteKey,
        make: impl FnOnce() -> Option<Bitmap>,
    ) -> Option<Sprite> {
        if let Some(&known) = self.sprites.get(&key) {
            return known;
        }
        self.full |= self.sprites.len() >= MAX_SPRITES;
        if self.full {
            return None;
        }
        let sprite = make().and_then(|bitmap| self.insert(&bitmap));
        self.sprites.insert(key, sprite);
        sprite
    }

    /// Whether a sprite has failed to fit.
    pub fn is_full(&self) -> bool {
        self.full
    }

    pub fn clear(&mut self) {
        self.allocator.clear();
        self.sprites.clear();
        self.full = false;
    }

    /// The rows that have changed since the last call.
    pub fn take_changed_rows(&mut self) -> Option<Range<usize>> {
        self.changed_rows.take()
    }

    fn insert(&mut self, bitmap: &Bitmap) -> Option<Sprite> {
        let (width, height) = (bitmap.width, bitmap.pixels.len().checked_div(bitmap.width)?);
        // A clear border keeps the neighbours out when the sprite is turned or stretched.
        let place = self.allocator.allocate(size2(width as i32 + 2, height as i32 + 2));
        self.full |= place.is_none();
        let corner = place?.rectangle.min;
        let (left, top) = (corner.x as usize, corner.y as usize);
        let rows = top..top + height + 2;
        for row in rows.clone() {
            self.pixels[row * SIDE + left..][..width + 2].fill(CLEAR);
        }
        for (row, pixels) in (top + 1..).zip(bitmap.pixels.chunks_exact(width)) {
            self.pixels[row * SIDE + left + 1..][..width].copy_from_slice(pixels);
        }
        let changed = self.changed_rows.take().unwrap_or(rows.clone());
        self.changed_rows = Some(changed.start.min(rows.start)..changed.end.max(rows.end));

        let texels = Rect::new(left as f32 + 1.0, top as f32 + 1.0, width as f32, height as f32);
        Some(Sprite { offset: bitmap.offset, texels, coloured: bitmap.coloured })
    }
}
