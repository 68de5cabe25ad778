//! What a still frame shows.

use std::collections::HashSet;

use serde_json::{Value, json};
use tickwire_games::snake::{Cell, Direction, Effect, EffectKind};
use tickwire_sim::Seat;
use tickwire_ui::{Colour, Shape, View};
use tickwire_views::SnakeView;

use crate::support::{FRAME_S, Picture, Window, is_near, state, still};

const ALARM: Colour = Colour::hex(0xff5a4f);
const CROWN: Colour = Colour::hex(0xffd04d);

fn picture(snakes: Value, seat: Option<u8>) -> Picture {
    Window::default().draw(&still(&state(json!({"snakes": snakes})), seat))
}

#[test]
fn each_of_32_players_has_a_name_tag_and_a_colour_of_their_own() {
    let snakes =
        Vec::from_iter((0..32).map(|seat| json!({"body": [[seat % 8 * 2, seat / 8 * 3]]})));
    let state = state(json!({"snakes": snakes}));
    let ranks = SnakeView::default().ranking(&still(&state, None)).unwrap();
    let picture = Window::default().draw(&still(&state, None));
    for rank in &ranks {
        assert!(picture.has_colour(rank.colour) && picture.says(&format!("p{}", rank.seat)));
    }
    assert_eq!(ranks.iter().map(|rank| rank.colour).collect::<HashSet<_>>().len(), 32);
}

#[test]
fn the_ranking_goes_by_length_and_the_crown_is_on_its_first() {
    let state = state(json!({"snakes": [
        {"body": []},
        {"body": [[2, 2]]},
        {"body": [[9, 9], [8, 9]]},
        {"body": [[5, 5], [4, 5]]},
    ]}));
    let ranks = SnakeView::default().ranking(&still(&state, None)).unwrap();
    let rows = Vec::from_iter(ranks.iter().map(|rank| (rank.seat.0, rank.score.as_str())));
    assert_eq!(rows, [(2, "2"), (3, "2"), (1, "1"), (0, "0")]);

    let picture = Window::default().draw(&still(&state, None));
    let crowns = picture.items().iter().filter(|item| item.colour == CROWN);
    let [crown] = Vec::from_iter(crowns)[..] else { panic!("there is one crown") };
    assert!(is_near(crown.transform.apply((0, 0)), picture.pixel_of((9.0, 8.5))));
}

#[test]
fn eyes_show_the_heading() {
    for heading in Direction::ALL {
        let faces = picture(json!([{"heading": heading, "body": [[5, 6]]}]), None).faces();
        let [(head, looking)] = faces[..] else { panic!("there is one face") };
        assert!(is_near(head, (5, 6)) && is_near(looking, heading.offset()));
    }
}

#[test]
fn only_the_players_own_snake_is_outlined_and_labelled() {
    let snakes = json!([{"body": [[5, 5], [4, 5]]}, {"body": [[9, 9], [8, 9]]}]);
    let playing = picture(snakes.clone(), Some(1));
    assert!(playing.says("YOU") && playing.says("p0") && !playing.says("p1"));
    assert!(is_near(playing.own_body()[0], (9, 9)));
    let watching = picture(snakes, None);
    assert!(!watching.says("YOU") && watching.own_body().is_empty());
}

#[test]
fn a_beacon_marks_a_newcomer_for_a_while() {
    let (state, mut window) = (state(json!({"snakes": [{"body": [[5, 5]]}]})), Window::default());
    let mut rings = |seat, elapsed_s| {
        let picture = window.draw_with(&still(&state, seat), &[], elapsed_s);
        let is_ring = |shape| matches!(shape, &Shape::Outline { rect, .. } if is_near(rect.centre(), (5.5, 5.5)));
        picture.items().iter().filter(|item| is_ring(&item.shape)).count()
    };
    assert_eq!([rings(Some(0), 0.5), rings(Some(0), 3.0)], [3, 0]);
    assert_eq!([rings(None, 0.5), rings(Some(0), 0.5)], [0, 3]);
}

#[test]
fn a_blocked_snake_shows_it() {
    for blocked in [false, true] {
        let snakes = json!([{"blocked": blocked, "body": [[19, 5]]}]);
        assert_eq!(picture(snakes.clone(), None).has_colour(ALARM), blocked);
        assert_eq!(picture(snakes, Some(0)).says("BLOCKED"), blocked);
    }
}

#[test]
fn a_snake_whose_player_is_away_is_grey() {
    for away in [false, true] {
        let snakes = json!([{"away": away, "body": [[5, 5], [4, 5], [3, 5]]}]);
        let picture = picture(snakes, None);
        assert_eq!(picture.has_colour(Colour::hex(0x4ade80)), !away);
        assert_eq!(picture.has_colour(Colour::hex(0x6b7079)), away);
    }
}

#[test]
fn effects_show_briefly_and_are_bounded() {
    let state = state(json!({"snakes": [{"body": [[5, 5]]}]}));
    let sight = still(&state, None);
    let quiet = Window::default().draw(&sight).items().len();
    for kind in [EffectKind::Spawned, EffectKind::Ate, EffectKind::Bumped] {
        let (cell, heading) = (Cell { x: 5, y: 5 }, Direction::Up);
        let mut window = Window::default();
        window.draw_with(
            &sight,
            &vec![Effect { kind, seat: Seat(0), cell, heading }; 5_000],
            FRAME_S,
        );
        let extra = window.draw_with(&sight, &[], 0.1).items().len() - quiet;
        assert!((1..1_000).contains(&extra), "{kind:?} added {extra} shapes");
        assert_eq!(window.draw_with(&sight, &[], 1.0).items().len(), quiet);
    }
}

#[test]
fn a_field_that_fits_is_shown_whole_and_centred() {
    for (width, height) in [(3_u8, 3_u8), (60, 40), (3, 50)] {
        let state = state(json!({"width": width, "height": height, "apples": [], "snakes": []}));
        for size in [(800, 600), (640, 900), (3840, 2160)] {
            let picture = Window { size, ..Window::default() }.draw(&still(&state, None));
            let corners = [(0, 0), (width - 1, height - 1)].map(|cell| picture.pixel_of(cell));
            let room = picture.0.bounds().inset(picture.cell_px() / 2.0);
            assert!(corners.iter().all(|&corner| room.contains(corner)));
            assert!(is_near(corners[0].mix(corners[1], 0.5), room.centre()));
        }
    }
}

#[test]
fn on_a_large_field_the_camera_finds_the_player_or_else_the_leader() {
    let snakes = json!([{"body": [[200, 100]]}, {"body": [[60, 180], [59, 180]]}]);
    let state = state(json!({"width": 255, "height": 255, "snakes": snakes}));
    for (seat, head) in [(Some(0), (200, 100)), (None, (60, 180))] {
        let picture = Window::default().draw(&still(&state, seat));
        assert!(is_near(picture.pixel_of(head), (400, 300)) && picture.cell_px() >= 12.0);
        assert_eq!(picture.heads().len(), 1);
    }
}

#[test]
fn a_snake_that_fills_the_largest_field_costs_only_what_is_visible() {
    let row = |y: u8| (0..255).map(move |x| [if y.is_multiple_of(2) { x } else { 254 - x }, y]);
    let snakes = json!([{"body": Vec::from_iter((0..255).flat_map(row))}]);
    let state = state(json!({"width": 255, "height": 255, "apples": [], "snakes": snakes}));
    let picture = Window::default().draw(&still(&state, Some(0)));
    let visible_cells = (800.0 * 600.0 / picture.cell_px().powi(2)) as usize;
    assert!((visible_cells / 2..visible_cells * 2).contains(&picture.items().len()));
    assert!(picture.own_body().len() < visible_cells);
}

#[test]
fn a_window_with_no_room_still_gives_finite_shapes() {
    let state = state(json!({"snakes": [{"body": [[5, 5], [4, 5]]}]}));
    for size in [(0, 0), (1, 1), (20, 2_000)] {
        let picture = Window { size, ..Window::default() }.draw(&still(&state, Some(0)));
        let text = format!("{:?}", picture.items());
        assert!(!text.contains("NaN") && !text.contains("inf"), "{size:?}");
    }
}
