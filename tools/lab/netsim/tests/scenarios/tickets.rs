//! What a ticket admits to. Its signature is the real relay's matter, and is tested with that.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde_json::{Value, json};
use tickwire_client::{Notice, Options};
use tickwire_games::legion::Legion;
use tickwire_netsim::probe::{Counter, Probe};
use tickwire_netsim::{Stop, World};
use tickwire_protocol::Content;
use tickwire_protocol::wire::Validity;
use tickwire_protocol::{MadeBy, Ticket};
use tickwire_relay::TicketCheck;
use tickwire_sim::dynamic;
use tickwire_sim::{Invalid, Seat};

use crate::support::{failure, header, leaves, secs, store, until_live, until_seated, visit};

/// Takes any signature, at the time that it holds.
#[derive(Default)]
struct Calendar(AtomicU64);

impl TicketCheck for Calendar {
    fn check(&self, ticket: &Ticket) -> Result<Validity, Invalid> {
        let has_expired = self.0.load(Ordering::Relaxed) >= ticket.claims().expires;
        Ok(if has_expired { Validity::Expired } else { Validity::Valid })
    }
}

fn parse(account: &str, more: Value) -> Result<Ticket, Invalid> {
    let mut claims = json!({"sub": account, "game": "probe", "room": "r7", "exp": 100.5});
    claims.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    format!("e30.{}.c2ln", URL_SAFE_NO_PAD.encode(claims.to_string())).parse()
}

fn ticket(account: &str, more: Value) -> impl FnOnce(&mut Options) {
    move |options| options.set_ticket(parse(account, more).unwrap())
}

fn guarded_world() -> (World<Probe>, Arc<Calendar>) {
    let mut world = World::with_store(header::<Probe>(&json!({})), store(|_| ()));
    let calendar = Arc::new(Calendar::default());
    world.hub.require_tickets(calendar.clone());
    (world, calendar)
}

fn seat(world: &mut World<Probe>, adjust: impl FnOnce(&mut Options)) -> usize {
    let index = world.add(adjust);
    world[index].play::<Counter>();
    until_seated(world, index);
    index
}

#[test]
fn the_ticket_and_not_the_client_says_who_sits_where_in_what_kind_of_room() {
    let (mut world, _) = guarded_world();
    let claims = json!({"name": "ada", "seat": 3, "data": {"team": 2}, "seed": 5, "settings": {"ledger": true}});
    let cheat = world.add(|options| {
        options.header.room = "r7".parse().unwrap();
        options.ticket = parse("u1", claims).ok();
    });
    world[cheat].client.local(0).sit_with("mallory".parse().unwrap(), &99).unwrap();
    until_seated(&mut world, cheat);
    world.run(secs(3));

    let late = world.add(ticket("u2", json!({"seat": false})));
    until_live(&mut world, late);
    let (header, state) =
        (world[late].client.header().unwrap(), world[late].client.confirmed().unwrap());
    assert_eq!((header.seed, header.made_by), (5, Some(MadeBy::Ticket)));
    assert!(state.game().ledger.is_some());
    let player = json!(state.roster().get(Seat(3)).unwrap());
    assert_eq!(
        json!([player["name"], player["account"], player["data"]]),
        json!(["ada", "u1", {"team": 2}])
    );
    let join =
        world.log.iter().map(|line| line.to_json()).find(|line| line.contains("join")).unwrap();
    assert!(join.contains(r#""account":"u1","data":{"team":2}"#), "{join}");
}

#[test]
fn a_ticket_gives_no_more_seats_than_it_says() {
    let (mut world, _) = guarded_world();
    let couch = seat(&mut world, ticket("u1", json!({"seat": 1, "local": 2})));
    (1..3).for_each(|local| world[couch].client.local(local).sit("more".parse().unwrap()));
    let others = [json!({"seat": false}), json!({"seat": 2})].into_iter().zip(["u2", "u3"]);
    world.run(secs(1));
    let others = Vec::from_iter(others.map(|(claims, account)| world.add(ticket(account, claims))));
    others.iter().for_each(|index| world[*index].sit());
    world.run(secs(2));
    assert_eq!(world[couch].client.seats()[..3], [Some(Seat(1)), Some(Seat(2)), None]);
    for (index, notice) in [
        (couch, Notice::Unticketed),
        (others[0], Notice::Unticketed),
        (others[1], Notice::RoomFull),
    ] {
        assert!(world[index].notices.contains(&notice), "{index}");
    }
}

#[test]
fn a_second_device_takes_over_the_seat_even_once_the_ticket_has_expired() {
    let (mut world, calendar) = guarded_world();
    let first = seat(&mut world, ticket("u1", json!({})));
    // It has dialled more often than the second will have.
    world[first].path.down_until = world.now() + secs(3);
    world.run(secs(5));
    calendar.0.store(100, Ordering::Relaxed);
    let second = seat(&mut world, ticket("u1", json!({})));
    assert!(failure(&mut world, first).contains("connected from somewhere else"));
    assert_eq!((world[second].client.seat(), leaves(&world.log).len()), (Some(Seat(0)), 0));

    let newcomer = world.add(ticket("u2", json!({})));
    assert!(failure(&mut world, newcomer).contains("the ticket has expired"));
}

#[test]
fn a_ticket_for_something_else_or_none_is_refused_with_the_cause() {
    let (mut world, _) = guarded_world();
    for (claims, cause) in [
        (None, "only clients that bring a ticket"),
        (Some(json!({})), "is for room r7, not probe"),
        (Some(json!({"game": "duel", "room": "probe"})), "is for the game duel, not probe"),
        (
            Some(json!({"room": "probe", "relay_key": "A".repeat(43)})),
            "not the relay whose key was given",
        ),
    ] {
        let index = world.add(|options| options.ticket = claims.map(|it| parse("u1", it).unwrap()));
        let why = failure(&mut world, index);
        assert!(why.contains(cause), "{why}");
    }
}

#[test]
fn a_claim_that_cannot_be_used_is_named() {
    for (claims, cause) in [
        (json!({"exp": null}), "lacks the claim `exp`"),
        (json!({"sub": 7}), "`sub` is wrong: it is no string"),
        (json!({"room": "a/b"}), "`room` is wrong"),
        (json!({"name": "x".repeat(17)}), "`name` is wrong: a name has at most 16"),
        (json!({"seat": -1}), "`seat` is wrong"),
        (json!({"data": 0.5}), "`data` is wrong"),
        (json!({"data": "x".repeat(1100)}), "`data` is wrong: it has over 1024 bytes"),
        (json!({"settings": [1]}), "`settings` is wrong"),
    ] {
        let why = parse("u1", claims).unwrap_err().to_string();
        assert!(why.contains(cause), "{why}");
    }
}

#[test]
fn a_tickets_room_stays_guarded_on_a_relay_with_no_key_and_goes_after_a_day() {
    let (mut world, _) = guarded_world();
    visit(&mut world, secs(2), ticket("u1", json!({}))).unwrap();
    world.reboot(Stop::Orderly);
    let in_room = |options: &mut Options| options.header.room = "r7".parse().unwrap();
    assert!(visit(&mut world, secs(1), in_room).unwrap_err().contains("was made by a ticket"));
    assert!(
        visit(&mut world, secs(1), ticket("u1", json!({})))
            .unwrap_err()
            .contains("takes no tickets")
    );
    visit(&mut world, secs(1), |_| ()).unwrap();

    world.store.as_mut().unwrap().days_passed = 2;
    for _ in 0..2 {
        world.stop_relay(Stop::Orderly);
        world.start_relay();
        world.run(secs(5));
    }
    let store = world.store.as_ref().unwrap();
    assert!(store.record("r7").is_none() && store.record("probe").is_some());
}

#[test]
fn nobody_plays_in_a_ticket_s_room_that_was_given_an_owner_whom_the_game_lacks() {
    let mut header = header::<tickwire_games::snake::Snake>(&json!({}));
    header.has_owner = true;
    let mut world = World::<tickwire_games::snake::Snake>::new(header, None);
    world.hub.require_tickets(Arc::new(Calendar::default()));
    let honest = world.add(ticket("u1", json!({"game": "snake"})));
    world.run(secs(5));
    let status = format!("{:?}", world[honest].client.status());
    assert!(status.contains("grace or owner"), "{status}");
}

#[test]
fn no_watcher_and_no_password_opens_a_ticket_s_room_and_no_rival_plays_at_another_rate() {
    let (mut world, _) = guarded_world();
    let watcher = world.add(ticket("u1", json!({"seat": false})));
    let guard = world.add(|options| {
        ticket("u2", json!({}))(options);
        options.password = "sesame".parse().ok();
    });
    world.run(secs(3));
    seat(&mut world, |options| {
        ticket("u3", json!({}))(options);
        options.header.rate = 240;
    });
    let rival = world.add(ticket("u4", json!({})));
    world.run(secs(5));
    for (index, words) in
        [(watcher, "has not begun"), (guard, "no password"), (rival, "another rate")]
    {
        let status = format!("{:?}", world[index].client.status());
        assert!(status.contains(words), "{status}");
    }
}

#[test]
fn no_rival_plays_on_a_map_that_the_first_player_has_chosen() {
    let mut world = World::<Legion>::new(header::<Legion>(&json!({"units": 1000})), None);
    world.hub.require_tickets(Arc::new(Calendar::default()));
    let text = format!(
        "type octile\nheight 64\nwidth 64\nmap\n{}",
        format!("{}\n", ".".repeat(64)).repeat(64)
    );
    let players = [("u1", true), ("u2", true), ("u3", false)].map(|(account, has_map)| {
        let player = world.add(|options| {
            ticket(account, json!({"game": "legion"}))(options);
            if has_map {
                let map = Content::read(text.as_bytes()).unwrap();
                options.header.set_map(&*dynamic::of::<Legion>(), map).unwrap();
            }
        });
        world.run(secs(3));
        player
    });
    let statuses = players.map(|player| format!("{:?}", world[player].client.status()));
    assert!(statuses[1] == "Live" && statuses[2].contains("map"), "{statuses:?}");
}
