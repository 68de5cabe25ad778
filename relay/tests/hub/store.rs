//! Rooms that are looked for in a store, and read back from it.

use std::sync::LazyLock;
use std::time::Duration;

use tickwire_protocol::Password;
use tickwire_protocol::wire::{Position, ToClient, ToRelay};
use tickwire_relay::store::{Answer, Claim};
use tickwire_relay::{Metadata, Output, Store, Stored};
use tickwire_sim::Invalid;

use crate::support::{Caller, FRIEND, Relay, header, hello, state};

/// As the first release wrote it, for the password `right` and with player 9 kicked.
const METADATA: &str = r#"{"lineage":{"room_id":7,"branch":{"epoch":1,"tag":5},"forks":[[{"epoch":0,"tag":0},2]]},"seal":{"salt":3,"hash":"9e8e3ab60cdf72879e54274b0ca5ef55"},"kicked":["06232b08dabb5a4fdb466598179349c8"]}"#;

/// As the store hands it over. Upgrading its seal is slow.
fn metadata() -> Metadata {
    static UPGRADED: LazyLock<Metadata> = LazyLock::new(|| {
        let stored: Metadata = serde_json::from_str(METADATA).unwrap();
        let seal = stored.seal.map(|seal| seal.upgraded());
        stored.sealed(seal)
    });
    UPGRADED.clone()
}

/// A caller that has been told the salt of that password.
fn salted(who: u8, password: Option<&str>) -> Caller {
    let mut caller = hello("den", who, None);
    let (room, salt) = (&caller.hello.header.room, metadata().seal.unwrap().salt());
    let key = |text: &str| text.parse::<Password>().unwrap().key(room, salt);
    caller.identity.passwords.extend(password.map(key));
    caller
}

fn answer(relay: &mut Relay, answer: Answer) {
    let Some(Output::Ask(room, _)) = relay.other_outputs.pop() else { panic!("nothing was asked") };
    relay.hub.handle_answer(room, answer, relay.now);
    relay.collect();
}

fn read(log: &str) -> Result<(Stored, Option<Invalid>), Invalid> {
    let lines = Vec::from_iter(log.split_inclusive('\n').map(|line| line.strip_suffix('\n')));
    Stored::read(None, &metadata(), &lines)
}

/// A log with a snapshot in the middle, commands and empty ticks.
fn log() -> String {
    let mut relay = Relay::within(|_| ());
    let player = relay.sit(&hello("den", 0, None));
    relay.command(player, 0, r#"{"Say":"\u00e9"}"#);
    relay.upload(player, &state(20), &state(20).compress());
    relay.run(Duration::from_millis(700));
    relay.hang_up(player);
    relay.lines.iter().map(|line| line.to_json() + "\n").collect()
}

#[test]
fn metadata_of_the_first_release_keeps_the_password_the_kicks_and_the_branches() {
    let mut relay = Relay::with(|setup| setup.store = Some(Store::Own));
    let mut returning = salted(9, Some("right"));
    let branch = serde_json::from_str(r#"{"epoch":0,"tag":0}"#).unwrap();
    returning.hello.resume = Some(Position { room_id: 7, branch, tick: 2 });
    returning.hello.former_secret = Some([9; 16]);
    let [stranger, kicked] =
        [salted(1, Some("wrong")), returning].map(|hello| relay.dial(FRIEND, &hello));
    assert_eq!(relay.other_outputs.len(), 1);
    answer(&mut relay, Answer::Found(Some(Box::new(read(&log()).unwrap().0)), Vec::new()));
    assert_eq!(relay.fate(stranger), "wrong password");
    assert!(
        matches!(&relay.told[&kicked][0], ToClient::Welcome(it) if it.resumed && (it.head, it.header.epoch) == (39, 2))
    );
    relay.say(kicked, &ToRelay::Sit("bo".parse().unwrap(), None));
    relay.run(Duration::from_millis(100));
    assert!(
        relay.told[&kicked]
            .contains(&ToClient::Seating(0, tickwire_protocol::wire::Seating::Kicked))
    );
}

#[test]
fn a_room_whose_match_is_lost_is_created_again_only_with_its_password() {
    let mut relay = Relay::with(|setup| setup.store = Some(Store::Own));
    for (password, fate) in
        [(None, "wrong password"), (Some("wrong"), "wrong password"), (Some("right"), "welcome")]
    {
        let visitor = relay.dial(FRIEND, &salted(1, password));
        let lost = Claim { id: 7, origin: None, seal: metadata().seal };
        answer(&mut relay, Answer::Found(None, vec![lost]));
        assert_eq!(relay.fate(visitor), fate);
    }
}

#[test]
fn a_log_cut_at_any_byte_gives_its_whole_lines() {
    let (log, mut reached) = (log(), 0);
    for length in log.find('\n').unwrap() + 1..=log.len() {
        let tick = read(&log[..length]).map_or(0, |(stored, _)| stored.metadata.tick);
        assert!(tick == reached || (tick > reached && log[..length].ends_with('\n')), "{length}");
        reached = tick;
    }
    assert_eq!(reached, 39);
}

#[test]
fn a_damaged_log_is_read_up_to_the_line_at_fault() {
    let log = log();
    let next = log.lines().count() + 1;
    for (line, words) in [
        (r#"{"tick":30}"#, "ticks must rise"),
        (r#"{"tick":50,"events":[{"seat":200,"do":1}]}"#, "does not fit the seats"),
        (r#"{"quiet":9000000000}"#, "too long without a snapshot"),
        (r#"{"tick":50,"ev"#, "EOF"),
    ] {
        let (stored, damage) = read(&format!("{log}{line}\n")).unwrap();
        let why = damage.unwrap().to_string();
        assert_eq!(stored.metadata.tick, 39);
        assert!(why.starts_with(&format!("line {next}: ")) && why.contains(words), "{why}");
    }
}

#[test]
fn a_client_is_told_what_the_store_says_or_that_it_says_nothing() {
    let mut relay = Relay::with(|setup| setup.store = Some(Store::Shared));
    for (found, fate) in [
        (Answer::Elsewhere("http://b/".into()), "moved: http://b/"),
        (Answer::Unknown(Invalid::new("no NATS")), "later: no NATS"),
        (Answer::Found(None, Vec::new()), "welcome"),
    ] {
        let client = relay.dial(FRIEND, &hello("den", 0, None));
        answer(&mut relay, found);
        assert_eq!(relay.fate(client), fate);
    }
    let client = relay.dial(FRIEND, &hello("slow", 0, None));
    relay.run(Duration::from_secs(5));
    assert_eq!(relay.fate(client), "later: the room took too long to find");
    // The claim is given up again, since nobody has come to create the room.
    answer(&mut relay, Answer::Found(None, Vec::new()));
    assert!(
        matches!(relay.other_outputs.last(), Some(Output::RoomClosed(room)) if *room == header("slow").room)
    );
}
