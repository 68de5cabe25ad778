//! A window on an X server of its own, so that no two compete for the keyboard.

use std::path::Path;
use std::process::Command;

use super::{Ended, Process, User, wait_for, wait_until};

pub struct Display<'a> {
    user: &'a User,
    pub server: Process,
    name: String,
}

pub struct Window<'a> {
    pub process: Process,
    pub display: Display<'a>,
    id: String,
}

/// X's numbers for the buttons. To X, a notch of the wheel is a click too.
#[derive(Clone, Copy)]
pub enum Mouse {
    Left = 1,
    Right = 3,
    WheelUp = 4,
    WheelDown = 5,
}

impl<'a> Display<'a> {
    pub fn start(user: &'a User) -> Self {
        // Small, since it is drawn in software. `-r` keeps a slow key press from repeating.
        let options = "-displayfd 1 -screen 0 640x480x24 -nolisten tcp -noreset -r";
        let server = user.spawn(&mut user.command("Xvfb", options));
        let name = wait_for("Xvfb", || Some(format!(":{}", server.out().split_once('\n')?.0)));
        Self { user, server, name }
    }

    pub fn spawn(&self, command: &mut Command) -> Process {
        self.user.spawn(command.env("DISPLAY", &self.name))
    }

    fn xdotool(&self, arguments: &str) -> Ended {
        self.spawn(&mut self.user.command("xdotool", arguments)).wait()
    }
}

impl Drop for Display<'_> {
    fn drop(&mut self) {
        // Killed outright, it would leave its socket behind.
        self.server.terminate();
    }
}

impl<'a> Window<'a> {
    #[track_caller]
    pub fn open(user: &'a User, arguments: &str) -> Self {
        Self::of(user, &mut user.tickwire(arguments))
    }

    #[track_caller]
    pub fn replay(user: &'a User, log: impl AsRef<Path>) -> Self {
        Self::of(user, user.tickwire("replay").arg(log.as_ref()))
    }

    #[track_caller]
    pub fn of(user: &'a User, command: &mut Command) -> Self {
        Self::on(Display::start(user), command)
    }

    #[track_caller]
    pub fn on(display: Display<'a>, command: &mut Command) -> Self {
        let process = display.spawn(command);
        let id = wait_for("a window", || {
            let found = display.xdotool("search --onlyvisible --name .");
            Some(found.out.lines().next()?.to_owned())
        });
        display.xdotool(&format!("windowfocus --sync {id}")).success();
        Self { process, display, id }
    }

    /// `keys` are X's names for them, with spaces between.
    #[track_caller]
    pub fn press(&self, keys: &str) {
        self.act(&format!("key {keys}"));
    }

    #[track_caller]
    pub fn hold(&self, keys: &str) {
        self.act(&format!("keydown {keys}"));
    }

    #[track_caller]
    pub fn release(&self, keys: &str) {
        self.act(&format!("keyup {keys}"));
    }

    /// Moves the pointer, in pixels from the window's corner.
    #[track_caller]
    pub fn point(&self, x: u16, y: u16) {
        self.act(&format!("mousemove --window {} {x} {y}", self.id));
    }

    #[track_caller]
    pub fn hold_button(&self, button: Mouse) {
        self.act(&format!("mousedown {}", button as u8));
    }

    #[track_caller]
    pub fn release_button(&self, button: Mouse) {
        self.act(&format!("mouseup {}", button as u8));
    }

    /// Clicks a button, or turns the wheel by a notch.
    #[track_caller]
    pub fn click(&self, button: Mouse) {
        self.act(&format!("click {}", button as u8));
    }

    #[track_caller]
    fn act(&self, action: &str) {
        self.display.xdotool(action).success();
    }

    pub fn title(&self) -> String {
        self.display.xdotool(&format!("getwindowname {}", self.id)).success().out.trim().to_owned()
    }

    #[track_caller]
    pub fn await_title(&self, ending: &str) {
        wait_until(&format!("a title that ends in {ending:?}"), || self.title().ends_with(ending));
    }

    #[track_caller]
    pub fn quit_with(self, keys: &str) -> Ended {
        self.press(keys);
        self.process.wait().success()
    }
}
