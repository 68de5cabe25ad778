//! How many ticks a relay has sent in time, by its own metrics. Only it knows when each was due.

use std::io::{Write, read_to_string};
use std::net::TcpStream;
use std::path::Path;

use tickwire_relay::Relay;

pub const MAX_LATE_MS: f64 = 5.0;
const ADDRESS_FILE: &str = "metrics-address";

pub struct Counts {
    punctual: f64,
    all: f64,
}

pub fn announce(relay: &Relay, folder: &Path) {
    let address = relay.metrics_address().unwrap();
    std::fs::write(folder.join(ADDRESS_FILE), address.to_string()).unwrap();
}

impl Counts {
    /// `None` if no relay has announced itself in `folder`.
    pub fn read(folder: &Path) -> Option<Self> {
        let address = std::fs::read_to_string(folder.join(ADDRESS_FILE)).ok()?;
        let mut stream = TcpStream::connect(address).unwrap();
        stream.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
        let text = read_to_string(stream).unwrap();
        let count = |series: &str| {
            let (_, rest) = text.split_once(&format!("tick_lateness_seconds_{series} ")).unwrap();
            rest.lines().next().unwrap().parse().unwrap()
        };
        let bucket = format!("bucket{{le=\"{}\"}}", MAX_LATE_MS / 1000.0);
        Some(Self { punctual: count(&bucket), all: count("count") })
    }

    pub fn percent_since(&self, before: &Self) -> f64 {
        100.0 * (self.punctual - before.punctual) / (self.all - before.all)
    }
}
