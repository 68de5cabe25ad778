//! Players' names.

use std::{fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::Invalid;

/// A player's name: 1 to 16 characters of any script, none of which controls a terminal or the
/// direction of the text around it. It is cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(transparent)]
pub struct Name(Arc<str>);

impl Name {
    /// The most characters (Unicode scalar values) that a name can have.
    pub const MAX_CHARS: usize = 16;

    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The name of a further local player: the second of "ada" is "ada 2".
    #[must_use]
    pub fn for_local(&self, local: u8) -> Self {
        let stem: String = self.as_str().chars().take(Self::MAX_CHARS - 2).collect();
        let numbered = format!("{stem} {}", u16::from(local) + 1).parse().ok();
        numbered.filter(|_| local > 0).unwrap_or_else(|| self.clone())
    }

    /// False for a character that controls a terminal, or the direction of the text around it.
    pub fn can_hold(character: char) -> bool {
        // Listed by number, so that what a snapshot may hold never depends on Unicode's version.
        !matches!(character, '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    }
}

impl FromStr for Name {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let length = text.chars().count();
        if length > Self::MAX_CHARS {
            return Err(Invalid::new(format_args!(
                "a name has at most {} characters, and this one has {length}",
                Self::MAX_CHARS
            )));
        }
        if !text.chars().all(Self::can_hold) {
            return Err(Invalid::new("a name cannot hold control characters"));
        }
        if text.chars().all(|character| character == ' ') {
            return Err(Invalid::new("a name cannot be blank"));
        }
        Ok(Self(text.into()))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn length_is_counted_in_characters() {
        assert!("蛇".repeat(16).parse::<Name>().is_ok());
        let error = "x".repeat(17).parse::<Name>().unwrap_err();
        assert_eq!(error.to_string(), "a name has at most 16 characters, and this one has 17");
    }

    #[test]
    fn blank_names_and_controls_are_refused() {
        for text in ["", "  ", "a\nb", "\x1b[2J", "a\u{202e}b", "\u{9b}"] {
            assert!(text.parse::<Name>().is_err(), "{text:?}");
        }
    }
}
