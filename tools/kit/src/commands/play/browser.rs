//! Asks a relay about its rooms for the menu, which must never wait.

use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use tickwire_client::{Address, RoomFilter};
use tickwire_protocol::Label;
use tickwire_sim::Invalid;
use tickwire_ui::Lobby;

const REFRESH_PAUSE: Duration = Duration::from_secs(2);

/// Gives a new list every few seconds, until it is dropped.
pub fn list(relay: &str, filter: RoomFilter) -> Receiver<Result<Lobby, Invalid>> {
    let (tell, lists) = mpsc::sync_channel(1);
    let relay = relay.parse::<Address>();
    let ask = move || relay.clone()?.rooms(&filter).map(Lobby::from).map_err(Invalid::new);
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
    let ask = move || match relay.get(&format!("rooms/{room}")).map_err(Invalid::new)? {
        (status @ (200 | 404), _) => Ok(status == 200),
        (status, _) => Err(Invalid::new(format_args!("it answered with status {status}"))),
    };
    thread::spawn(move || tell.send(ask()));
    answer
}
