//! A view for each part of a log.

use std::collections::BTreeSet;
use std::time::Duration;

use tickwire_client::{DynSight, History, Status};
use tickwire_replay::{Games, Part, Timeline};
use tickwire_sim::Invalid;
use tickwire_sim::dynamic::DynEffect;

use super::playback::Playback;
use crate::stage::{Chrome, Shown, Stage};
use crate::{Input, Scene, Viewer, layout::Layout};

/// Gives each part a fresh view of its game.
pub struct Stages {
    /// Each with how many states its game keeps.
    by_part: Vec<(Viewer, u16)>,
    part: usize,
    stage: Box<dyn Stage>,
    /// Those of the ticks that have been shown since the last frame.
    effects: Vec<DynEffect>,
    history: History,
}

impl Stages {
    pub fn new(games: &Games, timeline: &Timeline) -> Result<Self, Invalid> {
        let mut tried = BTreeSet::new();
        let viewer = |Part { header, .. }: &Part| {
            let (game, rules) = (header.game.as_str(), header.rules);
            let entry = games.get(game, rules);
            let (viewer, entry) =
                entry.and_then(|it| it.extension::<Viewer>()).zip(entry).ok_or_else(|| {
                    Invalid::new(format_args!(
                        "this program has no view for rules {rules} of {game}"
                    ))
                })?;
            if tried.insert((game.to_owned(), rules)) {
                viewer.stage()?;
            }
            Ok((viewer.clone(), entry.describe().history_ticks))
        };
        let by_part = timeline.parts().iter().map(viewer).collect::<Result<Vec<_>, Invalid>>()?;
        let (stage, history) = (by_part[0].0.stage()?, History::new(by_part[0].1));
        Ok(Self { part: 0, stage, by_part, effects: Vec::new(), history })
    }

    /// The name of the program that shows them.
    pub fn program(&self) -> &str {
        &self.by_part[0].0.program
    }

    /// Keeps the effects of the tick shown for the next frame.
    pub fn collect_effects(&mut self, timeline: &Timeline) {
        self.follow(timeline);
        let (_, state, effects) = timeline.shown_dyn();
        self.effects.extend_from_slice(effects);
        self.history.push(state);
    }

    /// The view may move its camera. Its commands go nowhere, as a spectator's do.
    pub fn input(&mut self, input: Input, playback: &Playback) {
        let sight = self.sight(playback);
        self.stage.input(input, &sight);
    }

    pub fn draw(
        &mut self,
        scene: &mut Scene,
        playback: &Playback,
        elapsed: Duration,
        chrome: &Chrome,
    ) -> Layout {
        let sight = self.sight(playback);
        let (effects, history) = (&std::mem::take(&mut self.effects), &self.history);
        let shown =
            Shown { sight: Some(&sight), effects, retracted: &[], history, status: Status::Live };
        self.stage.draw(scene, shown, elapsed, chrome)
    }

    fn follow(&mut self, timeline: &Timeline) {
        let part = timeline.spot(timeline.position()).part;
        if part != self.part {
            let (viewer, history_ticks) = &self.by_part[part];
            (self.part, self.stage) = (part, viewer.another_stage());
            (self.effects, self.history) = (Vec::new(), History::new(*history_ticks));
        }
    }

    fn sight<'a>(&mut self, playback: &'a Playback) -> DynSight<'a> {
        let timeline = playback.timeline();
        self.follow(timeline);
        let (before, after, _) = timeline.shown_dyn();
        DynSight::new(before, after, playback.blend(), timeline.parts()[self.part].header.rate)
    }
}
