//! The window and its loop.

use std::{
    thread,
    time::{Duration, Instant},
};

use sdl2::{
    Sdl, VideoSubsystem,
    event::{Event, WindowEvent},
    render::WindowCanvas,
    video::{FullscreenType, Window},
};
use tickwire_ui::{Scene, Screen};

use crate::{Error, events, gamepads::Gamepads, output::Output, speakers::Speakers, typing};

const NATURAL_SIZE: (f32, f32) = (1280.0, 800.0);
/// The least in which the shell and a game both stay legible.
const MIN_SIZE: (u32, u32) = (360, 320);
/// A hidden window draws nothing, but its client must go on reading ticks.
const HIDDEN_FRAME: Duration = Duration::from_millis(33);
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
            // Or the software renderer's frames take a slow detour through software OpenGL.
            sdl2::hint::set("SDL_FRAMEBUFFER_ACCELERATION", "0");
        }
        Ok(Self { sdl, video })
    }

    /// Shows `screen` in a window until it wants to quit or the window is closed. Its
    /// sounds play if there is an audio device.
    pub fn run(&self, screen: &mut dyn Screen) -> Result<(), Error> {
        let mut canvas = self.canvas(&title(screen))?;
        let textures = canvas.texture_creator();
        let mut output = Output::new(&textures);
        let mut pump = self.sdl.event_pump().map_err(Error::during("read input"))?;
        let mut gamepads = Gamepads::new(&self.sdl);
        let mut speakers = Speakers::open(&self.sdl);
        let mut fullscreen = false;
        let (mut hidden, mut last_frame) = (false, Instant::now());

        while !screen.wants_quit() {
            let now = Instant::now();
            for event in pump.poll_iter() {
                match event {
                    Event::Quit { .. } => return Ok(()),
                    Event::RenderDeviceReset { .. } => output.reset(),
                    Event::Window { win_event, .. } => hidden = hides(win_event).unwrap_or(hidden),
                    _ => {}
                }
                let input = events::input(&event, canvas.window().size().into());
                for input in input.into_iter().chain(gamepads.inputs(&event)) {
                    screen.input(input);
                }
                if screen.wants_text() {
                    typing::inputs(&self.video, &event)
                        .into_iter()
                        .for_each(|text| screen.input(text));
                }
            }

            let mut scene = Scene::new(canvas.window().size());
            screen.draw(&mut scene, now - last_frame);
            last_frame = now;
            if let Some(speakers) = &mut speakers {
                speakers.play(scene.sounds());
            }
            typing::allow(&self.video, screen.wants_text());
            if fullscreen != screen.wants_fullscreen() {
                fullscreen = !fullscreen;
                let mode = if fullscreen { FullscreenType::Desktop } else { FullscreenType::Off };
                // Where the desktop refuses, the game is as playable in its window.
                let _ = canvas.window_mut().set_fullscreen(mode);
            }
            let title = title(screen);
            if title != canvas.window().title() {
                canvas.window_mut().set_title(&title).map_err(Error::during("set the title"))?;
            }
            if !hidden {
                output.draw(&mut canvas, &scene)?;
                canvas.present();
            }
            let period = if hidden { HIDDEN_FRAME } else { self.frame_period(canvas.window()) };
            thread::sleep(period.saturating_sub(now.elapsed()));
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
        typing::allow(&self.video, false);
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

fn title(screen: &dyn Screen) -> String {
    screen.title().replace(char::is_control, " ")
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
