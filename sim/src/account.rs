//! Players' accounts with a studio.

use std::{fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{Invalid, Name, PlayerId};

/// A player's account in a studio's own service: the `sub` of their ticket. It is cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct AccountId(Arc<str>);

impl AccountId {
    /// The most bytes in one.
    pub const MAX_BYTES: usize = 128;

    /// The account as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The id that it plays under, on any device.
    pub fn player_id(&self) -> PlayerId {
        PlayerId::of(format!("tickwire account {self}").as_bytes())
    }
}

impl TryFrom<String> for AccountId {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        if (1..=Self::MAX_BYTES).contains(&text.len()) && text.chars().all(Name::can_hold) {
            return Ok(Self(text.into()));
        }
        Err(Invalid::new(format_args!(
            "an account has 1 to {} bytes, and no control characters",
            Self::MAX_BYTES
        )))
    }
}

impl FromStr for AccountId {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        text.to_owned().try_into()
    }
}

impl fmt::Display for AccountId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}
