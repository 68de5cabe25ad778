//! What can go wrong with a window.

use std::fmt::Display;

/// Why nothing can be shown.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no display to open a window on. The text says how that showed.
    #[error("there is no display: {0}")]
    NoDisplay(String),
    /// SDL failed.
    #[error("cannot {action}: {cause}")]
    Sdl {
        /// What was tried.
        action: &'static str,
        /// What SDL said.
        cause: String,
    },
    /// An image would have this width and height in pixels, which is too small or too large.
    #[error("an image has 1 to {max} pixels a side, not {0} by {1}", max = crate::Image::MAX_SIDE)]
    ImageSize(f32, f32),
}

impl Error {
    pub(crate) fn during<E: Display>(action: &'static str) -> impl Fn(E) -> Self {
        move |cause| Self::Sdl { action, cause: cause.to_string() }
    }
}
