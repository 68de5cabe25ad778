//! Typefaces.

use tickwire_sim::Invalid;

use super::{Asset, Media, MediaKind};

/// A typeface, for [`Text::font`](crate::Text::font). It is a small handle. The default one is the
/// host's, which also stands in for characters that a font lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Font {
    #[doc(hidden)]
    pub media: Option<&'static Media>,
}

impl Font {
    /// Reads a TrueType or OpenType file, which is kept until the program ends.
    pub fn load(asset: Asset) -> Result<Self, Invalid> {
        Ok(Self { media: Some(Media::load(asset, MediaKind::Font)?) })
    }
}
