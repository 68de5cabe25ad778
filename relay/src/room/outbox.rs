//! A room's outputs, among which a message for everybody is one item.

use std::collections::VecDeque;

use bytes::Bytes;
use smallvec::SmallVec;
use tickwire_protocol::wire::Lane;

use crate::{ConnectionId, Output};

#[derive(Default)]
pub struct Outbox(VecDeque<Item>);

pub enum Item {
    Output(Output),
    /// One message for the live lane of each of these connections.
    Broadcast(SmallVec<[ConnectionId; 8]>, Bytes),
}

impl Outbox {
    pub fn push_back(&mut self, output: Output) {
        self.0.push_back(Item::Output(output));
    }

    pub fn extend(&mut self, outputs: impl IntoIterator<Item = Output>) {
        outputs.into_iter().for_each(|output| self.push_back(output));
    }

    pub fn broadcast(&mut self, to: &[ConnectionId], message: Bytes) {
        self.0.push_back(Item::Broadcast(SmallVec::from_slice(to), message));
    }

    pub fn pop_front(&mut self) -> Option<Item> {
        self.0.pop_front()
    }

    pub fn into_outputs(self) -> impl Iterator<Item = Output> {
        self.0.into_iter().flat_map(|item| match item {
            Item::Output(output) => vec![output],
            Item::Broadcast(to, message) => {
                to.into_iter().map(|to| Output::Send(to, Lane::Live, message.clone())).collect()
            }
        })
    }
}
