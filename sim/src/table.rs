//! Many small values, saved as one string of bytes.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use serde::de::{self, DeserializeOwned, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

/// A `Vec` for thousands of entities, which saves and loads several times as fast.
///
/// A snapshot holds its rows packed, without the names of their fields. `state` and `diff` still
/// show those. A row is any `Copy` type with derived serde that uses no `flatten`, `tag`, `untagged` or
/// `skip_serializing_if`.
///
/// ```
/// use serde::{Deserialize, Serialize};
/// use tickwire_sim::Table;
///
/// #[derive(Clone, Copy, Serialize, Deserialize)]
/// struct Unit {
///     at: [i32; 2],
///     health: u8,
/// }
///
/// let mut units = Table::default();
/// units.push(Unit { at: [3, 4], health: 9 });
/// units.retain(|unit| unit.health > 0);
/// assert_eq!(serde_json::to_string(&units)?, r#"[{"at":[3,4],"health":9}]"#);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table<T>(Vec<T>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for Table<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for Table<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<T> From<Vec<T>> for Table<T> {
    fn from(rows: Vec<T>) -> Self {
        Self(rows)
    }
}

impl<T> FromIterator<T> for Table<T> {
    fn from_iter<I: IntoIterator<Item = T>>(rows: I) -> Self {
        Self(Vec::from_iter(rows))
    }
}

impl<'a, T> IntoIterator for &'a Table<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl<'a, T> IntoIterator for &'a mut Table<T> {
    type Item = &'a mut T;
    type IntoIter = std::slice::IterMut<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter_mut()
    }
}

impl<T: Copy + Serialize> Serialize for Table<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return self.0.serialize(serializer);
        }
        let bytes = Pushed(Vec::with_capacity(size_of_val(self.as_slice()) + 8));
        let bytes = postcard::serialize_with_flavor(&self.0, bytes).map_err(ser::Error::custom)?;
        serializer.serialize_bytes(&bytes)
    }
}

/// Takes its bytes one at a time. A number has so few that a call to copy them costs more.
struct Pushed(Vec<u8>);

impl postcard::ser_flavors::Flavor for Pushed {
    type Output = Vec<u8>;

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<Vec<u8>> {
        Ok(self.0)
    }
}

/// A `Copy` row cannot contain itself, so forged bytes cannot nest deeply.
impl<'de, T: Copy + DeserializeOwned> Deserialize<'de> for Table<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            // Inside an untagged enum MessagePack claims to be readable, so take either form.
            deserializer.deserialize_any(Rows(PhantomData))
        } else {
            deserializer.deserialize_bytes(Rows(PhantomData))
        }
    }
}

struct Rows<T>(PhantomData<T>);

impl<'de, T: DeserializeOwned> Visitor<'de> for Rows<T> {
    type Value = Table<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the rows of a table")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, rows: A) -> Result<Table<T>, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(rows)).map(Table)
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Table<T>, E> {
        let damaged = |why| E::custom(format_args!("a table's rows cannot be read: {why}"));
        let mut reader = postcard::Deserializer::from_bytes(bytes);
        let count = u32::deserialize(&mut reader).map_err(damaged)? as usize;
        if count > bytes.len() {
            return Err(E::custom("a table has more rows than bytes"));
        }
        let mut rows = Vec::with_capacity(count.min(8 * bytes.len() / size_of::<T>().max(1)));
        for _ in 0..count {
            rows.push(T::deserialize(&mut reader).map_err(damaged)?);
        }
        match reader.finalize().map_err(damaged)? {
            [] => Ok(Table(rows)),
            _ => Err(E::custom("bytes follow a table's last row")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rng;

    #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
    struct Unit {
        at: [i32; 2],
        target: Option<u16>,
    }

    fn units() -> Table<Unit> {
        (0..100).map(|n| Unit { at: [n, -1000 * n], target: (n % 2 == 0).then_some(7) }).collect()
    }

    #[test]
    fn rows_come_back_from_either_form_and_the_saved_one_is_small() {
        let saved = rmp_serde::to_vec_named(&units()).unwrap();
        assert_eq!(rmp_serde::from_slice::<Table<Unit>>(&saved).unwrap(), units());
        assert!(saved.len() * 2 < rmp_serde::to_vec_named(&*units()).unwrap().len());
        let json = serde_json::to_string(&units()).unwrap();
        assert_eq!(serde_json::from_str::<Table<Unit>>(&json).unwrap(), units());
    }

    #[test]
    fn forged_rows_are_refused_or_bounded_by_their_bytes() {
        let load = |bytes: &[u8]| rmp_serde::from_slice::<Table<Unit>>(bytes).map(|it| it.len());
        let huge = load(b"\xc4\x05\xff\xff\xff\xff\x0f").unwrap_err();
        assert!(huge.to_string().contains("more rows than bytes"));
        assert!(load(b"\xc4\x02\x00\x00").unwrap_err().to_string().contains("bytes follow"));
        let (saved, mut rng) = (rmp_serde::to_vec_named(&units()).unwrap(), Rng::new(1));
        for at in 0..saved.len() {
            let mut forged = saved.clone();
            forged[at] ^= 1 << rng.below(8);
            assert!(load(&forged).unwrap_or(0) <= forged.len());
        }
    }
}
