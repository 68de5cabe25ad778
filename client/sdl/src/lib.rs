//! Shows a Tickwire game in an SDL window.
//!
//! ```no_run
//! # fn show(screen: &mut dyn tickwire_ui::Screen) -> Result<(), tickwire_sdl::Error> {
//! let desktop = tickwire_sdl::Desktop::open()?;
//! desktop.run(screen)
//! # }
//! ```
//!
//! A scene becomes triangles whose edges fade out over one pixel. The graphics card draws them
//! where there is one. Elsewhere, and in [`Image::render`], the processor draws the same triangles.

mod atlas;
mod desktop;
mod error;
mod events;
mod fonts;
mod gamepads;
mod image;
mod lines;
mod mesh;
mod output;
mod painter;
mod raster;
mod shapes;
mod spans;
mod speakers;
mod stopwatch;
mod typing;

pub use desktop::Desktop;
pub use error::Error;
pub use image::Image;
#[doc(hidden)]
pub use stopwatch::Stopwatch;
