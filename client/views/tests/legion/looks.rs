//! What is drawn.

use tickwire_games::legion::Settings;
use tickwire_ui::{Button, Input, Item, Key, Point, Shape};

use crate::live::{DESK, Live, SMALL};

#[test]
fn an_order_is_marked_in_the_next_frame() {
    let mut live = Live::new(DESK, SMALL);
    let at = Point::new(500.0, 300.0);
    let is_ring = |item: &Item| matches!(item.shape, Shape::Outline { rect, .. } if (rect.centre() - at).length() < 0.5);
    live.click(Button::Right, at);
    live.film(1);
    assert!(live.scene.items().iter().any(is_ring));
    live.film(70);
    assert!(!live.scene.items().iter().any(is_ring));
}

#[test]
fn the_camera_goes_from_the_whole_map_to_one_soldier_with_a_bounded_scene() {
    let mut live = Live::new(DESK, Settings { size: 512, units: 100_000 });
    live.holding(Key::Shift, |live| live.press(Key::Digit1));
    live.input(Input::Wheel { notches: -100.0 });
    live.film(30);
    let corners = [(0, 0), (512, 512)].map(|corner| live.to_screen().apply(corner));
    assert!(corners.iter().all(|&corner| live.scene.bounds().contains(corner)));

    for _ in 0..18 {
        live.input(Input::Wheel { notches: 1.0 });
        (0..2).for_each(|_| live.press(Key::Digit1));
        live.film(8);
        let dots = live.scene.items().iter().map(|item| match &item.shape {
            Shape::Dots { centres, .. } => centres.len(),
            _ => 0,
        });
        let (shapes, dots) = (live.scene.items().len(), dots.sum::<usize>());
        assert!(shapes < 6_000 && dots < 13_000, "{shapes} shapes and {dots} dots");
    }
    assert!(live.to_screen().scale() > 90.0);
}
