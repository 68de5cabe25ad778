//! Two of Tickwire's clients, in a fight.

use std::collections::VecDeque;
use std::time::Duration;

use tickwire::testing::{Impairment, Room};
use tickwire_games::duel::{Command, Duel, Settings};

use super::{FRAME, FRAMES, Figures, Script, is_press};

#[derive(Default)]
struct Player {
    /// Its predicted tick and blend, which change in each of its frames.
    moment: (u64, f32),
    frames: usize,
    phase: Duration,
    /// Each press that the rival has yet to see: how many commands it makes, and when it was made.
    unseen: VecDeque<(u64, Duration)>,
    undone_ticks: u64,
}

/// Returns when, within a frame, each player's frames begin.
pub fn play(script: &Script, link: Impairment, seed: u64, figures: &mut Figures) -> [Duration; 2] {
    let mut room = Room::<Duel>::new(&Settings { lives: 9, seconds: 600 }, seed).unwrap();
    (0..2).for_each(|_| _ = room.add_player(link));
    room.run(Duration::from_secs(5));
    (0..2).for_each(|index| room[index].send(&Command::Ready(true)).unwrap());
    room.run(Duration::from_secs(5));

    let before = [0, 1].map(|index| room[index].stats().clone());
    let mut players =
        before.each_ref().map(|it| Player { undone_ticks: it.rollback_ticks, ..Player::default() });
    room.run_until(FRAME * (FRAMES as u32 + 60), |room| {
        for (own, rival) in [(0, 1), (1, 0)] {
            let (now, predicted) = (room.elapsed(), room[own].sight().unwrap().predicted);
            if std::mem::replace(&mut players[own].moment, (predicted.tick, predicted.blend))
                == (predicted.tick, predicted.blend)
            {
                continue;
            }
            let seen = room[own]
                .predicted()
                .unwrap()
                .roster()
                .get(room[rival].seat().unwrap())
                .unwrap()
                .commands;
            while let Some((_, made)) =
                players[rival].unseen.pop_front_if(|(count, _)| *count <= seen)
            {
                figures.delays.push((now - made).div_duration_f64(FRAME));
            }
            let player = &mut players[own];
            let undone = room[own].stats().rollback_ticks - player.undone_ticks;
            figures.depths.extend((undone > 0).then_some(undone as f64));
            if player.frames < FRAMES && is_press(&script[own], player.frames) {
                room[own].send(&Command::Hold(script[own][player.frames])).unwrap();
                player.unseen.push_back((room[own].stats().commands_sent, now));
            }
            player.phase = Duration::from_nanos((now.as_nanos() % FRAME.as_nanos()) as u64);
            (player.frames, player.undone_ticks) =
                (player.frames + 1, player.undone_ticks + undone);
        }
        false
    });
    room.verify().unwrap();
    for (index, before) in before.iter().enumerate() {
        let after = room[index].stats();
        assert!(players[index].frames >= FRAMES && players[index].unseen.is_empty());
        figures.moved += (after.commands_sent - before.commands_sent)
            - (after.commands_on_time - before.commands_on_time);
        figures.bytes_up += after.bytes_out - before.bytes_out;
        figures.bytes_down += after.bytes_in - before.bytes_in;
    }
    players.map(|player| player.phase)
}
