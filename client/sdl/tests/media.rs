//! An author's images and fonts, drawn to real pixels.

use tickwire_ui::{Asset, Colour, Font, Image, Rect, Scene};

const RED: Colour = Colour::hex(0xff0000);
const GREEN: Colour = Colour::hex(0x00ff00);
const BLUE: Colour = Colour::hex(0x0000ff);

/// Two cells of two pixels: red and green, and then blue and clear.
fn sheet() -> Image {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 4, 1);
    encoder.set_color(png::ColorType::Rgba);
    let pixels = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0; 4]];
    encoder.write_header().unwrap().write_image_data(pixels.as_flattened()).unwrap();
    Image::load(Asset::new("sheet.png", file)).unwrap()
}

/// A row of eight pixels that it is stretched over, on white.
fn row(image: Image, tint: Colour) -> [Colour; 8] {
    let mut scene = Scene::new((8, 4));
    scene.rect(scene.bounds(), Colour::WHITE);
    scene.image(image, Rect::new(0.0, 0.0, 8.0, 4.0), tint);
    let picture = tickwire_sdl::Image::render(&scene, 1.0).unwrap();
    std::array::from_fn(|x| picture.pixel(x as u32, 2).unwrap())
}

#[test]
fn pixel_art_stays_hard_and_can_be_flipped_and_tinted() {
    let (art, white) = (sheet().nearest(), Colour::WHITE);
    assert_eq!(row(art, white), [RED, RED, GREEN, GREEN, BLUE, BLUE, white, white]);
    assert_eq!(row(art.cell((2, 1), 0).flipped(true), white)[3..5], [GREEN, RED]);
    assert_eq!(row(art, Colour::hex(0x800000))[1..3], [Colour::hex(0x800000), Colour::BLACK]);
    assert_eq!(row(art.cell((2, 1), 2), white), [white; 8]);
}

#[test]
fn a_smooth_cell_takes_no_colour_from_the_next_or_from_its_clear_pixels() {
    let [first, second] = [0, 1].map(|index| row(sheet().cell((2, 1), index), Colour::WHITE));
    assert!(first.iter().all(|it| it.b <= 1) && first[3].r.min(first[3].g) > 60, "{first:?}");
    assert!(second.iter().all(|it| it.b == 255 && it.r == it.g), "{second:?}");
}

#[test]
fn an_author_s_font_is_used_and_the_usual_one_stands_in_for_what_it_lacks() {
    let mono = Font::load(Asset::new("mono.ttf", dejavu::sans_mono::regular())).unwrap();
    let lit_columns = |text: &str, font| {
        let mut scene = Scene::new((200, 40));
        scene.text(text, (0, 20), 20.0, Colour::WHITE).font(font);
        let picture = tickwire_sdl::Image::render(&scene, 1.0).unwrap();
        Vec::from_iter((0..200).filter(|&x| (0..40).any(|y| picture.pixel(x, y).unwrap().r > 40)))
    };
    assert!(lit_columns("iiiiiiii", mono).last() > Some(&88));
    assert!(lit_columns("iiiiiiii", Font::default()).last() < Some(&48));
    assert_eq!(lit_columns("שלום", mono), lit_columns("שלום", Font::default()));
}
