//! Colours.

/// An sRGB colour whose alpha is not premultiplied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Colour {
    /// Red.
    pub r: u8,
    /// Green.
    pub g: u8,
    /// Blue.
    pub b: u8,
    /// From 0, invisible, to 255, opaque.
    pub a: u8,
}

impl Colour {
    /// Opaque black.
    pub const BLACK: Self = Self::hex(0x000000);
    /// Opaque white.
    pub const WHITE: Self = Self::hex(0xffffff);

    /// An opaque colour from its channels.
    pub const fn rgb(r: u8, g: u8, b: u8) -> Self {
        Self { r, g, b, a: u8::MAX }
    }

    /// An opaque colour written as `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, r, g, b] = rgb.to_be_bytes();
        Self::rgb(r, g, b)
    }

    /// An opaque colour from any hue, and a saturation and a lightness from 0 to 1.
    pub fn hsl(hue_degrees: f32, saturation: f32, lightness: f32) -> Self {
        let chroma = saturation * (1.0 - (2.0 * lightness - 1.0).abs());
        let channel = |peak_degrees: f32| {
            let away = ((hue_degrees - peak_degrees + 180.0).rem_euclid(360.0) - 180.0).abs();
            let share = (2.0 - away / 60.0).clamp(0.0, 1.0);
            ((lightness + chroma * (share - 0.5)) * 255.0).round() as u8
        };
        Self::rgb(channel(0.0), channel(120.0), channel(240.0))
    }

    /// This colour with its alpha multiplied by `opacity`, from 0 to 1.
    #[must_use]
    pub const fn faded(self, opacity: f32) -> Self {
        Self { a: (self.a as f32 * opacity.clamp(0.0, 1.0) + 0.5) as u8, ..self }
    }

    /// The colour `amount` of the way, from 0 to 1, from this one to `other`.
    #[must_use]
    pub fn mix(self, other: Self, amount: f32) -> Self {
        let amount = amount.clamp(0.0, 1.0);
        let mix = |from: u8, to: u8| {
            (f32::from(from) + (f32::from(to) - f32::from(from)) * amount).round() as u8
        };
        let Self { r, g, b, a } = other;
        Self { r: mix(self.r, r), g: mix(self.g, g), b: mix(self.b, b), a: mix(self.a, a) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hues_match_css() {
        assert_eq!(Colour::hsl(0.0, 1.0, 0.5), Colour::hex(0xff0000));
        assert_eq!(Colour::hsl(420.0, 1.0, 0.5), Colour::hex(0xffff00));
        assert_eq!(Colour::hsl(-150.0, 0.5, 0.4), Colour::hex(0x336699));
    }

    #[test]
    fn fades_multiply_and_mixes_stop_at_their_ends() {
        assert_eq!(Colour::WHITE.faded(0.5).faded(0.5).a, 64);
        assert_eq!(Colour::BLACK.mix(Colour::WHITE, 0.2), Colour::hex(0x333333));
        assert_eq!(Colour::BLACK.mix(Colour::hex(0x102030), 7.0), Colour::hex(0x102030));
    }
}
