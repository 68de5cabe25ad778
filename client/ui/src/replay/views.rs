//! The views that a program can show logs with.

use std::time::Duration;

use tickwire_client::Sight;
use tickwire_replay::{Games, Part, Timeline};
use tickwire_sim::{Game, Invalid};

use super::playback::Playback;
use crate::stage::{Chrome, Stage};
use crate::{Input, Scene, View, layout::Layout};

type NewStage = fn() -> Box<dyn AnyStage>;

/// The games that a [`ReplayScreen`](super::ReplayScreen) can show, each with its view, by name and rules.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Views {
    games: Games,
    stages: Vec<(&'static str, u32, NewStage)>,
}

impl Views {
    /// No views yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `G` as `V` shows it, in place of any game with the same name and rules.
    pub fn add<G: Game, V: View<G>>(&mut self) -> &mut Self {
        self.games.add::<G>();
        let new_stage: NewStage =
            || Box::new(Staged::<G, V> { stage: Stage::new(), effects: Vec::new() });
        self.stages.push((G::NAME, G::RULES, new_stage));
        self
    }

    /// The same games, to open a [`Timeline`] with.
    pub fn games(&self) -> &Games {
        &self.games
    }

    fn find(&self, Part { header, .. }: &Part) -> Result<NewStage, Invalid> {
        let (game, rules) = (header.game.as_str(), header.rules);
        let found = self.stages.iter().rfind(|entry| (entry.0, entry.1) == (game, rules));
        found.map(|entry| entry.2).ok_or_else(|| {
            Invalid::new(format_args!("this program has no view for rules {rules} of {game}"))
        })
    }
}

/// Gives each part of a log a fresh view of its game.
pub(super) struct Stages {
    by_part: Vec<NewStage>,
    part: usize,
    stage: Box<dyn AnyStage>,
}

impl Stages {
    pub fn new(views: &Views, timeline: &Timeline) -> Result<Self, Invalid> {
        let by_part = timeline.parts().iter().map(|part| views.find(part));
        let by_part = by_part.collect::<Result<Vec<_>, _>>()?;
        Ok(Self { part: 0, stage: by_part[0](), by_part })
    }

    /// The stage for the part that `timeline` shows.
    pub fn shown(&mut self, timeline: &Timeline) -> &mut dyn AnyStage {
        let part = timeline.spot(timeline.position()).part;
        if part != self.part {
            (self.part, self.stage) = (part, self.by_part[part]());
        }
        &mut *self.stage
    }
}

/// A stage whose game is known only at run time, since each part of a log names its own.
pub(super) trait AnyStage {
    /// Keeps the effects of the tick shown for the next frame.
    fn collect_effects(&mut self, timeline: &Timeline);
    fn input(&mut self, input: Input, playback: &Playback);
    fn draw(
        &mut self,
        scene: &mut Scene,
        playback: &Playback,
        elapsed: Duration,
        chrome: &Chrome,
    ) -> Layout;
}

struct Staged<G: Game, V> {
    stage: Stage<G, V>,
    effects: Vec<G::Effect>,
}

fn sight<G: Game>(playback: &Playback) -> Option<Sight<'_, G>> {
    let timeline = playback.timeline();
    let shown = timeline.shown::<G>()?;
    let mut sight = Sight::new(shown.before, shown.after, playback.blend(), None);
    sight.rate = timeline.parts()[timeline.spot(timeline.position()).part].header.rate;
    Some(sight)
}

impl<G: Game, V: View<G>> AnyStage for Staged<G, V> {
    fn collect_effects(&mut self, timeline: &Timeline) {
        self.effects.extend_from_slice(timeline.shown::<G>().map_or(&[], |shown| shown.effects));
    }

    fn input(&mut self, input: Input, playback: &Playback) {
        if let Some(sight) = sight(playback) {
            // The view may move its camera. Its commands go nowhere, as a spectator's do.
            self.stage.input(input, &sight);
        }
    }

    fn draw(
        &mut self,
        scene: &mut Scene,
        playback: &Playback,
        elapsed: Duration,
        chrome: &Chrome,
    ) -> Layout {
        let effects = std::mem::take(&mut self.effects);
        self.stage.draw(scene, sight(playback).as_ref(), &effects, elapsed, chrome)
    }
}
