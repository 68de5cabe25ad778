//! The key that tickets are signed with.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde::de::IgnoredAny;
use tickwire_protocol::Ticket;
use tickwire_protocol::wire::Validity;
use tickwire_sim::Invalid;

use crate::TicketCheck;
use crate::server::store::unix_time;

const MAX_FILE_BYTES: u64 = 64 << 10;
/// What RFC 7518 asks of a secret for HS256.
const SAFE_SECRET_BYTES: usize = 32;
/// How a public key starts in OpenSSH's form, in DER and in UTF-16. Taken for a shared
/// secret, it would let anybody who knows it sign tickets.
const OTHER_FORMS: [&[u8]; 5] =
    [b"ssh-", b"ecdsa-", b"\x30\x2a\x30\x05", b"\x30\x59\x30\x13", b"\xff\xfe-\0"];

/// The key decides the algorithm, and a ticket has no say in that.
struct TicketKey(DecodingKey, Validation);

pub fn load(path: &Path) -> io::Result<Arc<dyn TicketCheck>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
    let (key, algorithm) = parse(&bytes).map_err(io::Error::other)?;
    let mut validation = Validation::new(algorithm);
    // A player whose ticket has expired can still come back to their seat.
    (validation.validate_exp, validation.validate_nbf, validation.validate_aud) =
        (false, true, false);
    validation.required_spec_claims.clear();
    Ok(Arc::new(TicketKey(key, validation)))
}

fn parse(file: &[u8]) -> Result<(DecodingKey, Algorithm), &'static str> {
    let file = file.strip_prefix(b"\xef\xbb\xbf").unwrap_or(file);
    let text = String::from_utf8_lossy(file);
    if text.contains("PRIVATE KEY-----") {
        return Err(
            "it is a private key: give the public one, as `openssl pkey -pubout` prints it",
        );
    }
    if text.contains("-----BEGIN") {
        let ed = DecodingKey::from_ed_pem(file).map(|key| (key, Algorithm::EdDSA));
        let key = ed.or_else(|_| DecodingKey::from_ec_pem(file).map(|key| (key, Algorithm::ES256)));
        let fits = |(key, _): &(DecodingKey, _)| {
            key.try_get_as_bytes().is_ok_and(|it| [32, 65].contains(&it.len()))
        };
        return key.ok().filter(fits).ok_or("it is no Ed25519 or P-256 public key");
    }
    let secret =
        file.strip_suffix(b"\n").map_or(file, |line| line.strip_suffix(b"\r").unwrap_or(line));
    let key = DecodingKey::from_secret(secret).map_err(|_| "it is empty")?;
    if text.contains(r#""kty""#) || OTHER_FORMS.iter().any(|start| secret.starts_with(start)) {
        return Err("it looks like a public key, which has to be in PEM form and in UTF-8");
    } else if secret.len() < SAFE_SECRET_BYTES {
        tracing::warn!(
            "the tickets' secret has under {SAFE_SECRET_BYTES} bytes, so whoever has a ticket may guess it"
        );
    }
    Ok((key, Algorithm::HS256))
}

impl TicketCheck for TicketKey {
    fn check(&self, ticket: &Ticket) -> Result<Validity, Invalid> {
        let Self(key, validation) = self;
        let Err(error) = jsonwebtoken::decode::<IgnoredAny>(ticket.reveal(), key, validation)
        else {
            let has_expired = unix_time() >= ticket.claims().expires;
            return Ok(if has_expired { Validity::Expired } else { Validity::Valid });
        };
        let wanted = validation.algorithms[0];
        Err(match (jsonwebtoken::decode_header(ticket.reveal()), error.kind()) {
            (Ok(header), _) if header.alg != wanted => Invalid::new(format_args!(
                "the ticket is signed with the algorithm {:?}, and the relay's key is for {wanted:?}",
                header.alg
            )),
            (Err(_), _) => {
                Invalid::new("the ticket is unsigned, or its header names no known algorithm")
            }
            (_, ErrorKind::ImmatureSignature) => Invalid::new("the ticket is not valid yet"),
            (_, ErrorKind::InvalidSignature | ErrorKind::Base64(_)) => Invalid::new(
                "the ticket's signature is wrong: it is forged, or signed with another key",
            ),
            _ => Invalid::new("the ticket has a header or a standard claim that cannot be read"),
        })
    }
}
