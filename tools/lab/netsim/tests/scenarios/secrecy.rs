//! What somebody on the path, or a relay that is visited, can learn and do.

use std::net::Ipv4Addr;

use bytes::Bytes;
use serde_json::json;
use tickwire_client::{Failure, Options, Status};
use tickwire_netsim::probe::{Command, Probe};
use tickwire_netsim::{Destination, Stop, Transport, World, relay_secret};
use tickwire_protocol::wire::{Binding, Hello, Identity, Initiator, Responder, ToClient, Visitor};
use tickwire_protocol::{Password, RelaySecret};
use tickwire_relay::ConnectionId;
use tickwire_sim::{Event, PlayerId, Seat, Simulation, TickEvents};

use crate::support::*;

const SECRET: [u8; 16] = *b"a player secret!";
const PASSWORD: &str = "open sesame";
const NAME: &str = "Wilhelmina";
const WORDS: &str = "attack at dawn";

fn as_target(options: &mut Options) {
    (options.secret, options.password) = (SECRET, PASSWORD.parse().ok());
}

fn holds(bytes: &[u8], wanted: &[u8]) -> bool {
    bytes.windows(wanted.len()).any(|window| window == wanted)
}

fn assert_nothing_shows<'a>(recorded: impl Iterator<Item = &'a Vec<u8>>) {
    let recorded = Vec::from_iter(recorded.flatten().copied());
    let id = Identity::new(&SECRET).id().to_bytes();
    for private in [&SECRET[..], &id, PASSWORD.as_bytes(), NAME.as_bytes(), WORDS.as_bytes()] {
        assert!(!holds(&recorded, private), "{} shows", private.escape_ascii());
    }
    assert!(recorded.len() > 5000);
}

fn recorded_session(transport: Transport) -> World<Probe> {
    let mut world = World::with_store(header::<Probe>(&json!({})), store(|_| ()));
    world.wiretap = Some(Vec::new());
    let player = world.add(as_target);
    (world[player].transport, world[player].transcript) = (transport, Some(Vec::new()));
    world[player].client.sit(NAME.parse().unwrap());
    until_seated(&mut world, player);
    world[player].send(&Command::Say(WORDS.into())).unwrap();
    world.run(secs(8));
    assert_eq!(world[player].client.stats().commands_applied, 1);
    world
}

#[test]
fn a_recorded_session_shows_no_name_command_secret_or_password() {
    for transport in [Transport::Udp, Transport::WebSocket] {
        let world = recorded_session(transport);
        assert_nothing_shows(world.wiretap.iter().flatten().map(|(.., bytes)| bytes));
    }

    let mut mesh = mesh(30);
    mesh.wiretap = Some(Vec::new());
    mesh.add(None, with_password(PASSWORD));
    mesh.run(secs(2));
    let player = mesh.add(None, as_target);
    mesh[player].client.sit(NAME.parse().unwrap());
    mesh.run(secs(3));
    mesh[player].send(&Command::Say(WORDS.into())).unwrap();
    mesh.run(secs(1));
    assert!(mesh.sequencers() == [0] && mesh[player].client.stats().commands_applied == 1);
    assert_nothing_shows(mesh.wiretap.iter().flatten().map(|(_, bytes)| bytes));
}

#[test]
fn a_relay_is_told_nothing_that_takes_the_seat_or_opens_the_room_elsewhere() {
    let mut world = recorded_session(Transport::Udp);
    let heard = world[0].transcript.take().unwrap();
    let said = Vec::from_iter(heard.iter().filter(|(_, is_up, _)| *is_up).map(|(.., it)| it));
    let all = Vec::from_iter(said.iter().flat_map(|it| it.iter().copied()));
    assert!(holds(&all, NAME.as_bytes()) && holds(&all, WORDS.as_bytes()), "this is in the clear");
    let former_id = PlayerId::of(&SECRET).to_bytes();
    assert!([&SECRET[..], &former_id, PASSWORD.as_bytes()].iter().all(|it| !holds(&all, it)));

    // The relay that was visited passes the hello on, over a link of its own.
    let (mut initiator, request) = Initiator::start([1; 32], None);
    let responder = Responder { secret: relay_secret(), ephemeral: [2; 32], shared_key: None };
    let binding = initiator.finish(&responder.answer(&request).unwrap().0).unwrap().binding();
    let refusal = Visitor::verify(said[0], &binding).unwrap_err();
    assert_eq!(refusal.to_string(), "the hello's proof is not for this link");
}

#[test]
fn a_websocket_session_that_is_replayed_gains_nothing() {
    let mut world = recorded_session(Transport::WebSocket);
    let opening = world.wiretap.as_ref().unwrap()[0].2.clone();
    let (replayer, now) = (ConnectionId(1 << 40), world.now());
    world.hub.handle_connect(replayer, Ipv4Addr::LOCALHOST.into(), None, now);
    world.hub.handle_message(replayer, &opening, now);
    let outputs = Vec::from_iter(std::iter::from_fn(|| world.hub.poll_output()));
    let Some(tickwire_relay::Output::Encrypt(_, mut records)) = outputs.into_iter().next_back()
    else {
        panic!("the request is sound, so it is answered")
    };
    let mut later = world.wiretap.iter().flatten().filter(|(is_up, ..)| *is_up).skip(1);
    assert!(later.all(|(.., message)| records.open(message).is_err()));
}

#[test]
fn a_client_with_a_relay_s_key_accepts_no_other() {
    for transport in [Transport::Udp, Transport::WebSocket] {
        let mut world = world::<Probe>(&json!({}));
        for (key, status) in [
            (RelaySecret::new([1; 32]), Status::Failed(Failure::WrongRelay)),
            (relay_secret(), Status::Live),
        ] {
            let index = world.add(|options| options.relay_key = Some(key.public()));
            world[index].transport = transport;
            world.run(secs(1));
            assert_eq!(world[index].client.status(), status);
            assert_eq!(
                world.hub.excerpt(&world.header.room).unwrap().metadata.tick > 0,
                is_live(&world[index])
            );
        }
    }
}

#[test]
fn a_refusal_in_the_clear_does_not_end_a_match() {
    let mut world = recorded_session(Transport::WebSocket);
    world[0].path.down_until = world.now() + secs(5);
    world.run(secs(4));
    assert_eq!(world[0].client.status(), Status::Reconnecting);
    for forged in [ToClient::Refused("go away".into()).encode(), Bytes::from_static(&[0])] {
        let now = world[0].local_time(world.now());
        world[0].client.handle_message(&forged, now);
        world.run(secs(1));
    }
    world.run(secs(2));
    assert!(is_live(&world[0]));
}

#[test]
fn peers_with_a_password_heed_no_note_that_a_stranger_has_altered() {
    let guarded = || {
        let mut mesh = mesh(30);
        mesh.wiretap = Some(Vec::new());
        mesh.add(None, |options| options.password = PASSWORD.parse().ok());
        mesh.run(secs(3));
        mesh
    };
    let (to, beacon) = guarded().wiretap.unwrap().pop().unwrap();
    assert_eq!(to, Destination::Broadcast);
    // A sequencer questions a rival that it believes in.
    let questions = |beacon: &[u8]| {
        let mut mesh = mesh(30);
        let absent = add_peer(&mut mesh, None);
        mesh[absent].kill(Default::default());
        mesh.add(None, |options| options.password = PASSWORD.parse().ok());
        mesh.run(secs(3));
        mesh.wiretap = Some(Vec::new());
        mesh.inject(beacon);
        mesh.run(ms(500));
        mesh.wiretap.iter().flatten().filter(|(to, _)| *to != Destination::Broadcast).count()
    };
    let mut altered = beacon.clone();
    altered[200] ^= 1;
    assert!(questions(&beacon) > 0);
    assert_eq!(questions(&altered), 0);
}

#[test]
fn peers_with_another_password_get_no_handshake() {
    let key = |text: &str| {
        text.parse::<Password>().unwrap().key(&"den".parse().unwrap(), Default::default())
    };
    let answer = |client: Option<&str>| {
        let (_, request) =
            Initiator::start([1; 32], client.map(|it| key(it).shared_key()).as_ref());
        let shared_key = Some(key("right").shared_key());
        Responder { secret: relay_secret(), ephemeral: [2; 32], shared_key }.answer(&request)
    };
    assert_eq!(
        [Some("right"), Some("wrong"), None].map(|it| answer(it).is_some()),
        [true, false, false]
    );
}

#[test]
fn a_stranger_s_notes_get_no_address_more_than_has_come_from_it() {
    // A beacon, and the notes of a peer who follows the sequencer at 10.0.0.0.
    let mut theirs = mesh(30);
    theirs.wiretap = Some(Vec::new());
    (0..2).for_each(|_| _ = add_peer(&mut theirs, None));
    until_one_game(&mut theirs);
    let is_note = |bytes: &Vec<u8>| bytes.starts_with(b"\xfeTWL");
    let notes =
        Vec::from_iter(theirs.wiretap.into_iter().flatten().map(|(_, it)| it).filter(is_note));
    assert!(notes.len() > 4);

    // Those who hear them are a newcomer, and then the sequencer of a game of its own.
    let mut header = theirs.header;
    header.seed += 1;
    let mut mesh = tickwire_netsim::Mesh::<Probe>::new(header);
    for _ in 0..2 {
        let absent = add_peer(&mut mesh, None);
        mesh[absent].kill(Default::default());
    }
    add_peer(&mut mesh, None);
    mesh.wiretap = Some(Vec::new());
    let mut injected_bytes = 0;
    for note in notes.iter().cycle().take(400) {
        mesh.inject(note);
        injected_bytes += note.len();
        mesh.run(ms(20));
    }
    let sent_to = |ip: [u8; 4]| -> usize {
        let is_theirs =
            |to: &Destination| matches!(to, Destination::Peer(to) if to.ip() == Ipv4Addr::from(ip));
        mesh.wiretap.iter().flatten().filter(|(to, _)| is_theirs(to)).map(|(_, it)| it.len()).sum()
    };
    assert!((1..=injected_bytes).contains(&sent_to([10, 0, 255, 255])));
    assert!(sent_to([10, 0, 0, 0]) + sent_to([10, 0, 0, 1]) == 0 && mesh.sequencers() == [2]);
}

/// A saved game of version 1, in which the player with `SECRET` has seat 3, or else has left it.
fn stored_by_version_1(has_left: bool) -> World<Probe> {
    let header = header::<Probe>(&json!({"ledger": true}));
    let mut state = Simulation::<Probe>::new(&header.settings, header.seed).unwrap();
    let (seat, id) = (Seat(3), PlayerId::of(&SECRET));
    let mut events = vec![Event::Join { seat, name: NAME.parse().unwrap(), id }];
    events
        .extend(has_left.then_some(Event::Leave { seat, reason: tickwire_sim::LeaveReason::Quit }));
    state.advance(&TickEvents { events, sync: true }).unwrap();
    let mut store = store(|_| ());
    store.standing = standing(&header, None);
    store.standing.as_mut().unwrap().from = Some(checkpoint(&state, 1));
    let mut world = World::with_store(header, store);
    world.run(secs(1));
    world.store.as_mut().unwrap().standing.as_mut().unwrap().from = None;
    world
}

/// Sits down, and returns the id that the game sees and whether the former secret was shown.
fn sit_as(
    world: &mut World<Probe>,
    secret: [u8; 16],
    former: Option<[u8; 16]>,
) -> (PlayerId, bool) {
    let index = world.add(|options| (options.secret, options.former_secret) = (secret, former));
    world[index].transcript = Some(Vec::new());
    world[index].sit();
    until_seated(world, index);
    let client = &world[index].client;
    let id = client.confirmed().unwrap().roster().get(client.seat().unwrap()).unwrap().id;
    let shown = Bytes::from(rmp_array(former.unwrap_or(secret)));
    let has_shown = world[index].transcript.iter().flatten().any(|(.., it)| holds(it, &shown));
    world[index].client.quit();
    world.run(secs(1));
    (id, has_shown)
}

/// A secret of ASCII, as MessagePack writes it.
fn rmp_array(secret: [u8; 16]) -> Vec<u8> {
    [&[0xdc, 0, 16][..], &secret].concat()
}

#[test]
fn an_id_of_version_1_is_claimed_once_and_then_belongs_to_the_key() {
    let (former, own, thief) = (PlayerId::of(&SECRET), [b'o'; 16], [b't'; 16]);
    for has_left in [false, true] {
        let mut world = stored_by_version_1(has_left);
        assert_eq!(sit_as(&mut world, own, Some(SECRET)), (former, true));
        assert_eq!(events(&world.log).all(|(_, it)| !matches!(it, Event::Join { .. })), !has_left);
        world.reboot(Stop::PowerCut);
        assert_eq!(sit_as(&mut world, own, Some(SECRET)), (former, false));
        assert_eq!(sit_as(&mut world, thief, Some(SECRET)).0, Identity::new(&thief).id());
    }
    // A program that has stored only `Options::secret` needs no change.
    let mut world = stored_by_version_1(false);
    assert_eq!(sit_as(&mut world, own, None), (Identity::new(&own).id(), false));
    assert_eq!(sit_as(&mut world, SECRET, None), (former, true));
}

#[test]
fn a_hello_with_two_guesses_at_a_password_counts_the_first_alone() {
    let (header, mut identity) = (header::<Probe>(&json!({})), Identity::new(&SECRET));
    let key = |text: &str| text.parse::<Password>().unwrap().key(&header.room, Default::default());
    identity.passwords = vec![key("wrong"), key("right")];
    let hello = identity.sign(Hello::new(header.clone()), &Binding::LOCAL);
    let visitor = Visitor::verify(&hello, &Binding::LOCAL).unwrap();
    assert!(visitor.opens(Some(key("wrong").seal())) && !visitor.opens(Some(key("right").seal())));
}
