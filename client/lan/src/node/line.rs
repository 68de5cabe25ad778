//! The line of succession, as the sequencer gives it out and its followers keep it.

use std::collections::BTreeSet;
use std::net::SocketAddr;

use crate::aside::Aside;
use crate::limits::MAX_LINE;
use crate::note::Contact;

pub fn whole(line: &[Contact]) -> Aside {
    Aside::Line { whole: true, left: Vec::new(), joined: line.to_vec() }
}

/// Brings `line` up to `present`, and returns the change. Those who stay keep their places.
pub fn update(line: &mut Vec<Contact>, present: &[Contact]) -> Aside {
    let key = |peer: &Contact| (peer.id, peer.address);
    let wanted = BTreeSet::from_iter(present.iter().map(key));
    let left = line.extract_if(.., |peer| !wanted.contains(&key(peer))).map(|peer| peer.id);
    let left = left.collect();
    let mut known = BTreeSet::from_iter(line.iter().map(|peer| peer.id));
    let joined = Vec::from_iter(present.iter().copied().filter(|peer| known.insert(peer.id)));
    line.extend(&joined);
    Aside::Line { whole: false, left, joined }
}

pub fn apply(line: &mut Vec<Contact>, change: Aside, sequencer: SocketAddr) {
    let Aside::Line { whole, left, joined } = change else { return };
    let left = BTreeSet::from_iter(left);
    line.retain(|peer| !whole && !left.contains(&peer.id));
    line.extend(joined.into_iter().map(|peer| peer.told_by(sequencer)));
    line.truncate(MAX_LINE);
}
