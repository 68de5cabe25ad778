//! Asks a relay about its rooms for the menu, which must never wait.

use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use tickwire_client::Address;
use tickwire_protocol::Label;
use tickwire_sim::Invalid;
use tickwire_ui::Lobby;

const REFRESH_PAUSE: Duration = Duration::from_secs(2);

/// Gives a new list every few seconds, until it is dropped.
pub fn list(relay: Address) -> Receiver<Result<Lobby, Invalid>> {
    let (tell, lists) = mpsc::sync_channel(1);
    let ask = move || Lobby::parse(&get(&relay, "rooms")?.unwrap_or_default());
    thread::spawn(move || {
        while tell.send(ask()).is_ok() {
            thread::sleep(REFRESH_PAUSE);
        }
    });
    lists
}

/// Tells once whether the relay has a room of this name, in memory or stored.
pub fn look_up(relay: Address, room: Label) -> Receiver<Result<bool, Invalid>> {
    let (tell, answer) = mpsc::channel();
    let ask = move || Ok(get(&relay, &format!("rooms/{room}"))?.is_some());
    thread::spawn(move || tell.send(ask()));
    answer
}

/// `None` only if the relay says that there is no such thing.
fn get(relay: &Address, path: &str) -> Result<Option<Vec<u8>>, Invalid> {
    match relay.get(path).map_err(Invalid::new)? {
        (200, body) => Ok(Some(body)),
        (404, _) => Ok(None),
        (status, _) => Err(Invalid::new(format_args!("it answered with status {status}"))),
    }
}
