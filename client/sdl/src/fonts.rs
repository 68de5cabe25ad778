//! Shapes text: in the author's font, in DejaVu Sans, which is built in, and in the system's fonts for
//! what those lack.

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
use tickwire_ui::{Media, Point, Text};

use crate::atlas::Bitmap;

/// Text is shaped at this one size and scaled, so that a camera's zoom shapes nothing anew.
pub const SHAPED_SIZE: f32 = 64.0;
/// The height of DejaVu's capitals, as a share of its size.
const CAP_HEIGHT: f32 = 0.73;

/// More than a line across any display; the rest is left off.
const MAX_CHARS: usize = 1024;
/// Several times what 255 names and scores need. The cache holds two such generations.
const MAX_RUNS: usize = 2048;

/// The id of an author's font, or none for the usual one.
pub type Face = Option<usize>;

/// A shaped line, at [`SHAPED_SIZE`].
#[derive(Default)]
pub struct Run {
    pub glyphs: Vec<LayoutGlyph>,
    pub width: f32,
    pub face: Face,
    /// As a share of the size.
    pub cap_height: f32,
}

#[derive(PartialEq, Eq, Hash)]
struct RunKey {
    content: String,
    bold: bool,
    face: Face,
    max_width: Option<u32>,
}

pub struct Fonts {
    system: FontSystem,
    /// Listing the system's fonts can take a second, which the first window should not wait for.
    installed: Option<JoinHandle<Database>>,
    /// Each has a system of its own, since two files may claim one family's name.
    authors: HashMap<usize, FontSystem>,
    scaler: SwashCache,
    runs: HashMap<RunKey, Rc<Run>>,
    older_runs: HashMap<RunKey, Rc<Run>>,
}

impl Fonts {
    pub fn new() -> Self {
        let built_in = with_built_in(Database::new());
        // In a copy the built-in fonts keep their ids, so the caches outlive the swap.
        let mut all = built_in.clone();
        let installed = thread::spawn(move || {
            all.load_system_fonts();
            all
        });
        Self {
            system: FontSystem::new_with_locale_and_db(locale(), built_in),
            installed: Some(installed),
            authors: HashMap::new(),
            scaler: SwashCache::new(),
            runs: HashMap::new(),
            older_runs: HashMap::new(),
        }
    }

    pub fn run(&mut self, text: &Text) -> Rc<Run> {
        let key = RunKey {
            content: text.content.chars().take(MAX_CHARS).map(on_one_line).collect(),
            bold: text.bold,
            face: text.font.media.map(|media| media.id),
            max_width: text.max_width.map(|width| (width / text.size * SHAPED_SIZE) as u32),
        };
        if let Some(run) = self.runs.get(&key) {
            return Rc::clone(run);
        }
        let run = self.older_runs.remove(&key).unwrap_or_else(|| {
            let authors = text.font.media.and_then(|media| self.shape_in(media, &key));
            Rc::new(authors.unwrap_or_else(|| self.shape(&key)))
        });
        if self.runs.len() >= MAX_RUNS {
            self.older_runs = std::mem::take(&mut self.runs);
        }
        self.runs.insert(key, Rc::clone(&run));
        run
    }

    pub fn bitmap(&mut self, face: Face, glyph: CacheKey) -> Option<Bitmap> {
        let system = face.and_then(|id| self.authors.get_mut(&id)).unwrap_or(&mut self.system);
        let image = self.scaler.get_image_uncached(system, glyph)?;
        let coloured = image.content != SwashContent::Mask;
        let pixels = match coloured {
            true => image.data.as_chunks().0.to_vec(),
            false => image.data.iter().map(|&alpha| [255, 255, 255, alpha]).collect(),
        };
        let offset = Point::from((image.placement.left, -image.placement.top));
        Some(Bitmap { offset, width: image.placement.width as usize, pixels, coloured })
    }

    fn shape(&mut self, key: &RunKey) -> Run {
        let weight = if key.bold { Weight::BOLD } else { Weight::NORMAL };
        let attrs = Attrs::new().family(Family::Name("DejaVu Sans")).weight(weight);
        let run = lay_out(&mut self.system, key, &attrs);
        if run.lacks_glyphs()
            && let Some(Ok(all)) = self.installed.take().map(JoinHandle::join)
        {
            *self.system.db_mut() = all;
            return self.shape(key);
        }
        run
    }

    /// `None` if the line needs one of the system's fonts.
    fn shape_in(&mut self, media: &'static Media, key: &RunKey) -> Option<Run> {
        let file = media.file().ok()?;
        let system = self.authors.entry(media.id).or_insert_with(|| {
            let mut fonts = Database::new();
            fonts.load_font_source(Source::Binary(Arc::new(file)));
            FontSystem::new_with_locale_and_db(locale(), with_built_in(fonts))
        });
        let face = system.db().faces().next()?.clone();
        let attrs = Attrs::new().family(Family::Name(&face.families.first()?.0));
        let run = lay_out(
            system,
            key,
            &attrs.weight(face.weight).style(face.style).stretch(face.stretch),
        );
        let metrics = system.get_font(face.id, face.weight)?.as_swash().metrics(&[]).scale(1.0);
        let cap_height = if metrics.cap_height > 0.0 { metrics.cap_height } else { CAP_HEIGHT };
        (!run.lacks_glyphs()).then_some(Run { face: Some(media.id), cap_height, ..run })
    }
}

impl Run {
    fn lacks_glyphs(&self) -> bool {
        self.glyphs.iter().any(|glyph| glyph.glyph_id == 0)
    }
}

fn with_built_in(mut fonts: Database) -> Database {
    for font in [dejavu::sans::regular(), dejavu::sans::bold()] {
        fonts.load_font_source(Source::Binary(Arc::new(font)));
    }
    fonts
}

fn lay_out(system: &mut FontSystem, key: &RunKey, attrs: &Attrs) -> Run {
    let mut buffer = Buffer::new_empty(Metrics::new(SHAPED_SIZE, SHAPED_SIZE));
    buffer.set_wrap(Wrap::None);
    buffer.set_size(key.max_width.map(|width| width as f32), None);
    buffer.set_ellipsize(Ellipsize::End(EllipsizeHeightLimit::Lines(1)));
    buffer.set_text(&key.content, attrs, Shaping::Advanced, Some(cosmic_text::Align::Left));
    match buffer.line_layout(system, 0) {
        Some([line, ..]) => {
            Run { glyphs: line.glyphs.clone(), width: line.w, face: None, cap_height: CAP_HEIGHT }
        }
        _ => Run::default(),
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
