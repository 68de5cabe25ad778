//! Players on real sockets, with a scene in place of a window.

use std::time::{Duration, Instant};

use tickwire::client::{Connection, Notice, Options, Status};
use tickwire::relay::Relay;
use tickwire::ui::{Input, Key, PlayScreen, Scene, Shape, View};
use tickwire::{Game, Header};

/// Only a test that has failed waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
const FRAME: Duration = Duration::from_millis(2);

#[track_caller]
pub fn wait_until(what: &str, mut done: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !done() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::park_timeout(FRAME);
    }
}

/// Runs frames in every window until `done` holds for each.
#[track_caller]
pub fn play_until<G: Game, V: View<G>>(
    windows: &mut [Window<G, V>],
    what: &str,
    done: impl Fn(&Window<G, V>) -> bool,
) {
    wait_until(what, || {
        windows.iter_mut().for_each(Window::frame);
        windows.iter().all(|window| window.connection.sight().is_some() && done(window))
    });
}

pub struct Window<G: Game, V> {
    pub connection: Connection<G>,
    pub notices: Vec<Notice>,
    screen: PlayScreen,
    view: std::marker::PhantomData<V>,
    scene: Scene,
}

impl<G: Game, V: View<G>> Window<G, V> {
    /// The same name is the same player, as with `play`.
    pub fn open(relay: &Relay, header: &Header, name: &str) -> Self {
        let mut secret = [0; 16];
        secret[..name.len()].copy_from_slice(name.as_bytes());
        let options = Options::new(header.clone(), secret);
        Self {
            connection: Connection::with_options(relay.listen_address().into(), options).unwrap(),
            notices: Vec::new(),
            view: std::marker::PhantomData,
            screen: PlayScreen::of::<G, V>(name.parse().unwrap()),
            scene: Scene::new((0, 0)),
        }
    }

    pub fn frame(&mut self) {
        self.connection.update();
        if let Status::Failed(failure) = self.connection.status() {
            panic!("{failure}");
        }
        self.notices.extend(std::iter::from_fn(|| self.connection.poll_notice()));
        self.scene = Scene::new((960, 600));
        self.screen.draw(&mut self.connection, &mut self.scene, FRAME);
    }

    #[track_caller]
    pub fn join(&mut self) {
        self.press(Key::Space);
        let seated = |window: &Self| window.connection.seat().is_some();
        play_until(std::slice::from_mut(self), "the player has a seat", seated);
    }

    pub fn hold(&mut self, key: Key) {
        self.screen.input(&mut self.connection, Input::KeyDown { key, repeat: false });
    }

    pub fn press(&mut self, key: Key) {
        self.hold(key);
        self.screen.input(&mut self.connection, Input::KeyUp { key });
    }

    pub fn game(&self) -> &G {
        self.connection.confirmed().expect("the client has a state").game()
    }

    pub fn shows(&self, words: &str) -> bool {
        let mut shapes = self.scene.items().iter().map(|item| &item.shape);
        shapes.any(|shape| matches!(shape, Shape::Text(text) if text.content == words))
    }
}
