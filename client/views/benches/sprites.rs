//! How long a frame of 5,000 moving sprites takes, stage by stage.

use std::time::Instant;

use tickwire_sdl::Stopwatch;
use tickwire_ui::{Colour, Image, Point, Rect, Scene, Transform, asset};

const SPRITES: u16 = 5_000;
const FRAMES: u16 = 300;

fn main() {
    let sheets = [asset!("../assets/cinder.png"), asset!("../assets/gale.png")];
    let sheets = sheets.map(|file| Image::load(file).expect("the sheet is sound"));
    let mut stopwatch = Stopwatch::default();
    let frames = Vec::from_iter((0..FRAMES).map(|frame| {
        let (mut scene, started) = (Scene::new((1280, 800)), Instant::now());
        // Each is turned and tinted, and the two sheets take turns, so no two share a batch.
        for sprite in 0..SPRITES {
            let (angle, radius) = (f32::from(sprite + frame) * 0.02, f32::from(sprite) * 0.076);
            let cell =
                sheets[usize::from(sprite % 2)].cell((256, 256), u32::from((sprite + frame) % 24));
            let place =
                Transform::at(Point::from_angle(angle) * radius + (640, 400)).rotated(angle);
            let tint = Colour::rgb(255, sprite as u8, 200);
            scene.transformed(place, |scene| {
                scene.image(cell, Rect::around((0, 0), (32, 32)), tint)
            });
        }
        let (built, [triangles, pixels]) = (started.elapsed(), stopwatch.time(&scene));
        [built + triangles, pixels]
    }));
    for (stage, name) in ["prepared", "drawn without a graphics card"].into_iter().enumerate() {
        let mut times = Vec::from_iter(frames.iter().map(|frame| frame[stage]));
        times.sort();
        let [median, worst] = [50, 95].map(|percent| times[times.len() * percent / 100]);
        println!("{SPRITES} sprites {name}: median {median:.2?}, 95th percentile {worst:.2?}");
    }
}
