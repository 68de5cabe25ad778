//! The options that choose a game and describe its room.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use clap::builder::BoolishValueParser;
use tickwire_client::{Address, random};
use tickwire_protocol::{Checkpoint, Header, Label, Ticket};
use tickwire_replay::{Entry, Games};
use tickwire_sim::geometry::Fixed;
use tickwire_sim::{Plain, Tick};
use tickwire_ui::Setup;

use super::time;
use crate::files::open_log;
use crate::wish::Wish;
use crate::{maps, registry};

/// How long a relay has to say what a room plays. Then it is joined, and names any other game itself.
const LOOKUP_TIME: Duration = Duration::from_secs(2);

/// What one `--set` gives.
pub type Settings = BTreeMap<String, Plain>;

/// Which game, in which room. The first client to name a room creates it with these settings.
#[derive(Args, Clone, Default)]
pub struct RoomArgs {
    /// The game; by default the one that --room plays at --connect, or else the first of those listed in --help
    game: Option<String>,
    /// The room's name [default: the game's]
    #[arg(long, value_name = "NAME", help_heading = "Room")]
    room: Option<Label>,
    /// One of the game's settings, such as width=80; repeat it for more
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting, help_heading = "Room")]
    set: Vec<Settings>,
    /// The room's map, which those who join are sent
    #[arg(long, value_name = "FILE", help_heading = "Room")]
    map: Option<PathBuf>,
    /// Ticks a second, from 1 to 240 [default: the game's]
    #[arg(long, value_name = "HZ", help_heading = "Room")]
    rate: Option<u16>,
    /// The seed of the match [default: random]
    #[arg(long, value_name = "N", help_heading = "Room")]
    seed: Option<u64>,
    /// The room's password, which also guards its stream
    #[arg(
        long,
        value_name = "P",
        env = "TICKWIRE_PASSWORD",
        hide_env_values = true,
        help_heading = "Room"
    )]
    password: Option<String>,
    /// Ticks between two comparisons of the clients' states [default: a second's worth]
    #[arg(long, value_name = "TICKS", help_heading = "Room")]
    check_every: Option<u32>,
    /// How long a player who has lost their link keeps the seat [default: the game's]
    #[arg(long, value_name = "MS", help_heading = "Room")]
    grace: Option<u32>,
    /// Keep the room out of lists and quick play; its name or link still works
    #[arg(long, value_parser = BoolishValueParser::new(), help_heading = "Room")]
    unlisted: bool,
    /// How much later whoever has no seat gets the stream, up to 10min
    #[arg(long, value_name = "TIME", value_parser = time, help_heading = "Room")]
    spectator_delay: Option<Duration>,
    /// Start the room from the end of this log, which is a saved game
    #[arg(long, value_name = "FILE", conflicts_with_all = ["set", "seed"], help_heading = "Room")]
    from: Option<PathBuf>,
    /// Start it from this tick of that log instead
    #[arg(long, value_name = "N", requires = "from", help_heading = "Room")]
    tick: Option<Tick>,
}

impl RoomArgs {
    /// A new match of `game` in its usual room, with these settings if they were meant for it.
    pub fn again(&self, game: &str, games: &Games) -> Self {
        let meant =
            registry::find(games, self.game.as_deref()).is_ok_and(|entry| entry.name() == game);
        let Self { set, rate, map, .. } = if meant { self.clone() } else { Self::default() };
        Self { set, rate, map, ..self.only_password().or_of(game) }
    }

    /// The password is kept for the matches that are chosen on the menu's first page, which has no field for one.
    pub fn only_password(&self) -> Self {
        Self { password: self.password.clone(), ..Self::default() }
    }

    /// What these leave unsaid, a ticket may say.
    pub fn by_ticket(&self, ticket: Option<&Ticket>) -> Self {
        let Some(claims) = ticket.map(Ticket::claims) else { return self.clone() };
        let room = self.room.clone().unwrap_or_else(|| claims.room.clone());
        self.clone().or_of(claims.game.as_str()).in_room(room)
    }

    /// What these leave unsaid, a room's link may say. If it names no game, its room's name may.
    pub fn at(&self, address: Option<&Address>, games: &Games) -> Self {
        let room = address.and_then(Address::room);
        let namesake = room.filter(|room| registry::find(games, Some(room.as_str())).is_ok());
        let game = address.and_then(Address::game).or(namesake).map(Label::to_string);
        let (game, room) = (self.game.clone().or(game), self.room.clone().or(room.cloned()));
        Self { game, room, ..self.clone() }
    }

    /// If these name a room and no game, the game is the one that the relay has in that room.
    pub fn with_game_of(self, relay: Option<&Address>, games: &Games) -> Self {
        let (Some(relay), Some(room), None, None) = (relay, &self.room, &self.game, &self.from)
        else {
            return self;
        };
        let (relay, path, (reply, answer)) =
            (relay.clone(), format!("rooms/{room}"), mpsc::channel());
        std::thread::spawn(move || reply.send(relay.get(&path)));
        let game = answer.recv_timeout(LOOKUP_TIME).ok().and_then(|answer| {
            let room: serde_json::Value = serde_json::from_slice(&answer.ok()?.1).ok()?;
            Some(registry::find(games, Some(room["game"].as_str()?)).ok()?.name().to_owned())
        });
        Self { game, ..self }
    }

    /// These, in the room called `room`.
    pub fn in_room(self, room: Label) -> Self {
        Self { room: Some(room), ..self }
    }

    /// These, with what the menu has chosen for a new room.
    pub fn with_setup(mut self, setup: Option<&Setup>) -> Result<Self> {
        for (key, value) in setup.iter().flat_map(|setup| &setup.settings) {
            self.set.push(setting(&format!("{key}={value}")).context(key.clone())?);
        }
        Ok(Self { unlisted: setup.is_some_and(|setup| setup.is_unlisted), ..self })
    }

    /// These, with `game` if they name none.
    pub fn or_of(self, game: &str) -> Self {
        Self { game: self.game.or_else(|| Some(game.to_owned())), ..self }
    }

    pub fn resolve<'a>(&self, games: &'a Games) -> Result<(&'a Entry, Wish)> {
        let (entry, mut header, from) = match &self.from {
            Some(path) => self.saved(games, path).with_context(|| path.display().to_string())?,
            None => self.fresh(games)?,
        };
        header.room = self.room.clone().unwrap_or(header.room);
        header.check_every =
            self.check_every.or(self.rate.map(u32::from)).unwrap_or(header.check_every);
        match self.rate {
            Some(rate) if from.is_some() => header.change_rate(rate),
            rate => header.rate = rate.unwrap_or(header.rate),
        }
        header.grace_ms = self.grace.unwrap_or(header.grace_ms);
        header.unlisted = self.unlisted;
        let delay_ms = self.spectator_delay.unwrap_or_default().as_millis();
        header.spectator_delay_ms = delay_ms.try_into().unwrap_or(u32::MAX);
        header.validate()?;
        // It is read here, since clap would print one that it refuses.
        let password = self.password.as_deref().map(str::parse).transpose()?;
        let seed_matters = self.seed.is_some() || from.is_some();
        Ok((entry, Wish { header, password, seed_matters, from, quick: false, ticket: None }))
    }

    fn saved<'a>(
        &self,
        games: &'a Games,
        path: &Path,
    ) -> Result<(&'a Entry, Header, Option<Checkpoint>)> {
        let given = self.map.as_deref().map(maps::read).transpose()?;
        let with_map = games.clone().with_map(given.clone());
        let (mut saved, checkpoint) =
            tickwire_replay::checkpoint(&with_map, open_log(path)?.0, self.tick)?;
        if let Some(game) =
            self.game.as_ref().filter(|game| !game.eq_ignore_ascii_case(saved.game.as_str()))
        {
            bail!("it is a log of {}, not of {game}", saved.game);
        }
        let entry = games.get(saved.game.as_str(), saved.rules).context("its game is unknown")?;
        // The game fills in what a scenario typed by hand leaves out.
        let mut header = Header::for_dyn_game(&**entry.game(), &saved.settings, saved.seed)?;
        saved.fill_map(given.as_ref());
        if let Some(map) = saved.content.or(given) {
            header.set_map(&**entry.game(), map)?;
        }
        ensure!(
            saved.assets.is_none() || saved.assets == header.assets,
            "it was played with other assets"
        );
        (header.room, header.rate, header.first_rate, header.check_every) =
            (saved.room, saved.rate, saved.first_rate, saved.check_every);
        header.grace_ms = header.grace_ms.max(saved.grace_ms);
        header.epoch = saved.epoch.wrapping_add(1);
        if self.tick.is_none() && checkpoint.roster.players().is_empty() {
            tracing::warn!(
                "everybody had left by the end of {}: --tick names an earlier moment",
                path.display()
            );
        }
        Ok((entry, header, Some(checkpoint)))
    }

    fn fresh<'a>(&self, games: &'a Games) -> Result<(&'a Entry, Header, Option<Checkpoint>)> {
        let entry = registry::find(games, self.game.as_deref())?;
        // 32 bits are variety enough, and any JSON reader holds them exactly.
        let seed =
            self.seed.map_or_else(|| random().map(|bytes| u32::from_le_bytes(bytes).into()), Ok)?;
        let settings = given_settings(entry, &self.set)?;
        let mut header = Header::for_dyn_game(&**entry.game(), &settings, seed)?;
        if let Some(path) = &self.map {
            let refused = header.set_map(&**entry.game(), maps::read(path)?);
            refused.with_context(|| path.display().to_string())?;
        }
        Ok((entry, header, None))
    }
}

/// The settings of `--set`, as a map.
pub fn given_settings(entry: &Entry, settings: &[Settings]) -> Result<Plain> {
    let typed = Plain::encode(&BTreeMap::from_iter(settings.iter().flatten()))?;
    Ok(entry.game().read_settings(&typed)?)
}

/// `KEY=VALUE`, or a JSON object, which lets one variable of the environment hold several.
pub fn setting(text: &str) -> Result<Settings> {
    if text.starts_with('{') {
        let object: BTreeMap<String, serde_json::Value> = serde_json::from_str(text)?;
        return object.into_iter().map(|(key, it)| Ok((key, value(&it.to_string())?))).collect();
    }
    let (key, text) = text.split_once('=').context("expected KEY=VALUE")?;
    Ok([(key.to_owned(), value(text)?)].into())
}

/// JSON, or else a string, so that `name=ada` and `speed=1.5` need no quotes.
fn value(text: &str) -> Result<Plain> {
    match serde_json::from_str(text) {
        Ok(value) => Ok(value),
        Err(error) if error.is_data() && text.parse::<Fixed>().is_err() => Err(error.into()),
        Err(_) => Ok(Plain::encode(&text)?),
    }
}

#[cfg(test)]
mod tests {
    use serde::{Deserialize, Serialize};
    use tickwire_sim::{Game, Invalid, Step};

    use super::*;

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Race {
        speed: Fixed,
        laps: u8,
    }

    impl Default for Race {
        fn default() -> Self {
            Self { speed: Fixed::ratio(1, 3), laps: 2 }
        }
    }

    impl Game for Race {
        const NAME: &str = "race";
        type Settings = Self;
        type Command = ();
        type Assets = ();
        type Effect = ();

        fn new(settings: &Self, _: u64) -> Result<(Self, ()), Invalid> {
            Ok((settings.clone(), ()))
        }

        fn step(&mut self, _: &mut Step<Self>) {}
    }

    #[test]
    fn a_fixed_setting_is_typed_as_the_number_that_it_means() {
        let mut games = Games::new();
        let entry = &games.add::<Race>().entries()[0];
        let read = |texts: [&str; 2]| -> Result<Race> {
            let given = given_settings(entry, &texts.map(|text| setting(text).unwrap()))?;
            Ok(entry.game().full_settings(&given)?.decode()?)
        };
        assert_eq!(read(["speed=5", "laps=3"]).unwrap(), Race { speed: Fixed::int(5), laps: 3 });
        assert_eq!(read(["speed=-1.5", "laps=3"]).unwrap().speed, Fixed::ratio(-3, 2));
        let both = read(["laps=1", r#"{"speed": 2.5, "laps": 4}"#]).unwrap();
        assert_eq!(both, Race { speed: Fixed::ratio(5, 2), laps: 4 });
        assert!(read(["speed=5", "laps=1.5"]).unwrap_err().to_string().contains("laps"));
        assert!(read(["speed=5000000000", "laps=3"]).unwrap_err().to_string().contains("speed"));
        // A menu sends back what it has shown.
        let shown = serde_json::to_string(&entry.game().settings_to_show().unwrap()).unwrap();
        assert!(shown.contains("0.333"), "{shown}");
        assert_eq!(read(["speed=9", &shown]).unwrap(), Race::default());
    }
}
