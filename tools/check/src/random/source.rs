//! A deserializer that makes up whatever it is asked for.

use serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, IntoDeserializer, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};
use tickwire_protocol::wire::limits::SMALL_COMMAND_BYTES;
use tickwire_sim::{Plain, Rng};

use super::scalars::{character, integer, length, text};
use super::vocabulary::{Refusal, Vocabulary};

/// A list ends once the value has this many parts. At a few bytes each, they about fill a command.
const AMPLE_PARTS: usize = SMALL_COMMAND_BYTES / 4;

pub struct Source<'a> {
    rng: &'a mut Rng,
    vocabulary: &'a Vocabulary,
    depth: u8,
    parts: usize,
    /// A struct with an alias takes only a list, and some hand-written ones only a map.
    structs_as_lists: bool,
}

impl<'a> Source<'a> {
    pub fn new(rng: &'a mut Rng, vocabulary: &'a Vocabulary) -> Self {
        let structs_as_lists = rng.chance(1, 2);
        Self { rng, vocabulary, depth: 0, parts: 0, structs_as_lists }
    }

    /// Counts a part, which ends a recursive type sooner or later.
    fn part(&mut self) -> Result<&mut Self, Refusal> {
        self.parts += 1;
        if self.parts > SMALL_COMMAND_BYTES { Err(Refusal::Other) } else { Ok(self) }
    }

    fn nested<T>(
        &mut self,
        inside: impl FnOnce(&mut Self) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        if self.depth == Plain::MAX_DEPTH {
            return Err(Refusal::Other);
        }
        self.depth += 1;
        let value = inside(self);
        self.depth -= 1;
        value
    }

    fn record<'de, V: Visitor<'de>>(
        &mut self,
        names: &[&'static str],
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        self.nested(|source| visitor.visit_map(Record { source, names: names.iter() }))
    }

    /// A record of most of the fields that types have asked for.
    fn guessed_record<'de, V: Visitor<'de>>(&mut self, visitor: V) -> Result<V::Value, Refusal> {
        let mut names = self.vocabulary.fields.clone();
        names.retain(|_| self.rng.chance(4, 5));
        self.record(&names, visitor)
    }

    fn guessed_variant(&mut self) -> &'static str {
        self.rng.pick(&self.vocabulary.variants).filter(|_| self.rng.chance(9, 10)).unwrap_or(&"?")
    }
}

macro_rules! integers {
    ($($method:ident $visit:ident $type:ty,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
            visitor.$visit(integer(self.rng, <$type>::MIN.into(), <$type>::MAX.into()) as _)
        }
    )*};
}

macro_rules! simple {
    ($($method:ident($source:pat, $visitor:ident) $value:expr,)*) => {$(
        fn $method<V: Visitor<'de>>(self, $visitor: V) -> Result<V::Value, Refusal> {
            let $source = self;
            $value
        }
    )*};
}

impl<'de> Deserializer<'de> for &mut Source<'_> {
    type Error = Refusal;

    integers! {
        deserialize_u8 visit_u8 u8,
        deserialize_u16 visit_u16 u16,
        deserialize_u32 visit_u32 u32,
        deserialize_u64 visit_u64 u64,
        deserialize_u128 visit_u128 u64,
        deserialize_i8 visit_i8 i8,
        deserialize_i16 visit_i16 i16,
        deserialize_i32 visit_i32 i32,
        deserialize_i64 visit_i64 i64,
        deserialize_i128 visit_i128 i64,
    }

    simple! {
        deserialize_bool(source, visitor) visitor.visit_bool(source.rng.chance(1, 2)),
        deserialize_f32(_, visitor) visitor.visit_f32(0.5),
        deserialize_f64(_, visitor) visitor.visit_f64(0.5),
        deserialize_char(source, visitor) visitor.visit_char(character(source.rng)),
        deserialize_str(source, visitor) visitor.visit_string(text(source.rng)),
        deserialize_string(source, visitor) visitor.visit_string(text(source.rng)),
        deserialize_bytes(source, visitor) source.deserialize_byte_buf(visitor),
        deserialize_identifier(source, visitor) visitor.visit_str(source.guessed_variant()),
        deserialize_unit(_, visitor) visitor.visit_unit(),
        deserialize_ignored_any(_, visitor) visitor.visit_unit(),
    }

    /// Only plain values are on offer, since only those can arrive.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        match self.rng.below(12) {
            _ if self.depth == 0 && self.rng.chance(1, 2) => self.guessed_record(visitor),
            0..3 => self.deserialize_u64(visitor),
            3..5 => self.deserialize_i64(visitor),
            5 => self.deserialize_bool(visitor),
            6 => self.deserialize_string(visitor),
            7 => self.deserialize_identifier(visitor),
            8 => visitor.visit_unit(),
            9 => self.deserialize_seq(visitor),
            _ => self.guessed_record(visitor),
        }
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        // Sixteen bytes are what an id takes.
        let length = if self.rng.chance(1, 4) { 16 } else { length(self.rng) };
        visitor.visit_byte_buf((0..length).map(|_| self.rng.next_u32() as u8).collect())
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        if self.rng.chance(1, 3) { visitor.visit_none() } else { visitor.visit_some(self.part()?) }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        visitor.visit_newtype_struct(self.part()?)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        let left = length(self.rng);
        self.nested(|source| visitor.visit_seq(Items { source, left, may_end_early: true }))
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        left: usize,
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        self.nested(|source| visitor.visit_seq(Items { source, left, may_end_early: false }))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        // A struct with a flattened field asks for a map.
        if !self.vocabulary.fields.is_empty() && self.rng.chance(1, 2) {
            return self.guessed_record(visitor);
        }
        let left = length(self.rng);
        self.nested(|source| visitor.visit_map(Items { source, left, may_end_early: true }))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        self.struct_variant(fields, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        let name = *self.rng.pick(variants).ok_or(Refusal::Other)?;
        self.nested(|source| visitor.visit_enum(Variant { source, name }))
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

struct Items<'s, 'a> {
    source: &'s mut Source<'a>,
    left: usize,
    may_end_early: bool,
}

impl<'de> SeqAccess<'de> for Items<'_, '_> {
    type Error = Refusal;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Refusal> {
        if self.left == 0 || (self.may_end_early && self.source.parts >= AMPLE_PARTS) {
            return Ok(None);
        }
        self.left -= 1;
        seed.deserialize(self.source.part()?).map(Some)
    }
}

impl<'de> MapAccess<'de> for Items<'_, '_> {
    type Error = Refusal;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Refusal> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Refusal> {
        seed.deserialize(self.source.part()?)
    }
}

struct Record<'s, 'a> {
    source: &'s mut Source<'a>,
    names: std::slice::Iter<'s, &'static str>,
}

impl<'de> MapAccess<'de> for Record<'_, '_> {
    type Error = Refusal;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Refusal> {
        self.names.next().map(|&name| seed.deserialize(name.into_deserializer())).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Refusal> {
        seed.deserialize(self.source.part()?)
    }
}

struct Variant<'s, 'a> {
    source: &'s mut Source<'a>,
    name: &'static str,
}

impl<'de, 's, 'a> EnumAccess<'de> for Variant<'s, 'a> {
    type Error = Refusal;
    type Variant = &'s mut Source<'a>;

    fn variant_seed<V: DeserializeSeed<'de>>(
        self,
        seed: V,
    ) -> Result<(V::Value, Self::Variant), Refusal> {
        Ok((seed.deserialize(de::value::StrDeserializer::<Refusal>::new(self.name))?, self.source))
    }
}

impl<'de> VariantAccess<'de> for &mut Source<'_> {
    type Error = Refusal;

    fn unit_variant(self) -> Result<(), Refusal> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, Refusal> {
        seed.deserialize(self.part()?)
    }

    fn tuple_variant<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        self.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        if self.structs_as_lists {
            self.deserialize_tuple(fields.len(), visitor)
        } else {
            self.record(fields, visitor)
        }
    }
}
