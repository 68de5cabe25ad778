//! The handshake that begins every link, and the cipher that it gives.
//!
//! It is Noise NX: the relay proves its key, and the client stays anonymous until its hello, in
//! which it signs the handshake's hash. Peers with a password use NXpsk0.

use chacha20::ChaCha20Rng;
use chacha20::rand_core::{Rng, SeedableRng};
use sha2::{Digest, Sha256};
use snow::params::{CipherChoice, DHChoice, HashChoice};
use snow::resolvers::{CryptoResolver, DefaultResolver};
use snow::{Builder, HandshakeState, StatelessTransportState, types};

use super::VERSION;
use crate::{RelayKey, RelaySecret};

const PROTOCOL: &str = "Noise_NX_25519_ChaChaPoly_SHA256";
const PROTOCOL_WITH_PASSWORD: &str = "Noise_NXpsk0_25519_ChaChaPoly_SHA256";
const PROLOGUE: &[u8] = &[b'T', b'W', VERSION];

/// What encryption adds to each packet or record.
pub const TAG_BYTES: usize = 16;
/// The largest message of a handshake. Today's have no payload, and a later version's is ignored.
pub const MAX_HANDSHAKE_BYTES: usize = 448;

/// Random bytes for keys, from one seed, so that the state machines need no I/O.
pub struct Entropy(ChaCha20Rng);

impl Entropy {
    /// `seed` must be secret and random.
    pub fn new(seed: &[u8]) -> Self {
        Self(ChaCha20Rng::from_seed(Sha256::digest(seed).into()))
    }

    /// The next bytes.
    pub fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        self.0.fill_bytes(&mut bytes);
        bytes
    }
}

/// What both ends know of a link after its handshake. A signature over it is of no use on another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding {
    pub(super) hash: [u8; 32],
    /// The key that the relay has proved.
    pub relay: RelayKey,
}

impl Binding {
    /// For a link within one process, which has no handshake.
    pub const LOCAL: Self = Self { hash: [0; 32], relay: RelayKey([0; 32]) };
}

/// A client's side of a handshake.
pub struct Initiator(Option<Box<HandshakeState>>);

impl Initiator {
    /// Also gives the request to send. `ephemeral` must be random, and used for nothing else.
    pub fn start(ephemeral: [u8; 32], shared_key: Option<&[u8; 32]>) -> (Self, Vec<u8>) {
        let mut state = builder(ephemeral, shared_key).build_initiator().expect("NX needs no key");
        let request = write(&mut state).expect("the first message cannot fail");
        (Self(Some(Box::new(state))), request)
    }

    /// Takes the relay's answer. One that is not sound changes nothing.
    pub fn finish(&mut self, answer: &[u8]) -> Option<Cipher> {
        read(self.0.as_mut()?, answer)?;
        let state = *self.0.take()?;
        let relay = RelayKey(state.get_remote_static()?.try_into().ok()?);
        Cipher::after(state, relay)
    }
}

/// A relay's side of one handshake. It takes a fraction of a millisecond, on any thread.
#[derive(Debug)]
pub struct Responder {
    /// The relay's key.
    pub secret: RelaySecret,
    /// Random, and used for nothing else.
    pub ephemeral: [u8; 32],
    /// Among peers, that of their password.
    pub shared_key: Option<[u8; 32]>,
}

impl Responder {
    /// The answer to send and the link's cipher, unless the request is not sound.
    pub fn answer(self, request: &[u8]) -> Option<(Vec<u8>, Cipher)> {
        let builder = builder(self.ephemeral, self.shared_key.as_ref());
        let mut state = builder.local_private_key(&self.secret.0).ok()?.build_responder().ok()?;
        read(&mut state, request)?;
        Some((write(&mut state)?, Cipher::after(state, self.secret.public())?))
    }
}

/// Encrypts what one end sends, and decrypts what it receives.
#[derive(Debug)]
pub struct Cipher {
    state: StatelessTransportState,
    binding: Binding,
}

impl Cipher {
    fn after(state: HandshakeState, relay: RelayKey) -> Option<Self> {
        let binding = Binding { hash: state.get_handshake_hash().try_into().ok()?, relay };
        Some(Self { state: state.into_stateless_transport_mode().ok()?, binding })
    }

    /// That of its link.
    pub fn binding(&self) -> Binding {
        self.binding
    }

    /// Appends `plain` to `out`, encrypted. No nonce may be used for two different texts.
    pub(super) fn encrypt(&self, nonce: u64, clear: &[u8], plain: &[u8], out: &mut Vec<u8>) {
        let start = out.len();
        out.resize(start + plain.len() + TAG_BYTES, 0);
        self.state
            .write_message_with_additional_data(nonce, clear, plain, &mut out[start..])
            .expect("packets and records are within Noise's limit");
    }

    /// Appends what `sealed` holds to `out`. After `None`, what `out` has gained is worthless.
    pub(super) fn decrypt(
        &self,
        nonce: u64,
        clear: &[u8],
        sealed: &[u8],
        out: &mut Vec<u8>,
    ) -> Option<()> {
        let start = out.len();
        // With space for the tag too, ring decrypts in place and allocates nothing.
        out.resize(start + sealed.len(), 0);
        let plain = &mut out[start..];
        let length =
            self.state.read_message_with_additional_data(nonce, clear, sealed, plain).ok()?;
        out.truncate(start + length);
        Some(())
    }
}

fn builder(ephemeral: [u8; 32], shared_key: Option<&[u8; 32]>) -> Builder<'_> {
    let name = if shared_key.is_some() { PROTOCOL_WITH_PASSWORD } else { PROTOCOL };
    let params = name.parse().expect("snow has this protocol");
    let builder = Builder::with_resolver(params, Box::new(Ephemeral(ephemeral))).prologue(PROLOGUE);
    let builder = shared_key.into_iter().fold(builder, |builder, key| builder?.psk(0, key));
    builder.expect("each is set once")
}

fn write(state: &mut HandshakeState) -> Option<Vec<u8>> {
    let mut message = [0; MAX_HANDSHAKE_BYTES];
    let length = state.write_message(&[], &mut message).ok()?;
    Some(message[..length].to_vec())
}

fn read(state: &mut HandshakeState, message: &[u8]) -> Option<()> {
    let message = Some(message).filter(|message| message.len() <= MAX_HANDSHAKE_BYTES)?;
    state.read_message(message, &mut [0; MAX_HANDSHAKE_BYTES]).ok().map(drop)
}

/// Gives snow its own algorithms, and the caller's random bytes in place of the system's.
struct Ephemeral([u8; 32]);

impl CryptoResolver for Ephemeral {
    fn resolve_rng(&self) -> Option<Box<dyn types::Random>> {
        Some(Box::new(Entropy::new(&self.0)))
    }

    fn resolve_dh(&self, choice: &DHChoice) -> Option<Box<dyn types::Dh>> {
        DefaultResolver.resolve_dh(choice)
    }

    fn resolve_hash(&self, choice: &HashChoice) -> Option<Box<dyn types::Hash>> {
        DefaultResolver.resolve_hash(choice)
    }

    fn resolve_cipher(&self, choice: &CipherChoice) -> Option<Box<dyn types::Cipher>> {
        #[cfg(feature = "ring")]
        return snow::resolvers::RingResolver.resolve_cipher(choice);
        #[cfg(not(feature = "ring"))]
        DefaultResolver.resolve_cipher(choice)
    }
}

impl types::Random for Entropy {
    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), snow::Error> {
        self.0.fill_bytes(bytes);
        Ok(())
    }
}
