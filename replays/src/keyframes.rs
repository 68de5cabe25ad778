//! The states that a timeline keeps, so that going back seldom goes far.

use std::{collections::BTreeMap, rc::Rc};

use crate::{limits::SPACED_KEYFRAMES, lines::Place, run::Run};

/// A state, and where to read on for the ticks after it.
#[derive(Clone)]
pub struct Keyframe {
    pub position: u64,
    pub run: Rc<Run>,
    pub resume: Place,
}

/// Some states at even distances over the whole log, and a trail behind the target that thins
/// out: two each time the distance doubles. A step back then costs a few ticks on average.
pub struct Keyframes {
    kept: BTreeMap<u64, Keyframe>,
    spacing: u64,
}

impl Keyframes {
    pub fn new(end: u64) -> Self {
        Self { kept: BTreeMap::new(), spacing: end / SPACED_KEYFRAMES + 1 }
    }

    pub fn wants(&self, position: u64, target: u64) -> bool {
        is_wanted(position, target, self.spacing) && !self.kept.contains_key(&position)
    }

    pub fn insert(&mut self, keyframe: Keyframe) {
        self.kept.insert(keyframe.position, keyframe);
    }

    /// Drops what a new target has no use for.
    pub fn thin(&mut self, target: u64) {
        self.kept.retain(|&position, _| is_wanted(position, target, self.spacing));
    }

    /// The last one at or before `position`.
    pub fn before(&self, position: u64) -> Option<&Keyframe> {
        self.kept.range(..=position).next_back().map(|(_, keyframe)| keyframe)
    }
}

fn is_wanted(position: u64, target: u64, spacing: u64) -> bool {
    let on_trail = |distance: u64| position.trailing_zeros() + 1 >= distance.max(1).ilog2();
    position.is_multiple_of(spacing) || target.checked_sub(position).is_some_and(on_trail)
}
