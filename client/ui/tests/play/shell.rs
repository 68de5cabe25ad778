//! What a game keeps of the shell, and what its view asks of it.

use tickwire_ui::{Action, Colour, Controls, Frame, Input, Key, Request, Scene, Shell, View};

use crate::table::Table;
use crate::tally::Tally;
use crate::{playing, texts};

/// It has no shell. Digits seat local players, and each holds their number while Q is down.
#[derive(Default)]
struct Bare;

impl View<Tally> for Bare {
    const SHELL: Shell = Shell::BARE.key(Action::Save, Some(Key::S));

    fn draw(&mut self, frame: Frame<Tally>) {
        frame.scene.text("mine", frame.area.centre(), 12.0, Colour::WHITE);
    }

    fn input(&mut self, input: Input, controls: &mut Controls<Tally>) {
        match input.pressed() {
            Some(Key::Digit1) => controls.sit(1),
            Some(Key::Digit2) => controls.sit(2),
            Some(Key::Escape) => controls.stand(1),
            _ => {}
        }
    }

    fn held(&self, controls: &Controls<Tally>, local: u8) -> Option<u32> {
        Some(if controls.is_held(Key::Q) { local.into() } else { 0 })
    }
}

#[test]
fn a_bare_shell_draws_nothing_and_takes_only_the_keys_that_it_is_given() {
    let mut table = Table::<Tally, Bare>::new(8);
    table.run_ms(1000);
    [Key::Space, Key::Digit1, Key::Digit2].into_iter().for_each(|key| table.tap(key));
    table.run_ms(1000);
    [Key::Q, Key::Q, Key::Escape, Key::S].into_iter().for_each(|key| table.tap(key));
    table.run_ms(1000);

    let state = table.peers[0].client.confirmed().unwrap();
    assert_eq!(
        Vec::from_iter(state.roster().players().iter().map(|it| it.name.as_str())),
        ["ada 3"]
    );
    assert_eq!(state.game().0.values().sum::<u32>(), 4, "each tap is sent once, however short");
    assert_eq!(table.screen.poll_request(), Some(Request::Act(Action::Save)));
    assert!(!table.screen.wants_quit());
    assert_eq!(Vec::from_iter(texts(&table.scene((640, 400))).iter().map(|it| it.0)), ["mine"]);
}

#[test]
fn hints_name_the_keys_of_the_player_s_own_keyboard() {
    let mut table = playing();
    let azerty = vec![(Key::Q, 'a'), (Key::A, 'q'), (Key::W, 'z'), (Key::Digit1, '&')];
    let mut scene = Scene::new((1280, 800)).with_keyboard(azerty);
    table.screen.draw(&mut table.peers[0].client, &mut scene, Default::default());
    let words = Vec::from_iter(texts(&scene).iter().map(|it| it.0)).join(" ");
    assert!(words.contains("or Z Q S D count") && words.contains("A quit"), "{words}");
    assert_eq!(scene.key_label(Key::Digit1), "1");
}
