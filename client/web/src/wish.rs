//! A room as the page's scripts ask for it.

use serde::Deserialize;
use tickwire_client::Options;
use tickwire_protocol::{Header, Label, RelayKey};
use tickwire_replay::Entry;
use tickwire_sim::{Invalid, Plain};

use crate::browser;

#[derive(Deserialize)]
pub struct Wish {
    pub room: Label,
    pub game: String,
    /// `None` for the newest.
    pub rules: Option<u32>,
    pub carrier: Option<String>,
    link: String,
    password: Option<String>,
    ticket: Option<String>,
    quick: Option<bool>,
    unlisted: Option<bool>,
    settings: Option<Plain>,
}

impl Wish {
    /// When the game changes room, the new room takes the settings and the map of the one it `left`.
    pub fn options(
        &self,
        entry: &Entry,
        left: Option<&Header>,
        secret: [u8; 16],
    ) -> Result<Options, Invalid> {
        let seed = (browser::random() * f64::from(u32::MAX)) as u64;
        let settings = match (left, &self.settings) {
            (Some(left), _) => left.settings.clone(),
            (None, Some(typed)) => entry.game().read_settings(typed)?,
            (None, None) => Plain::default(),
        };
        let mut header = Header::for_dyn_game(&**entry.game(), &settings, seed)?;
        if let Some(map) = left.and_then(|left| left.content.clone()) {
            header.set_map(&**entry.game(), map)?;
        }
        (header.room, header.unlisted) = (self.room.clone(), self.unlisted == Some(true));
        let mut options = Options::new(header, secret);
        options.map_cache = Some(std::sync::Arc::new(browser::LatestMap));
        options.relay_key = RelayKey::in_link(&self.link)?;
        options.password = self.password.as_deref().map(str::parse).transpose()?;
        options.quick = self.quick == Some(true);
        if let Some(ticket) = &self.ticket {
            options.set_ticket(ticket.parse()?);
        }
        Ok(options)
    }
}
