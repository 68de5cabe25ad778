//! Images, fonts and sound files, which the page fetches and decodes.

use tickwire_ui::{Media, MediaKind, Samples};
use wasm_bindgen::prelude::wasm_bindgen;

/// A file that the game has loaded.
#[wasm_bindgen]
pub struct File(&'static Media);

#[wasm_bindgen]
impl File {
    /// The one with this id, if there are that many.
    pub fn get(id: usize) -> Option<Self> {
        Media::since(id).first().copied().map(Self)
    }

    pub fn name(&self) -> String {
        self.0.name().to_owned()
    }

    pub fn kind(&self) -> String {
        match self.0.kind {
            MediaKind::Image => "image",
            MediaKind::Font => "font",
            MediaKind::Sound => "sound",
        }
        .to_owned()
    }

    /// Where it is served, unless the game holds its `bytes`.
    pub fn url(&self) -> Option<String> {
        self.0.file().err()
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.0.file().unwrap_or_default().to_vec()
    }

    #[wasm_bindgen(js_name = supplySamples)]
    pub fn supply_samples(&self, rate_hz: u32, left: &[f32], right: &[f32]) {
        let level = |sample: &f32| (sample * 32_767.0) as i16;
        let frames = left.iter().zip(right).map(|(left, right)| [level(left), level(right)]);
        self.0.samples.get_or_init(|| Samples { rate_hz, frames: frames.collect() });
    }
}
