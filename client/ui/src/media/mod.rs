//! Images, fonts and sound files. Each is decoded once and kept until the program ends, so that a
//! handle is a plain reference and a host can cache by it.

mod asset;
#[cfg(not(target_family = "wasm"))]
mod decode;
mod font;
mod image;

use std::fmt;
use std::sync::{Mutex, OnceLock, PoisonError};

use tickwire_sim::{Invalid, StateHash};

pub use self::{asset::Asset, font::Font, image::Image};

static LOADED: Mutex<Vec<&'static Media>> = Mutex::new(Vec::new());

/// What a file is loaded as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MediaKind {
    /// A PNG.
    Image,
    /// A TrueType or OpenType font.
    Font,
    /// A WAV or an Ogg Vorbis.
    Sound,
}

/// A loaded file, as a host sees it.
pub struct Media {
    /// Counts the files from 0, in the order of their loading.
    pub id: usize,
    /// What it is.
    pub kind: MediaKind,
    /// An image's width and height.
    pub size: (u32, u32),
    /// An image's rows, as RGBA. A browser keeps them itself.
    pub pixels: Vec<[u8; 4]>,
    /// A sound's samples. A browser supplies them once it has them.
    pub samples: OnceLock<Samples>,
    asset: Asset,
    fingerprint: (usize, StateHash),
}

/// A decoded sound.
pub struct Samples {
    /// How many frames play in a second.
    pub rate_hz: u32,
    /// Left and right.
    pub frames: Vec<[i16; 2]>,
}

impl Media {
    /// Those from the one with this id on.
    pub fn since(id: usize) -> Vec<&'static Self> {
        LOADED.lock().unwrap_or_else(PoisonError::into_inner).iter().skip(id).copied().collect()
    }

    /// What errors call it.
    pub fn name(&self) -> &str {
        &self.asset.name
    }

    /// The file, or else its name beside the page. `tools/bundle` gives it the same one.
    pub fn file(&self) -> Result<&[u8], String> {
        self.asset.file()
    }

    pub(crate) fn load(asset: Asset, kind: MediaKind) -> Result<&'static Self, Invalid> {
        let (length, known) = asset.known();
        let name = asset.name.to_string();
        let refuse = |why| Invalid::new(format_args!("cannot load {name}: {why}"));
        if length > Asset::MAX_BYTES {
            return Err(refuse(format!("it has over {} MiB", Asset::MAX_BYTES >> 20)));
        }
        let fingerprint = (length, StateHash::of(known));
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        let is_same =
            |it: &&&Self| (it.kind, it.fingerprint, it.name()) == (kind, fingerprint, &*name);
        if let Some(media) = loaded.iter().find(is_same) {
            return Ok(media);
        }
        let (id, size) = (loaded.len(), check_head(known, kind).map_err(refuse)?);
        let (pixels, samples) = Default::default();
        let media = Self { id, kind, size, pixels, samples, asset, fingerprint };
        #[cfg(not(target_family = "wasm"))]
        let media = decode::decode(media).map_err(refuse)?;
        loaded.push(Box::leak(Box::new(media)));
        Ok(loaded[id])
    }
}

/// Checks what can be told from a file's first bytes, and gives an image's size.
fn check_head(head: &[u8], kind: MediaKind) -> Result<(u32, u32), String> {
    let (signatures, format): (&[&[u8]], _) = match kind {
        MediaKind::Image => (&[b"\x89PNG\r\n\x1a\n"], "PNG image"),
        MediaKind::Font => (&[b"\0\x01\0\0", b"OTTO", b"true"], "TrueType or OpenType font"),
        MediaKind::Sound => (&[b"RIFF", b"OggS"], "WAV or Ogg Vorbis file"),
    };
    if !signatures.iter().any(|signature| head.starts_with(signature)) {
        return Err(format!("it is no {format}"));
    }
    if kind != MediaKind::Image {
        return Ok((0, 0));
    }
    let side = |at: usize| Some(u32::from_be_bytes(*head.get(at..)?.first_chunk()?));
    match side(16).zip(side(20)) {
        Some(size @ (1..=Image::MAX_SIDE, 1..=Image::MAX_SIDE)) => Ok(size),
        Some((width, height)) => Err(format!(
            "an image has 1 to {} pixels a side, not {width} by {height}",
            Image::MAX_SIDE
        )),
        None => Err("it is cut short".into()),
    }
}

impl PartialEq for Media {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl fmt::Debug for Media {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.name().fmt(f)
    }
}
