//! A connection as a binding asks for it.

use std::sync::Arc;

use serde::Deserialize;
use tickwire_client::{
    Address, Client, Connection, Header, Impairment, LocalPlayer, Options, Sockets, Time,
};
use tickwire_sim::dynamic::DynGame;
use tickwire_sim::{Invalid, Plain, PlayerId, Tick};

/// Where to connect and how. The fields are those of [`Options`] and [`Impairment`].
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[expect(missing_docs, reason = "each binding describes them in its own terms")]
pub struct Wish {
    pub address: String,
    pub room: Option<String>,
    pub password: Option<String>,
    pub ticket: Option<String>,
    pub settings: Option<Plain>,
    pub secret: Option<[u8; 16]>,
    pub quick: bool,
    pub unlisted: bool,
    pub record: bool,
    pub lag_ms: u16,
    pub jitter_ms: u16,
    pub loss_percent: u8,
    pub corrupt_at: Option<Tick>,
}

impl Wish {
    /// Starts connecting. Nothing is sent before the first update.
    pub fn connect(self, game: Arc<dyn DynGame>) -> Result<Connection, Invalid> {
        let address: Address = self.address.parse()?;
        let seed = u32::from_le_bytes(tickwire_client::random().map_err(Invalid::new)?);
        let settings = game.read_settings(&self.settings.unwrap_or_default())?;
        let mut header = Header::for_dyn_game(&*game, &settings, seed.into())?;

        let room = self.room.as_deref().map(str::parse).transpose()?;
        header.room = room.or(address.room().cloned()).unwrap_or(header.room);
        header.unlisted = self.unlisted;

        let mut options = Options::with_random_secret(header)?;
        options.secret = self.secret.unwrap_or(options.secret);
        options.password = self.password.as_deref().map(str::parse).transpose()?;
        (options.quick, options.record, options.corrupt_at) =
            (self.quick, self.record, self.corrupt_at);
        let ticket = self.ticket.as_deref().map(str::parse).transpose()?;
        ticket
            .or(address.ticket().cloned())
            .into_iter()
            .for_each(|ticket| options.set_ticket(ticket));

        let mut connection =
            Connection::new(Client::of_dyn(game, options, Time::ZERO)?, Sockets::new(address));
        connection.impair(Impairment::new(
            self.lag_ms.into(),
            self.jitter_ms.into(),
            self.loss_percent.min(100).into(),
        ));
        Ok(connection)
    }
}

/// [`Client::local`], with an error in place of its panic.
pub fn local_player(
    client: &mut Client,
    number: u32,
) -> Result<LocalPlayer<'_, dyn DynGame>, Invalid> {
    match u8::try_from(number) {
        Ok(number @ ..PlayerId::MAX_LOCAL) => Ok(client.local(number)),
        _ => Err(Invalid::new(format_args!(
            "local players are numbered from 0 to {}",
            PlayerId::MAX_LOCAL - 1
        ))),
    }
}
