//! Paints a run of pixels in one row.

/// Pixels are mixed as one number, with 16 bits for each channel. This has the low 8 of each.
const LANES: u64 = 0x00ff_00ff_00ff_00ff;
const HALVES: u64 = 0x0080_0080_0080_0080;

/// A value at the first pixel, and how it changes from each to the next.
#[derive(Clone, Copy)]
pub struct Ramp {
    pub first: f32,
    pub step: f32,
}

impl Ramp {
    fn next(&mut self) -> f32 {
        let value = self.first;
        self.first += self.step;
        value
    }

    fn next_byte(&mut self) -> u8 {
        (self.next() + 0.5) as u8
    }
}

/// One translucent colour. Panels are large, so it takes four pixels at a time, which the compiler
/// turns into vector instructions.
pub fn veil(pixels: &mut [[u8; 4]], colour: [u8; 4]) {
    let ([r, g, b, alpha], (fours, rest)) = (colour.map(u16::from), pixels.as_chunks_mut::<4>());
    let added = [[r, g, b, 255].map(|channel| channel * alpha + 128); 4];
    for four in fours {
        for (channel, added) in four.as_flattened_mut().iter_mut().zip(added.as_flattened()) {
            let sum = u16::from(*channel).wrapping_mul(255 - alpha).wrapping_add(*added);
            *channel = (sum.wrapping_add(sum >> 8) >> 8) as u8;
        }
    }
    rest.iter_mut().for_each(|pixel| blend(pixel, colour));
}

/// One colour, whose alpha changes.
pub fn fade(pixels: &mut [[u8; 4]], [r, g, b, _]: [u8; 4], mut alpha: Ramp) {
    // An upright gradient is the same all along a row.
    if pixels.len() > 8 && (alpha.step * pixels.len() as f32).abs() < 0.1 {
        return veil(pixels, [r, g, b, alpha.next_byte()]);
    }
    let colour = spread([r, g, b, 255]);
    for pixel in pixels {
        *pixel = gather(mix(spread(*pixel), colour, alpha.next_byte()));
    }
}

pub fn gradient(pixels: &mut [[u8; 4]], mut channels: [Ramp; 4]) {
    for pixel in pixels {
        blend(pixel, channels.each_mut().map(Ramp::next_byte));
    }
}

/// A picture to take colours from.
#[derive(Clone, Copy)]
pub struct Texels<'a> {
    pub pixels: &'a [[u8; 4]],
    pub width: usize,
    pub height: usize,
    pub is_nearest: bool,
}

/// A stretch of a picture, multiplied by one colour.
pub fn sprite(pixels: &mut [[u8; 4]], colour: [u8; 4], place: [Ramp; 2], texels: Texels) {
    // In 65,536ths of a texel, from the middle of the first.
    let fixed = |value: f32| (value * 65_536.0) as i32;
    let [mut u, mut v] = place.map(|ramp| fixed(ramp.first - 0.5).saturating_add(128));
    let [across, down] = place.map(|ramp| fixed(ramp.step));
    let scale = |texel: u8, by: u8| ((u16::from(texel) * u16::from(by) + 127) / 255) as u8;
    for pixel in pixels {
        match sample(texels, u, v) {
            [.., 0] => {}
            [255, 255, 255, alpha] => {
                blend(pixel, [colour[0], colour[1], colour[2], scale(alpha, colour[3])]);
            }
            texel if colour == [255; 4] => blend(pixel, texel),
            texel => blend(pixel, std::array::from_fn(|i| scale(texel[i], colour[i]))),
        }
        (u, v) = (u.wrapping_add(across), v.wrapping_add(down));
    }
}

/// Takes the texel at a place, or blends the four around it, as a graphics card does.
fn sample(texels: Texels, u: i32, v: i32) -> [u8; 4] {
    let Texels { pixels, width, height, is_nearest } = texels;
    let split = |at: i32, side: usize| {
        // That takes back the rounding of the fraction, too.
        let at = if is_nearest { at.saturating_add(0x8000 - 128) & !0xffff } else { at }.max(0);
        let first = ((at >> 16) as usize).min(side - 1);
        (first, (first + 1).min(side - 1), (at >> 8) as u8)
    };
    let ((left, right, across), (top, bottom, down)) = (split(u, width), split(v, height));
    // Upright text lies on whole pixels.
    if across == 0 && down == 0 {
        return pixels[top * width + left];
    }
    let texel = |row: usize, column: usize| spread(pixels[row * width + column]);
    let pair = |row: usize| mix(texel(row, left), texel(row, right), across);
    gather(mix(pair(top), pair(bottom), down))
}

fn blend(pixel: &mut [u8; 4], [r, g, b, alpha]: [u8; 4]) {
    *pixel = gather(mix(spread(*pixel), spread([r, g, b, 255]), alpha));
}

fn spread(pixel: [u8; 4]) -> u64 {
    let bits = u64::from(u32::from_le_bytes(pixel));
    (bits | bits << 24) & LANES
}

fn gather(lanes: u64) -> [u8; 4] {
    ((lanes | lanes >> 24) as u32).to_le_bytes()
}

/// `amount` 255ths of the way in each lane, to the nearest.
fn mix(from: u64, to: u64, amount: u8) -> u64 {
    let sum = from * u64::from(255 - amount) + to * u64::from(amount) + HALVES;
    (sum + (sum >> 8 & LANES)) >> 8 & LANES
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_of_blending_round_to_the_nearest() {
        for (under, alpha) in (0..=255).flat_map(|under| (0..=255).map(move |it| (under, it))) {
            let (mut pixels, colour) = ([[under, 255 - under, 9, 255]; 5], [255, 77, 0, alpha]);
            let exact = |i: usize| {
                let (from, to) = (f64::from(pixels[0][i]), f64::from(colour[i]));
                (from + (to - from) * f64::from(alpha) / 255.0).round() as u8
            };
            let expected = [exact(0), exact(1), exact(2), 255];
            veil(&mut pixels, colour);
            assert_eq!(pixels, [expected; 5], "{alpha} over {under}");
        }
    }
}
