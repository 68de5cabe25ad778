//! A set of ids that is small on the wire.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A set of ids, such as the units that a command is for.
///
/// It is sent as a list of numbers. One that is not negative is an id, less the id before it, and
/// `-n` adds the next `n` ids. So `[5, -2, 3]` is 5, 6, 7 and 10. An id within 127 of the one before
/// takes a byte, and a run of any length a few.
///
/// ```
/// use tickwire_sim::IdSet;
///
/// let chosen = IdSet::from_iter((1000..6000).chain([7]));
/// assert_eq!(serde_json::to_string(&chosen)?, "[7,993,-4999]");
/// assert!(chosen.contains(1234) && chosen.len() == 5001);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq)]
pub struct IdSet {
    /// In rising order, with a gap between any two.
    runs: Vec<RangeInclusive<u32>>,
}

impl IdSet {
    /// The most ids in a set that is read. A few bytes can name so many, so work that is done for
    /// each should first be limited to the player's own entities.
    pub const MAX_LEN: usize = 1 << 20;

    /// The ids, in rising order.
    pub fn iter(&self) -> impl Iterator<Item = u32> + '_ {
        self.runs.iter().cloned().flatten()
    }

    /// Whether `id` is in the set.
    pub fn contains(&self, id: u32) -> bool {
        let index = self.runs.partition_point(|run| *run.end() < id);
        self.runs.get(index).is_some_and(|run| run.contains(&id))
    }

    /// How many ids there are.
    pub fn len(&self) -> usize {
        self.runs.iter().map(|run| (run.end() - run.start()) as usize + 1).sum()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// Adds ids of which none is below the highest so far.
    fn append(&mut self, ids: RangeInclusive<u32>) {
        match self.runs.last_mut() {
            Some(last) if ids.start() - last.end() <= 1 => *last = *last.start()..=*ids.end(),
            _ => self.runs.push(ids),
        }
    }
}

impl FromIterator<u32> for IdSet {
    fn from_iter<I: IntoIterator<Item = u32>>(ids: I) -> Self {
        let (mut ids, mut set) = (Vec::from_iter(ids), Self::default());
        ids.sort_unstable();
        ids.into_iter().for_each(|id| set.append(id..=id));
        set
    }
}

impl fmt::Debug for IdSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_set().entries(&self.runs).finish()
    }
}

impl Serialize for IdSet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut numbers, mut last) = (Vec::new(), 0);
        for run in &self.runs {
            numbers.push(i64::from(run.start() - last));
            numbers.extend(Some(-i64::from(run.end() - run.start())).filter(|more| *more != 0));
            last = *run.end();
        }
        numbers.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for IdSet {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (mut set, mut last, mut count) = (Self::default(), 0_u32, 0);
        for number in Vec::<i64>::deserialize(deserializer)? {
            let step = u32::try_from(number.unsigned_abs()).ok();
            let end = step.and_then(|step| last.checked_add(step));
            let end = end.ok_or_else(|| de::Error::custom("an id does not fit in 32 bits"))?;
            let start = if number < 0 { last + 1 } else { end };
            count += u64::from(end - start) + 1;
            if count > Self::MAX_LEN as u64 {
                let most = Self::MAX_LEN;
                return Err(de::Error::custom(format_args!("a set has at most {most} ids")));
            }
            set.append(start..=end);
            last = end;
        }
        Ok(set)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::{Plain, Rng};

    #[test]
    fn any_ids_come_back_in_order_and_scattered_ones_take_a_byte_each() {
        let mut rng = Rng::new(1);
        for (count, range) in [(0, 1), (1, 1), (50, 60), (5_000, 50_000), (9, u32::MAX)] {
            let ids = Vec::from_iter((0..count).map(|_| rng.below(range)));
            let plain = Plain::encode(&IdSet::from_iter(ids.clone())).unwrap();
            let (set, ids) = (plain.decode::<IdSet>().unwrap(), BTreeSet::from_iter(ids));
            assert!(set.iter().eq(ids.iter().copied()) && set.len() == ids.len());
            assert!((0..200).all(|id| set.contains(id) == ids.contains(&id)));
            assert!(range == u32::MAX || plain.as_bytes().len() <= ids.len() + 8);
        }
    }

    #[test]
    fn a_forged_set_is_refused_with_the_cause() {
        let read = |text: &str| serde_json::from_str::<IdSet>(text).map_err(|it| it.to_string());
        assert!(read("[0,-2000000]").unwrap_err().contains("at most 1048576"));
        assert!(read("[4294967295,1]").unwrap_err().contains("32 bits"));
        assert!(read("[-9223372036854775808]").unwrap_err().contains("32 bits"));
        assert_eq!(read("[3,0,0,1]"), Ok(IdSet::from_iter([3, 4])));
    }
}
