//! The first minute: the goal, the bots and the hints.

use tickwire_games::ships::{Class, ShipGame};
use tickwire_games::snake::{Snake, SnakeBot};
use tickwire_games::space::{Space, SpaceBot};
use tickwire_sim::{Bot, Game, Seat};
use tickwire_ui::{BotMaker, Input, Key, PlayScreen, Scene, View};
use tickwire_views::{SnakeView, SpaceView};

use crate::visit::{DESKTOP, NAME, PHONES, Visit, for_each_game};

for_each_game!(a_lone_visitor_gets_bots_which_make_way_for_people);

fn a_lone_visitor_gets_bots_which_make_way_for_people<G: Game, V: View<G>, B: Bot<G>>() {
    let mut visit = Visit::<G>::new::<V, B>(DESKTOP);
    assert!(!V::GOAL.is_empty() && visit.says(V::GOAL));
    assert!(!visit.says("F3") && !visit.says("sync"));
    visit.press(Key::Space);
    visit.film(1.0);
    assert_eq!(visit.names(), [NAME]);
    assert!(visit.says("Add bots (B)") && visit.says(V::GOAL));

    visit.press(Key::B);
    visit.press(Key::Space);
    visit.film(8.0);
    let count = visit.names().len();
    assert!((3..=6).contains(&count) && count < usize::from(G::SEATS), "{:?}", visit.names());
    assert!(!visit.says("Add bots") && !visit.commands(1).is_empty());

    let person = visit.world.add(|_| ());
    visit.world[person].client.sit("bo".parse().unwrap());
    visit.film(3.0);
    assert!(visit.names().len() == count && visit.names().contains(&"bo"), "{:?}", visit.names());

    visit.world[0].client.local(0).stand();
    visit.film(2.0);
    assert_eq!(visit.names(), ["bo"]);
}

#[test]
fn one_tap_joins_with_bots_and_nobody_is_offered_them_in_company() {
    let mut visit = Visit::<Snake>::new::<SnakeView, SnakeBot>(PHONES[0]);
    visit.tap_on("Play with bots");
    visit.film(1.0);
    assert_eq!(visit.names(), [NAME, "bot-1", "bot-2", "bot-3", "bot-4", "bot-5"]);

    let mut visit = Visit::<Snake>::new::<SnakeView, SnakeBot>(PHONES[0]);
    visit.world.add_player::<SnakeBot>();
    visit.film(1.0);
    assert!(visit.says("tap here to join") && !visit.says("bots"));
}

#[test]
fn the_help_fades_once_it_is_used_and_comes_back_with_the_menu() {
    let mut visit = Visit::<Snake>::new::<SnakeView, SnakeBot>(DESKTOP);
    visit.film(20.0);
    assert!(visit.says("steer"));
    [Key::Space, Key::Up].into_iter().for_each(|key| visit.press(key));
    visit.film(14.0);
    assert!(!visit.says("steer") && !visit.says("Eat apples"));
    visit.press(Key::Escape);
    visit.film(0.1);
    assert!(visit.says("steer") && visit.says("Eat apples"));
}

#[test]
fn snake_explains_a_block_and_keeps_the_best_length() {
    let mut visit = Visit::<Snake>::new::<SnakeView, SnakeBot>(DESKTOP);
    visit.screen = visit.screen.with_best(Some(2));
    visit.press(Key::Space);
    visit.film(8.0);
    assert!(visit.says("Blocked: you shrink") && visit.says("Your best: 2"));

    visit.world[0].play::<SnakeBot>();
    visit.film(30.0);
    visit.world[0].rest();
    visit.film(15.0);
    let length = visit.world[0].client.confirmed().unwrap().game().snakes()[0].length();
    let best = visit.screen.best().unwrap();
    assert!(
        length == 1 && best > 2 && visit.says(&format!("Your best: {best}")),
        "{length}, {best}"
    );
}

#[test]
fn a_newcomer_to_space_reads_the_cards_and_is_launched_in_their_choice() {
    for size in PHONES {
        let mut visit = Visit::<Space>::new::<SpaceView, SpaceBot>(size);
        assert!(visit.says("slow, tough") && visit.says("long range"));
        visit.tap_on("Gunship");
        visit.tap_on("tap here to join");
        let class = |visit: &Visit<Space>| {
            visit.world[0]
                .client
                .confirmed()
                .unwrap()
                .game()
                .battle()
                .ship(Seat(0))
                .unwrap()
                .class()
        };
        assert_eq!(class(&visit), Class::Gunship, "{size:?}");
        visit.tap_on("Scout");
        visit.film(4.0);
        assert_eq!(class(&visit), Class::Scout, "{size:?}");
    }
}

#[test]
fn a_lost_seat_is_taken_again_under_the_new_name() {
    let mut visit = Visit::<Snake>::new::<SnakeView, SnakeBot>(DESKTOP);
    visit.world.add_player::<SnakeBot>();
    visit.press(Key::Space);
    visit.film(1.0);
    visit.screen.rename(&mut visit.world[0].client, "ada".parse().unwrap());
    visit.world[0].path.impairment.loss_percent = 100.0;
    visit.film(12.0);
    visit.world[0].path.impairment.loss_percent = 0.0;
    visit.film(12.0);
    assert!(visit.names().contains(&"ada"), "{:?}", visit.names());
}

#[test]
fn of_two_people_who_take_bots_at_once_one_keeps_them() {
    let mut visit = Visit::<Snake>::new::<SnakeView, SnakeBot>(DESKTOP);
    let other = visit.world.add(|_| ());
    let screen = PlayScreen::of::<Snake, SnakeView>("bo".parse().unwrap());
    let mut screen = screen.with_bots(Some(&BotMaker::of(SnakeBot::default)), 2);
    for frame in 0..200 {
        if frame == 30 {
            visit.press(Key::B);
            screen.input(
                &mut visit.world[other].client,
                Input::KeyDown { key: Key::B, repeat: false },
            );
        }
        visit.film(0.03);
        screen.draw(&mut visit.world[other].client, &mut Scene::new(DESKTOP), Default::default());
        let names = visit.names();
        assert!(frame < 100 || (names.len() == 6 && names.contains(&"bo")), "{frame}: {names:?}");
    }
}
