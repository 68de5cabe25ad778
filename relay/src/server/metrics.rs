//! The relay's figures, and the port on which Prometheus reads them.

use std::time::Duration;

use hyper::{Method, StatusCode};
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};
use tickwire_protocol::Time;
use tokio::net::TcpListener;
use tokio::sync::mpsc::{Sender, WeakSender};
use tokio::sync::oneshot;

use super::inputs::Input;
use super::limits::MAX_SCRAPERS;
use super::news::StoreKind;
use super::requests::{Request, Response, answer_one, body, text};
use super::worker::accept;
use crate::places::Places;
use crate::{Cause, Hub, Vouched};

const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const LATENESS_BUCKETS_S: [f64; 9] = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.5, 1.0];

/// No label comes from a client, so there is a fixed number of series.
type By<M> = Family<[(&'static str, &'static str); 1], M>;

/// Counts one more for a store.
pub fn count(counters: &By<Counter>, kind: StoreKind) {
    counters.get_or_create(&[("store", kind.name())]).inc();
}

pub struct Metrics {
    registry: Registry,
    pub tick_lateness: Histogram,
    pub commands: Counter,
    pub failed_checks: Counter,
    pub received_bytes: Counter,
    pub sent_bytes: Counter,
    pub write_failures: By<Counter>,
    pub read_failures: By<Counter>,
    pub damage: By<Counter>,
    pub evicted_rooms: By<Counter>,
    pub shed_rooms: Counter,
    pub nats_up: Gauge,
    pub chat_lines: Counter,
    pub post_failures: Counter,
    pub unposted_results: Gauge,
    results: By<Counter>,
    draining: Gauge,
    turned_away: By<Counter>,
    crashes: By<Counter>,
    connections: Gauge,
    rooms: Gauge,
    rooms_bytes: Gauge,
    players: Gauge,
    spectators: Gauge,
    unwritten_bytes: By<Gauge>,
    unrecorded_rooms: By<Gauge>,
}

impl Metrics {
    pub fn new() -> Self {
        fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
            let metric = M::default();
            registry.register(name, help, metric.clone());
            metric
        }
        let mut registry = Registry::with_prefix("tickwire");
        let to = &mut registry;
        let tick_lateness = Histogram::new(LATENESS_BUCKETS_S);
        to.register(
            "tick_lateness_seconds",
            "How long after it was due each tick had been sent",
            tick_lateness.clone(),
        );
        let metrics = Self {
            tick_lateness,
            connections: add(to, "connections", "Connections that count towards the limit"),
            rooms: add(to, "rooms", "Rooms in memory"),
            rooms_bytes: add(to, "room_memory_bytes", "What their snapshots and histories take"),
            shed_rooms: add(to, "shed_rooms", "Rooms with clients that had to leave memory"),
            players: add(to, "players", "Seats taken"),
            spectators: add(to, "spectators", "Clients with no seat"),
            commands: add(to, "commands", "Commands put in ticks"),
            failed_checks: add(
                to,
                "failed_checks",
                "Times that a client's state differed from its room's",
            ),
            crashes: add(to, "crashes", "Times that a game crashed for a whole room"),
            turned_away: add(to, "turned_away", "Clients refused or dropped"),
            received_bytes: add(to, "received_bytes", "Payload from clients"),
            sent_bytes: add(to, "sent_bytes", "Payload to clients"),
            unwritten_bytes: add(to, "unwritten_bytes", "Lines that wait for a store"),
            unrecorded_rooms: add(
                to,
                "unrecorded_rooms",
                "Rooms whose lines a store is not getting",
            ),
            write_failures: add(to, "recording_failures", "Writes that a store has failed"),
            read_failures: add(to, "opening_failures", "Times that a store could not open a room"),
            damage: add(to, "damaged_files", "Logs and saves that were found damaged"),
            evicted_rooms: add(to, "evicted_rooms", "Stored matches that were removed for space"),
            nats_up: add(to, "nats_up", "Whether the relay is in a cluster whose streams work"),
            chat_lines: add(to, "chat_lines", "Lines of chat passed on"),
            results: add(to, "results", "Results that rooms have settled"),
            post_failures: add(
                to,
                "webhook_failures",
                "Times that the webhook has not taken a result",
            ),
            unposted_results: add(to, "unposted_results", "Results that wait for the webhook"),
            draining: add(to, "draining", "Whether the relay is draining"),
            registry,
        };
        // A series that starts at 1 shows no increase.
        Cause::ALL.into_iter().for_each(|cause| _ = metrics.turned_away(cause.name()));
        [false, true].into_iter().for_each(|has_stopped| _ = metrics.crashes(has_stopped));
        Vouched::ALL.into_iter().for_each(|vouched| _ = metrics.results(vouched));
        metrics
    }

    pub fn results(&self, vouched: Vouched) -> Counter {
        self.results.get_or_create_owned(&[("vouched", vouched.name())])
    }

    pub fn crashes(&self, has_stopped: bool) -> Counter {
        self.crashes
            .get_or_create_owned(&[("outcome", if has_stopped { "stopped" } else { "recovered" })])
    }

    pub fn turned_away(&self, cause: &'static str) -> Counter {
        self.turned_away.get_or_create_owned(&[("cause", cause)])
    }

    /// `backlogs` has each store's unwritten bytes and unrecorded rooms.
    pub fn text(
        &self,
        hub: &Hub,
        backlogs: impl Iterator<Item = (StoreKind, (usize, usize))>,
        now: Time,
    ) -> String {
        let (census, (connections, refused)) = (hub.census(now), hub.places().usage());
        let set = |gauge: &Gauge, value: usize| _ = gauge.set(value as i64);
        set(&self.connections, connections);
        set(&self.draining, hub.is_draining().into());
        set(&self.rooms, census.rooms);
        set(&self.rooms_bytes, hub.rooms_bytes());
        set(&self.players, census.players);
        set(&self.spectators, census.spectators);
        let counted = self.turned_away("connections");
        counted.inc_by(refused - counted.get());
        for (kind, (bytes, rooms)) in backlogs {
            let store = [("store", kind.name())];
            set(&self.unwritten_bytes.get_or_create(&store), bytes);
            set(&self.unrecorded_rooms.get_or_create(&store), rooms);
            for counters in
                [&self.write_failures, &self.read_failures, &self.damage, &self.evicted_rooms]
            {
                counters.get_or_create(&store).inc_by(0);
            }
        }
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("writing to memory cannot fail");
        text
    }
}

pub async fn accept_scrapers(
    listener: TcpListener,
    time_limit: Duration,
    inputs: WeakSender<Input>,
) {
    let task = |mut socket, place| {
        let inputs = inputs.upgrade();
        async move {
            let (inputs, _place) = (inputs?, place);
            answer_one(&mut socket, time_limit, &|request| Box::pin(answer(request, &inputs))).await
        }
    };
    accept(listener, Places::new(MAX_SCRAPERS, MAX_SCRAPERS / 2), task).await;
}

async fn answer(request: Request, inputs: &Sender<Input>) -> Option<Response> {
    if request.method() != Method::GET || request.uri().path() != "/metrics" {
        return Some(text(StatusCode::NOT_FOUND, "The metrics are at /metrics."));
    }
    let (reply, metrics) = oneshot::channel();
    inputs.send(Input::Measure(reply)).await.ok()?;
    Some(body(StatusCode::OK, CONTENT_TYPE, metrics.await.ok()?.into()))
}
