//! Makes Duel's sprite sheets and sounds, in this crate's `assets`.

mod figures;
mod poses;
mod sounds;

use std::error::Error;
use std::fs::File;
use std::path::Path;

use tickwire_sdl::Image;
use tickwire_ui::{Colour, Scene, Transform};

use figures::Figure;

/// These three are also in the view, which cuts the sheets up.
const CELL_PX: u32 = 256;
const FEET_PX: u32 = 235;
const PX_A_METRE: f32 = 80.0;
const COLUMNS: u32 = 6;
const OUTLINE_PX: i32 = 8;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets");
    for (name, figure) in
        [("cinder", Figure::Cinder), ("boulder", Figure::Boulder), ("gale", Figure::Gale)]
    {
        write_sheets(&folder, name, figure)?;
    }
    for (name, samples) in sounds::all() {
        sounds::write(&folder.join(format!("{name}.wav")), &samples)?;
    }
    Ok(())
}

fn write_sheets(folder: &Path, name: &str, figure: Figure) -> Result<(), Box<dyn Error>> {
    let poses = poses::all(figure);
    let (width, height) = (COLUMNS * CELL_PX, (poses.len() as u32).div_ceil(COLUMNS) * CELL_PX);
    let render = |ground| {
        let mut scene = Scene::new((width, height));
        scene.rect(scene.bounds(), ground);
        for (index, pose) in (0..).zip(&poses) {
            let feet =
                (index % COLUMNS * CELL_PX + CELL_PX / 2, index / COLUMNS * CELL_PX + FEET_PX);
            scene.transformed(Transform::at(feet).scaled(PX_A_METRE), |scene| {
                figure.draw(scene, pose)
            });
        }
        Image::render(&scene, 1.0)
    };
    // The renderer has no clear ground, but what differs between black and white is the clear part.
    let (dark, light) = (render(Colour::BLACK)?, render(Colour::WHITE)?);
    let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    let pixels =
        places.filter_map(|(x, y)| dark.pixel(x, y).zip(light.pixel(x, y))).map(|(dark, light)| {
            let alpha = 255 - light.g.saturating_sub(dark.g);
            let whole = |channel: u8| {
                (u32::from(channel) * 255).checked_div(alpha.into()).unwrap_or(0).min(255) as u8
            };
            [whole(dark.r), whole(dark.g), whole(dark.b), alpha]
        });
    let pixels = Vec::from_iter(pixels);
    write_png(&folder.join(format!("{name}.png")), width, &pixels)?;
    write_png(&folder.join(format!("{name}-outline.png")), width, &outline(&pixels, width as i32))
}

/// A white silhouette that is a little larger than the figure. The view tints it for each seat.
fn outline(pixels: &[[u8; 4]], width: i32) -> Vec<[u8; 4]> {
    let mut outline = vec![[255, 255, 255, 0]; pixels.len()];
    let reach = || -OUTLINE_PX..=OUTLINE_PX;
    let brush = Vec::from_iter(reach().flat_map(|y| reach().map(move |x| (x, y))).map(|(x, y)| {
        (y * width + x, ((OUTLINE_PX as f32 - (x as f32).hypot(y as f32)) * 255.0) as u8)
    }));
    for (index, _) in (0..).zip(pixels).filter(|(_, [.., alpha])| *alpha >= 128) {
        for &(offset, strength) in &brush {
            if let Some([.., alpha]) = outline.get_mut((index + offset) as usize) {
                *alpha = strength.max(*alpha);
            }
        }
    }
    outline
}

fn write_png(path: &Path, width: u32, pixels: &[[u8; 4]]) -> Result<(), Box<dyn Error>> {
    let mut encoder = png::Encoder::new(File::create(path)?, width, pixels.len() as u32 / width);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::High);
    Ok(encoder.write_header()?.write_image_data(pixels.as_flattened())?)
}
