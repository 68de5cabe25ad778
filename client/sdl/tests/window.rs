//! The window's loop, on SDL's driver that needs no display.

use std::time::Duration;

use sdl2::hint::{self, Hint};
use tickwire_sdl::{Desktop, Error};
use tickwire_ui::{Colour, Input, Point, Scene, Screen};

#[derive(Default)]
struct ThreeFrames(Vec<Point>);

impl Screen for ThreeFrames {
    fn input(&mut self, _: Input) {}

    fn draw(&mut self, scene: &mut Scene, _: Duration) {
        assert!(scene.items().is_empty());
        scene.text(self.0.len(), (20, 20), 14.0, Colour::WHITE);
        self.0.push(scene.size());
    }

    fn title(&self) -> String {
        format!("frame\0{}", self.0.len())
    }

    fn wants_quit(&self) -> bool {
        self.0.len() == 3
    }
}

/// Runs the test of this name again in a process of its own, and returns false. In that
/// process it returns true. SDL allows one thread, and reads the environment.
fn in_own_process(test: &str, driver: Option<&str>) -> bool {
    const MARK: &str = "TICKWIRE_WINDOW_TEST";
    if std::env::var_os(MARK).is_some() {
        return true;
    }
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", test]).env(MARK, "1").env_remove("SDL_VIDEODRIVER");
    let output = command.envs(driver.map(|name| ("SDL_VIDEODRIVER", name))).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(said.contains("ok. 1 passed"), "{said}");
    false
}

#[test]
fn a_screen_is_drawn_until_it_wants_to_quit() {
    if in_own_process("a_screen_is_drawn_until_it_wants_to_quit", Some("dummy")) {
        let mut screen = ThreeFrames::default();
        Desktop::open().unwrap().run(&mut screen).unwrap();
        assert_eq!(screen.0.len(), 3);
        assert!(screen.0.iter().all(|size| size.x >= 360.0 && size.y >= 320.0));
    }
}

#[test]
fn a_blind_driver_that_nobody_asked_for_is_no_display() {
    if in_own_process("a_blind_driver_that_nobody_asked_for_is_no_display", None) {
        // This is where SDL ends up by itself on a machine with no display.
        hint::set_with_priority("SDL_VIDEODRIVER", "offscreen", &Hint::Override);
        assert!(matches!(Desktop::open(), Err(Error::NoDisplay(_))));
    }
}
