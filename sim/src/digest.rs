//! The two uses of SHA-256: naming a state, and naming a player.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sha2::{Digest, Sha256};

use crate::Invalid;

macro_rules! digest {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        ///
        /// As text it is 32 hexadecimal digits.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name([u8; 16]);

        impl $name {
            /// The first 16 bytes of SHA-256 over `bytes`.
            pub fn of(bytes: &[u8]) -> Self {
                Self::of_digest(Sha256::new_with_prefix(bytes))
            }

            pub(crate) fn of_digest(digest: Sha256) -> Self {
                let digest = digest.finalize();
                Self(std::array::from_fn(|index| digest[index]))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(&hex::encode(self.0))
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl FromStr for $name {
            type Err = Invalid;

            fn from_str(text: &str) -> Result<Self, Invalid> {
                hex::FromHex::from_hex(text)
                    .map(Self)
                    .map_err(|_| Invalid::new("expected 32 hexadecimal digits"))
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                if serializer.is_human_readable() {
                    serializer.collect_str(self)
                } else {
                    serializer.serialize_bytes(&self.0)
                }
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                // Inside an untagged enum MessagePack claims to be readable, so take either form.
                struct Either;
                impl de::Visitor<'_> for Either {
                    type Value = $name;

                    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                        f.write_str("32 hexadecimal digits")
                    }

                    fn visit_str<E: de::Error>(self, text: &str) -> Result<$name, E> {
                        text.parse().map_err(E::custom)
                    }

                    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<$name, E> {
                        bytes.try_into().map($name).map_err(E::custom)
                    }
                }
                if deserializer.is_human_readable() {
                    deserializer.deserialize_str(Either)
                } else {
                    deserializer.deserialize_bytes(Either)
                }
            }
        }
    };
}

digest! {
    /// The hash of a state's MessagePack bytes.
    StateHash
}

digest! {
    /// Who a player is: the hash of a public key, whose private half only their client holds.
    PlayerId
}

impl PlayerId {
    /// How many players can share one connection.
    pub const MAX_LOCAL: u8 = 16;

    /// The id of local player number `local`, on the connection whose player 0 this is.
    pub fn local(mut self, local: u8) -> Self {
        self.0[15] ^= local % Self::MAX_LOCAL;
        self
    }

    /// The number of `other` among this player's local players, if the two share a connection.
    pub fn local_number(self, other: Self) -> Option<u8> {
        let local = self.0[15] ^ other.0[15];
        (self.local(local) == other).then_some(local)
    }

    /// Its bytes, as they stand in a state.
    pub fn to_bytes(self) -> [u8; 16] {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hash_is_the_start_of_sha256() {
        let hash = StateHash::of(b"abc");
        assert_eq!(hash.to_string(), "ba7816bf8f01cfea414140de5dae2223");
        assert_eq!(hash.to_string().parse(), Ok(hash));
        assert_eq!(rmp_serde::to_vec(&hash).unwrap().len(), 18);
    }
}
