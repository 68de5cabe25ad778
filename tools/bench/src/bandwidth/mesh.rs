//! A full mesh of ggrs sessions. Its own socket would listen on every interface, so messages go
//! through memory, and count with the bytes that its socket would send.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::{Duration, Instant};

use ggrs::{
    GgrsRequest, Message, NonBlockingSocket, P2PSession, PlayerType, PredictRepeatLast,
    SessionBuilder, SessionState,
};
use tickwire_sim::Rng;

use super::{COUNTED_TIME, RATE, ROUND_TRIP, Traffic, WARM_UP_TIME, next_input};

struct Levers;

impl ggrs::Config for Levers {
    type Input = u8;
    type InputPredictor = PredictRepeatLast;
    type State = ();
    type Address = usize;
}

struct Network {
    began: Instant,
    /// For each player: when a message arrives, and from whom.
    inboxes: Vec<VecDeque<(Duration, usize, Message)>>,
    traffic: Traffic,
}

struct Socket(usize, Rc<RefCell<Network>>);

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, to: &usize) {
        let network = &mut *self.1.borrow_mut();
        let (now, bytes) = (network.began.elapsed(), bincode::serialized_size(message).unwrap());
        network.traffic.up.count(bytes as usize, now);
        network.traffic.down.count(bytes as usize, now);
        network.inboxes[*to].push_back((now + ROUND_TRIP / 2, self.0, message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let network = &mut *self.1.borrow_mut();
        let (now, inbox) = (network.began.elapsed(), &mut network.inboxes[self.0]);
        let arrived = std::iter::from_fn(|| inbox.pop_front_if(|(due, ..)| *due <= now));
        arrived.map(|(_, from, message)| (from, message)).collect()
    }
}

fn session(own: usize, players: usize, network: &Rc<RefCell<Network>>) -> P2PSession<Levers> {
    let builder = SessionBuilder::new().with_num_players(players).unwrap();
    let add = |builder: SessionBuilder<Levers>, player| {
        let kind = if player == own { PlayerType::Local } else { PlayerType::Remote(player) };
        builder.add_player(kind, player).unwrap()
    };
    let builder = (0..players).fold(builder.with_fps(RATE.into()).unwrap(), add);
    builder.start_p2p_session(Socket(own, network.clone())).unwrap()
}

pub fn play(players: usize, seed: u64) -> Traffic {
    let (began, mut rng) = (Instant::now(), Rng::new(seed));
    let inboxes = vec![VecDeque::new(); players];
    let network = Rc::new(RefCell::new(Network { began, inboxes, traffic: Traffic::default() }));
    let mut sessions = Vec::from_iter((0..players).map(|own| (session(own, players, &network), 0)));
    let ticks = (WARM_UP_TIME + COUNTED_TIME).as_secs() * u64::from(RATE);
    // Like Tickwire's clients, these look at the network 60 times a second.
    for frame in 0..2 * ticks {
        std::thread::sleep((Duration::from_secs(frame) / 60).saturating_sub(began.elapsed()));
        for (own, (session, input)) in sessions.iter_mut().enumerate() {
            session.poll_remote_clients();
            session.events().for_each(drop);
            if frame % 2 == 0 && session.current_state() == SessionState::Running {
                *input = next_input(*input, frame / 2, own, &mut rng).unwrap_or(*input);
                session.add_local_input(own, *input).unwrap();
                for request in session.advance_frame().unwrap() {
                    if let GgrsRequest::SaveGameState { cell, frame } = request {
                        cell.save(frame, Some(()), None);
                    }
                }
            }
        }
    }
    let counted_ticks = COUNTED_TIME.as_secs() as i32 * i32::from(RATE);
    assert!(sessions.iter().all(|(session, _)| session.confirmed_frame() > counted_ticks));
    network.borrow().traffic
}
