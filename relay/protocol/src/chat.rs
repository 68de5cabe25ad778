//! What people in a room say to each other. It travels beside the stream, and is in no log.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use tickwire_sim::{Invalid, Name, PlayerId, Seat};

/// A line of chat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chat {
    /// Who said it. `None` is the relay or its operator.
    pub from: Option<Speaker>,
    /// What they said.
    pub text: ChatText,
}

/// Who has said a line of [`Chat`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Speaker {
    /// Who they are, which is what muting goes by.
    pub id: PlayerId,
    /// Their name. A spectator with no ticket can give any, so show who has no seat.
    pub name: Name,
    /// `None` for a spectator.
    pub seat: Option<Seat>,
}

/// One line of up to 200 characters. Control characters are replaced as it is made or read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ChatText(String);

impl ChatText {
    /// The most characters in one.
    pub const MAX_CHARS: usize = 200;

    /// The text. It can hold anything that looks like markup.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for ChatText {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let (text, most) = (text.trim(), Self::MAX_CHARS);
        if text.is_empty() || text.chars().nth(most).is_some() {
            return Err(Invalid::new(format_args!("a line of chat has 1 to {most} characters")));
        }
        let harmless = |character: char| match character {
            _ if Name::can_hold(character) => character,
            _ if character.is_whitespace() => ' ',
            _ => char::REPLACEMENT_CHARACTER,
        };
        Ok(Self(text.chars().map(harmless).collect()))
    }
}

impl TryFrom<String> for ChatText {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse()
    }
}

impl fmt::Display for ChatText {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}
