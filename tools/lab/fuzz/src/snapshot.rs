//! The snapshot reader. No state that loads may make a later step, a bot or a draw panic.

use std::io::Read;

use flate2::read::GzDecoder;
use tickwire_client::Sight;
use tickwire_games::snake::{Snake, SnakeBot};
use tickwire_protocol::Line;
use tickwire_sim::{
    Event, LeaveReason, Plain, Player, PlayerId, Rng, Roster, Seat, Simulation, Snapshot,
    StateBytes, StateHash, Think, TickEvents,
};
use tickwire_ui::{Frame, Scene, View};
use tickwire_views::SnakeView;

use crate::matches;

/// The data is a snapshot, whose hash is made to match.
const GZIPPED: u8 = 0;
/// The data is a state's MessagePack.
const STATE: u8 = 1;
/// The data is what Snake keeps in that, so a mutation can change its length.
const PACKED: u8 = 2;
const FORMS: u8 = 3;

const TICKS: u8 = 6;

/// The first byte is the form of the data, and each bit of the second seats a player, whether or
/// not the state has their snake. The data follows.
pub fn run(input: &[u8]) {
    let Some((&[form, seated], data)) = input.split_first_chunk() else { return };
    let Some(bytes) = unwrap(form % FORMS, data) else { return };
    let seats = (0..8).filter(|seat| seated >> seat & 1 != 0).map(Seat);
    let players = seats.map(|seat| Player::new(seat, "ada".parse().unwrap(), id(seat)));
    let roster = Roster::try_from(Vec::from_iter(players)).unwrap();
    let mut state = Simulation::<Snake>::new(&matches::header().settings, 0).unwrap();
    if state.restore(seated.into(), &bytes, roster).is_err() {
        return;
    }

    let (mut bot, mut view, mut rng) = (SnakeBot::default(), SnakeView::default(), Rng::new(1));
    let own = state.game().snakes().first().map_or(Seat(0), |snake| snake.seat());
    for tick in 0..TICKS {
        let turns = Think::run(&mut bot, &state, own, &mut rng);
        let turns = turns.iter().map(|turn| Plain::encode(turn).unwrap());
        let mut events = Vec::from_iter(turns.map(|command| Event::Do { seat: own, command }));
        let seat = Seat(rng.below(4) as u8);
        events.push(match tick % 4 {
            0 => Event::Join { seat, name: "bo".parse().unwrap(), id: id(seat) },
            1 => Event::Away { seat },
            2 => Event::Back { seat },
            _ => Event::Leave { seat, reason: LeaveReason::Quit },
        });
        let (before, is_last) = (state.clone(), tick + 1 == TICKS);
        let stepped = state.advance(&TickEvents { events, sync: is_last });
        let effects = stepped.expect("a state that loaded leads only to states that load").effects;
        if tick == 0 || is_last {
            let sight = Sight::new(&before, &state, 0.5, Some(own));
            let mut scene = Scene::new((320, 240));
            let mut frame = Frame::new(&mut scene, &sight);
            (frame.effects, frame.elapsed_s) = (&effects, 0.06);
            view.draw(frame);
            view.ranking(&sight);
        }
    }
}

fn id(seat: Seat) -> PlayerId {
    PlayerId::of(&[seat.0])
}

fn unwrap(form: u8, data: &[u8]) -> Option<StateBytes> {
    let mut bytes = Vec::new();
    match form {
        GZIPPED => {
            let unzipped = GzDecoder::new(data).read_to_end(&mut bytes);
            let opened = Snapshot::from(data.to_vec()).open(StateHash::of(&bytes));
            assert!(unzipped.is_ok() || opened.is_err(), "damaged data was opened");
            return opened.ok();
        }
        STATE => bytes.extend(data),
        _ => rmp::encode::write_bin(&mut bytes, data).unwrap(),
    }
    bytes.try_into().ok()
}

/// Each snapshot of each match, in each form.
pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for line in matches::all().into_iter().flat_map(|played| played.log) {
        let Line::Snapshot(checkpoint) = line else { continue };
        let seated = checkpoint.roster.players().iter().map(|player| 1 << player.seat.0).sum();
        let state = checkpoint.snapshot.open(checkpoint.hash).unwrap();
        let mut packed = state.as_bytes();
        rmp::decode::read_bin_len(&mut packed).expect("Snake saves itself as bytes");
        let forms = [
            (GZIPPED, checkpoint.snapshot.as_bytes()),
            (STATE, state.as_bytes()),
            (PACKED, packed),
        ];
        seeds.extend(forms.map(|(form, data)| [&[form, seated], data].concat()));
    }
    seeds
}
