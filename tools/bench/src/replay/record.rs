//! Long matches of bots, written as a relay writes them, but without waiting.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use tickwire_protocol::{Checkpoint, Header, Line};
use tickwire_sim::{Bot, Event, Game, Plain, PlayerId, Rng, Seat, Think, TickEvents, dynamic};

/// The relay's.
pub const SYNC_EVERY_S: u64 = 30;

/// The log of a full room with the game's default settings. It is kept for the next run.
pub fn log<G: Game, B: Bot<G>>(work: &Path, hours: u64) -> PathBuf {
    let path = work.join(format!("{}-{}-{hours}h.jsonl", G::NAME, G::RULES));
    if !path.exists() {
        eprintln!("Recording {}", path.display());
        let unfinished = path.with_extension("part");
        let mut file = BufWriter::new(File::create(&unfinished).unwrap());
        play::<G, B>(hours, |line| writeln!(file, "{}", line.to_json()).unwrap());
        file.flush().and_then(|()| std::fs::rename(unfinished, &path)).unwrap();
    }
    path
}

fn play<G: Game, B: Bot<G>>(hours: u64, mut write: impl FnMut(Line)) {
    let header = Header::for_game::<G>(&Plain::default(), 1).unwrap();
    let mut state = dynamic::of::<G>().create(&header.settings, header.seed).unwrap();
    let (mut bots, mut rng) = (Vec::from_iter((0..G::SEATS).map(|_| B::default())), Rng::new(1));
    write(Line::Header(header.clone()));
    for tick in 1..=hours * 3600 * u64::from(G::RATE) {
        let mut events = Vec::new();
        for (seat, bot) in (0..G::SEATS).map(Seat).zip(&mut bots) {
            if tick == 1 {
                let name = format!("bot-{seat}").parse().unwrap();
                events.push(Event::Join { seat, name, id: PlayerId::of(&[seat.0]) });
            } else {
                let commands = Think::run(bot, state.typed().unwrap(), seat, &mut rng).into_iter();
                events.extend(
                    commands.map(|it| Event::Do { seat, command: Plain::encode(&it).unwrap() }),
                );
            }
        }
        let events = TickEvents { events, sync: tick % (SYNC_EVERY_S * u64::from(G::RATE)) == 1 };
        let synced = state.advance(&events).unwrap().synced;
        Line::for_tick(&header, tick, &events).into_iter().for_each(&mut write);
        if header.is_check(tick) {
            write(Line::Check(tick, state.save().unwrap().hash()));
        }
        if let Some(saved) = synced {
            let (hash, roster, snapshot) = (saved.hash(), state.roster().clone(), saved.compress());
            write(Line::Snapshot(Checkpoint { tick, hash, roster, snapshot }));
        }
    }
}
