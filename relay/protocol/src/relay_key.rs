//! The key pair by which a relay is known.

use std::{fmt, str::FromStr};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use curve25519_dalek::MontgomeryPoint;
use tickwire_sim::Invalid;

/// A relay's public key. A client that is given one accepts no other relay.
///
/// As text, such as after `key=` in a link, it is 43 characters of base64url.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct RelayKey(pub(crate) [u8; 32]);

/// The private half of a [`RelayKey`]. As text it is 64 hexadecimal digits, of any 32 random bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct RelaySecret(pub(crate) [u8; 32]);

impl RelayKey {
    /// The key in a link, after its `#` or else in its query. One that is elsewhere is an error, since
    /// passing it over would accept any relay.
    pub fn in_link(link: &str) -> Result<Option<Self>, Invalid> {
        let (page, fragment) = link.split_once('#').unwrap_or((link, ""));
        let query = page.split_once('?').map_or("", |(_, query)| query);
        let key =
            fragment.split('&').chain(query.split('&')).find_map(|it| it.strip_prefix("key="));
        let loose = link.to_lowercase().replace("%23", "#").replace("%26", "&").replace("%3d", "=");
        if key.is_none() && loose.split(['#', '?', '&', ';']).any(|it| it.starts_with("key=")) {
            return Err(Invalid::new(
                "the link has been altered: it must end as in #room=den&key=KEY",
            ));
        }
        key.map(str::parse).transpose()
    }
}

impl RelaySecret {
    /// `bytes` must be random.
    pub fn new(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// The public half.
    pub fn public(&self) -> RelayKey {
        RelayKey(MontgomeryPoint::mul_base_clamped(self.0).to_bytes())
    }

    /// The text to store. `Debug` does not show it.
    pub fn to_text(&self) -> String {
        hex::encode(self.0)
    }
}

impl FromStr for RelayKey {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let bytes = URL_SAFE_NO_PAD.decode(text).ok().and_then(|bytes| bytes.try_into().ok());
        bytes.map(Self).ok_or_else(|| {
            Invalid::new(format_args!(
                "a relay's key has 43 letters, digits, - and _, and this has {} characters: copy the link again",
                text.chars().count()
            ))
        })
    }
}

impl FromStr for RelaySecret {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        hex::FromHex::from_hex(text.trim_start_matches('\u{feff}').trim()).map(Self).map_err(|_| {
            Invalid::new("expected 64 hexadecimal digits, such as `openssl rand -hex 32` prints")
        })
    }
}

impl fmt::Display for RelayKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&URL_SAFE_NO_PAD.encode(self.0))
    }
}

impl fmt::Debug for RelayKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for RelaySecret {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the secret of {}", self.public())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_that_is_out_of_place_in_a_link_is_an_error() {
        let key = RelayKey([7; 32]);
        for before in ["#room=a?", "#room=a&amp;", "%23", "%23room=a%26"] {
            assert!(RelayKey::in_link(&format!("http://a/{before}key={key}")).is_err(), "{before}");
        }
        assert!(RelayKey::in_link(&format!("a#Key={key}")).is_err());
        assert_eq!(RelayKey::in_link(&format!("a?key=1#room=a&key={key}")), Ok(Some(key)));
        assert_eq!(RelayKey::in_link(&format!("a?room=a&key={key}")), Ok(Some(key)));
        assert_eq!(RelayKey::in_link("http://a/?api_key=1#room=monkey"), Ok(None));
    }

    #[test]
    fn the_public_half_is_that_of_x25519_and_both_read_back() {
        // The first key pair of RFC 7748, section 6.1.
        let text = "77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a";
        let secret: RelaySecret = format!("\u{feff}{text}\r\n").parse().unwrap();
        let public = "8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a";
        assert_eq!(
            (hex::encode(secret.public().0), secret.to_text()),
            (public.into(), text.into())
        );
        assert_eq!(secret.public().to_string().parse(), Ok(secret.public()));
        assert!(!format!("{secret:?}").contains(&text[..8]));
    }
}
