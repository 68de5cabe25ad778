//! Units that keep apart.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

use crate::buckets::Buckets;
use crate::separation::{self, Contact};
use crate::{CELL, Grid, Point, Size};

/// What a [`Crowd`] needs to know about a unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Agent {
    /// Its centre. A place outside the grid counts as the nearest one inside.
    pub at: Point,
    /// From 1 to [`MAX_RADIUS`](Self::MAX_RADIUS), in the units of a [`Point`]. Against walls its
    /// size is [`Size::of_radius`].
    pub radius: i32,
    /// Its side, for [`Crowd::nearest`]: from 0 to 31. A higher number counts as 31.
    pub team: u8,
    /// How readily it gives way.
    pub stance: Stance,
}

impl Agent {
    /// The radius of the largest [`Size`]: four cells.
    pub const MAX_RADIUS: i32 = Size::MAX.cells() * CELL / 2;
}

/// How readily a unit gives way to one that overlaps it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stance {
    /// It steps aside for all others.
    #[default]
    Idle,
    /// It pushes idle units aside, and slows down behind the others.
    Moving,
    /// It is hard to push, as in a fight.
    Holding,
}

/// A set of [teams](Agent::team).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Teams(pub(crate) u32);

impl Teams {
    /// Every team.
    pub const ALL: Self = Self(u32::MAX);

    /// One team.
    #[inline]
    pub const fn only(team: u8) -> Self {
        Self(1 << if team < 31 { team } else { 31 })
    }

    /// The same set without one team.
    #[inline]
    #[must_use]
    pub const fn without(self, team: u8) -> Self {
        Self(self.0 & !Self::only(team).0)
    }
}

/// Moves units so that they keep apart and out of walls, and finds their neighbours.
///
/// In each step, call [`rebuild`](Self::rebuild) once and then [`advance`](Self::advance) for each
/// unit. All answers come from the places given to `rebuild`, so the order of calls does not matter.
///
/// Between steps a crowd only holds memory for reuse. Keep it in a game's assets, in a `RefCell` or
/// a `Mutex`:
/// it is serialized as `()`.
#[derive(Clone, Default)]
pub struct Crowd {
    /// In the order given, with each number in range.
    agents: Vec<Agent>,
    buckets: Buckets,
    /// In the order of the buckets.
    contacts: Vec<Contact>,
}

impl Crowd {
    /// The most agents. Any more are ignored.
    pub const MAX_AGENTS: usize = 1 << 20;

    /// Sorts the agents by place, and works out how they push each other. The other methods name
    /// an agent by its index in this sequence.
    pub fn rebuild(&mut self, grid: &Grid, agents: impl IntoIterator<Item = Agent>) {
        let (right, bottom) = (grid.width() * CELL - 1, grid.height() * CELL - 1);
        self.agents.clear();
        self.agents.extend(agents.into_iter().take(Self::MAX_AGENTS).map(|agent| Agent {
            at: Point::new(agent.at.x.clamp(0, right), agent.at.y.clamp(0, bottom)),
            radius: agent.radius.clamp(1, Agent::MAX_RADIUS),
            ..agent
        }));
        self.buckets.rebuild(grid, &self.agents);
        separation::find_contacts(&self.buckets, &mut self.contacts);
    }

    /// Where an agent is after this tick, if it wants to move by `velocity`. Call it for units that
    /// stand still too, since others push them. An unknown index gives [`Point::ZERO`].
    ///
    /// The move follows the rules of [`Grid::slide`].
    #[inline]
    pub fn advance(&self, grid: &Grid, index: usize, velocity: Point) -> Point {
        let Some(agent) = self.agents.get(index) else { return Point::ZERO };
        let contact = &self.contacts[self.buckets.rank(index)];
        grid.slide(agent.at, agent.radius, contact.motion(velocity, agent.radius))
    }

    /// The index of the nearest agent that is in one of `teams`, has its centre within `range` of
    /// `at`, and passes `filter`. Of two equally near, it is the lower index.
    ///
    /// Ground that holds none of `teams` is skipped cheaply. The work is bounded: the range is at
    /// most 64 cells, and the search ends after 512 agents, with the best of those.
    #[inline]
    pub fn nearest(
        &self,
        at: Point,
        range: i32,
        teams: Teams,
        filter: impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        self.buckets.nearest(at, range, teams, filter)
    }
}

impl Serialize for Crowd {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit()
    }
}

impl fmt::Debug for Crowd {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Crowd").field("agents", &self.agents.len()).finish_non_exhaustive()
    }
}
