//! Shows a Tickwire game in an SDL window, which `tickwire::app` opens. An author needs this crate
//! by name only for [`Image`], to look at a view in a test.
//!
//! A scene becomes triangles whose edges fade out over one pixel. The graphics card draws them
//! where there is one. Elsewhere, and in [`Image::render`], the processor draws the same triangles.

mod atlas;
mod desktop;
mod error;
mod events;
mod fonts;
mod frames;
mod gamepads;
mod image;
mod lines;
mod mesh;
mod output;
mod painter;
mod poll;
mod raster;
mod shapes;
mod spans;
mod speakers;
mod stopwatch;
mod typing;

pub use error::Error;
pub use image::Image;
#[doc(hidden)]
pub use {desktop::Desktop, frames::Window, stopwatch::Stopwatch};
