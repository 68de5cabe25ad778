//! A game in a few lines, and what every finding must come with.

use std::fs;

use tickwire_check::{Check, Fault, Finding};
use tickwire_replay::{Games, Report};
use tickwire_sim::{Event, Game, Step};

/// Makes a game of a struct that starts from its default.
macro_rules! game {
    ($name:ident $fields:tt, $command:ty, |$game:pat_param, $step:pat_param| $body:expr $(, $($item:item)+)?) => {
        #[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
        struct $name $fields

        impl tickwire_sim::Game for $name {
            const NAME: &str = stringify!($name);
            type Settings = ();
            type Command = $command;
            type Assets = ();
            type Effect = ();

            fn new(_: &(), _: u64) -> Result<(Self, ()), tickwire_sim::Invalid> {
                Ok((Self::default(), ()))
            }

            fn step(&mut self, $step: &mut tickwire_sim::Step<Self>) {
                let $game = self;
                $body;
            }

            $($($item)+)?
        }
    };
}
pub(crate) use game;

pub fn commands<'a, G: Game>(
    step: &Step<'a, G>,
) -> impl Iterator<Item = &'a G::Command> + use<'a, G> {
    step.events().iter().filter_map(|event| match event {
        Event::Do { command, .. } => Some(command),
        _ => None,
    })
}

/// The one finding of a check, with the text of its log.
pub struct Caught {
    pub finding: Finding,
    pub log: String,
    games: Games,
}

#[track_caller]
pub fn catch<G: Game>(fault: Fault) -> Caught {
    catch_with(Check::<G>::new(), fault)
}

#[track_caller]
pub fn catch_with<G: Game>(check: Check<G>, fault: Fault) -> Caught {
    let folder = tempfile::tempdir().unwrap();
    let findings = check.logs(folder.path()).run().unwrap();
    println!("{findings}");
    let [finding] = <[Finding; 1]>::try_from(findings.found).unwrap();
    assert_eq!(finding.fault, fault);
    assert!(finding.log.iter().all(|log| log.starts_with(folder.path())));
    let log = finding.log.as_ref().map(|log| fs::read_to_string(log).unwrap()).unwrap_or_default();
    let mut games = Games::new();
    games.add::<G>();
    Caught { finding, log, games }
}

impl Caught {
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.finding.to_string().contains(words), "it does not say {words:?}");
        self
    }

    #[track_caller]
    pub fn at(self, tick: u64, field: &str) -> Self {
        assert_eq!((self.finding.tick, self.finding.field.as_deref()), (tick, Some(field)));
        self
    }

    pub fn verify(&self) -> Result<Report, String> {
        tickwire_replay::verify(&self.games, self.log.as_bytes()).map_err(|error| error.to_string())
    }

    #[track_caller]
    pub fn fails_to_verify(&self) {
        assert!(self.verify().unwrap().mismatch.unwrap().tick >= self.finding.tick);
    }

    #[track_caller]
    pub fn crashes_in_verify(&self) {
        assert!(self.verify().unwrap_err().contains("the game crashes in tick"));
    }
}
