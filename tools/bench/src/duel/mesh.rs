//! Two ggrs sessions, with no input delay. What they show does not depend on the game, so they have none.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use ggrs::{
    GgrsRequest, Message, NonBlockingSocket, P2PSession, PlayerType, PredictRepeatLast,
    SessionBuilder, SessionState,
};
use tickwire_protocol::{DelayLine, Impairment, Time};

use super::{FRAME, FRAMES, Figures, Script, is_press};

/// With its default of 8, ggrs would stall on the worse link.
const PREDICTION_FRAMES: usize = 30;

struct Pads;

impl ggrs::Config for Pads {
    type Input = u8;
    type InputPredictor = PredictRepeatLast;
    type State = ();
    type Address = usize;
}

struct Network {
    now: Time,
    link: Impairment,
    /// From each player to the middle, and from there to each.
    up: [DelayLine<Message>; 2],
    down: [DelayLine<Message>; 2],
    bytes: [u64; 2],
}

struct Socket(usize, Rc<RefCell<Network>>);

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, _: &usize) {
        let network = &mut *self.1.borrow_mut();
        network.bytes[0] += bincode::serialized_size(message).unwrap();
        network.up[self.0].push_datagram(message.clone(), &network.link, network.now);
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let (Network { now, link, up, down, bytes }, rival) =
            (&mut *self.1.borrow_mut(), 1 - self.0);
        while let Some(due) = up[rival].next_due().filter(|due| due <= now) {
            down[self.0].push_datagram(up[rival].pop(due).unwrap(), link, due);
        }
        let arrived = Vec::from_iter(std::iter::from_fn(|| Some((rival, down[self.0].pop(*now)?))));
        bytes[1] +=
            arrived.iter().map(|(_, it)| bincode::serialized_size(it).unwrap()).sum::<u64>();
        arrived
    }
}

fn session(own: usize, network: &Rc<RefCell<Network>>) -> P2PSession<Pads> {
    let builder = SessionBuilder::new().with_max_prediction_window(PREDICTION_FRAMES);
    let builder = builder.add_player(PlayerType::Local, own).unwrap();
    let builder = builder.add_player(PlayerType::Remote(1 - own), 1 - own).unwrap();
    builder.start_p2p_session(Socket(own, network.clone())).unwrap()
}

pub fn play(
    script: &Script,
    link: Impairment,
    phases: [Duration; 2],
    seed: u64,
    figures: &mut Figures,
) {
    let [up, down] =
        [0, 2].map(|first| [first, first + 1].map(|line| DelayLine::new(4 * seed + line)));
    let network = Rc::new(RefCell::new(Network {
        now: Time::ZERO,
        link: Impairment::default(),
        up,
        down,
        bytes: [0; 2],
    }));
    let mut sessions = [0, 1].map(|own| session(own, &network));
    // Its handshake repeats by the real clock, so that has a perfect link.
    while sessions.iter().any(|session| session.current_state() != SessionState::Running) {
        sessions.iter_mut().for_each(P2PSession::poll_remote_clients);
    }
    network.borrow_mut().link = link;
    network.borrow_mut().bytes = [0; 2];

    let mut unseen = [(); 2].map(|()| VecDeque::new());
    let order = if phases[0] <= phases[1] { [0, 1] } else { [1, 0] };
    for (frame, own) in (0..FRAMES + 60).flat_map(|frame| order.map(|own| (frame, own))) {
        let (now, session) = (Time::ZERO + FRAME * frame as u32 + phases[own], &mut sessions[own]);
        network.borrow_mut().now = now;
        session.add_local_input(own, script[own][frame.min(FRAMES - 1)].0 as u8).unwrap();
        unseen[own].extend(
            (frame < FRAMES && is_press(&script[own], frame)).then_some((frame as i32, now)),
        );
        for request in session.advance_frame().unwrap() {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => cell.save(frame, Some(()), None),
                GgrsRequest::LoadGameState { frame: loaded, .. } => {
                    figures.depths.push(frame as f64 - f64::from(loaded))
                }
                GgrsRequest::AdvanceFrame { .. } => {}
            }
        }
        assert_eq!(session.current_frame(), frame as i32 + 1, "it has stalled");
        while let Some((_, made)) =
            unseen[1 - own].pop_front_if(|(at, _)| *at <= session.confirmed_frame())
        {
            figures.delays.push((now - made).div_duration_f64(FRAME));
        }
    }
    figures.bytes_up += network.borrow().bytes[0];
    figures.bytes_down += network.borrow().bytes[1];
}
