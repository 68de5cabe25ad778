//! A client's first encrypted message: what it has come for, and its proofs of who it is.

use bytes::Bytes;
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tickwire_sim::{Invalid, PlayerId, Roster, StateHash, Tick};

use super::encoding::{encode, named, take};
use super::limits::MAX_SALTS;
use super::{Binding, PasswordKey, Position, Salt, Seal};
use crate::{Claims, Header, Line, Ticket};

/// Each signature says what it is for, so that one kind can never stand for the other.
const AS_PLAYER: &[u8] = b"tickwire player";
const AS_PASSWORD: &[u8] = b"tickwire password";

/// What a client has come for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hello {
    /// The room wanted, as it will be created if it does not exist.
    pub header: Header,
    /// Counts the client's dials, so that a hello which was held up cannot oust a later one.
    pub dial: u32,
    /// The last tick that the client holds, if it is reconnecting.
    pub resume: Option<Position>,
    /// A saved game to create the room from. If the relay wants its snapshot, it asks.
    pub saved: Option<(Tick, StateHash, Roster)>,
    /// Whether the client has found that its game cannot play in the room as it is.
    pub unfit: bool,
    /// Claims the id that is this secret's hash, as ids were in version 1.
    pub former_secret: Option<[u8; 16]>,
    /// A studio's word that the client may enter.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ticket: Option<Ticket>,
    /// Has the relay choose a room of the header's game, whatever its name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seek: Option<Seek>,
}

/// The kind of room that a client leaves the relay to choose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Seek {
    /// A public one with this many free seats, or else a new one.
    Seats(u8),
    /// One that lacks its referee. With none, the relay closes the link.
    Unrefereed,
}

/// What has come of checking a ticket whose signature holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Validity {
    /// It admits its holder.
    Valid,
    /// It lets only a seated player back in.
    Expired,
}

impl Hello {
    /// The first hello of a client that brings no saved game.
    pub fn new(header: Header) -> Self {
        let (resume, saved, unfit, former_secret, ticket, seek) = Default::default();
        Self { header, dial: 1, resume, saved, unfit, former_secret, ticket, seek }
    }

    fn validate(&self) -> Result<(), Invalid> {
        let fits = |(tick, _, roster): &(Tick, StateHash, Roster)| {
            // Half of the ticks are left, which no room lives to use up.
            *tick <= Line::MAX_TICK / 2
                && (!roster.players().is_empty() || !(roster.locked || roster.paused))
                && roster.players().iter().all(|player| player.seat.0 < self.header.seats)
        };
        if !self.saved.as_ref().is_none_or(fits) {
            return Err(Invalid::new("the saved game's tick or seats are out of range"));
        }
        self.header.validate()
    }
}

/// A client's private keys.
#[derive(Clone)]
pub struct Identity {
    player: SigningKey,
    /// The room's password under each salt that is known. A new room is sealed with the first.
    pub passwords: Vec<PasswordKey>,
}

impl Identity {
    /// The player whose secret this is, with no password.
    pub fn new(secret: &[u8; 16]) -> Self {
        let seed = Sha256::new_with_prefix("tickwire player key").chain_update(secret).finalize();
        Self { player: SigningKey::from_bytes(&seed.into()), passwords: Vec::new() }
    }

    /// Who the player is.
    pub fn id(&self) -> PlayerId {
        PlayerId::of(self.player.verifying_key().as_bytes())
    }

    /// The message that says `hello` on the link of `binding`.
    pub fn sign(&self, hello: Hello, binding: &Binding) -> Bytes {
        let password = |it: &PasswordKey| (it.salt, Proof::new(&it.key, AS_PASSWORD, binding));
        let passwords = self.passwords.iter().map(password).collect();
        encode(&Signed { player: Proof::new(&self.player, AS_PLAYER, binding), passwords, hello })
    }
}

/// A hello whose proofs have been checked.
#[derive(Clone, Debug)]
pub struct Visitor {
    /// What it has come for.
    pub hello: Hello,
    /// The id of its key.
    pub id: PlayerId,
    /// The seal of each password that it has proved.
    pub seals: Vec<Seal>,
    /// That of its ticket, once the relay has checked one.
    pub validity: Option<Validity>,
}

impl Visitor {
    /// Reads the hello on the link of `binding`, or says why its sender is turned away. It takes a
    /// fraction of a millisecond.
    pub fn verify(mut message: &[u8], binding: &Binding) -> Result<Self, Invalid> {
        let Signed { player, passwords, hello } = take(&mut message)?;
        hello.validate()?;
        if passwords.len() > MAX_SALTS {
            return Err(Invalid::new(format_args!("a hello has at most {MAX_SALTS} passwords")));
        }
        let seal = |(salt, proof): (Salt, Proof)| {
            proof.verify(AS_PASSWORD, binding).map(|key| Seal::new(salt, key))
        };
        // A key is longer than a secret of version 1, so no key's id can be claimed with a secret.
        let id = PlayerId::of(&player.verify(AS_PLAYER, binding)?);
        let seals = passwords.into_iter().map(seal).collect::<Result<_, _>>()?;
        Ok(Self { hello, id, seals, validity: None })
    }

    /// What its ticket says, if that has been checked.
    pub fn claims(&self) -> Option<&Claims> {
        self.validity.and(self.hello.ticket.as_ref()).map(Ticket::claims)
    }

    /// Whether it has the password of `seal`, or there is none.
    pub fn opens(&self, seal: Option<Seal>) -> bool {
        // Only the first under each salt counts, or one hello could make several guesses.
        seal.is_none_or(|seal| {
            self.seals.iter().find(|own| own.salt() == seal.salt()) == Some(&seal)
        })
    }

    /// Whether it has brought a password at all.
    pub fn has_password(&self) -> bool {
        !self.seals.is_empty()
    }
}

#[derive(Serialize, Deserialize)]
struct Signed {
    player: Proof,
    passwords: Vec<(Salt, Proof)>,
    #[serde(with = "named")]
    hello: Hello,
}

/// An Ed25519 public key, and the two halves of its signature over a link's binding.
#[derive(Serialize, Deserialize)]
struct Proof([u8; 32], [u8; 32], [u8; 32]);

impl Proof {
    fn new(key: &SigningKey, purpose: &[u8], binding: &Binding) -> Self {
        let signature = key.sign(&[purpose, &binding.hash].concat());
        Self(key.verifying_key().to_bytes(), *signature.r_bytes(), *signature.s_bytes())
    }

    /// Gives the key.
    fn verify(self, purpose: &[u8], binding: &Binding) -> Result<[u8; 32], Invalid> {
        let (signed, signature) =
            ([purpose, &binding.hash].concat(), Signature::from_components(self.1, self.2));
        VerifyingKey::from_bytes(&self.0)
            .and_then(|key| key.verify_strict(&signed, &signature))
            .map(|()| self.0)
            .map_err(|_| Invalid::new("the hello's proof is not for this link"))
    }
}
