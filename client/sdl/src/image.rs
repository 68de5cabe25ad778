//! A scene as pixels, with no window.

use std::fmt;

use tickwire_ui::{Colour, Scene};

use crate::{Error, painter::Painter, raster};

/// A scene as a window would show it: for tests, and for looking at a view.
///
/// ```
/// use tickwire_sdl::Image;
/// use tickwire_ui::{Colour, Scene};
///
/// let mut scene = Scene::new((40, 30));
/// scene.circle((20, 15), 10.0, Colour::WHITE);
/// let image = Image::render(&scene, 2.0)?;
/// assert_eq!((image.width(), image.pixel(40, 30)), (80, Some(Colour::WHITE)));
/// # Ok::<(), tickwire_sdl::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    width: u32,
    height: u32,
    pixels: Vec<[u8; 4]>,
}

impl Image {
    /// The most pixels on a side: twice the width of an 8K display.
    pub const MAX_SIDE: u32 = 16_384;

    /// Draws `scene` at `density` pixels to a logical one. It needs no display, and any thread
    /// may call it.
    pub fn render(scene: &Scene, density: f32) -> Result<Self, Error> {
        let size = scene.size() * density;
        let [width, height] = [size.x, size.y].map(|side| side.round() as u32);
        if ![width, height].iter().all(|side| (1..=Self::MAX_SIDE).contains(side)) {
            return Err(Error::ImageSize(size.x, size.y));
        }
        let mut pixels = Vec::new();
        let mut painter = Painter::new();
        let mesh = painter.mesh(scene, density);
        raster::draw(&mesh, painter.atlas.pixels(), &mut pixels, (width, height));
        Ok(Self { width, height, pixels })
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The pixel `x` from the left and `y` from the top, if the image reaches that far.
    pub fn pixel(&self, x: u32, y: u32) -> Option<Colour> {
        (x < self.width && y < self.height).then(|| {
            let [r, g, b, _] = self.pixels[(y * self.width + x) as usize];
            Colour::rgb(r, g, b)
        })
    }

    /// The image as the bytes of a `.ppm` file, which most image tools open.
    pub fn to_ppm(&self) -> Vec<u8> {
        let mut bytes = format!("P6\n{} {}\n255\n", self.width, self.height).into_bytes();
        bytes.extend(self.pixels.iter().flat_map(|&[r, g, b, _]| [r, g, b]));
        bytes
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Image({} by {})", self.width, self.height)
    }
}
