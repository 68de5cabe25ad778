//! A view for each part of a log.

use std::time::Duration;

use tickwire_client::DynSight;
use tickwire_replay::{Games, Part, Timeline};
use tickwire_sim::Invalid;
use tickwire_sim::dynamic::DynEffect;

use super::playback::Playback;
use crate::stage::{Chrome, Stage, Viewer};
use crate::{Input, Scene, layout::Layout};

/// Gives each part a fresh view of its game.
pub struct Stages {
    by_part: Vec<Viewer>,
    part: usize,
    stage: Box<dyn Stage>,
    /// Those of the ticks that have been shown since the last frame.
    effects: Vec<DynEffect>,
}

impl Stages {
    pub fn new(games: &Games, timeline: &Timeline) -> Result<Self, Invalid> {
        let viewer = |Part { header, .. }: &Part| {
            let (game, rules) = (header.game.as_str(), header.rules);
            games.get(game, rules).and_then(|entry| entry.extension().copied()).ok_or_else(|| {
                Invalid::new(format_args!("this program has no view for rules {rules} of {game}"))
            })
        };
        let by_part = timeline.parts().iter().map(viewer).collect::<Result<Vec<Viewer>, _>>()?;
        Ok(Self { part: 0, stage: by_part[0].0(), by_part, effects: Vec::new() })
    }

    /// Keeps the effects of the tick shown for the next frame.
    pub fn collect_effects(&mut self, timeline: &Timeline) {
        self.follow(timeline);
        self.effects.extend_from_slice(timeline.shown_dyn().2);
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
        self.stage.draw(scene, Some(&sight), &std::mem::take(&mut self.effects), elapsed, chrome)
    }

    fn follow(&mut self, timeline: &Timeline) {
        let part = timeline.spot(timeline.position()).part;
        if part != self.part {
            (self.part, self.stage, self.effects) = (part, self.by_part[part].0(), Vec::new());
        }
    }

    fn sight<'a>(&mut self, playback: &'a Playback) -> DynSight<'a> {
        let timeline = playback.timeline();
        self.follow(timeline);
        let (before, after, _) = timeline.shown_dyn();
        DynSight::new(before, after, playback.blend(), timeline.parts()[self.part].header.rate)
    }
}
