//! The figures that F3 shows.

use std::time::Duration;

use tickwire_client::Traffic;
use tickwire_ui::{Key, Scene, Shape};

use crate::{Table, WINDOWS, playing, says, texts};

const F3: Key = Key::Function(3);

/// The rows of the overlay's panels, from its first heading on.
fn rows(scene: &Scene) -> Vec<Vec<&str>> {
    let texts = Vec::from_iter(texts(scene).into_iter().skip_while(|text| text.0 != "NETWORK"));
    let rows = texts.chunk_by(|left, right| left.1.y == right.1.y);
    rows.map(|row| row.iter().map(|text| text.0).collect()).collect()
}

fn players(scene: &Scene) -> Vec<Vec<&str>> {
    rows(scene).into_iter().skip_while(|row| row[0] != "PLAYERS").skip(1).collect()
}

fn figure(table: &mut Table, label: &str) -> String {
    rows(&table.scene((1280, 800))).iter().find(|row| row[0] == label).unwrap()[1].to_owned()
}

fn number(figure: &str) -> u64 {
    figure.split([' ', '/', '%']).next().unwrap().parse().unwrap()
}

fn marks(scene: &Scene) -> usize {
    let shapes = scene.items().iter().map(|item| &item.shape);
    shapes.filter(|shape| matches!(shape, Shape::Polygon(corners) if corners.len() == 3)).count()
}

#[test]
fn f3_toggles_the_overlay_and_its_traffic() {
    let mut table = playing();
    assert!(!says(&mut table, "round trip"));
    assert!(table.peers[0].client.lateness().is_empty());
    table.tap(F3);
    table.run_ms(1000);
    assert!(says(&mut table, "round trip") && !says(&mut table, "Score"));
    assert_eq!(table.peers[0].client.lateness().len(), 1);

    table.tap(F3);
    table.seat_rival("bo");
    table.run_ms(2000);
    assert!(!says(&mut table, "round trip") && says(&mut table, "Score"));
    assert!(table.peers[0].client.lateness().len() < 2, "the relay is still being asked");
}

#[test]
fn traffic_shows_as_rates_from_the_moment_of_opening() {
    let mut table = playing();
    let mut traffic = Traffic::default();
    (traffic.carrier, traffic.loss_percent) = ("UDP", Some(7));
    (traffic.bytes_in, traffic.bytes_out) = (2500, 12);
    for _ in 0..25 {
        table.peers[0].client.handle_traffic(traffic);
        table.run_ms(100);
    }
    table.tap(F3);
    let shown = ["carrier", "loss", "in", "out"].map(|label| figure(&mut table, label));
    assert_eq!(shown, ["UDP", "7%", "25 kB/s", "120 B/s"]);
    table.run_ms(2000);
    assert_eq!(figure(&mut table, "in"), "0 B/s");
}

#[test]
fn a_slow_link_shows_its_delay_prediction_and_rollbacks() {
    let mut table = Table::new(8);
    table.peers[0].lag = Duration::from_millis(300);
    table.seat_rival("bo");
    table.tap(Key::Space);
    table.tap(F3);
    table.run_ms(5000);
    assert_eq!(["loss", "commands on time"].map(|label| figure(&mut table, label)), ["–"; 2]);
    for _ in 0..10 {
        table.peers[1].client.send(&1).unwrap();
        table.run_ms(500);
    }
    assert_eq!(number(&figure(&mut table, "rollbacks")), 2);
    table.tap(Key::Up);
    table.run_ms(3000);

    let stats = table.peers[0].client.stats().clone();
    assert_eq!(figure(&mut table, "rollbacks"), format!("0/s, {} in all", stats.rollbacks));
    assert_eq!(figure(&mut table, "commands on time"), "100%");
    assert!((275..400).contains(&number(&figure(&mut table, "round trip"))));
    assert!((3..=5).contains(&number(&figure(&mut table, "ticks predicted"))));
    let buffer_ms = number(&figure(&mut table, "jitter buffer"));
    assert_eq!(u128::from(buffer_ms), stats.jitter_buffer.as_millis());
}

#[test]
fn players_come_worst_first_and_only_laggards_are_marked() {
    let mut table = playing();
    for (name, lag_ms) in [("near", 100), ("far", 600), ("frozen", 0), ("gone", 0)] {
        table.seat_rival(name);
        table.peers.last_mut().unwrap().lag = Duration::from_millis(lag_ms);
    }
    table.tap(F3);
    table.run_ms(6000);
    assert_eq!(marks(&table.scene((1280, 800))), 1);
    table.peers[4].plugged = false;
    table.run_ms(1000);
    table.peers[3].plugged = false;
    table.run_ms(1400);

    let scene = table.scene((1280, 800));
    let players = players(&scene);
    let names = Vec::from_iter(players.iter().map(|row| row[0]));
    assert_eq!((names[0], players[0][1], &names[3..]), ("gone", "away", &["near", "ada"][..]));
    let row = |name| players.iter().find(|row| row[0] == name).unwrap();
    assert!((575..700).contains(&number(row("far")[1])), "{players:?}");
    assert!(number(row("frozen")[2]) >= 5, "{players:?}");
    assert_eq!(marks(&scene), 3);
}

fn crowd(players: usize) -> Table {
    let mut table = Table::new(255);
    (1..players).for_each(|number| table.seat_rival(&format!("rival-{number}")));
    table.peers[20].lag = Duration::from_millis(500);
    table.run_ms(2000);
    table.tap(Key::Space);
    table.tap(F3);
    table.run_ms(4000);
    table
}

#[test]
fn all_of_32_players_fit_a_window_of_the_usual_size() {
    let scene = crowd(32).scene((1280, 800));
    assert_eq!(players(&scene).iter().filter(|row| row.len() == 3).count(), 32);
}

#[test]
fn any_window_shows_the_worst_of_255_and_the_player_and_counts_the_rest() {
    let mut table = crowd(255);
    for size in WINDOWS {
        let scene = table.scene(size);
        let players = players(&scene);
        let [worst, .., own, rest] = &players[..] else { panic!("{size:?}: {players:?}") };
        assert_eq!([worst[0], own[0]], ["rival-20", "ada"], "{size:?}");
        assert_eq!(rest, &[format!("{} more", 256 - players.len())], "{size:?}");

        let texts = texts(&scene);
        let keys_y = texts.iter().find(|text| text.0 == "count").unwrap().1.y;
        for (text, at, _) in texts.iter().skip_while(|text| text.0 != "NETWORK") {
            assert!(scene.bounds().contains(*at) && at.y < keys_y - 14.0, "{size:?}: {text}");
        }
    }
    for size in [(0, 0), (1, 900), (900, 1)] {
        assert!(texts(&table.scene(size)).iter().all(|(_, at, _)| at.length().is_finite()));
    }
}

#[test]
fn the_overlay_opens_before_there_is_a_room() {
    let mut table = Table::new(8);
    table.peers[0].plugged = false;
    table.tap(F3);
    table.run_ms(1000);
    assert_eq!(figure(&mut table, "carrier"), "–");
    assert!(says(&mut table, "connecting") && !says(&mut table, "PLAYERS"));
}
