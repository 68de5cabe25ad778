//! What keeps strangers out of a room.
//!
//! A password is stretched into a signing key. A room keeps only the public half, and a client
//! signs each link with the private one. So no relay learns enough to enter the room elsewhere.

use std::sync::{Arc, Mutex};
use std::{fmt, str::FromStr};

use argon2::{Algorithm, Argon2, Params, Version};
use ed25519_dalek::SigningKey;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tickwire_sim::{Invalid, StateHash};

use crate::{Label, RelayKey};

/// Argon2id's memory and passes. Stored seals depend on them, so they can never change.
const MEMORY_KIB: u32 = 19 << 10;
const PASSES: u32 = 2;
/// How many stretched keys a password and its clones remember.
const REMEMBERED_KEYS: usize = 8;

/// A room's password. Its text is never printed or sent.
#[derive(Clone)]
pub struct Password {
    text: Arc<str>,
    /// Stretching is slow, and a process full of bots needs the same key for each.
    keys: Arc<Mutex<Vec<(Label, PasswordKey)>>>,
}

impl Password {
    /// The most characters in a password.
    pub const MAX_CHARS: usize = 128;

    /// The text, for a program that keeps it for its player.
    pub fn reveal(&self) -> &str {
        &self.text
    }

    /// The key that opens `room` under this salt. The first call takes some tens of milliseconds.
    #[doc(hidden)]
    pub fn key(&self, room: &Label, salt: Salt) -> PasswordKey {
        let mut keys = self.keys.lock().expect("nothing panics while holding it");
        if let Some((_, key)) = keys.iter().find(|(own, key)| own == room && key.salt == salt) {
            return key.clone();
        }
        let key = if salt.is_upgraded {
            let named = ["tickwire password", room.as_str(), &self.text].join(" ");
            let salted = format!("{} {}", salt.number, StateHash::of(named.as_bytes()));
            PasswordKey::stretch(&StateHash::of(salted.as_bytes()).to_string(), salt)
        } else {
            PasswordKey::stretch(&format!("{room} {}", self.text), salt)
        };
        keys.insert(0, (room.clone(), key.clone()));
        keys.truncate(REMEMBERED_KEYS);
        key
    }
}

impl FromStr for Password {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        if (1..=Self::MAX_CHARS).contains(&text.chars().count()) && !text.contains(char::is_control)
        {
            return Ok(Self { text: text.into(), keys: Arc::default() });
        }
        Err(Invalid::new(format_args!(
            "a password has 1 to {} characters, and no control characters",
            Self::MAX_CHARS
        )))
    }
}

/// Hashes are compared, so that the time this takes says nothing about the text.
impl PartialEq for Password {
    fn eq(&self, other: &Self) -> bool {
        Sha256::digest(&*self.text) == Sha256::digest(&*other.text)
    }
}

impl Eq for Password {}

impl fmt::Debug for Password {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Password")
    }
}

/// Makes one password give different keys on different relays. Peers use the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Salt {
    #[serde(rename = "salt")]
    number: u64,
    /// Whether version 1 set the password. The key is then made from the hash that it stored, which
    /// is all that a relay has to upgrade the seal from.
    #[serde(default)]
    is_upgraded: bool,
}

impl From<RelayKey> for Salt {
    fn from(relay: RelayKey) -> Self {
        let number = u64::from_le_bytes(std::array::from_fn(|index| relay.0[index]));
        Self { number, is_upgraded: false }
    }
}

/// A password that has been stretched for one room.
#[derive(Clone)]
pub struct PasswordKey {
    pub(crate) salt: Salt,
    pub(crate) key: SigningKey,
}

impl PasswordKey {
    fn stretch(text: &str, salt: Salt) -> Self {
        let params = Params::new(MEMORY_KIB, PASSES, 1, None).expect("they are in range");
        let (mut seed, salted) = ([0; 32], [*b"tickwire", salt.number.to_le_bytes()].concat());
        Argon2::new(Algorithm::Argon2id, Version::V0x13, params)
            .hash_password_into(text.as_bytes(), &salted, &mut seed)
            .expect("the lengths are in range");
        Self { salt, key: SigningKey::from_bytes(&seed) }
    }

    /// What a room keeps of it.
    pub fn seal(&self) -> Seal {
        Seal::new(self.salt, self.key.verifying_key().to_bytes())
    }

    /// The pre-shared key that peers mix into their handshakes.
    pub fn shared_key(&self) -> [u8; 32] {
        Sha256::new_with_prefix("tickwire peers")
            .chain_update(self.key.as_bytes())
            .finalize()
            .into()
    }

    /// A few bits, by which peers with different passwords nearly always tell each other apart.
    pub fn tag(&self) -> u16 {
        let [first, second, ..] = self.key.verifying_key().to_bytes();
        u16::from_le_bytes([first, second])
    }
}

/// What a room keeps of its password: the public half of its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seal {
    #[serde(flatten)]
    salt: Salt,
    #[serde(flatten)]
    lock: Lock,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Lock {
    Key(#[serde(with = "hex")] [u8; 32]),
    /// As version 1 stored it. It opens to nobody until it is upgraded.
    Hash(StateHash),
}

impl Seal {
    pub(crate) fn new(salt: Salt, key: [u8; 32]) -> Self {
        Self { salt, lock: Lock::Key(key) }
    }

    /// The salt that a client needs to open it.
    pub fn salt(&self) -> Salt {
        self.salt
    }

    /// The same in today's form. For a seal of version 1 that takes some tens of milliseconds.
    pub fn upgraded(self) -> Self {
        match self.lock {
            Lock::Key(_) => self,
            Lock::Hash(hash) => {
                let salt = Salt { is_upgraded: true, ..self.salt };
                PasswordKey::stretch(&hash.to_string(), salt).seal()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seal_of_version_1_becomes_the_one_that_its_password_gives() {
        let proof = StateHash::of(b"tickwire password den sesame");
        let hash = StateHash::of(format!("7 {proof}").as_bytes());
        let old: Seal = serde_json::from_str(&format!(r#"{{"salt":7,"hash":"{hash}"}}"#)).unwrap();
        let password: Password = "sesame".parse().unwrap();
        let seal = |room: &str, number, is_upgraded| {
            password.key(&room.parse().unwrap(), Salt { number, is_upgraded }).seal()
        };
        assert!(old != seal("den", 7, true) && old.upgraded() == seal("den", 7, true));
        // Nothing that version 1 stored or sent leads to the key of a password that was set since.
        for other in [seal("den", 7, true), seal("den", 8, false), seal("pit", 7, false)] {
            assert_ne!(other.lock, seal("den", 7, false).lock);
        }

        let stored = serde_json::to_string(&old.upgraded()).unwrap();
        assert_eq!(
            stored,
            r#"{"salt":7,"is_upgraded":true,"key":"910b175836f00bc8e907f42590c429b6ad9bc67b050b48c7729c0003ae8c91d9"}"#
        );
        assert_eq!(serde_json::from_str::<Seal>(&stored).unwrap(), old.upgraded());
    }
}
