//! Shapes text: in DejaVu Sans, which is built in, and in the system's fonts for what that lacks.

use std::{
    collections::HashMap,
    rc::Rc,
    sync::Arc,
    thread::{self, JoinHandle},
};

use cosmic_text::{
    Attrs, Buffer, CacheKey, Ellipsize, EllipsizeHeightLimit, Family, FontSystem, LayoutGlyph,
    Metrics, Shaping, SwashCache, SwashContent, Weight, Wrap,
    fontdb::{Database, Source},
};
use tickwire_ui::{Point, Text};

use crate::atlas::Bitmap;

/// Text is shaped at this one size and scaled, so that a camera's zoom shapes nothing anew.
pub const SHAPED_SIZE: f32 = 64.0;
/// The height of DejaVu's capitals, as a share of its size.
pub const CAP_HEIGHT: f32 = 0.73;

/// More than a line across any display; the rest is left off.
const MAX_CHARS: usize = 1024;
/// Several times what 255 names and scores need. The cache holds two such generations.
const MAX_RUNS: usize = 2048;

/// A shaped line, at [`SHAPED_SIZE`].
#[derive(Default)]
pub struct Run {
    pub glyphs: Vec<LayoutGlyph>,
    pub width: f32,
}

#[derive(PartialEq, Eq, Hash)]
struct RunKey {
    content: String,
    bold: bool,
    max_width: Option<u32>,
}

pub struct Fonts {
    system: FontSystem,
    /// Listing the system's fonts can take a second, which the first window should not wait for.
    installed: Option<JoinHandle<Database>>,
    scaler: SwashCache,
    runs: HashMap<RunKey, Rc<Run>>,
    older_runs: HashMap<RunKey, Rc<Run>>,
}

impl Fonts {
    pub fn new() -> Self {
        let mut built_in = Database::new();
        for font in [dejavu::sans::regular(), dejavu::sans::bold()] {
            built_in.load_font_source(Source::Binary(Arc::new(font)));
        }
        // In a copy the built-in fonts keep their ids, so the caches outlive the swap.
        let mut all = built_in.clone();
        let installed = thread::spawn(move || {
            all.load_system_fonts();
            all
        });
        Self {
            system: FontSystem::new_with_locale_and_db(locale(), built_in),
            installed: Some(installed),
            scaler: SwashCache::new(),
            runs: HashMap::new(),
            older_runs: HashMap::new(),
        }
    }

    pub fn run(&mut self, text: &Text) -> Rc<Run> {
        let key = RunKey {
            content: text.content.chars().take(MAX_CHARS).map(on_one_line).collect(),
            bold: text.bold,
            max_width: text.max_width.map(|width| (width / text.size * SHAPED_SIZE) as u32),
        };
        if let Some(run) = self.runs.get(&key) {
            return Rc::clone(run);
        }
        let run = self.older_runs.remove(&key).unwrap_or_else(|| Rc::new(self.shape(&key)));
        if self.runs.len() >= MAX_RUNS {
            self.older_runs = std::mem::take(&mut self.runs);
        }
        self.runs.insert(key, Rc::clone(&run));
        run
    }

    pub fn bitmap(&mut self, glyph: CacheKey) -> Option<Bitmap> {
        let image = self.scaler.get_image_uncached(&mut self.system, glyph)?;
        let coloured = image.content != SwashContent::Mask;
        let pixels = match coloured {
            true => image.data.as_chunks().0.to_vec(),
            false => image.data.iter().map(|&alpha| [255, 255, 255, alpha]).collect(),
        };
        let offset = Point::from((image.placement.left, -image.placement.top));
        Some(Bitmap { offset, width: image.placement.width as usize, pixels, coloured })
    }

    fn shape(&mut self, key: &RunKey) -> Run {
        let mut buffer = Buffer::new_empty(Metrics::new(SHAPED_SIZE, SHAPED_SIZE));
        buffer.set_wrap(Wrap::None);
        buffer.set_size(key.max_width.map(|width| width as f32), None);
        buffer.set_ellipsize(Ellipsize::End(EllipsizeHeightLimit::Lines(1)));
        let weight = if key.bold { Weight::BOLD } else { Weight::NORMAL };
        let attrs = Attrs::new().family(Family::Name("DejaVu Sans")).weight(weight);
        buffer.set_text(&key.content, &attrs, Shaping::Advanced, Some(cosmic_text::Align::Left));
        let run = match buffer.line_layout(&mut self.system, 0) {
            Some([line, ..]) => Run { glyphs: line.glyphs.clone(), width: line.w },
            _ => Run::default(),
        };

        let lacking = run.glyphs.iter().any(|glyph| glyph.glyph_id == 0);
        if lacking && let Some(Ok(all)) = self.installed.take().map(JoinHandle::join) {
            *self.system.db_mut() = all;
            return self.shape(key);
        }
        run
    }
}

/// The shaper panics on one line that holds paragraphs of both directions.
fn on_one_line(character: char) -> char {
    let breaks = character.is_control() || matches!(character, '\u{2028}' | '\u{2029}');
    if breaks { ' ' } else { character }
}

/// It picks between the forms of Han characters. Only Chinese needs its region for that.
fn locale() -> String {
    let locale = sys_locale::get_locale().unwrap_or_default();
    match locale.split_once('-') {
        Some((language, _)) if language != "zh" => language.to_owned(),
        _ => locale,
    }
}

#[cfg(test)]
mod tests {
    use tickwire_ui::{Colour, Scene};

    use super::*;

    #[test]
    fn changing_text_does_not_grow_the_cache_or_push_out_what_stays() {
        let (mut fonts, mut scene) = (Fonts::new(), Scene::new((1, 1)));
        let mut run = |number| fonts.run(scene.text(number, (0, 0), 10.0, Colour::WHITE));
        let steady = run(0);
        for number in 1..3 * MAX_RUNS {
            run(number);
            assert!(Rc::ptr_eq(&run(0), &steady));
        }
        assert!(fonts.runs.len() + fonts.older_runs.len() <= 2 * MAX_RUNS);
    }
}
