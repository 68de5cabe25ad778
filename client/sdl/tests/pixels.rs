//! Scenes drawn to real pixels.

use std::f32::consts::{FRAC_PI_2, PI};

use proptest::{prelude::*, test_runner::RngSeed};
use tickwire_sdl::Image;
use tickwire_ui::{Colour, Point, Rect, Scene, Transform};

const WHITE: Colour = Colour::WHITE;

fn render(draw: impl FnOnce(&mut Scene)) -> Image {
    let mut scene = Scene::new((200, 100));
    draw(&mut scene);
    Image::render(&scene, 1.0).unwrap()
}

/// The centre and the red channel of each pixel.
fn reds(image: &Image) -> impl Iterator<Item = (Point, u8)> {
    let places = (0..image.height()).flat_map(|y| (0..image.width()).map(move |x| (x, y)));
    places.map(|(x, y)| (Point::from((x, y)) + (0.5, 0.5), image.pixel(x, y).unwrap().r))
}

fn red(image: &Image, x: u32, y: u32) -> u8 {
    image.pixel(x, y).unwrap().r
}

/// The box around all that is lit.
fn extent(image: &Image) -> Rect {
    let lit: Vec<_> = reds(image).filter(|&(_, red)| red > 40).map(|(at, _)| at).collect();
    assert!(!lit.is_empty(), "nothing was drawn");
    let least = |of: fn(&Point) -> f32| lit.iter().map(of).fold(f32::MAX, f32::min) - 0.5;
    let (x, y) = (least(|at| at.x), least(|at| at.y));
    Rect::new(x, y, -least(|at| -at.x) - x, -least(|at| -at.y) - y)
}

#[track_caller]
fn assert_area(expected: f32, draw: impl FnOnce(&mut Scene)) {
    let area: f32 = reds(&render(draw)).map(|(_, red)| f32::from(red) / 255.0).sum();
    assert!((area / expected - 1.0).abs() < 0.02, "{area} pixels are lit, not {expected}");
}

fn seeded() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(7);
    ProptestConfig { cases: 64, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

#[test]
fn dots_cover_whole_pixels_and_never_vanish() {
    let image = render(|scene| {
        scene.transformed(Transform::at((10, 10)).scaled(2.0), |scene| {
            scene.dots([(0.3, 0.3), (20.0, 5.1), (f32::NAN, 0.0)], 1.6, WHITE);
            scene.dots([(40, 20)], 0.01, WHITE);
        });
    });
    let lit = Vec::from_iter(reds(&image).map(|(_, red)| red).filter(|&red| red > 0));
    assert_eq!(lit, [255; 2 * 9 + 1]);
    assert_eq!(extent(&image), Rect::new(9.0, 9.0, 82.0, 42.0));
}

#[test]
fn a_rectangle_on_whole_pixels_is_sharp_and_blends_once() {
    let rect = Rect::new(10.0, 20.0, 31.0, 31.0);
    let image = render(|scene| scene.rect(rect, WHITE.faded(0.5)));
    for (at, red) in reds(&image) {
        assert_eq!(red, if rect.contains(at) { 128 } else { 0 }, "at {at:?}");
    }
}

#[test]
fn shapes_cover_their_true_areas() {
    let rect = Rect::new(10.3, 10.6, 80.0, 40.0);
    assert_area(PI * 900.0, |scene| scene.circle((50.2, 50.7), 30.0, WHITE));
    assert_area(2.0 * PI * 90.0, |scene| scene.ring((50, 50), 30.0, 3.0, WHITE));
    assert_area(3200.0 - (4.0 - PI) * 400.0, |scene| scene.rounded_rect(rect, 99.0, WHITE));
    assert_area(3200.0 - 76.0 * 36.0, |scene| scene.outline(rect, 0.0, 2.0, WHITE));
    assert_area(PI * 1600.0 / 6.0, |scene| scene.glow((50, 50), 40.0, WHITE));
    assert_area(PI * 400.0, |scene| scene.line([(50, 50)], 40.0, WHITE));
    assert_area(0.25 * 150.0, |scene| scene.line([(10, 5), (130, 95)], 0.25, WHITE));
    assert_area(0.5 * 80.0, |scene| scene.rect(Rect { height: 0.5, ..rect }, WHITE));
}

#[test]
fn a_concave_polygon_is_filled_whichever_way_it_runs() {
    let dart = [(10, 10), (110, 50), (10, 90), (40, 50), (10, 10)];
    assert_area(2800.0, |scene| scene.polygon(dart, WHITE));
    assert_area(2800.0, |scene| scene.polygon(dart.into_iter().rev(), WHITE));
    assert_eq!(red(&render(|scene| scene.polygon(dart, WHITE)), 25, 50), 0);
}

#[test]
fn a_circle_has_a_smooth_edge() {
    let centre = Point::new(50.3, 49.6);
    for (at, red) in reds(&render(|scene| scene.circle(centre, 20.0, WHITE))) {
        let expected = (20.5 - (at - centre).length()).clamp(0.0, 1.0);
        assert!((f32::from(red) / 255.0 - expected).abs() < 0.12, "{red} at {at:?}");
    }
}

#[test]
fn a_translucent_line_is_even_around_its_corners() {
    let points = [(20, 20), (40, 20), (60, 20), (60, 40), (80, 40), (80, 20), (150, 10), (170, 80)];
    let image = render(|scene| scene.line(points, 14.0, WHITE.faded(0.5)));
    assert_eq!(reds(&image).map(|(_, red)| red).max(), Some(128));
}

#[test]
fn a_gradient_runs_from_top_to_bottom() {
    let image = render(|scene| scene.gradient(scene.bounds(), WHITE, WHITE.faded(0.0)));
    assert_eq!([0, 49, 99].map(|y| red(&image, 77, y)), [254, 129, 1]);
}

#[test]
fn transforms_and_density_both_apply() {
    let mut scene = Scene::new((100, 100));
    scene.transformed(Transform::at((50, 10)).rotated(FRAC_PI_2).scaled(2.0), |scene| {
        scene.rect(Rect::new(0.0, 0.0, 20.0, 5.0), WHITE);
    });
    assert_eq!(extent(&Image::render(&scene, 2.0).unwrap()), Rect::new(80.0, 20.0, 20.0, 80.0));
}

#[test]
fn text_sits_at_its_anchor() {
    let left = extent(&render(|scene| _ = scene.text("HIH", (100, 50), 20.0, WHITE)));
    let centre = extent(&render(|scene| _ = scene.text("HIH", (100, 50), 20.0, WHITE).centred()));
    let right =
        extent(&render(|scene| _ = scene.text("HIH", (100, 50), 20.0, WHITE).right_aligned()));
    let bold = extent(&render(|scene| _ = scene.text("HIH", (100, 50), 20.0, WHITE).bold()));
    assert!((100.0..103.0).contains(&left.x), "{left:?}");
    assert!((centre.centre() - (100, 50)).length() <= 1.0, "{centre:?}");
    assert!((97.0..=100.0).contains(&right.right()), "{right:?}");
    assert!(bold.width > left.width + 2.0);
}

#[test]
fn text_turns_with_its_transform() {
    let turned = extent(&render(|scene| {
        scene.transformed(Transform::at((100, 10)).rotated(FRAC_PI_2), |scene| {
            scene.text("HHHH", (0, 0), 20.0, WHITE);
        });
    }));
    assert!(turned.height > 50.0 && turned.width < 18.0, "{turned:?}");
}

#[test]
fn long_text_is_cut_with_an_ellipsis_in_either_direction() {
    let cut =
        |text: &str| render(|scene| _ = scene.text(text, (50, 50), 20.0, WHITE).max_width(70.0));
    assert_eq!(cut(&"H".repeat(16)), render(|scene| _ = scene.text("HHH…", (50, 50), 20.0, WHITE)));
    assert_eq!(cut("HHHH"), render(|scene| _ = scene.text("HHHH", (50, 50), 20.0, WHITE)));
    for text in ["مرحبا بالعالم كله", "שלום שלום שלום", "蛇蛇蛇蛇蛇蛇蛇蛇", "ab שלום cd efgh"]
    {
        let ink = extent(&cut(text));
        assert!(ink.x >= 49.0 && ink.right() <= 121.0 && ink.width > 40.0, "{text}: {ink:?}");
    }
}

#[test]
fn every_script_leaves_a_mark() {
    for text in ["Żółć", "Змея", "へび", "뱀", "ثعبان", "साँप", "งู", "🐍👩‍👩‍👧", "a\nש\u{2029}b"]
    {
        let ink = extent(&render(|scene| _ = scene.text(text, (20, 50), 20.0, WHITE)));
        assert!(ink.x >= 17.0 && ink.y > 25.0 && ink.bottom() < 75.0, "{text}: {ink:?}");
    }
}

#[test]
fn an_image_of_no_size_or_a_huge_one_is_refused() {
    let error = |size| Image::render(&Scene::new(size), 2.0).unwrap_err().to_string();
    assert_eq!(error((0, 10)), "an image has 1 to 16384 pixels a side, not 0 by 20");
    assert_eq!(error((9000, 10)), "an image has 1 to 16384 pixels a side, not 18000 by 20");
}

#[test]
fn a_ppm_holds_the_pixels_in_order() {
    let mut scene = Scene::new((2, 1));
    scene.rect(Rect::new(1.0, 0.0, 1.0, 1.0), Colour::rgb(1, 2, 3));
    assert_eq!(Image::render(&scene, 1.0).unwrap().to_ppm(), b"P6\n2 1\n255\n\0\0\0\x01\x02\x03");
}

fn distance_to_segment(point: Point, from: Point, to: Point) -> f32 {
    let (along, offset) = (to - from, point - from);
    let share = (along.x * offset.x + along.y * offset.y) / along.length().powi(2).max(1e-9);
    (offset - along * share.clamp(0.0, 1.0)).length()
}

fn odd_number() -> impl Strategy<Value = f32> {
    let odd = [0.0, -0.0, 1e-30, 1e7, -1e7, 1e30, f32::MAX, f32::INFINITY, f32::NAN];
    prop_oneof![3 => -50.0..250.0_f32, 1 => prop::sample::select(odd.to_vec())]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_line_covers_what_is_within_half_its_width(
        steps in prop::collection::vec((-25.0..25.0_f32, -15.0..15.0_f32), 1..7),
        width in 1.0..24.0_f32,
    ) {
        let mut points = vec![Point::new(100.0, 50.0)];
        for step in steps {
            points.push(points[points.len() - 1] + step);
        }
        for (at, red) in reds(&render(|scene| scene.line(points.clone(), width, WHITE))) {
            let distances = points.windows(2).map(|pair| distance_to_segment(at, pair[0], pair[1]));
            let outside = distances.fold(f32::MAX, f32::min) - width / 2.0;
            prop_assert!(outside < 0.6 || red == 0, "{red} outside, at {at:?}");
            prop_assert!(outside > -0.7 || red >= 250, "{red} inside, at {at:?}");
        }
    }

    #[test]
    fn odd_numbers_and_text_spoil_nothing_drawn_after_them(
        [a, b, c, d, e] in prop::array::uniform5(odd_number()),
        points in prop::collection::vec((odd_number(), odd_number()), 0..9),
        text in "[a-c \u{0}-\u{20}\u{300}\u{5d0}\u{627}\u{915}\u{94d}\u{200d}-\u{200f}\u{202e}\u{2066}蛇🐍]{0,16}|\\PC{0,16}",
    ) {
        let image = render(|scene| {
            for transform in [Transform::IDENTITY, Transform::at((a, b)).rotated(c).scaled(d)] {
                scene.transformed(transform, |scene| {
                    scene.rounded_rect(Rect::new(a, b, c, d), e, WHITE);
                    scene.ring((a, b), c, d, WHITE);
                    scene.glow((b, c), d, WHITE);
                    scene.polygon(points.clone(), WHITE);
                    scene.line(points.clone(), e, WHITE);
                    scene.text(&text, (a, b), c, WHITE).max_width(d);
                    scene.text(&text, (10, 50), 14.0, WHITE).bold().max_width(e);
                });
            }
            scene.rect(scene.bounds(), Colour::rgb(9, 0, 0));
        });
        prop_assert!(reds(&image).all(|(_, red)| red == 9));
    }
}
