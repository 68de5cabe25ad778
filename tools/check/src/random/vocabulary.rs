//! The names that a type wants. An internally tagged enum or a flattened struct does not say
//! which those are, until it refuses a value.

use std::fmt;

use serde::de;

#[derive(Debug, Default)]
pub struct Vocabulary {
    pub fields: Vec<&'static str>,
    pub variants: Vec<&'static str>,
}

impl Vocabulary {
    pub fn learn(&mut self, refusal: Refusal) {
        let (known, new) = match &refusal {
            Refusal::Field(field) => (&mut self.fields, std::slice::from_ref(field)),
            Refusal::Variants(variants) => (&mut self.variants, *variants),
            Refusal::Other => return,
        };
        for name in new {
            if !known.contains(name) {
                known.push(name);
            }
        }
    }
}

/// Why a type did not take a random value.
#[derive(Debug)]
pub enum Refusal {
    Field(&'static str),
    Variants(&'static [&'static str]),
    Other,
}

impl de::Error for Refusal {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self::Other
    }

    fn missing_field(field: &'static str) -> Self {
        Self::Field(field)
    }

    fn unknown_variant(_: &str, expected: &'static [&'static str]) -> Self {
        Self::Variants(expected)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a random value was refused")
    }
}

impl std::error::Error for Refusal {}
