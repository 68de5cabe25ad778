//! How long a frame takes on the software renderer, stage by stage.
//!
//! `-- legion` measures only that game.

use std::time::{Duration, Instant};

use tickwire_games::legion::{Legion, Settings};
use tickwire_games::pirates::{Pirates, PiratesBot};
use tickwire_games::snake::{Snake, SnakeBot};
use tickwire_games::space::{Space, SpaceBot};
use tickwire_netsim::World;
use tickwire_protocol::Header;
use tickwire_sdl::Stopwatch;
use tickwire_sim::{Bot, Game, Plain};
use tickwire_ui::{Input, Key, PlayScreen, Scene, View};
use tickwire_views::{LegionView, PiratesView, SnakeView, SpaceView};

const WINDOW: (u16, u16) = (1280, 800);
const FRAME: Duration = Duration::from_micros(16_667);
const FRAMES: usize = 600;

fn main() {
    println!("median and 95th percentile, in ms: scene | triangles | pixels");
    measure_legion();
    if std::env::args().any(|argument| argument == Legion::NAME) {
        return;
    }
    measure::<Snake, SnakeView, SnakeBot>(8);
    measure::<Pirates, PiratesView, PiratesBot>(8);
    measure::<Pirates, PiratesView, PiratesBot>(64);
    measure::<Space, SpaceView, SpaceBot>(8);
    measure::<Space, SpaceView, SpaceBot>(255);
}

/// The window is that of one of the bots.
fn measure<G: Game, V: View<G>, B: Bot<G>>(bots: u8) {
    let header = Header::for_game::<G>(&Plain::default(), 3).expect("the defaults are valid");
    let mut world = World::<G>::new(header, None);
    for _ in 0..bots {
        world.add_player::<B>();
    }
    world[0].frame = FRAME;
    world.run(Duration::from_secs(10));

    let mut screen = PlayScreen::of::<G, V>("ada".parse().expect("that is a name"));
    println!("{}, {bots} players: {}", G::NAME, film(&mut world, &mut screen));
}

/// The camera is on the player's army, at each level of detail.
fn measure_legion() {
    // A room starts with half of its units.
    let settings = Plain::encode(&Settings { units: 100_000, ..Settings::default() });
    let header = Header::for_game::<Legion>(&settings.expect("they are plain"), 3);
    let mut world = World::<Legion>::new(header.expect("they are valid"), None);
    let player = world.add(|_| ());
    world[player].frame = FRAME;
    world[player].sit();
    world.run(Duration::from_secs(5));

    let mut screen = PlayScreen::of::<Legion, LegionView>("ada".parse().expect("that is a name"));
    let down = |key| Input::KeyDown { key, repeat: false };
    let after = |screen: &mut PlayScreen, world: &mut World<Legion>, inputs: &[Input]| {
        screen.draw(&mut world[player].client, &mut Scene::new(WINDOW), Duration::from_secs(1));
        inputs.iter().for_each(|&input| screen.input(&mut world[player].client, input));
    };
    let store = [down(Key::Shift), down(Key::Digit1), Input::KeyUp { key: Key::Shift }];
    after(&mut screen, &mut world, &store);
    for (name, notches) in [("far", 0.0), ("middle", 5.0), ("close", 9.0), ("near", 14.0)] {
        after(&mut screen, &mut world, &[-100.0, notches].map(|notches| Input::Wheel { notches }));
        after(&mut screen, &mut world, &[down(Key::Digit1); 2]);
        let figures = film(&mut world, &mut screen);
        let units = world[player].client.confirmed().map_or(0, |it| it.game().units().len());
        println!("legion, {units} units, {name}: {figures}");
    }
}

/// Times the frames of the first client's window.
fn film<G: Game>(world: &mut World<G>, screen: &mut PlayScreen) -> String {
    let mut stopwatch = Stopwatch::default();
    let frames = Vec::from_iter((0..FRAMES).map(|_| {
        world.run(FRAME);
        let (mut scene, started) = (Scene::new(WINDOW), Instant::now());
        screen.draw(&mut world[0].client, &mut scene, FRAME);
        let (built, [triangles, pixels]) = (started.elapsed(), stopwatch.time(&scene));
        [built, triangles, pixels]
    }));
    let figures = [0, 1, 2].map(|stage| {
        let mut times_ms = Vec::from_iter(frames.iter().map(|it| it[stage].as_secs_f64() * 1e3));
        times_ms.sort_by(f64::total_cmp);
        format!("{:.2} {:.2}", times_ms[FRAMES / 2], times_ms[FRAMES * 95 / 100])
    });
    figures.join(" | ")
}
