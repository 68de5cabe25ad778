//! The broad phase of queries: a tree of the bodies' boxes. It is a cache, and changes no result.
//!
//! A world that is asked little never builds it. Bodies that have moved since are listed beside it,
//! so scenery with a few characters in it is sorted only once.

use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, OnceLock};

use crate::number::{Num, Vector};
use crate::{Body, World};

/// Building the tree costs about as much as looking at every body this often.
const QUERIES_WITHOUT: u8 = 16;
/// The tree is dropped once this many of its bodies have moved.
const MAX_MOVED: usize = 128;
/// Keeps rounding from ruling out a box in the tree, and not the smaller one within it.
const PADDING: Vector = Vector::new(Num::ratio(1, 64), Num::ratio(1, 64));

/// The least and the greatest corner of a box.
pub type Extent = (Vector, Vector);

pub fn overlap((a_min, a_max): Extent, (b_min, b_max): Extent) -> bool {
    a_min.x <= b_max.x && b_min.x <= a_max.x && a_min.y <= b_max.y && b_min.y <= a_max.y
}

pub fn around(centre: Vector, reach: Num) -> Extent {
    (centre - Vector::new(reach, reach), centre + Vector::new(reach, reach))
}

pub fn union((a_min, a_max): Extent, (b_min, b_max): Extent) -> Extent {
    let min = Vector::new(a_min.x.min(b_min.x), a_min.y.min(b_min.y));
    (min, Vector::new(a_max.x.max(b_max.x), a_max.y.max(b_max.y)))
}

#[derive(Debug, Default)]
pub struct Tree {
    /// The middle one of any slice is its root, and the halves on each side are its branches.
    nodes: OnceLock<Arc<[Node]>>,
    /// In rising order.
    moved: Vec<u16>,
    queries: AtomicU8,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    body: u16,
    /// The box around it and its branches.
    extent: Extent,
}

impl Clone for Tree {
    fn clone(&self) -> Self {
        let queries = self.queries.load(Ordering::Relaxed).into();
        Self { nodes: self.nodes.clone(), moved: self.moved.clone(), queries }
    }
}

impl Tree {
    #[inline]
    pub fn note_move(&mut self, body: u16) {
        if self.nodes.get().is_some()
            && let Err(place) = self.moved.binary_search(&body)
        {
            self.moved.insert(place, body);
            if self.moved.len() > MAX_MOVED {
                *self = Self::default();
            }
        }
    }

    /// With so many on the move, a tree would not outlast the step.
    pub fn note_step(&mut self, moving: usize) {
        if moving > MAX_MOVED {
            *self = Self::default();
        }
    }
}

fn build(nodes: &mut [Node]) {
    let Some((min, max)) = nodes.iter().map(|node| node.extent).reduce(union) else { return };
    let middle = |node: &Node| node.extent.0 + node.extent.1;
    let is_wide = max.x - min.x > max.y - min.y;
    let along = |node: &Node| if is_wide { middle(node).x } else { middle(node).y };
    let (before, root, after) = nodes.select_nth_unstable_by_key(nodes.len() / 2, along);
    root.extent = (min - PADDING, max + PADDING);
    build(before);
    build(after);
}

fn search(nodes: &[Node], may_hold: &impl Fn(Extent) -> bool, found: &mut Vec<u16>) {
    let middle = nodes.len() / 2;
    if let Some(root) = nodes.get(middle).filter(|root| may_hold(root.extent)) {
        found.push(root.body);
        search(&nodes[..middle], may_hold, found);
        search(&nodes[middle + 1..], may_hold, found);
    }
}

impl World {
    /// The bodies whose boxes pass `may_hold`, in the order of their ids. Any box around one that
    /// passes must pass too.
    pub(crate) fn near<F: Fn(Extent) -> bool>(
        &self,
        may_hold: F,
    ) -> impl Iterator<Item = Body<'_>> + use<'_, F> {
        let (mut listed, mut unlisted) = (self.tree.moved.clone(), 0);
        match self.nodes() {
            Some(nodes) => search(nodes, &may_hold, &mut listed),
            None => unlisted = usize::MAX,
        }
        listed.sort_unstable();
        listed.dedup();
        let body = |index| Some(Body { world: self, index, part: self.parts.at(index)? });
        let candidates = listed.into_iter().filter_map(body).chain(self.bodies().take(unlisted));
        candidates.filter(move |Body { part, .. }| {
            may_hold(around(part.position, part.shape.radius + PADDING.x))
                && may_hold(part.extent())
        })
    }

    fn nodes(&self) -> Option<&[Node]> {
        let count = |queries| (queries < QUERIES_WITHOUT).then(|| queries + 1);
        self.tree.queries.fetch_update(Ordering::Relaxed, Ordering::Relaxed, count).err()?;
        Some(self.tree.nodes.get_or_init(|| {
            let node = |body: Body| Node { body: body.index, extent: body.part.extent() };
            let mut nodes = Vec::from_iter(self.bodies().map(node));
            build(&mut nodes);
            nodes.into()
        }))
    }
}
