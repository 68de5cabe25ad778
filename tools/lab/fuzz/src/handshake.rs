//! A WebSocket's handshake, hello and records, while the input stands on the path between the two
//! ends. Neither may ever take what the other has not said.

use tickwire_protocol::wire::{Hello, Identity, Initiator, Lane, Records, Responder, Visitor};
use tickwire_protocol::{RelaySecret, Time};

use crate::matches;
use crate::script::{Script, Step, steps};

/// Flips the step's bits in the message, from the byte that the step chooses.
const FLIP: u8 = 1;
const CUT: u8 = 2;
const EXTEND: u8 = 3;
const REPLACE: u8 = 4;
/// Delivers an earlier message in its place.
const REPLAY: u8 = 5;
const ACTIONS: u8 = 6;

/// Each step is what happens to one message.
struct Path<'a> {
    steps: Box<dyn Iterator<Item = Step<'a>> + 'a>,
    carried: Vec<Vec<u8>>,
}

impl Path<'_> {
    fn carry(&mut self, sent: &[u8]) -> Option<Vec<u8>> {
        let (step, mut message) = (self.steps.next()?, sent.to_vec());
        let choice = usize::from(step.choice);
        self.carried.push(message.clone());
        match step.action % ACTIONS {
            FLIP => message.iter_mut().skip(choice).zip(step.bytes).for_each(|(it, by)| *it ^= by),
            CUT => message.truncate(choice),
            EXTEND => message.extend(step.bytes),
            REPLACE => message = step.bytes.to_vec(),
            REPLAY => message.clone_from(&self.carried[choice % self.carried.len()]),
            _ => {}
        }
        Some(message)
    }
}

/// The first byte says whether the ends are peers with a password, and a script follows.
pub fn run(input: &[u8]) {
    let Some((flags, script)) = input.split_first() else { return };
    let mut path = Path { steps: Box::new(steps(script)), carried: Vec::new() };
    converse(&mut path, (flags & 1 == 1).then_some([3; 32]));
}

fn converse(path: &mut Path, shared_key: Option<[u8; 32]>) -> Option<()> {
    let (mut initiator, request) = Initiator::start([1; 32], shared_key.as_ref());
    let opening = Records::opening(&request);
    let heard_opening = path.carry(&opening)?;
    let responder = Responder { secret: RelaySecret::new([2; 32]), ephemeral: [4; 32], shared_key };
    let (answer, relay) = responder.answer(Records::request(&heard_opening).ok()?)?;
    let heard_answer = path.carry(&answer)?;
    let client = initiator.finish(&heard_answer)?;
    assert!(heard_opening == opening && heard_answer == answer, "an altered handshake was taken");

    // Here the path is a relay that passes a visitor's hello on as its own.
    let identity = Identity::new(&[1; 16]);
    let hello = identity.sign(Hello::new(matches::header()), &client.binding());
    let visitor = Visitor::verify(&path.carry(&hello)?, &relay.binding()).ok()?;
    assert!(visitor.id == identity.id() && !visitor.has_password(), "a proof was forged");

    let mut ends = [Records::new(client), Records::new(relay)];
    for count in 0.. {
        let (lane, message) = ([Lane::Live, Lane::Bulk][count / 2 % 2], vec![7; count % 3 * 9]);
        let sealed = ends[count % 2].seal(lane, &message);
        let heard = path.carry(&sealed)?;
        let opened = ends[1 - count % 2].open(&heard).ok();
        assert_eq!(opened.as_ref(), (heard == sealed).then_some(&message));
        opened?;
    }
    None
}

/// A conversation in which no bit is flipped yet, with and without a password.
pub fn seeds() -> Vec<Vec<u8>> {
    let mut script = Script::default();
    (0..16).for_each(|_| script.push(Time::ZERO, FLIP, 0, &[0]));
    [0, 1].map(|flags| [&[flags], &script.bytes[..]].concat()).into()
}
