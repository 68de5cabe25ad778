//! `relay`: serves rooms until it is told to stop.

use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;
use tickwire_relay::{Config, Relay};

use super::{Outcome, tell};
use crate::app::Catalogue;
use crate::args::{RelayArgs, RoomArgs};
use crate::interrupt;

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    standing_room: RoomArgs,
    #[command(flatten)]
    relay: RelayArgs,
}

impl Serve {
    pub fn run(self, catalogue: &Catalogue) -> Result<Outcome> {
        let (_, wish) = self.standing_room.resolve(catalogue)?;
        let config = self.relay.config(wish.header)?;
        interrupt::catch()?;
        let relay = Relay::start(config.clone())?;
        announce(&relay, &config);
        while !interrupt::requested() {
            ensure!(relay.is_running(), "the relay has stopped");
            std::thread::sleep(Duration::from_millis(20));
        }
        drop(relay);
        tracing::info!("the relay has closed");
        Ok(Outcome::Success)
    }
}

pub fn announce(relay: &Relay, config: &Config) {
    tell(format_args!("Clients connect to {}", relay.listen_address()));
    if let Some(address) = relay.inspect_address() {
        tell(format_args!(
            "The stream is on {address}: try telnet {} {}",
            address.ip(),
            address.port()
        ));
    }
    if let Some(logs) = &config.logs {
        tell(format_args!("Logs go to {}", logs.display()));
    }
}
