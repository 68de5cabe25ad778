//! A file of art or sound, before it is decoded.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use tickwire_sim::Invalid;

/// Enough of a file to tell its format, and a PNG's size.
const HEAD_BYTES: usize = 24;

/// A file for [`Image::load`](crate::Image::load), [`Font::load`](crate::Font::load) or
/// [`Sound::load`](crate::Sound::load). [`asset!`](crate::asset) makes one that ships with the game.
#[derive(Clone)]
pub struct Asset {
    pub(super) name: Cow<'static, str>,
    pub(super) source: Source,
}

#[derive(Clone)]
pub(super) enum Source {
    Bytes(Cow<'static, [u8]>),
    /// It lies beside the page.
    Served {
        length: usize,
        head: [u8; HEAD_BYTES],
    },
}

/// An [`Asset`] from a path that is relative to the source file, as for `include_bytes!`.
///
/// A native program holds the file. `tools/web` puts it beside the page instead, which fetches it
/// when the game loads it. Its name must end in `.png`, `.wav`, `.ogg`, `.ttf` or `.otf`.
#[macro_export]
macro_rules! asset {
    ($path:expr) => {
        const { $crate::Asset::shipped($path, include_bytes!($path)) }
    };
}

impl Asset {
    /// The largest file.
    pub const MAX_BYTES: usize = 64 << 20;

    /// A file's contents. Errors call it `name`.
    pub fn new(name: impl Into<String>, bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        Self { name: name.into().into(), source: Source::Bytes(bytes.into()) }
    }

    /// Reads a file, which a browser cannot.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Invalid> {
        let (name, mut bytes) = (path.as_ref().display().to_string(), Vec::new());
        std::fs::File::open(path)
            .and_then(|file| file.take(Self::MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|why| Invalid::new(format_args!("cannot read {name}: {why}")))?;
        Ok(Self::new(name, bytes))
    }

    /// For the macro. It runs at compile time, so in wasm the bytes stay out of the program.
    #[doc(hidden)]
    pub const fn shipped(path: &'static str, bytes: &'static [u8]) -> Self {
        let name = Cow::Borrowed(path);
        match bytes.first_chunk() {
            Some(&head) if cfg!(target_family = "wasm") => {
                Self { name, source: Source::Served { length: bytes.len(), head } }
            }
            _ => Self { name, source: Source::Bytes(Cow::Borrowed(bytes)) },
        }
    }

    /// The file, or else its name beside the page. `tools/bundle` gives it the same one.
    #[doc(hidden)]
    pub fn file(&self) -> Result<&[u8], String> {
        match &self.source {
            Source::Bytes(bytes) => Ok(bytes),
            Source::Served { length, .. } => {
                let name = self.name.rsplit(['/', '\\']).next().unwrap_or_default();
                let name = name.replace(|it: char| !it.is_ascii_alphanumeric() && it != '.', "_");
                Err(format!("asset-{length}-{name}"))
            }
        }
    }

    /// The file's length, and as much of it as is at hand.
    pub(super) fn known(&self) -> (usize, &[u8]) {
        match &self.source {
            Source::Bytes(bytes) => (bytes.len(), bytes),
            Source::Served { length, head } => (*length, head),
        }
    }
}
