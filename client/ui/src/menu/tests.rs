use tickwire_sim::Invalid;

use super::*;
use crate::{Scene, Shape};

struct User {
    menu: Menu,
    switches: Switches,
}

impl User {
    fn new(games: &[&'static str]) -> Self {
        let mut menu = Menu::new("Tickwire", "tag", games, "ada".parse().unwrap());
        menu.open();
        Self { menu, switches: Switches::default() }
    }

    fn input(&mut self, input: Input) -> Option<Choice> {
        let taken = self.switches.input(input, Shell::STANDARD, self.menu.wants_text());
        if taken { None } else { self.menu.input(input, &mut self.switches) }
    }

    /// What the last key chose.
    fn press(&mut self, keys: &[Key]) -> Option<Choice> {
        keys.iter().fold(None, |_, &key| self.input(Input::KeyDown { key, repeat: false }))
    }

    fn write(&mut self, text: &str) {
        text.chars().for_each(|character| _ = self.input(Input::Text { character }));
    }

    /// Where some words are in the smallest window.
    fn find(&mut self, words: &str) -> Option<Point> {
        let mut scene = Scene::new((360, 320));
        self.menu.draw(&mut scene, &self.switches);
        let found = scene.items().iter().find_map(|item| match &item.shape {
            Shape::Text(text) if text.content.contains(words) => {
                Some(item.transform.apply(text.at))
            }
            _ => None,
        });
        found.filter(|&at| scene.bounds().contains(at))
    }

    fn click(&mut self, words: &str) -> Option<Choice> {
        let at = self.find(words).expect(words);
        self.input(Input::PointerDown { at, button: Button::Left })
    }

    fn tap(&mut self, words: &str) -> Option<Choice> {
        let at = self.find(words).expect(words);
        let choice = self.input(Input::FingerDown { finger: 1, at });
        self.input(Input::FingerUp { finger: 1, at });
        choice
    }
}

#[test]
fn a_gamepad_chooses_a_game_and_starts_it() {
    let mut user = User::new(&["golf", "tag", "tag", "chess"]);
    user.press(&[Key::Down, Key::Right]);
    assert_eq!(user.menu.game(), "chess");
    assert_eq!(user.press(&[Key::Right, Key::Down, Key::Down, Key::Space]), Some(Choice::Bots));
    assert_eq!(user.menu.game(), "golf");
    assert_eq!(user.press(&[Key::Down, Key::Down, Key::Space]), Some(Choice::Host));
    user.press(&[Key::Menu]);
    assert!(!user.menu.is_open());
}

#[test]
fn a_finger_and_a_stick_work_it_too() {
    let mut user = User::new(&[]);
    user.input(Input::Lean { stick: crate::Stick::Left, lean: Point::new(0.0, 1.0) });
    assert!(user.menu.wants_text());
    assert_eq!([user.tap("Sound"), user.tap("Play against")], [None, Some(Choice::Bots)]);
    assert!(user.switches.muted);
}

#[test]
fn one_game_is_no_choice() {
    assert!(User::new(&["golf"]).find("Game").is_some());
    assert!(User::new(&["tag"]).find("Game").is_none());
}

#[test]
fn a_name_takes_any_script_up_to_its_limit_and_cannot_be_blank() {
    let mut user = User::new(&[]);
    user.press(&[Key::Down, Key::Backspace, Key::M]);
    user.write("\nЗоя 李");
    assert!(user.menu.name().to_string() == "adЗоя 李" && !user.switches.muted);
    user.write("0123456789");
    assert_eq!(user.menu.name().to_string(), "adЗоя 李012345678");
    assert!(user.find("A name has up to 16").is_some());
    assert_eq!(user.press(&[Key::Delete, Key::Down, Key::Enter]), None);
    assert!(user.find("Type a name").is_some() && user.menu.wants_text());
}

#[test]
fn a_refused_address_stays_to_be_mended() {
    let mut user = User::new(&[]);
    assert_eq!(user.click("Join"), None);
    user.write(" den:99x\r\n");
    let choice = user.press(&[Key::Enter]).unwrap();
    assert_eq!(choice, Choice::Join("den:99x".into()));
    user.menu.can_resume = false;
    user.menu.refuse(&choice, "bad port");
    user.press(&[Key::Escape]);
    assert!(user.find("bad port").is_some() && user.find("Resume").is_none());
    assert_eq!(user.press(&[Key::Backspace, Key::Enter]), Some(Choice::Join("den:99".into())));
    user.write("#ticket=a.b.c");
    assert!(user.find("99 and a ticket").is_some() && user.find("a.b.c").is_none());
    user.write(&"x".repeat(2000));
    assert_eq!(user.menu.address.len(), fields::MAX_ADDRESS_CHARS);
}

#[test]
fn the_pointer_and_the_shortcuts_work_the_same_switches() {
    let mut user = User::new(&["golf"]);
    user.click("Sound");
    user.click("Fullscreen");
    assert!(user.switches.muted && user.switches.fullscreen);
    user.press(&[Key::M, Key::Function(11)]);
    assert!(!user.switches.muted && !user.switches.fullscreen);
    assert_eq!(user.click("Quit"), Some(Choice::Quit));
    assert_eq!(user.press(&[Key::Alt, Key::Enter]), None);
    assert!(user.switches.fullscreen);
}

/// On the page of a relay's rooms, which are `tag`, `den` with a password, and `golf`.
fn browsing() -> User {
    let mut user = User::new(&["golf"]);
    assert_eq!(user.click("Rooms"), None);
    user.write("host");
    user.click("Rooms");
    assert_eq!(user.menu.browsing().unwrap().0, "host");
    assert!(user.find("Asking").is_some() && user.press(&[Key::Enter]).is_none());
    user.menu.list_rooms(Ok(crate::lobby::tests::lobby()));
    user
}

fn room_of(choice: Option<Choice>) -> (String, bool, bool) {
    let Some(Choice::Room { room, password, setup, .. }) = choice else { panic!("{choice:?}") };
    (format!("{} {}", room.room, room.game), password.is_some(), setup.is_some())
}

#[test]
fn a_listed_room_gets_a_password_only_if_it_has_one() {
    let mut user = browsing();
    assert_eq!(user.press(&[Key::Right, Key::Enter]), None);
    assert!(user.find("Golf in den, 2 of 8, password").is_some() && user.menu.wants_text());
    user.write("open sesame");
    assert!(user.find("sesame").is_none());
    assert_eq!(room_of(user.press(&[Key::Enter])), ("den golf".into(), true, false));
    let again = user.press(&[Key::Up, Key::Down, Key::Backspace, Key::Enter]);
    assert_eq!(room_of(again), ("den golf".into(), true, false));
    let first = user.press(&[Key::Up, Key::Left, Key::Enter]);
    assert_eq!(room_of(first), ("tag tag".into(), false, false));
}

#[test]
fn a_new_room_has_the_chosen_game_a_free_name_its_password_and_its_settings() {
    let mut user = browsing();
    let settings = serde_json::from_str(r#"{"holes":9,"wind":"calm"}"#).unwrap();
    user.menu.offer_settings("golf", &settings);
    user.click("New room");
    user.press(&[Key::Up, Key::Right, Key::Down]);
    user.write("den");
    assert!(user.press(&[Key::Enter]).is_none() && user.find("that name is taken").is_some());
    user.write("2");
    user.press(&[Key::Down]);
    user.write("x");
    user.press(&[Key::Down, Key::Down, Key::Delete]);
    user.write("18");
    user.click("Unlisted");
    let choice = user.click("Start");
    let settings = [("holes", "18"), ("wind", "calm")].map(|(key, it)| (key.into(), it.into()));
    let wanted = Setup { settings: settings.into(), is_unlisted: true };
    assert!(matches!(&choice, Some(Choice::Room { setup: Some(it), .. }) if *it == wanted));
    assert_eq!(room_of(choice), ("den2 golf".into(), true, true));
}

#[test]
fn the_list_has_filters_and_turns_its_pages_and_quick_play_needs_none() {
    let mut user = browsing();
    let page = |number| {
        let mut lobby = crate::lobby::tests::lobby();
        (lobby.0.page, lobby.0.pages) = (number, 3);
        Ok(lobby)
    };
    let filter = |user: &User| serde_json::to_string(&user.menu.browsing().unwrap().1).unwrap();
    user.menu.list_rooms(page(1));
    user.press(&[Key::Left]);
    assert!(filter(&user).contains(r#""page":3"#) && user.find("Asking").is_some());
    user.menu.list_rooms(page(3));
    assert!(user.find("Room 3 of 3, on page 3 of 3").is_some());
    user.press(&[Key::Up]);
    user.write("de");
    user.press(&[Key::Up, Key::Left]);
    let wanted =
        r#"{"game":"tag","rules":null,"free":1,"has_password":false,"search":"de","page":1,"#;
    assert!(filter(&user).starts_with(wanted), "{}", filter(&user));
    assert_eq!(user.click("Quick play"), Some(Choice::Quick("host".into())));
}

#[test]
fn a_relay_that_lists_nothing_leads_back_to_its_address() {
    let mut user = browsing();
    user.menu.list_rooms(Err(Invalid::new("a hiccup")));
    assert!(user.menu.browsing().is_some());
    user.press(&[Key::Escape, Key::Enter]);
    user.menu.list_rooms(Err(Invalid::new("refused")));
    assert!(
        user.menu.browsing().is_none() && user.find("refused").is_some() && user.menu.wants_text()
    );
}
