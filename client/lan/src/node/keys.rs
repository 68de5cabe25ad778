//! What a peer's handshakes are made from.

use tickwire_client::Options;
use tickwire_protocol::wire::{Entropy, Identity, Salt};

pub struct Keys {
    /// Its client's. The peer signs the hello anew for each sequencer that it carries it to.
    pub identity: Identity,
    /// That of the password, without which no handshake succeeds.
    pub shared_key: Option<[u8; 32]>,
    pub entropy: Entropy,
}

impl Keys {
    pub fn new(options: &Options, seed: &[u8; 32]) -> Self {
        // Every peer must come to the same key, so all use one salt.
        let password =
            options.password.as_ref().map(|own| own.key(&options.header.room, Salt::default()));
        let mut identity = Identity::new(&options.secret);
        let shared_key = password.as_ref().map(|key| key.shared_key());
        identity.passwords.extend(password);
        Self { identity, shared_key, entropy: Entropy::new(seed) }
    }
}
