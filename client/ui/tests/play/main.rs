//! The play screen as a player meets it: keys go in, and scenes come out.

mod chat;
mod overlay;
mod shell;
mod table;
mod tally;
mod touch;

use tally::{FIELD, Tally, TallyView};
use tickwire_client::Notice;
use tickwire_ui::{Button, Colour, Input, Key, Point, Rect, Scene, Shape};

type Table = table::Table<Tally, TallyView>;

const WINDOWS: [(u32, u32); 6] =
    [(360, 320), (640, 400), (1280, 800), (1920, 1080), (3840, 2160), (500, 900)];

/// Each visible text, with its anchor in the window and its colour.
fn texts(scene: &Scene) -> Vec<(&str, Point, Colour)> {
    let visible = scene.items().iter().filter(|item| item.colour.a > 0);
    let texts = visible.filter_map(|item| match &item.shape {
        Shape::Text(text) => Some((&*text.content, item.transform.apply(text.at), item.colour)),
        _ => None,
    });
    texts.collect()
}

fn says(table: &mut Table, words: &str) -> bool {
    texts(&table.scene((1280, 800))).iter().any(|(text, ..)| text.contains(words))
}

fn playing() -> Table {
    let mut table = Table::new(8);
    table.tap(Key::Space);
    table.run_ms(3000);
    table
}

/// The score of the only player, once their commands have run.
fn score(table: &mut Table) -> u32 {
    table.run_ms(1000);
    table.peers[0].client.confirmed().unwrap().game().0.values().sum()
}

#[test]
fn a_newcomer_watches_the_live_game_until_space_seats_them() {
    let mut table = Table::new(8);
    table.seat_rival("bo");
    table.run_ms(1000);
    let scene = table.scene((1280, 800));
    assert!(scene.items().iter().any(|item| item.colour == FIELD));
    for words in ["press space to join", "attic", "1 of 8 players", "bo", "count", "watching"] {
        assert!(texts(&scene).iter().any(|&(text, ..)| text == words), "{words}");
    }
    assert_eq!(table.screen.title(&table.peers[0].client), "tally (attic)");

    table.hold(Key::Space);
    table.run_ms(1000);
    table.input(Input::KeyUp { key: Key::Space });
    assert!(says(&mut table, "2 of 8 players") && says(&mut table, "ada"));
    assert!(!says(&mut table, "join"));
    assert_eq!(score(&mut table), 0, "the view saw the press that joined");
    table.tap(Key::Space);
    assert_eq!(score(&mut table), 11);
}

#[test]
fn a_full_room_says_so_until_a_seat_is_free() {
    let mut table = Table::new(1);
    table.seat_rival("bo");
    table.run_ms(1000);
    table.tap(Key::Space);
    table.run_ms(20_000);
    assert!(says(&mut table, "the room is full") && !says(&mut table, "press space to join"));

    table.peers[1].client.quit();
    table.run_ms(1000);
    assert!(says(&mut table, "press space to join") && !says(&mut table, "the room is full"));
}

#[test]
fn an_unreachable_relay_is_explained_and_needs_no_question_to_quit() {
    let mut table = Table::new(8);
    table.peers[0].plugged = false;
    table.run_ms(1000);
    assert!(says(&mut table, "connecting"));
    table.run_ms(6000);
    assert!(says(&mut table, "could not reach the relay") && !says(&mut table, "connecting"));
    table.tap(Key::Q);
    assert!(table.screen.wants_quit());
}

#[test]
fn a_slow_snapshot_shows_as_catching_up() {
    let mut table = Table::new(8);
    table.seat_rival("bo");
    (table.peers[0].plugged, table.peers[0].downloads) = (false, false);
    table.run_ms(3000);
    table.peers[0].plugged = true;
    table.run_ms(1500);
    assert!(says(&mut table, "catching up") && !says(&mut table, "press space to join"));
}

#[test]
fn a_lost_connection_is_shown_until_it_is_back() {
    let mut table = playing();
    table.peers[0].plugged = false;
    table.run_ms(1600);
    assert!(says(&mut table, "waiting for the room"));
    table.cut();
    table.run_ms(500);
    assert!(says(&mut table, "connection lost"));
    table.peers[0].plugged = true;
    table.run_ms(4500);
    assert!(says(&mut table, "connected again") && !says(&mut table, "connection lost"));
}

#[test]
fn quitting_asks_first_and_steering_dismisses_the_question() {
    let mut table = playing();
    table.hold(Key::Q);
    table.input(Input::KeyDown { key: Key::Q, repeat: true });
    table.run_ms(1000);
    assert!(says(&mut table, "quit the game?") && !table.screen.wants_quit());
    table.tap(Key::Up);
    assert_eq!(score(&mut table), 11);
    assert!(!says(&mut table, "quit the game?"));

    table.tap(Key::Q);
    table.run_ms(1000);
    table.tap(Key::Escape);
    assert!(!says(&mut table, "quit the game?") && !table.screen.wants_quit());
    table.tap(Key::Escape);
    table.tap(Key::Enter);
    assert!(table.screen.wants_quit());
}

#[test]
fn a_view_steers_by_what_is_held_until_focus_is_lost() {
    let mut table = playing();
    table.hold(Key::W);
    table.hold(Key::Up);
    table.input(Input::PointerDown { at: Point::new(200.0, 200.0), button: Button::Left });
    table.scene((640, 400));
    table.input(Input::FocusLost);
    table.input(Input::KeyUp { key: Key::Up });
    assert_eq!(score(&mut table), 1111);
    assert!(says(&mut table, "[1, 1000, 10, 100]"), "each effect reaches the view once");
}

#[test]
fn o_makes_the_room_sync() {
    let mut table = playing();
    let before = table.syncs;
    table.tap(Key::O);
    table.run_ms(2000);
    assert_eq!(table.syncs, before + 1);
}

#[test]
fn a_refused_command_is_reported_once() {
    let mut table = playing();
    (0..200).for_each(|_| table.tap(Key::Up));
    let scene = table.scene((1280, 800));
    assert_eq!(texts(&scene).iter().filter(|(text, ..)| text.contains("not sent")).count(), 1);
}

#[test]
fn only_the_latest_notices_show_and_not_for_good() {
    let mut table = playing();
    (1..=9).for_each(|tick| table.screen.notice(&Notice::Desync(tick)));
    assert!(says(&mut table, "at tick 9") && says(&mut table, "at tick 7"));
    assert!(!says(&mut table, "at tick 6"));
    table.run_ms(5000);
    assert!(!says(&mut table, "at tick"));
}

#[test]
fn a_player_who_is_away_is_greyed() {
    let mut table = playing();
    table.seat_rival("bo");
    table.run_ms(1000);
    let brightness = |table: &mut Table| {
        texts(&table.scene((1280, 800))).iter().find(|(text, ..)| *text == "bo").unwrap().2.g
    };
    let present = brightness(&mut table);
    table.peers.swap(0, 1);
    table.cut();
    table.peers.swap(0, 1);
    table.run_ms(1000);
    assert!(brightness(&mut table) < present / 2);
}

#[test]
fn the_last_of_255_sees_their_own_row_and_nothing_covers_the_game() {
    let mut table = Table::new(255);
    (1..255).for_each(|number| table.seat_rival(&format!("rival-{number}")));
    table.run_ms(2000);
    table.tap(Key::Space);
    table.run_ms(2000);

    for size in WINDOWS {
        let scene = table.scene(size);
        let texts = texts(&scene);
        let row_of = |words| texts.iter().find(|&&(text, ..)| text == words).unwrap().1.y;
        assert_eq!(row_of("255"), row_of("ada"), "{size:?}");
        assert!(row_of("rival-1") < row_of("ada"), "{size:?}");
        assert!(texts.iter().all(|&(_, at, _)| scene.bounds().contains(at)), "{size:?}");

        let mut fills = scene.items().iter().filter_map(|item| match item.shape {
            Shape::Fill { rect, .. } => {
                let (centre, scale) = (item.transform.apply(rect.centre()), item.transform.scale());
                Some((Rect::around(centre, rect.size() * scale), item.colour))
            }
            _ => None,
        });
        let (area, _) = fills.find(|&(_, colour)| colour == FIELD).unwrap();
        assert!(area.width * area.height > (size.0 * size.1) as f32 / 4.0, "{size:?}: {area:?}");
        for (panel, _) in fills {
            let (apart, reach) =
                (panel.centre() - area.centre(), (panel.size() + area.size()) / 2.0);
            assert!(apart.x.abs() >= reach.x || apart.y.abs() >= reach.y, "{size:?}: {panel:?}");
        }
    }
}

#[test]
fn a_window_of_no_size_still_takes_a_frame() {
    let mut table = playing();
    table.screen.notice(&Notice::KeepsFailing);
    table.tap(Key::Q);
    for size in [(0, 0), (1, 900), (900, 1)] {
        assert!(texts(&table.scene(size)).iter().all(|(_, at, _)| at.length().is_finite()));
    }
}

#[test]
fn the_owner_pauses_and_locks_and_anybody_else_is_told_that_they_cannot() {
    let mut table = playing();
    for (key, words) in [(Key::P, "resume"), (Key::L, "seats locked")] {
        for shown in [true, false] {
            table.tap(key);
            table.run_ms(1000);
            assert_eq!(says(&mut table, words), shown);
        }
    }

    let mut table = Table::new(8);
    table.seat_rival("bo");
    table.run_ms(1000);
    table.tap(Key::Space);
    table.run_ms(1000);
    table.peers[1].client.order(tickwire_sim::Order::Pause(true)).unwrap();
    table.tap(Key::P);
    table.run_ms(1000);
    assert!(says(&mut table, "until bo resumes") && says(&mut table, "only the room's owner"));
}
