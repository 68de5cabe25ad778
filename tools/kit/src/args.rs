//! Options that several commands share.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use tickwire_protocol::{Header, Label};
use tickwire_relay::Config;
use tickwire_sim::Plain;

use crate::app::{Catalogue, Entry};

/// Which game, in which room. The first client to name a room creates it with these settings.
#[derive(Args, Default)]
pub struct RoomArgs {
    /// The game; by default the first of those listed in --help
    game: Option<String>,
    /// The room's name [default: the game's]
    #[arg(long, value_name = "NAME", help_heading = "Room")]
    room: Option<Label>,
    /// One of the game's settings, such as width=80; repeat it for more
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting, help_heading = "Room")]
    set: Vec<(String, Plain)>,
    /// Ticks a second, from 1 to 240 [default: the game's]
    #[arg(long, value_name = "HZ", help_heading = "Room")]
    rate: Option<u16>,
    /// The seed of the match [default: random]
    #[arg(long, value_name = "N", help_heading = "Room")]
    seed: Option<u64>,
    /// Ticks between two comparisons of the clients' states [default: a second's worth]
    #[arg(long, value_name = "TICKS", help_heading = "Room")]
    check_every: Option<u32>,
    /// How long a player who has lost their link keeps the seat [default: the game's]
    #[arg(long, value_name = "MS", help_heading = "Room")]
    grace: Option<u32>,
}

/// A room as the command line asks for it.
#[derive(Clone)]
pub struct Wish {
    pub header: Header,
    /// Whether the seed was chosen, so that another one deserves a warning.
    pub seed_matters: bool,
}

impl RoomArgs {
    pub fn resolve<'a>(&self, catalogue: &'a Catalogue) -> Result<(&'a Entry, Wish)> {
        let entry = catalogue.find(self.game.as_deref())?;
        let given: BTreeMap<_, _> = self.set.iter().cloned().collect();
        // 32 bits are variety enough, and any JSON reader holds them exactly.
        let seed = self
            .seed
            .map_or_else(|| getrandom::u32().map(u64::from), Ok)
            .map_err(anyhow::Error::msg)?;
        let mut header = (entry.header)(&Plain::encode(&given)?, seed)?;

        let known: BTreeMap<String, Plain> = header.settings.decode()?;
        if let Some(unknown) = given.keys().find(|key| !known.contains_key(*key)) {
            let known = if known.is_empty() {
                "none".into()
            } else {
                Vec::from_iter(known.into_keys()).join(", ")
            };
            bail!("{} has no setting {unknown:?}: it has {known}", entry.name);
        }
        header.room = self.room.clone().unwrap_or(header.room);
        header.rate = self.rate.unwrap_or(header.rate);
        header.check_every = self.check_every.unwrap_or(header.rate.into());
        header.grace_ms = self.grace.unwrap_or(header.grace_ms);
        header.validate()?;
        Ok((entry, Wish { header, seed_matters: self.seed.is_some() }))
    }
}

/// The value is JSON, or else a string, so that `name=ada` needs no quotes.
fn setting(text: &str) -> Result<(String, Plain)> {
    let (key, value) = text.split_once('=').context("expected KEY=VALUE")?;
    let value = match serde_json::from_str(value) {
        Ok(value) => value,
        Err(error) if error.is_data() => return Err(error.into()),
        Err(_) => Plain::encode(&value)?,
    };
    Ok((key.to_owned(), value))
}

#[derive(Args, Default)]
#[command(next_help_heading = "Relay")]
pub struct RelayArgs {
    /// Where clients connect; 0.0.0.0:12346 admits other machines [default: 127.0.0.1:12346]
    #[arg(long, value_name = "ADDR", value_parser = socket_address)]
    pub listen: Option<SocketAddr>,
    /// Where the stream can be read, with telnet or over HTTP [default: 127.0.0.1:12345]
    #[arg(long, value_name = "ADDR", value_parser = socket_address)]
    pub inspect: Option<SocketAddr>,
    /// The folder for the rooms' logs [default: tickwire/logs in the user's data directory]
    #[arg(long, value_name = "DIR")]
    logs: Option<PathBuf>,
}

impl RelayArgs {
    pub fn config(&self, standing_room: Header) -> Result<Config> {
        let default_logs = || dirs::data_dir().map(|data| data.join("tickwire").join("logs"));
        let logs = self.logs.clone().or_else(default_logs);
        let mut config = Config::default();
        config.listen =
            self.listen.unwrap_or(([127, 0, 0, 1], tickwire_client::Address::DEFAULT_PORT).into());
        config.inspect = Some(self.inspect.unwrap_or(([127, 0, 0, 1], 12345).into()));
        config.logs =
            Some(logs.context("this user has no data directory: name a folder with --logs")?);
        config.standing_room = Some(standing_room);
        Ok(config)
    }
}

fn socket_address(text: &str) -> Result<SocketAddr> {
    let found = std::net::ToSocketAddrs::to_socket_addrs(text).ok();
    let address = found.and_then(|addresses| addresses.min_by_key(SocketAddr::is_ipv6));
    address.context("expected HOST:PORT, such as 127.0.0.1:12346")
}

/// Opens a log, or standard input for `-`, and gives its size if it has one.
pub fn open_log(path: &Path) -> Result<(Box<dyn Read>, Option<u64>)> {
    if path == Path::new("-") {
        return Ok((Box::new(io::stdin().lock()), None));
    }
    let file = File::open(path).context("cannot open the file")?;
    let bytes =
        file.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
    Ok((Box::new(file), bytes))
}
