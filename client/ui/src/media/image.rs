//! Pictures and sprite sheets.

use tickwire_sim::Invalid;

use super::{Asset, Media, MediaKind};
use crate::{Point, Rect};

/// A picture, or a part of one, for [`Scene::image`](crate::Scene::image). It is a small handle.
/// The default one is empty, and draws nothing.
///
/// ```
/// # use tickwire_ui::{Asset, Colour, Image, Rect, Scene};
/// # fn draw(scene: &mut Scene, file: Asset, tick: u32) -> Result<(), tickwire_sim::Invalid> {
/// let sheet = Image::load(file)?.nearest();
/// let frame = sheet.cell((32, 48), tick / 4 % 6).flipped(true);
/// scene.image(frame, Rect::around((100, 80), frame.size() * 2.0), Colour::WHITE);
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
#[non_exhaustive]
#[doc(alias = "Sprite", alias = "Texture")]
pub struct Image {
    /// The part of the file's picture that it shows, in pixels.
    pub part: Rect,
    /// Whether left and right are swapped.
    pub is_flipped: bool,
    /// Whether pixels stay hard squares when it is scaled.
    pub is_nearest: bool,
    #[doc(hidden)]
    pub media: Option<&'static Media>,
}

impl Image {
    /// The most pixels on a side.
    pub const MAX_SIDE: u32 = 8192;

    /// Decodes a PNG. Loading the same file again is cheap, since it is kept until the program ends.
    pub fn load(asset: Asset) -> Result<Self, Invalid> {
        let media = Media::load(asset, MediaKind::Image)?;
        let part = Rect::new(0.0, 0.0, media.size.0 as f32, media.size.1 as f32);
        Ok(Self { part, media: Some(media), ..Self::default() })
    }

    /// Its width and height in pixels.
    pub fn size(self) -> Point {
        self.part.size()
    }

    /// The part of it that `rect` covers, in pixels from its top left corner.
    pub fn crop(self, rect: Rect) -> Self {
        let Rect { x, y, width, height } = self.part;
        let (left, top) = (rect.x.max(0.0), rect.y.max(0.0));
        let (right, bottom) =
            (rect.right().min(width).max(left), rect.bottom().min(height).max(top));
        Self { part: Rect::new(x + left, y + top, right - left, bottom - top), ..self }
    }

    /// Cell `index` of a sheet whose cells have `size`, counted row by row. Past the last it is empty.
    pub fn cell(self, size: impl Into<Point>, index: u32) -> Self {
        let Point { x: width, y: height } = size.into();
        let columns = ((self.part.width / width) as u32).max(1);
        let (column, row) = ((index % columns) as f32, (index / columns) as f32);
        self.crop(Rect::new(column * width, row * height, width, height))
    }

    /// The same, facing the other way if `is_flipped`.
    pub fn flipped(self, is_flipped: bool) -> Self {
        Self { is_flipped: self.is_flipped != is_flipped, ..self }
    }

    /// The same as pixel art. Otherwise it is scaled smoothly.
    pub fn nearest(self) -> Self {
        Self { is_nearest: true, ..self }
    }
}
