//! Ranked matches: the example backend, tickets, results and the webhook together.

use std::net::{SocketAddr, TcpStream};

use serde_json::{Value, json};

use crate::support::{
    Answer, Nats, Process, Relay, Signal, TICKET_SECRET, User, lasting_address, list, python,
    repository, wait_for, wait_until,
};

const WEBHOOK_SECRET: &str = "whsec_c2VjcmV0IG9mIHRoZSB3ZWJob29rJ3M=";

struct Backend<'a> {
    user: &'a User,
    address: SocketAddr,
    process: Option<Process>,
}

impl<'a> Backend<'a> {
    fn start(user: &'a User) -> Self {
        user.write("key", TICKET_SECRET);
        let mut backend = Self { user, address: lasting_address(), process: None };
        backend.start_again();
        backend
    }

    fn start_again(&mut self) {
        let (host, port) = (self.address.ip(), self.address.port());
        let mut command = self.user.command(python(), "-B");
        command.arg(repository().join("tools/backend/backend.py"));
        command
            .args(format!("--ticket-key key --seconds 10 --host {host} --port {port}").split(' '));
        let process = self.user.spawn(command.env("TICKWIRE_WEBHOOK_SECRET", WEBHOOK_SECRET));
        process.says("Uvicorn running");
        self.process = Some(process);
    }

    fn relay_options(&self) -> String {
        let url = format!("http://{}/results", self.address);
        format!("--ticket-key key --webhook {url} --webhook-secret {WEBHOOK_SECRET}")
    }

    /// Queues them at once, and returns their tickets.
    fn pair(&self, accounts: [&str; 2]) -> [String; 2] {
        let address = self.address;
        std::thread::scope(|scope| {
            let queue = |account| {
                let socket = TcpStream::connect(address).unwrap();
                scope.spawn(move || Answer::ask(&socket, &format!("POST /queue/{account}"), &[]))
            };
            accounts
                .map(queue)
                .map(|it| it.join().unwrap().json()["ticket"].as_str().unwrap().into())
        })
    }

    /// Waits until so many have been rated, and gives each account's rating, best first.
    fn await_ratings(&self, count: usize) -> Vec<Value> {
        wait_for("the ratings", || {
            let all = list(&Answer::to(self.address, "/ratings", &[]).json()).to_vec();
            (all.iter().filter(|it| it["matches"] != 0).count() == count).then_some(all)
        })
    }
}

/// Two matches, one on each relay, and the names of their rooms. A fight takes some six seconds.
fn start_matches(backend: &Backend, relays: &[Relay; 2]) -> (Vec<Process>, [String; 2]) {
    let mut bots = Vec::new();
    let rooms = [(["ada", "bo"], 0), (["cy", "di"], 1)].map(|(accounts, home)| {
        let [first, second] = backend.pair(accounts);
        let room = first.parse::<tickwire_protocol::Ticket>().unwrap().claims().room.to_string();
        bots.push(relays[home].bots(&format!("--rate 120 --ticket {first}")));
        relays[home].log(&room);
        bots.push(relays[1 - home].bots(&format!("--rate 120 --ticket {second}")));
        room
    });
    (bots, rooms)
}

/// Each has played once, and has the rating that the first result in their room's log gives.
fn assert_rated_once(ratings: &[Value], nats: &Nats, rooms: &[String; 2]) {
    for room in rooms {
        let stream = wait_for("a result", || {
            Some(nats.stream(room)).filter(|it| !it.lines("result").is_empty())
        });
        let winner = stream.lines("result")[0]["outcome"]["winner"].clone();
        for join in stream.events("join") {
            let change = if winner.is_null() {
                0
            } else if winner == join["seat"] {
                16
            } else {
                -16
            };
            let wanted = json!({"account": join["account"], "rating": 1000 + change, "matches": 1});
            assert!(ratings.contains(&wanted), "{wanted} is not in {ratings:?}");
        }
    }
}

#[test]
fn four_bots_are_paired_on_a_cluster_and_each_rating_changes_once() {
    let user = User::new();
    let (backend, nats) = (Backend::start(&user), Nats::start(&user));
    let relays = ["a", "b"].map(|name| nats.relay(name, &backend.relay_options()));
    let (bots, rooms) = start_matches(&backend, &relays);
    assert_rated_once(&backend.await_ratings(4), &nats, &rooms);
    for bot in bots.into_iter().flat_map(Relay::dismiss) {
        assert!(bot["results"][0]["outcome"].is_object(), "{bot}");
    }

    let log = relays[0].log(&rooms[0]);
    user.verify(&log);
    user.write(
        "forged",
        log.text().replacen(r#""outcome":{"winner":"#, r#""outcome":{"victor":"#, 1),
    );
    assert!(user.run("verify forged").exits(1).out.contains("result"));
    let forged = Answer::ask(
        &TcpStream::connect(backend.address).unwrap(),
        "POST /results",
        &["Content-Length: 0"],
    );
    assert_eq!(forged.status, 401);
}

#[test]
fn that_holds_when_the_backend_is_down_at_the_end_and_a_relay_is_killed_then() {
    let user = User::new();
    let (mut backend, nats) = (Backend::start(&user), Nats::start(&user));
    let relays = ["a", "b"].map(|name| nats.relay(name, &backend.relay_options()));
    let (_bots, rooms) = start_matches(&backend, &relays);
    backend.process.take().unwrap().stop(Signal::SIGKILL);
    let [killed, survivor] = relays;
    killed.log(&rooms[0]).await_line("result", 1);
    let said = killed.process.stop(Signal::SIGKILL).err;
    wait_until("a failed post", || survivor.metric("webhook_failures_total") > 0.0);

    backend.start_again();
    backend.await_ratings(4);
    wait_until("every post", || survivor.metric("unposted_results") == 0.0);
    assert_rated_once(&backend.await_ratings(4), &nats, &rooms);
    assert!(!(said + &survivor.process.err()).contains(&WEBHOOK_SECRET[6..]));
}

#[test]
fn a_result_outlives_a_lone_relay_and_a_referee_rates_one_who_leaves() {
    const TOKEN: &str = "--referee-token whistle-of-the-referee";
    let user = User::new();
    let mut backend = Backend::start(&user);
    let (options, listen) = (format!("{} {TOKEN}", backend.relay_options()), lasting_address());
    let relay = Relay::at(&user, listen, &options);
    let referee = user.start(&format!("referee duel --connect {listen} {TOKEN}"));
    referee.says("On call");
    let tickets = backend.pair(["ada", "bo"]);
    backend.process.take().unwrap().stop(Signal::SIGKILL);
    let room = tickets[0].parse::<tickwire_protocol::Ticket>().unwrap().claims().room.to_string();
    let [_stayer, leaver] = tickets.map(|it| relay.bots(&format!("--rate 120 --ticket {it}")));
    let log = relay.log(&room);
    wait_until("the fight", || {
        log.events("do").iter().any(|it| it["do"]["hold"].as_u64() > Some(0))
    });
    leaver.stop(Signal::SIGINT);
    wait_until("a failed post", || relay.metric("webhook_failures_total") > 0.0);
    assert_eq!(relay.metric(r#"results_total{vouched="referee"}"#), 1.0);
    let said = relay.process.stop(Signal::SIGKILL).err + &referee.stop(Signal::SIGINT).err;
    assert!(!said.contains("whistle"));

    backend.start_again();
    let _relay = Relay::at(&user, lasting_address(), &options);
    assert_eq!(
        backend.await_ratings(2)[0],
        json!({"account": "ada", "rating": 1016, "matches": 1})
    );
}

#[test]
fn every_metric_in_the_alert_rules_is_one_that_a_relay_has() {
    let user = User::new();
    let metrics = Relay::start(&user, "").metrics();
    let rules = std::fs::read_to_string(repository().join("tools/alerts/rules.yml")).unwrap();
    let words = rules.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    let names = Vec::from_iter(words.filter(|word| word.starts_with("tickwire_")));
    let is_served =
        |name: &&str| metrics.lines().any(|line| line.split([' ', '{']).next() == Some(name));
    assert!(names.len() > 10 && names.iter().all(is_served), "{names:?}\n{metrics}");
}
