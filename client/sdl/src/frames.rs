//! What passes between a window and the screen that it shows, which may be on another thread.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use tickwire_ui::{Input, Key, Point, Scene, Screen};

/// A window that asks for no frame in this time is held up, as Windows holds one that is dragged.
const STALL: Duration = Duration::from_millis(100);
/// A window that nobody sees draws nothing, but its client must go on reading ticks.
pub const UNSEEN_FRAME: Duration = Duration::from_millis(33);

/// What has happened in the window since its last frame.
#[derive(Default)]
pub struct Wanted {
    pub inputs: Vec<Input>,
    pub size: Point,
    pub keyboard: Vec<(Key, char)>,
    pub paint_time: Duration,
}

pub struct Drawn {
    pub scene: Scene,
    pub title: String,
    pub wants_text: bool,
    pub wants_fullscreen: bool,
}

/// `None` once the screen wants to quit.
pub fn draw(screen: &mut dyn Screen, wanted: Wanted, last_frame: &mut Instant) -> Option<Drawn> {
    screen.painted(wanted.paint_time);
    for input in wanted.inputs {
        if screen.wants_text() || !matches!(input, Input::Text { .. }) {
            screen.input(input);
        }
    }
    if screen.wants_quit() {
        return None;
    }
    let (mut scene, now) = (Scene::new(wanted.size).with_keyboard(wanted.keyboard), Instant::now());
    screen.draw(&mut scene, now - std::mem::replace(last_frame, now));
    let title = screen.title().replace(char::is_control, " ");
    let (wants_text, wants_fullscreen) = (screen.wants_text(), screen.wants_fullscreen());
    Some(Drawn { scene, title, wants_text, wants_fullscreen })
}

/// A window that another thread runs. See [`Desktop::host`](crate::Desktop::host).
pub struct Window {
    wanted: Receiver<Wanted>,
    drawn: Sender<Drawn>,
}

impl Window {
    /// Returns the window, and the other end of its channel, which asks it for frames.
    pub(crate) fn new() -> (Self, impl FnMut(Wanted) -> Option<Drawn>) {
        let ((ask, wanted), (drawn, answers)) = (mpsc::channel(), mpsc::channel());
        (Self { wanted, drawn }, move |frame| ask.send(frame).ok().and(answers.recv().ok()))
    }

    /// Shows `screen` until it wants to quit or the window is closed. It goes on being drawn while
    /// the system holds the window up, so a player keeps their seat.
    pub fn show(self, screen: &mut dyn Screen) {
        let (mut last_frame, mut size, mut patience) = (Instant::now(), Point::ZERO, Duration::MAX);
        loop {
            let (wanted, is_seen) = match self.wanted.recv_timeout(patience) {
                Ok(wanted) => (wanted, true),
                Err(RecvTimeoutError::Timeout) => (Wanted { size, ..Wanted::default() }, false),
                Err(RecvTimeoutError::Disconnected) => return,
            };
            (size, patience) = (wanted.size, if is_seen { STALL } else { UNSEEN_FRAME });
            let Some(drawn) = draw(screen, wanted, &mut last_frame) else { return };
            if is_seen && self.drawn.send(drawn).is_err() {
                return;
            }
        }
    }
}
