//! How many clients one core holds.

use std::path::Path;

use super::load::Figures;
use super::punctuality::MAX_LATE_MS;
use super::{COUNTED_TIME, Carrier, RATE, ROOM_SIZE, Server};
use crate::{chart, median};

const UDP: Server = tickwire(Carrier::Udp, ROOM_SIZE);
const GOAL: usize = 4000;
/// A room's history is at its largest within two regular syncs.
const SPANS_UNTIL_FULL: usize = 21;
const SPANS: usize = 5;

const fn tickwire(carrier: Carrier, room_size: usize) -> Server {
    Server::Tickwire { carrier, room_size, has_witnesses: true }
}

/// Prints the medians, and the most memory. Returns the cost if the server has kept up.
fn row(work: &Path, name: &str, server: Server, clients: usize, spans: usize) -> Option<f64> {
    let runs = server.measure(work, clients, &vec![COUNTED_TIME; spans]);
    let middle = |figure: fn(&Figures) -> f64| median(runs.iter().map(figure));
    let (rate, cost) = (middle(|run| run.frames_per_second), middle(|run| run.cpu_us_per_frame));
    let known =
        |figure: fn(&Figures) -> _| runs.iter().map(figure).collect::<Option<Vec<_>>>().map(median);
    let (late_ms, punctual) = (known(|run| run.late_ms), known(|run| run.punctual_percent));
    println!(
        "| {name} | {clients} | {rate:.1} | {} | {} | {cost:.2} | {:.0}% | {:.1} |",
        punctual.map_or(String::new(), |percent| format!("{percent:.1}%")),
        late_ms.map_or(String::new(), |late_ms| format!("{late_ms:.1} ms")),
        cost * rate * clients as f64 / 1e4,
        runs.iter().map(|run| run.kib_per_client).fold(0.0, f64::max),
    );
    let is_punctual = punctual.is_none_or(|percent| percent >= 99.0)
        && late_ms.is_none_or(|late_ms| late_ms < MAX_LATE_MS);
    (rate > f64::from(RATE) * 0.99 && is_punctual).then_some(cost)
}

pub fn report(work: &Path) {
    println!(
        "| Server | Clients | Frames/s | Sent within 5 ms | 99% arrive within | CPU µs a frame | Of its core | KiB a client |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- | --- |");
    let mut bars = Vec::new();
    for clients in [400, 1000, 2000, 3000].into_iter().chain((GOAL..).step_by(500)) {
        let spans = if clients == GOAL { SPANS_UNTIL_FULL } else { SPANS };
        match row(work, "Tickwire, UDP", UDP, clients, spans) {
            Some(cost) => bars.push((format!("Tickwire, {clients} clients"), cost)),
            None if clients >= GOAL => break,
            None => {}
        }
    }
    chart::bars(work, "capacity", "Processor time for each frame delivered over UDP, µs", 1, &bars);

    let crowd = 1000 + ROOM_SIZE;
    let audience = tickwire(Carrier::Udp, crowd);
    row(work, "Tickwire, UDP, one room with 1,000 spectators", audience, crowd, SPANS);
    for (name, server) in [
        ("Tickwire, WebSocket", tickwire(Carrier::Tcp, ROOM_SIZE)),
        ("Node ws", Server::Ws),
        ("socket.io", Server::SocketIo),
        ("nats-server", Server::Nats),
    ] {
        row(work, name, server, GOAL, 3);
    }
}
