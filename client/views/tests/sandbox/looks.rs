//! What is drawn, at a 200 ms round trip.

use tickwire_games::sandbox::{Bearing, Command, Effect, Refusal};
use tickwire_sim::Seat;
use tickwire_ui::{Colour, Frame, Input, Item, Key, Point, Scene, Shape, Stick, View};
use tickwire_views::SandboxView;

use crate::live::{ADA, Live, METRE};

const GHOST: Colour = Colour::hex(0x9fe4ff);
const ROPE: Colour = Colour::hex(0xf0d9a4);

#[test]
fn an_item_lands_where_its_ghost_was_although_the_vehicle_races_round() {
    let mut live = Live::new((1280, 800), 0, 0);
    [Key::Digit2, Key::W, Key::D].into_iter().for_each(|key| live.press(key));
    live.film(70);
    live.input(Input::PointerMove { at: live.hulls()[0].apply((10, 28)) });
    live.film(1);
    let is_ghost = |it: &&Item| it.colour == GHOST && matches!(it.shape, Shape::Outline { .. });
    let (ghost, hull) =
        (live.scene.items().iter().find(is_ghost).unwrap().transform, live.hulls()[0]);
    let seen = [(0.0, 0.0), (METRE, 0.0)].map(|point| hull.undo(ghost.apply(point)) / METRE);
    live.tap_key(Key::Space);
    live.film(60);

    let (vehicle, beam) = (live.vehicle(), live.game().built_by(ADA).next().unwrap());
    for (x, seen) in (0..).zip(seen) {
        let built = vehicle.to_local(beam.to_world(tickwire_sim::geometry::Vec2::int(x, 0)));
        assert!((Point::from(built.to_f32()) - seen).length() < 0.01, "{built:?} for {seen:?}");
    }
    assert!(vehicle.velocity().length().to_f32() > 5.0);
}

#[test]
fn vehicles_move_on_every_frame_and_never_jump() {
    let mut live = Live::new((1280, 800), 30, 5);
    [Key::W, Key::D].into_iter().for_each(|key| live.press(key));
    live.film(60);
    let places = |live: &Live| {
        let at =
            |hull: &tickwire_ui::Transform| live.to_screen().undo(hull.apply(Point::ZERO)) / METRE;
        Vec::from_iter(live.hulls().iter().map(at))
    };
    let (mut longest, mut rests, mut compared) = (0.0_f32, 0, 0);
    for _ in 0..600 {
        let before = places(&live);
        live.film(1);
        let after = places(&live);
        for at in &after {
            let step = before.iter().map(|&it| (it - *at).length()).fold(f32::MAX, f32::min);
            // One that has just come into sight has no last place.
            if before.len() == after.len() {
                (longest, compared) = (longest.max(step), compared + 1);
            }
        }
        rests += usize::from(before[0] == after[0]);
    }
    // Top speed is 0.21 m a frame, and a correction may add to it.
    assert!(longest < 0.45 && rests == 0, "{longest} {rests}");
    let rollbacks = live.world[0].client.stats().rollbacks;
    assert!(rollbacks > 60 && compared > 1_000, "{rollbacks} {compared}");
}

#[test]
fn a_rope_is_straight_when_taut_and_sags_when_slack() {
    let mut live = Live::new((1280, 800), 0, 0);
    let bow = |live: &Live| {
        let rope = live.scene.items().iter().find(|item| item.colour == ROPE).unwrap();
        let Shape::Line { points, .. } = &rope.shape else { panic!("{rope:?}") };
        (points[0].mix(points[20], 0.5) - points[10]).length() / METRE
    };
    live.world[0].send(&Command::Grapple(Bearing(270))).unwrap();
    live.film(25);
    assert!(bow(&live) < 0.1, "{}", bow(&live));
    live.input(Input::Lean { stick: Stick::Left, lean: Point::new(0.0, -1.0) });
    live.film(150);
    assert!(bow(&live) > 0.4, "{}", bow(&live));
}

#[test]
fn only_the_player_who_meets_the_limit_is_told_and_only_for_a_while() {
    let live = Live::new((1280, 800), 0, 1);
    let (sight, mut view) = (live.world[0].client.sight().unwrap(), SandboxView::default());
    let mut is_told = |effects: &[Effect], elapsed_s| {
        let mut scene = Scene::new((1280, 800));
        let mut frame = Frame::new(&mut scene, &sight);
        (frame.effects, frame.elapsed_s) = (effects, elapsed_s);
        view.draw(frame);
        let words = "the yard is full at 1000 objects: remove some";
        scene
            .items()
            .iter()
            .any(|it| matches!(&it.shape, Shape::Text(text) if text.content == words))
    };
    let full = |seat| [Effect::Refused { seat, why: Refusal::Full }];
    assert!(!is_told(&full(Seat(1)), 0.0));
    assert!(is_told(&full(ADA), 0.0) && is_told(&[], 2.0) && !is_told(&[], 1.0));
}

#[test]
fn a_larger_yard_takes_no_more_drawing() {
    let [small, large] = [300, 2_000].map(|it| Live::new((1280, 800), it, 0).scene.items().len());
    assert!(large < small * 2 && large < 3_500, "{small} {large}");
}
