//! What a frame's `update` costs a player of Sandbox, in a full room of bots at a 150 ms round trip:
//! `cargo bench -p tickwire-netsim --bench sandbox [-- BODIES]`.

use std::process::ExitCode;
use std::time::Duration;

use tickwire_games::sandbox::{Sandbox, SandboxBot, Settings};
use tickwire_netsim::World;
use tickwire_protocol::Header;
use tickwire_sim::{Game, Plain};

const ROUND_TRIP: Duration = Duration::from_millis(150);
const FRAME: Duration = Duration::from_millis(16);
const BUDGET: Duration = Duration::from_micros(8_333);
/// Time for everybody to join and set off.
const WARM_UP: Duration = Duration::from_secs(5);
/// It takes in two of the room's syncs.
const MEASURED: Duration = Duration::from_secs(65);
/// Every run does the same work in each frame, so the least time is the one with no interruption.
const RUNS: usize = 3;

/// The time of each update, and a description of the match.
fn play(bodies: i64) -> (Vec<Duration>, String) {
    let settings = Plain::encode(&Settings { bodies }).expect("they are plain");
    let header = Header::for_game::<Sandbox>(&settings, 1).expect("BODIES is in range");
    let mut world = World::<Sandbox>::new(header, None);
    let player = world.add_player::<SandboxBot>();
    (world[player].frame, world[player].path.impairment.lag) = (FRAME, ROUND_TRIP);
    for _ in 1..Sandbox::SEATS {
        let rival = world.add(|options| (options.smooth, options.predict) = (false, false));
        world[rival].play::<SandboxBot>();
    }
    world.run(WARM_UP);
    world[player].update_times = Some(Vec::new());
    let (rollbacks, mut awake) = (world[player].client.stats().rollbacks, 0);
    for _ in 0..MEASURED.as_secs() {
        world.run(Duration::from_secs(1));
        let game = world[player].client.confirmed().expect("it has joined").game();
        awake += game.world().bodies().filter(|it| !it.is_asleep() && !it.is_fixed()).count();
    }
    let times = world[player].update_times.take().expect("they were asked for");
    let stats = world[player].client.stats();
    let story = format!(
        "{bodies} bodies, {} awake on average; round trip {:.0?}, {} ticks predicted, {} rollbacks",
        awake as u64 / MEASURED.as_secs(),
        stats.round_trip,
        stats.predicted_ticks,
        stats.rollbacks - rollbacks,
    );
    (times, story)
}

fn main() -> ExitCode {
    let bodies = std::env::args().find_map(|it| it.parse().ok()).unwrap_or(1_000);
    let (mut times, story) = play(bodies);
    for _ in 1..RUNS {
        let (again, same_story) = play(bodies);
        assert_eq!((again.len(), &same_story), (times.len(), &story), "the runs differ");
        times.iter_mut().zip(again).for_each(|(least, time)| *least = time.min(*least));
    }
    times.sort();
    let [median, busy, p99, worst] =
        [50, 75, 99, 100].map(|it| times[(times.len() - 1) * it / 100]);
    println!("{story}, {} frames", times.len());
    println!("update: median {median:.2?}, 75% {busy:.2?}, 99% {p99:.2?}, worst {worst:.2?}");
    println!("half a frame is {BUDGET:.2?}");
    ExitCode::from(u8::from(worst > BUDGET))
}
