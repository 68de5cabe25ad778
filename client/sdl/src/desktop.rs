//! The window and its loop.

use std::{
    thread,
    time::{Duration, Instant},
};

use sdl2::{
    Sdl, VideoSubsystem,
    event::{Event, WindowEvent},
    pixels::PixelFormatEnum,
    render::WindowCanvas,
    surface::Surface,
    video::{FullscreenType, Window},
};
use tickwire_ui::{Image, Screen};

use crate::frames::{self, Drawn, UNSEEN_FRAME, Wanted};
use crate::poll::{Polled, poll};
use crate::{Error, events, gamepads::Gamepads, output::Output, speakers::Speakers, typing};

const NATURAL_SIZE: (f32, f32) = (1280.0, 800.0);
/// The smallest window in which the shell and a game both stay legible.
const MIN_SIZE: (u32, u32) = (360, 320);
/// The stack size of a main thread on Linux, since a game may rely on that much.
const STACK_BYTES: usize = 8 << 20;
/// Frames may come this much sooner than the display's rate, so that vsync sets the pace if it can.
const FRAME_SLACK: f64 = 0.95;
const USUAL_REFRESH_HZ: i32 = 60;

const HINTS: [(&str, &str); 6] = [
    // The program has its own handlers, and ends the loop through its screen.
    ("SDL_NO_SIGNAL_HANDLERS", "1"),
    // The shell decides when a finger is also the pointer.
    ("SDL_TOUCH_MOUSE_EVENTS", "0"),
    ("SDL_RENDER_SCALE_QUALITY", "linear"),
    ("SDL_RENDER_BATCHING", "1"),
    ("SDL_WINDOWS_DPI_SCALING", "1"),
    // A game in a window has no cause to turn the desktop's compositor off.
    ("SDL_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR", "0"),
];

/// A display on which a window can be opened. Use it on the main thread.
///
/// It leaves signals alone: to end on Ctrl-C, catch that and have [`Screen::wants_quit`] say so.
pub struct Desktop {
    /// The icon of its windows.
    pub icon: Image,
    sdl: Sdl,
    video: VideoSubsystem,
}

impl Desktop {
    /// Finds the display without opening a window, or fails with [`Error::NoDisplay`].
    ///
    /// A driver that shows nothing, such as `dummy`, counts only if `SDL_VIDEODRIVER` names it.
    pub fn open() -> Result<Self, Error> {
        for (name, value) in HINTS {
            sdl2::hint::set(name, value);
        }
        // With neither of these, Wayland cannot work, and its library prints an error if tried.
        let wayland = ["WAYLAND_DISPLAY", "XDG_RUNTIME_DIR"].map(std::env::var_os);
        if cfg!(target_os = "linux") && wayland == [None, None] {
            sdl2::hint::set("SDL_VIDEODRIVER", "x11,KMSDRM,offscreen");
        }
        let sdl = sdl2::init().map_err(Error::during("start SDL"))?;
        let video = sdl.video().map_err(Error::NoDisplay)?;
        let chosen = std::env::var_os("SDL_VIDEODRIVER").is_some_and(|name| !name.is_empty());
        if !chosen && matches!(video.current_video_driver(), "offscreen" | "dummy" | "evdev") {
            return Err(Error::NoDisplay(match std::env::var("DISPLAY") {
                Ok(name) if !name.is_empty() => format!("cannot connect to DISPLAY {name:?}"),
                _ => "found neither an X11 nor a Wayland session".to_owned(),
            }));
        }
        if video.current_video_driver() == "x11" {
            // Without this, SDL presents the software renderer's frames through slow software OpenGL.
            sdl2::hint::set("SDL_FRAMEBUFFER_ACCELERATION", "0");
        }
        Ok(Self { icon: Image::default(), sdl, video })
    }

    /// Shows `screen` in a window until it wants to quit or the window is closed. Its
    /// sounds play if there is an audio device.
    pub fn run(&self, screen: &mut dyn Screen) -> Result<(), Error> {
        let mut last_frame = Instant::now();
        self.serve(&mut |wanted| frames::draw(screen, wanted, &mut last_frame))
    }

    /// The same for a screen that must never stand still. `program` runs on a thread of its own, and
    /// the window opens once it shows a screen.
    pub fn host<T: Send>(
        &self,
        program: impl FnOnce(frames::Window) -> T + Send,
    ) -> Result<T, Error> {
        thread::scope(|scope| {
            let (window, mut ask) = frames::Window::new();
            let builder = thread::Builder::new().name("game".into()).stack_size(STACK_BYTES);
            let game = builder
                .spawn_scoped(scope, || program(window))
                .map_err(Error::during("start a thread"))?;
            let served = self.serve(&mut ask);
            drop(ask);
            let result = game.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            served.map(|()| result)
        })
    }

    fn serve(&self, draw: &mut dyn FnMut(Wanted) -> Option<Drawn>) -> Result<(), Error> {
        let Some(mut drawn) = draw(Wanted { size: self.first_size().into(), ..Wanted::default() })
        else {
            return Ok(());
        };
        let mut canvas = self.canvas(&drawn.title)?;
        let textures = canvas.texture_creator();
        let mut output = Output::new(&textures);
        let mut pump = self.sdl.event_pump().map_err(Error::during("read input"))?;
        let (mut gamepads, mut speakers) = (Gamepads::new(&self.sdl), Speakers::open(&self.sdl));
        let (mut fullscreen, mut hidden, mut began) = (false, false, Instant::now());
        loop {
            speakers.iter_mut().for_each(|speakers| speakers.play(&drawn.scene));
            self.dress(canvas.window_mut(), &drawn, &mut fullscreen)?;
            let (mut wanted, painting) = (Wanted::default(), Instant::now());
            if !hidden {
                output.draw(&mut canvas, &drawn.scene)?;
                wanted.paint_time = painting.elapsed();
                canvas.present();
            }
            let period = if hidden { UNSEEN_FRAME } else { self.frame_period(canvas.window()) };
            thread::sleep(period.saturating_sub(began.elapsed()));

            began = Instant::now();
            while let Some(polled) = poll(&mut pump) {
                wanted.inputs.extend(gamepads.inputs(&polled));
                let Polled::Other(event) = polled else { continue };
                match event {
                    Event::Quit { .. } => return Ok(()),
                    Event::RenderDeviceReset { .. } => output.reset(),
                    Event::Window { win_event, .. } => hidden = hides(win_event).unwrap_or(hidden),
                    _ => {}
                }
                // It goes before its key, so that a letter which opens a field is not typed into it.
                wanted.inputs.extend(typing::early_input(&event).filter(|_| !drawn.wants_text));
                wanted.inputs.extend(events::inputs(&event, canvas.window().size().into()));
                if drawn.wants_text {
                    wanted.inputs.extend(typing::inputs(&self.video, &event));
                }
            }
            (wanted.size, wanted.keyboard) = (canvas.window().size().into(), events::keyboard());
            let Some(next) = draw(wanted) else { return Ok(()) };
            drawn = next;
        }
    }

    /// Makes the window as the screen wants it.
    fn dress(
        &self,
        window: &mut Window,
        drawn: &Drawn,
        fullscreen: &mut bool,
    ) -> Result<(), Error> {
        typing::allow(&self.video, drawn.wants_text);
        if std::mem::replace(fullscreen, drawn.wants_fullscreen) != *fullscreen {
            let mode = if *fullscreen { FullscreenType::Desktop } else { FullscreenType::Off };
            // If the desktop refuses fullscreen, the game stays in its window.
            let _ = window.set_fullscreen(mode);
        }
        if drawn.title != window.title() {
            window.set_title(&drawn.title).map_err(Error::during("set the title"))?;
        }
        Ok(())
    }

    fn canvas(&self, title: &str) -> Result<WindowCanvas, Error> {
        let (width, height) = self.first_size();
        let mut builder = self.video.window(title, width, height);
        let window = builder.position_centered().resizable().allow_highdpi().build();
        let mut window = window.map_err(Error::during("open a window"))?;
        window
            .set_minimum_size(MIN_SIZE.0, MIN_SIZE.1)
            .map_err(Error::during("size the window"))?;
        if let Some(icon) = self.icon.media {
            let (mut bytes, (width, height)) = (icon.pixels.as_flattened().to_vec(), icon.size);
            let icon =
                Surface::from_data(&mut bytes, width, height, width * 4, PixelFormatEnum::RGBA32);
            window.set_icon(icon.map_err(Error::during("set the icon"))?);
        }
        window.into_canvas().present_vsync().build().map_err(Error::during("start a renderer"))
    }

    /// The natural size, but within a small display, and larger on a dense one that X11 does not
    /// scale.
    fn first_size(&self) -> (u32, u32) {
        let (width, height) = NATURAL_SIZE;
        let scale = self.video.display_usable_bounds(0).map_or(1.0, |free| {
            let filling = (free.width() as f32 / width).min(free.height() as f32 / height);
            (filling * 0.65).max(1.0).min(filling * 0.95)
        });
        (((width * scale) as u32).max(MIN_SIZE.0), ((height * scale) as u32).max(MIN_SIZE.1))
    }

    fn frame_period(&self, window: &Window) -> Duration {
        let mode = window.display_index().and_then(|index| self.video.current_display_mode(index));
        let known = mode.ok().map(|mode| mode.refresh_rate).filter(|&hz| hz > 0);
        Duration::from_secs_f64(FRAME_SLACK / f64::from(known.unwrap_or(USUAL_REFRESH_HZ)))
    }
}

/// Whether the window is out of sight after this event, if the event tells.
fn hides(event: WindowEvent) -> Option<bool> {
    use WindowEvent::{Exposed, Hidden, Maximized, Minimized, Restored, Shown};
    match event {
        Hidden | Minimized => Some(true),
        Shown | Exposed | Restored | Maximized => Some(false),
        _ => None,
    }
}
