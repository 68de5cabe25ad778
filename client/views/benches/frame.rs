//! How long a frame takes on the software renderer, stage by stage.

use std::time::{Duration, Instant};

use tickwire_games::pirates::{Pirates, PiratesBot};
use tickwire_games::snake::{Snake, SnakeBot};
use tickwire_games::space::{Space, SpaceBot};
use tickwire_netsim::World;
use tickwire_protocol::Header;
use tickwire_sdl::Stopwatch;
use tickwire_sim::{Bot, Game, Plain};
use tickwire_ui::{PlayScreen, Scene, View};
use tickwire_views::{PiratesView, SnakeView, SpaceView};

const WINDOW: (u16, u16) = (1280, 800);
const FRAME: Duration = Duration::from_micros(16_667);
const FRAMES: usize = 600;

fn main() {
    println!("median and 95th percentile, in ms: scene | triangles | pixels");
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
    println!("{}, {bots} players: {}", G::NAME, figures.join(" | "));
}
