//! The snapshots that are wanted of a client, zipped over several frames.

use std::collections::VecDeque;
use std::task::Poll;

use tickwire_sim::dynamic::Zipping;
use tickwire_sim::{Snapshot, StateBytes, StateHash};

/// One each for an upload, a recording and a peer, though those mostly want the same.
const MAX_JOBS: usize = 3;

/// The latest jobs, oldest first.
#[derive(Default)]
pub struct Zipper(VecDeque<(StateHash, Job)>);

enum Job {
    Running(Box<Zipping>),
    Done(Snapshot),
}

impl Zipper {
    /// Begins a job. A small state's is done at once.
    pub fn begin(&mut self, hash: StateHash, state: &StateBytes) {
        let mut job = Job::Running(Box::new(Zipping::new(state.clone())));
        job.advance(1);
        self.0.drain(..(self.0.len() + 1).saturating_sub(MAX_JOBS));
        self.0.push_back((hash, job));
    }

    /// The snapshot with this hash, or `None` if there is no such job.
    pub fn poll(&self, hash: StateHash) -> Poll<Option<Snapshot>> {
        match self.0.iter().find(|(own, _)| *own == hash) {
            Some((_, Job::Running(_))) => Poll::Pending,
            Some((_, Job::Done(snapshot))) => Poll::Ready(Some(snapshot.clone())),
            None => Poll::Ready(None),
        }
    }

    /// Works on the oldest job that is not done.
    pub fn advance(&mut self, slices: usize) {
        let running = self.0.iter_mut().find(|(_, job)| matches!(job, Job::Running(_)));
        running.into_iter().for_each(|(_, job)| job.advance(slices));
    }
}

impl Job {
    fn advance(&mut self, slices: usize) {
        if let Self::Running(zipping) = self
            && let Some(snapshot) = zipping.advance(slices)
        {
            *self = Self::Done(snapshot);
        }
    }
}
