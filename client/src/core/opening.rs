//! Opening a link: its handshake, the check of the relay's key, and the hello.

use bytes::Bytes;
use tickwire_protocol::wire::limits::MAX_SALTS;
use tickwire_protocol::wire::{Binding, Hello, Initiator, Lane, Records, Salt, Seek, ToRelay};
use tickwire_protocol::{RelayKey, Time};
use tickwire_sim::{Invalid, PlayerId};

use super::receive::broken;
use super::{Core, Phase, Transmit};
use crate::{Channel, Failure};

/// How far the latest link has got.
pub enum Link {
    /// It is not yet known whether the carrier encrypts it.
    Dialled,
    /// It does not, so the client has begun a handshake of its own.
    Handshaking(Initiator),
    /// With no records, the carrier encrypts.
    Open(Binding, Option<Box<Records>>),
}

impl Link {
    /// What to give the carrier for `message`.
    pub fn seal(&mut self, lane: Lane, message: Bytes) -> Bytes {
        let Self::Open(_, Some(records)) = self else { return message };
        records.seal(lane, &message).into()
    }

    /// The message in what the carrier has delivered.
    pub fn open(&mut self, bytes: &Bytes) -> Result<Bytes, Invalid> {
        let Self::Open(_, Some(records)) = self else { return Ok(bytes.clone()) };
        records.open(bytes).map(Bytes::from)
    }
}

impl Core {
    /// The key that the relay proved on the latest link. A peer's changes hands, and is not told.
    pub fn relay_key(&self) -> Option<RelayKey> {
        let Link::Open(binding, _) = &self.link else { return None };
        (*binding != Binding::LOCAL).then_some(binding.relay)
    }

    /// Goes on with a link that has been dialled, once the carrier knows what kind it is.
    pub(super) fn begin_link(&mut self, channel: Channel) {
        if !matches!(self.link, Link::Dialled) || !self.session.has_link() || self.ended.is_some() {
            return;
        }
        let begun = match channel {
            Channel::Opening => Ok(()),
            Channel::Encrypted(binding) => self.trust(binding, None),
            Channel::Plain => self.begin_handshake(),
        };
        begun.unwrap_or_else(|failure| self.fail_link(failure, self.updated));
    }

    fn begin_handshake(&mut self) -> Result<(), Failure> {
        let ephemeral = crate::random().map_err(|why| Failure::Unreachable(Invalid::new(why)))?;
        let (initiator, request) = Initiator::start(ephemeral, None);
        self.link = Link::Handshaking(initiator);
        self.transmits.push_back(Transmit::Message(Lane::Live, Records::opening(&request)));
        Ok(())
    }

    pub(super) fn end_handshake(&mut self, answer: &[u8], now: Time) -> Result<(), Failure> {
        let Link::Handshaking(initiator) = &mut self.link else {
            return Err(broken("it answered a handshake twice"));
        };
        let Some(cipher) = initiator.finish(answer) else {
            self.handle_lost("the handshake was altered on its way", now);
            return Ok(());
        };
        self.trust(cipher.binding(), Some(Records::new(cipher)))
    }

    /// Says hello, if the other end is the relay that was asked for.
    fn trust(&mut self, binding: Binding, records: Option<Records>) -> Result<(), Failure> {
        let tickets_key = self.options.ticket.as_ref().and_then(|it| it.claims().relay_key);
        let keys = [self.options.relay_key, self.carriers_key, tickets_key];
        if keys.into_iter().flatten().any(|key| key != binding.relay) {
            return Err(Failure::WrongRelay);
        }
        self.link = Link::Open(binding, records.map(Box::new));
        self.identity.passwords.clear();
        self.say_hello(binding.relay.into())
    }

    /// Proves the password, if there is one, under `salt` as well as under those before.
    pub(super) fn say_hello(&mut self, salt: Salt) -> Result<(), Failure> {
        let is_expected = !self.session.is_up() && self.identity.passwords.len() < MAX_SALTS;
        let (&Link::Open(binding, _), true) = (&self.link, is_expected) else {
            return Err(broken("it asked for the password once too often"));
        };
        let loaded = self.room.as_ref().filter(|room| !matches!(room.phase, Phase::Loading(_)));
        let saved = self.options.from.as_ref();
        let known = self.header().filter(|header| header.missing_map().is_none());
        let hello = Hello {
            // If the room has gone, it comes back as it was rather than as first wished.
            header: known.unwrap_or(&self.options.header).clone(),
            dial: self.session.dials(),
            resume: loaded.map(|room| room.lineage.at(self.inbox.head())),
            saved: saved.map(|from| (from.tick, from.hash, from.roster.clone())),
            unfit: self.unfit,
            former_secret: self.claims_former_id.then(|| self.former_secret()),
            ticket: self.options.ticket.clone(),
            seek: self.seek().filter(|_| self.room.is_none()),
        };
        let key = self.options.password.as_ref().map(|own| own.key(&hello.header.room, salt));
        self.identity.passwords.extend(key);
        self.transmits
            .push_back(Transmit::Message(Lane::Live, self.identity.sign(hello, &binding)));
        Ok(())
    }

    fn seek(&self) -> Option<Seek> {
        let quick = self.options.quick.then(|| Seek::Seats(self.couch.wanted_seats().max(1)));
        quick.or(self.options.is_referee_on_call.then_some(Seek::Unrefereed))
    }

    fn former_secret(&self) -> [u8; 16] {
        self.options.former_secret.unwrap_or(self.options.secret)
    }

    /// Comes again to claim the id that the player had in version 1, if the room `knows` it.
    ///
    /// That shows the relay a secret. But the id is the secret's hash, which is sent nowhere since
    /// version 1, so no relay can bring this about for a secret that was made later.
    pub(super) fn claim_former_id(&mut self, knows: impl FnOnce(&Self, PlayerId) -> bool) {
        let former = PlayerId::of(&self.former_secret());
        let is_new =
            self.room.as_ref().is_some_and(|room| room.player != former) && !self.couch.has_seat();
        if is_new && self.options.ticket.is_none() && !self.claims_former_id && knows(self, former)
        {
            self.claims_former_id = true;
            // The relay answers by closing the link, and the next hello makes the claim.
            self.transmit(&ToRelay::Goodbye);
        }
    }
}
