//! What keeps strangers out of a room.

use std::{fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};
use tickwire_sim::{Invalid, StateHash};

use crate::Label;

/// A room's password. Its text is never printed or sent.
#[derive(Clone, PartialEq, Eq)]
pub struct Password(Arc<str>);

impl Password {
    /// The most characters in a password.
    pub const MAX_CHARS: usize = 128;

    /// The hash that a client sends in place of the password, to enter `room`.
    pub fn proof(&self, room: &Label) -> Proof {
        Proof(StateHash::of(["tickwire password", room.as_str(), &self.0].join(" ").as_bytes()))
    }
}

impl FromStr for Password {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        if (1..=Self::MAX_CHARS).contains(&text.chars().count()) && !text.contains(char::is_control)
        {
            return Ok(Self(text.into()));
        }
        Err(Invalid::new(format_args!(
            "a password has 1 to {} characters, and no control characters",
            Self::MAX_CHARS
        )))
    }
}

impl fmt::Debug for Password {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Password")
    }
}

/// What a client shows in place of a password. It opens only rooms of one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proof(StateHash);

/// What a room keeps of its password: enough to check a proof, and too little to make one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seal {
    salt: u64,
    hash: StateHash,
}

impl Seal {
    /// `salt` should be random.
    pub fn new(proof: Proof, salt: u64) -> Self {
        Self { salt, hash: StateHash::of(format!("{salt} {}", proof.0).as_bytes()) }
    }

    /// Whether `proof` is that of its password.
    pub fn opens_to(&self, proof: Option<Proof>) -> bool {
        proof.is_some_and(|proof| Self::new(proof, self.salt) == *self)
    }

    /// A few bits, by which peers with different passwords nearly always tell each other apart.
    pub fn tag(&self) -> u16 {
        let digits = self.hash.to_string();
        u16::from_str_radix(&digits[..4], 16).expect("a hash is written in hexadecimal")
    }
}
