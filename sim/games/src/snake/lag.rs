//! How a bot allows for the time that its commands take.

use std::collections::VecDeque;

use tickwire_sim::Tick;

use super::{Body, Cell, Direction, Field};

/// A command that has not shown after this long was dropped or refused.
const PATIENCE_TICKS: Tick = 10;

/// What a bot has learnt of the delay between sending a turn and seeing it taken.
#[derive(Debug, Default)]
pub(super) struct Lag {
    /// The turns not yet seen, each with the tick that was showing when it was sent.
    in_flight: VecDeque<(Direction, Tick)>,
    /// By how many ticks each of the last two turns missed the next tick.
    lateness_ticks: [Tick; 2],
    seen_heading: Option<Direction>,
}

/// Where a snake's head is, and how it lies.
#[derive(Clone, Copy)]
pub(super) struct Pose {
    pub head: Cell,
    pub heading: Direction,
    pub neck: Option<Direction>,
}

impl Lag {
    pub fn note_sent(&mut self, turn: Direction, tick: Tick) {
        self.in_flight.push_back((turn, tick));
    }

    /// Ticks off the turns that have been taken, and gives up on those that never will be.
    pub fn observe(&mut self, heading: Direction, tick: Tick) {
        self.in_flight.retain(|&(_, sent_at)| tick.abs_diff(sent_at) <= PATIENCE_TICKS);
        if self.seen_heading.replace(heading) != Some(heading)
            && let Some(taken) = self.in_flight.iter().position(|&(turn, _)| turn == heading)
        {
            let lateness = tick.saturating_sub(self.in_flight[taken].1 + 1);
            self.lateness_ticks = [self.lateness_ticks[1], lateness];
            self.in_flight.drain(..=taken);
        }
    }

    /// How the snake will lie when a turn sent now lands. While one is overdue, nobody can tell.
    pub fn forecast(
        &self,
        field: &Field,
        body: &Body,
        heading: Direction,
        tick: Tick,
    ) -> Option<Pose> {
        // The lesser of two, so that one slow command does not mislead the next.
        let lateness = self.lateness_ticks[0].min(self.lateness_ticks[1]);
        let lands_at = |sent_at: Tick| sent_at + 1 + lateness;
        if self.in_flight.front().is_some_and(|&(_, sent_at)| lands_at(sent_at) <= tick) {
            return None;
        }
        let mut turns = self.in_flight.iter().peekable();
        let mut pose = Pose { head: body.head(), heading, neck: body.towards_neck() };
        for coming in tick + 1..lands_at(tick) {
            if let Some(&(turn, _)) = turns.next_if(|&&(_, sent_at)| lands_at(sent_at) <= coming) {
                pose.heading = turn;
            }
            if field.is_open(pose.head.next(pose.heading)) {
                pose.head = pose.head.next(pose.heading);
                pose.neck = Some(pose.heading.opposite());
            }
        }
        Some(pose)
    }
}
