//! `demo`: the whole engine in a few seconds, with no window.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use clap::Args;
use tickwire_relay::{Config, Relay};
use tickwire_replay::{Entry, Games};

use super::verify;
use crate::args::RoomArgs;
use crate::console::{Outcome, print, tell};
use crate::participant::Summary;
use crate::target::Target;
use crate::wish::Wish;
use crate::{bots, interrupt};

const MATCH_TIME: Duration = Duration::from_secs(5);
const LATE_BY: Duration = Duration::from_secs(2);

#[derive(Args, Default)]
pub struct Demo {
    #[command(flatten)]
    room: RoomArgs,
}

impl Demo {
    pub fn run(self, games: &Games) -> Result<Outcome> {
        let (entry, mut wish) = self.room.resolve(games)?;
        // Its stream is for showing, and nobody else can reach its relay.
        wish.password = None;
        let folder = tempfile::tempdir().context("cannot make a folder for the log")?;
        let mut config = Config::default();
        config.inspect = Some(config.listen);
        config.logs = Some(folder.path().to_owned());
        wish.stand_in(&mut config);
        interrupt::catch()?;
        let relay = Relay::start(config)?;

        tell(format_args!(
            "Bots play {} through a real relay. This is its stream, as telnet shows it:",
            entry.name()
        ));
        let stream =
            open_stream(relay.inspect_address().context("the relay has no inspect port")?)?;
        let shown = thread::spawn(|| stream.lines().try_for_each(|line| print(line?)));
        let bots = play(entry, &wish, &relay)?;
        drop(relay);
        shown.join().map_err(|_| anyhow!("the stream's thread panicked"))??;
        if let Some(failure) = bots.iter().find_map(|bot| bot.failure.clone()) {
            return Err(failure.into());
        }

        if let Some(Summary { name, first_tick, join_ms: Some(join_ms), .. }) = bots.last() {
            tell(format_args!(
                "{name} came late, and caught up from the state of tick {first_tick} in {join_ms} ms."
            ));
        }
        tell(
            "The stream is also the replay. Re-simulating the relay's log, and comparing its hashes:",
        );
        let log = fs::read_dir(&folder)?.next().context("the relay wrote no log")??.path();
        let report = tickwire_replay::verify(games, fs::File::open(log)?)?;
        print(verify::verdict(&report))?;
        let agreed = report.ok() && bots.iter().all(|bot| bot.repairs == 0 && !bot.out_of_step);
        Ok(if agreed { Outcome::Success } else { Outcome::Wrong })
    }
}

/// Returns once the relay is sending, so that nothing of the match is missed.
fn open_stream(address: SocketAddr) -> Result<BufReader<TcpStream>> {
    let mut socket = TcpStream::connect(address)?;
    socket.write_all(b"\n")?;
    let mut stream = BufReader::new(socket);
    stream.fill_buf()?;
    Ok(stream)
}

/// Two bots play from the start, and a third joins them.
fn play(entry: &Entry, wish: &Wish, relay: &Relay) -> Result<Vec<Summary>> {
    let target = Target::Relay(relay.listen_address().into());
    let plan = |number| bots::plan(target.clone(), wish, number);
    let (early, late) = (vec![plan(1)?, plan(2)?], vec![plan(3)?]);
    let started = Instant::now();
    let enough = || interrupt::requested() || started.elapsed() >= MATCH_TIME;
    thread::scope(|scope| {
        let early = scope.spawn(|| bots::run(entry, early, enough));
        thread::sleep(LATE_BY);
        let late = bots::run(entry, late, enough)?;
        let early = early.join().map_err(|_| anyhow!("a bot panicked"))??;
        Ok(early.into_iter().chain(late).collect())
    })
}
