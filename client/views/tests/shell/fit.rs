//! Everything fits on a small screen.

use tickwire_games::snake::{Snake, SnakeBot};
use tickwire_sim::{Bot, Game};
use tickwire_ui::{Colour, Input, Key, Point, Rect, Shape, View};
use tickwire_views::SnakeView;

use crate::visit::{DESKTOP, NAME, PHONES, Visit, for_each_game};

fn overlaps(a: Rect, b: Rect) -> bool {
    a.x < b.right() && b.x < a.right() && a.y < b.bottom() && b.y < a.bottom()
}

/// Names and numbers also float over the world, which runs on under the panels.
#[track_caller]
fn assert_fits<G: Game>(visit: &Visit<G>, moment: &str) {
    let (mut texts, window) = (visit.texts(), visit.scene.bounds());
    let context = format!("{} at {:?}, {moment}", G::NAME, window.size());
    let cut = texts.iter().find(|(.., is_cut)| *is_cut);
    assert_eq!(cut, None, "{context}");
    let floats = |words: &str| {
        words.parse::<u32>().is_ok()
            || [NAME, "bot-", "BAY", "YOU", "BLOCKED"].iter().any(|it| words.starts_with(it))
    };
    texts.retain(|(words, ..)| !floats(words));
    for (index, &(words, rect, _)) in texts.iter().enumerate() {
        let corners = [(rect.x, rect.y), (rect.right(), rect.bottom())];
        assert!(corners.iter().all(|&at| window.contains(at)), "{words:?} sticks out of {context}");
        // A word can have a shadow.
        for &(other, place, _) in texts[..index].iter().filter(|it| it.0 != words) {
            assert!(!overlaps(rect, place), "{words:?} lies over {other:?} in {context}");
        }
    }
}

for_each_game!(no_words_overlap_or_are_cut);

fn no_words_overlap_or_are_cut<G: Game, V: View<G>, B: Bot<G>>() {
    for size in PHONES.into_iter().chain([DESKTOP]) {
        first_minute::<G, V, B>(size, assert_fits);
    }
}

/// A visitor arrives, joins and adds bots. `look` sees each of those moments.
fn first_minute<G: Game, V: View<G>, B: Bot<G>>(
    size: (i32, i32),
    look: fn(&Visit<G>, &str),
) -> Visit<G> {
    let mut visit = Visit::<G>::new::<V, B>(size);
    look(&visit, "arriving");
    let press = |visit: &mut Visit<G>, key, words: [&str; 2]| match size {
        DESKTOP => visit.press(key),
        _ => visit.tap_on(words[usize::from(G::NAME == "duel")]),
    };
    press(&mut visit, Key::Space, ["tap here to join", "Take a seat"]);
    visit.film(0.5);
    look(&visit, "alone");
    press(&mut visit, Key::B, ["dd bots"; 2]);
    if G::NAME == "duel" {
        press(&mut visit, Key::Space, ["Ready"; 2]);
    }
    visit.film(6.0);
    look(&visit, "playing");
    visit
}

for_each_game!(passing_chat_lines_cover_no_panel);

fn passing_chat_lines_cover_no_panel<G: Game, V: View<G>, B: Bot<G>>() {
    const LINE: &str = "a line of chat, fairly wide";
    for size in [DESKTOP, (390, 720), (844, 390), (320, 520)] {
        let mut visit = first_minute::<G, V, B>(size, |_, _| ());
        for _ in 0..4 {
            visit.world[0].client.say(&NAME.parse().unwrap(), LINE).unwrap();
            visit.film(1.0);
        }
        let lines = Vec::from_iter(visit.texts().into_iter().filter(|(words, ..)| *words == LINE));
        assert!(lines.len() >= if size == DESKTOP { 4 } else { 1 }, "{size:?}");
        for item in visit.scene.items() {
            // Every panel has round corners and a thin edge.
            if let Shape::Outline { rect, radius: 8.0..=10.0, width: 1.0 } = item.shape {
                let to_px = item.transform;
                let panel = Rect::around(to_px.apply(rect.centre()), rect.size() * to_px.scale());
                assert!(lines.iter().all(|it| !overlaps(it.1, panel)), "{size:?}: {panel:?}");
            }
        }
    }
}

#[test]
fn a_snake_in_any_corner_is_large_and_clear_of_the_map() {
    const FLOOR_PX: f32 = 10.0;
    for size in PHONES {
        let mut visit = Visit::<Snake>::new::<SnakeView, SnakeBot>(size);
        visit.tap_on("tap here to join");
        let middle = visit.scene.bounds().centre();
        for way in [(-40, 0), (0, 40), (40, 0), (0, -40)] {
            visit.input(Input::FingerDown { finger: 1, at: middle });
            visit.input(Input::FingerUp { finger: 1, at: middle + way });
            visit.film(7.0);
            let items = visit.scene.items();
            // The field is the first thing that is drawn in cells.
            let to_screen =
                items.iter().map(|it| it.transform).find(|it| it.scale() > 2.0).unwrap();
            let game = visit.world[0].client.confirmed().unwrap().game();
            let cell = game.snakes()[0].body().unwrap().head();
            let head = to_screen.apply(Point::from((cell.x, cell.y)) + (0.5, 0.5));
            assert!(
                to_screen.scale() >= FLOOR_PX && visit.scene.bounds().contains(head),
                "{size:?}"
            );
            let is_dark = |colour: Colour| colour.a > 190 && colour.g < 60;
            let panels =
                items.iter().skip(1).filter(|it| it.transform.scale() < 2.0 && is_dark(it.colour));
            for item in panels {
                if let Shape::Fill { rect, .. } = item.shape {
                    assert!(
                        !rect.contains(item.transform.undo(head)),
                        "{size:?}, {way:?}: {rect:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn every_player_of_a_full_ranking_can_be_reached() {
    for size in PHONES {
        let mut visit = Visit::<Snake>::new::<SnakeView, SnakeBot>(size);
        for number in 0..31 {
            let rival = visit.world.add(|_| ());
            visit.world[rival].client.sit(format!("rival-{number}").parse().unwrap());
        }
        visit.film(10.0);
        visit.tap_on("tap here to join");
        visit.film(8.0);
        let mut places = std::collections::BTreeSet::new();
        while visit.says(" more") {
            visit.tap_on(" more");
            places.extend(visit.texts().iter().filter_map(|(words, ..)| words.parse::<u8>().ok()));
        }
        assert!((2..=32).all(|place| places.contains(&place)), "{size:?}: {places:?}");
        visit.tap_on("close");
        assert!(visit.says(" more") && visit.says("Length") && visit.commands(31).is_empty());
    }
}
