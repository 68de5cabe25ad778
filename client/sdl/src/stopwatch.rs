//! The software renderer's work for a window, timed.

use std::time::{Duration, Instant};

use tickwire_ui::Scene;

use crate::{painter::Painter, raster};

/// For benchmarks. It keeps its glyphs from frame to frame, as a window does.
pub struct Stopwatch {
    painter: Painter,
    pixels: Vec<[u8; 4]>,
}

impl Default for Stopwatch {
    fn default() -> Self {
        Self { painter: Painter::new(), pixels: Vec::new() }
    }
}

impl Stopwatch {
    /// How long it takes to turn `scene` into triangles, and those into pixels.
    pub fn time(&mut self, scene: &Scene) -> [Duration; 2] {
        let (width, height) = (scene.size().x as u32, scene.size().y as u32);
        let started = Instant::now();
        let mesh = self.painter.mesh(scene, 1.0);
        let meshed = Instant::now();
        raster::draw(&mesh, self.painter.atlas.pixels(), &mut self.pixels, (width, height));
        std::hint::black_box(&self.pixels);
        [meshed - started, meshed.elapsed()]
    }
}
