//! The registry of a program's games.

use std::any::{Any, TypeId};
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use tickwire_protocol::{Content, Header};
use tickwire_sim::Game;
use tickwire_sim::dynamic::{self, Description, DynGame};

use crate::Error;
use crate::fields::Printer;
use crate::run::Run;

/// The games that a program knows, by name and rules. Keeping a game's old rules beside its new
/// ones keeps old logs playing.
#[derive(Clone, Debug, Default)]
pub struct Games {
    entries: Vec<Entry>,
    /// Where the game that was added last is, which may have taken an earlier one's place.
    last: usize,
    map: Option<Content>,
}

/// One of the [`Games`].
#[derive(Clone)]
pub struct Entry {
    game: Arc<dyn DynGame>,
    /// That of its [`Game`], if it has one.
    type_id: Option<TypeId>,
    printer: Printer,
    extensions: Vec<Arc<dyn Any + Send + Sync>>,
}

impl Games {
    /// No games yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `G`, in place of any game with the same name and rules.
    pub fn add<G: Game>(&mut self) -> &mut Self {
        self.insert(dynamic::of::<G>(), Some(TypeId::of::<G>()), Printer::of::<G>())
    }

    /// The same for a game that is described at run time. Its states are shown as they are saved.
    pub fn add_dyn(&mut self, game: Arc<dyn DynGame>) -> &mut Self {
        self.insert(game, None, Printer::SAVED)
    }

    fn insert(
        &mut self,
        game: Arc<dyn DynGame>,
        type_id: Option<TypeId>,
        printer: Printer,
    ) -> &mut Self {
        let place = self.place(&game.describe().name, game.describe().rules);
        let entry = Entry { game, type_id, printer, extensions: Vec::new() };
        self.last = place.unwrap_or(self.entries.len());
        match place {
            Some(place) => self.entries[place] = entry,
            None => self.entries.push(entry),
        }
        self
    }

    /// Attaches something to `G`, such as its view, for [`Entry::extension`] to find by its type.
    /// It adds `G` if need be.
    pub fn extend<G: Game>(&mut self, extension: impl Any + Send + Sync) -> &mut Self {
        let is_own = |entry: &Entry| entry.type_id == Some(TypeId::of::<G>());
        if !self.entries.iter().any(is_own) {
            self.add::<G>();
        }
        let entry = self.entries.iter_mut().find(|entry| is_own(entry)).expect("it has been added");
        entry.extensions.push(Arc::new(extension));
        self
    }

    /// The same for the game that was added last, such as one that is described at run time.
    pub fn extend_last(&mut self, extension: impl Any + Send + Sync) -> &mut Self {
        if let Some(entry) = self.entries.get_mut(self.last) {
            entry.extensions.push(Arc::new(extension));
        }
        self
    }

    /// Gives a map to the logs that hold none, such as a scenario that is typed by hand.
    #[must_use]
    pub fn with_map(self, map: Option<Content>) -> Self {
        Self { map, ..self }
    }

    /// All of them, in the order in which they were added.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Their names, each once.
    pub fn names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for entry in &self.entries {
            if !names.contains(&entry.name()) {
                names.push(entry.name());
            }
        }
        names
    }

    /// The game with this name and these rules.
    pub fn get(&self, name: &str, rules: u32) -> Option<&Entry> {
        self.place(name, rules).map(|place| &self.entries[place])
    }

    /// The one with this name and the highest rules, which new rooms play.
    pub fn newest(&self, name: &str) -> Option<&Entry> {
        self.entries
            .iter()
            .filter(|entry| entry.name() == name)
            .max_by_key(|it| it.describe().rules)
    }

    fn place(&self, name: &str, rules: u32) -> Option<usize> {
        self.entries
            .iter()
            .position(|entry| (entry.name(), entry.describe().rules) == (name, rules))
    }

    /// Tick 0 of the match that `header`, on line `number`, describes.
    pub(crate) fn start(&self, header: &Header, number: u64) -> Result<Run, Error> {
        let Entry { game, printer, .. } = self.find(header, number)?;
        let mut header = header.clone();
        header.content = header.content.or_else(|| self.map.clone());
        header.fill_map(self.map.as_ref());
        if let Some((own, given)) = header.missing_map().zip(self.map.as_ref().map(Content::hash)) {
            return Err(Error::line(
                number,
                format!("its map is {own}, and the given one is {given}"),
            ));
        }
        let created = header.start(&**game);
        Ok(Run::new(created.map_err(|cause| Error::line(number, cause))?, *printer))
    }

    pub(crate) fn find(&self, header: &Header, number: u64) -> Result<&Entry, Error> {
        let (game, rules) = (header.game.as_str(), header.rules);
        self.get(game, rules).ok_or_else(|| {
            let same_game = self.entries.iter().filter(|entry| entry.name() == game);
            let mut known_rules = Vec::from_iter(same_game.map(|entry| entry.describe().rules));
            let mut names = self.names();
            known_rules.sort_unstable();
            names.sort_unstable();
            let cause = if known_rules.is_empty() {
                let names = if names.is_empty() { "no games".into() } else { names.join(", ") };
                format!("the log is of the game {game}, and this program knows {names}")
            } else {
                let known = Vec::from_iter(known_rules.iter().map(u32::to_string)).join(", ");
                format!("the log needs rules {rules} of {game}, and this program has rules {known}")
            };
            Error::line(number, cause)
        })
    }
}

impl Entry {
    /// The game.
    pub fn game(&self) -> &Arc<dyn DynGame> {
        &self.game
    }

    /// What it says of itself.
    pub fn describe(&self) -> &Description {
        self.game.describe()
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.describe().name
    }

    /// The last `T` that was [attached](Games::extend) to it.
    pub fn extension<T: Any>(&self) -> Option<&T> {
        self.extensions.iter().rev().find_map(|extension| extension.downcast_ref())
    }
}

// Nothing in an entry changes once it is shared, so a panic cannot leave it half changed.
impl UnwindSafe for Entry {}
impl RefUnwindSafe for Entry {}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.describe().fmt(f)
    }
}
