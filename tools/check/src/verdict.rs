//! What the experiments can conclude from two runs that differ, and the words for it.

use crate::Fault;

#[derive(Clone, Copy)]
pub enum Verdict {
    Unsaved,
    Static,
    ThreadLocal,
    SharedByClones,
    LostByClone,
    SavedOrder,
    IteratedOrder,
    StaticOrder,
    Time,
    Rising,
    Outside,
    Process,
}

impl Verdict {
    pub fn fault(self) -> Fault {
        match self {
            Self::Unsaved => Fault::Unsaved,
            Self::Static | Self::ThreadLocal => Fault::Global,
            Self::SharedByClones | Self::LostByClone => Fault::Cloning,
            Self::SavedOrder | Self::IteratedOrder | Self::StaticOrder => Fault::HashOrder,
            Self::Time | Self::Rising | Self::Outside => Fault::Clock,
            Self::Process => Fault::Process,
        }
    }

    /// Names the straight run and the other one.
    pub fn labels(self) -> [&'static str; 2] {
        match self {
            Self::Unsaved => ["if never reloaded", "after a reload"],
            Self::Static | Self::ThreadLocal => ["alone", "beside another match"],
            Self::SharedByClones => ["without prediction", "with prediction"],
            Self::LostByClone => ["in the original", "in a clone"],
            Self::StaticOrder | Self::Process => ["in one process", "in another"],
            _ => ["in one run", "in another"],
        }
    }

    pub fn cause(self) -> &'static str {
        match self {
            Self::Unsaved => {
                "a step reads something that saving and loading lose, such as a field that is left \
                 out, or in Rust has #[serde(skip)]. Save it, or rebuild it exactly on loading."
            }
            Self::Static => {
                "a global or a static, since a match on another thread changes the result too. Move it into \
                 the state."
            }
            Self::ThreadLocal => {
                "a thread-local, since only a match on the same thread changes the result. Move it \
                 into the state."
            }
            Self::SharedByClones => {
                "stepping a clone changes the original, so a rollback undoes nothing. Look for an \
                 Rc or Arc around a Cell, RefCell or Mutex, or for one of those in the assets."
            }
            Self::LostByClone => {
                "a copy of the state lacks something that a step reads. Save and copy that field, \
                 and hold no object in two places. In Rust, derive `Clone`."
            }
            Self::SavedOrder => {
                "the runs hold the same items in another order, as a hash map or unseeded random \
                 numbers give. Use the seeded generator, and in Rust BTreeMap or BTreeSet."
            }
            Self::IteratedOrder => {
                "the result varies from run to run, waiting or not, and the game makes a HashMap or \
                 HashSet. Use BTreeMap or BTreeSet for any that it iterates over."
            }
            Self::StaticOrder => {
                "each process keeps to a result of its own, and makes a HashMap or HashSet just \
                 once, as for a static. Use BTreeMap or BTreeSet."
            }
            Self::Time => {
                "waiting changes the result, so the game reads Instant or SystemTime. Count ticks \
                 instead."
            }
            Self::Rising => {
                "the value is higher on every run, so the game reads Instant or SystemTime. Count \
                 ticks instead."
            }
            Self::Outside => {
                "the result varies from run to run with no HashMap in sight, so the game reads a \
                 fine clock, the system's random numbers or an address. Use the tick and `Rng`."
            }
            Self::Process => {
                "each process keeps to a result of its own, so the game reads the process's id, an \
                 address, or a static that is set once by chance. Use the seed and the settings."
            }
        }
    }
}
