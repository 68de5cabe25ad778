//! Lists whose items keep their places, and whose keys go stale when an item is removed.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Deserializer, Serialize, de};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(pub u16, u32);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Slot<T> {
    generation: u32,
    item: Option<T>,
}

/// At most `MAX` items. A new one takes the first free slot, so there is no free list to save.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent, bound(deserialize = "T: Deserialize<'de>"))]
pub struct Slots<T, const MAX: usize> {
    #[serde(deserialize_with = "at_most::<_, _, MAX>")]
    slots: Vec<Slot<T>>,
    /// No slot before this one is free.
    #[serde(skip)]
    search_from: u16,
}

impl<T, const MAX: usize> Slots<T, MAX> {
    pub const fn new() -> Self {
        Self { slots: Vec::new(), search_from: 0 }
    }

    /// One more than the highest index that has been used.
    pub fn end(&self) -> usize {
        self.slots.len()
    }

    /// The index that the next item will get, unless it is full.
    pub fn vacancy(&mut self) -> Option<u16> {
        while self.at(self.search_from).is_some() {
            self.search_from += 1;
        }
        (usize::from(self.search_from) < MAX).then_some(self.search_from)
    }

    pub fn insert(&mut self, item: T) -> Option<Key> {
        let index = self.vacancy()?;
        match self.slots.get_mut(usize::from(index)) {
            Some(slot) => slot.item = Some(item),
            None => self.slots.push(Slot { generation: 0, item: Some(item) }),
        }
        Some(self.key(index))
    }

    pub fn remove(&mut self, index: u16) -> T {
        self.search_from = self.search_from.min(index);
        let slot = &mut self.slots[usize::from(index)];
        slot.generation = slot.generation.wrapping_add(1);
        slot.item.take().expect("only an item that exists is removed")
    }

    /// Removes and returns the items that are `unwanted`.
    pub fn extract(&mut self, unwanted: impl Fn(&T) -> bool) -> Vec<T> {
        let found = self.iter().filter(|(_, item)| unwanted(item));
        let indices: Vec<u16> = found.map(|(index, _)| index).collect();
        indices.into_iter().map(|index| self.remove(index)).collect()
    }

    pub fn key(&self, index: u16) -> Key {
        Key(index, self.slots[usize::from(index)].generation)
    }

    /// The index of the key's item, if that is still there.
    pub fn find(&self, key: Key) -> Option<u16> {
        (self.at(key.0).is_some() && self.key(key.0) == key).then_some(key.0)
    }

    #[inline]
    pub fn at(&self, index: u16) -> Option<&T> {
        self.slots.get(usize::from(index))?.item.as_ref()
    }

    #[inline]
    pub fn at_mut(&mut self, index: u16) -> Option<&mut T> {
        self.slots.get_mut(usize::from(index))?.item.as_mut()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u16, &T)> {
        let numbered = (0..u16::MAX).zip(&self.slots);
        numbered.filter_map(|(index, slot)| Some((index, slot.item.as_ref()?)))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (u16, &mut T)> {
        let numbered = (0..u16::MAX).zip(&mut self.slots);
        numbered.filter_map(|(index, slot)| Some((index, slot.item.as_mut()?)))
    }
}

impl<T, const MAX: usize> Index<u16> for Slots<T, MAX> {
    type Output = T;

    #[inline]
    fn index(&self, index: u16) -> &T {
        self.at(index).expect("what a world refers to exists")
    }
}

impl<T, const MAX: usize> IndexMut<u16> for Slots<T, MAX> {
    #[inline]
    fn index_mut(&mut self, index: u16) -> &mut T {
        self.at_mut(index).expect("what a world refers to exists")
    }
}

/// Reads a list, and stops at `MAX` items: two bytes of a snapshot can stand for a large slot.
pub fn at_most<'de, D: Deserializer<'de>, T: Deserialize<'de>, const MAX: usize>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    struct List<T>(usize, PhantomData<T>);

    impl<'de, T: Deserialize<'de>> de::Visitor<'de> for List<T> {
        type Value = Vec<T>;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            write!(f, "a list of at most {} items", self.0)
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Vec<T>, A::Error> {
            let mut list = Vec::with_capacity(items.size_hint().unwrap_or(0).min(self.0));
            while let Some(item) = items.next_element()? {
                if list.len() == self.0 {
                    return Err(de::Error::invalid_length(self.0 + 1, &self));
                }
                list.push(item);
            }
            Ok(list)
        }
    }

    deserializer.deserialize_seq(List(MAX, PhantomData))
}
