//! Encryption for a carrier that delivers whole messages reliably, such as a WebSocket.

use bytes::Bytes;
use tickwire_sim::Invalid;

use super::encoding::version_mismatch;
use super::noise::{Cipher, TAG_BYTES};
use super::{Binding, Lane, VERSION};

/// With the version, it starts a client's first message in every version.
const MAGIC: &[u8; 2] = b"TW";
/// Noise encrypts at most this much at once.
const MAX_RECORD_BYTES: usize = 65_535;

/// Encrypts and decrypts the messages of one link.
///
/// A message is its lane's byte and one or more records. The lanes can overtake each other, so each
/// counts its own nonces. A message that is lost, repeated, moved or altered ends the link.
#[derive(Debug)]
pub struct Records {
    cipher: Cipher,
    sent: [u64; 2],
    received: [u64; 2],
}

impl Records {
    /// A client's first message, which carries the request of its handshake.
    pub fn opening(request: &[u8]) -> Bytes {
        [MAGIC, &[VERSION][..], request].concat().into()
    }

    /// The request in a client's first message, or why its sender is turned away.
    pub fn request(opening: &[u8]) -> Result<&[u8], Invalid> {
        match opening.strip_prefix(MAGIC) {
            Some([VERSION, request @ ..]) => Ok(request),
            Some([version, ..]) => Err(version_mismatch(*version, VERSION)),
            _ => Err(Invalid::new("this is a Tickwire relay, and that was no Tickwire hello")),
        }
    }

    /// For a link whose handshake has just ended.
    pub fn new(cipher: Cipher) -> Self {
        Self { cipher, sent: [0; 2], received: [0; 2] }
    }

    /// That of its link.
    pub fn binding(&self) -> Binding {
        self.cipher.binding()
    }

    /// The most that a message of `bytes` bytes takes once it is sealed.
    pub const fn sealed_bytes(bytes: usize) -> usize {
        1 + bytes + (bytes / (MAX_RECORD_BYTES - TAG_BYTES) + 1) * TAG_BYTES
    }

    /// Encrypts the next message of `lane`.
    pub fn seal(&mut self, lane: Lane, mut message: &[u8]) -> Vec<u8> {
        let mut sealed = Vec::with_capacity(Self::sealed_bytes(message.len()));
        sealed.push(lane as u8);
        loop {
            let (record, rest) = message.split_at(message.len().min(MAX_RECORD_BYTES - TAG_BYTES));
            let nonce = next_nonce(&mut self.sent, lane as u8);
            // The tag also says whether the record is the last, so that a message cannot be cut.
            self.cipher.encrypt(nonce, &[rest.is_empty().into()], record, &mut sealed);
            if rest.is_empty() {
                return sealed;
            }
            message = rest;
        }
    }

    /// Decrypts the next message of either lane.
    pub fn open(&mut self, sealed: &[u8]) -> Result<Vec<u8>, Invalid> {
        let altered = || Invalid::new("a message was altered on its way");
        let [lane @ (0 | 1), records @ ..] = sealed else { return Err(altered()) };
        let (mut message, mut rest) = (Vec::with_capacity(records.len()), records);
        loop {
            let record = rest.split_off(..rest.len().min(MAX_RECORD_BYTES)).ok_or_else(altered)?;
            let (nonce, is_last) = (next_nonce(&mut self.received, *lane), rest.is_empty());
            self.cipher
                .decrypt(nonce, &[is_last.into()], record, &mut message)
                .ok_or_else(altered)?;
            if is_last {
                return Ok(message);
            }
        }
    }
}

fn next_nonce(counts: &mut [u64; 2], lane: u8) -> u64 {
    let count = &mut counts[usize::from(lane)];
    *count += 1;
    *count << 1 | u64::from(lane)
}
