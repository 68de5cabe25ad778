//! Which relay of a cluster to dial. With one relay alone, that is always the one given.

use tickwire_protocol::wire::limits::MAX_RELAYS;

/// Each is the URL of a relay's page, and `None` is the address that the client was given.
#[derive(Default)]
pub struct Relays {
    dialled: Option<String>,
    /// Where the last relay said that the room is.
    referral: Option<String>,
    /// The last to welcome the client, once one has.
    owner: Option<Option<String>>,
    others: Vec<String>,
    /// Dials since then that followed no referral.
    guesses: usize,
}

impl Relays {
    pub fn dialled(&self) -> Option<&str> {
        self.dialled.as_deref()
    }

    pub fn welcomed(&mut self) {
        (self.owner, self.guesses) = (Some(self.dialled.clone()), 0);
    }

    pub fn refer(&mut self, url: String) {
        self.referral = Some(url);
    }

    pub fn learn(&mut self, mut others: Vec<String>) {
        others.truncate(MAX_RELAYS);
        self.others = others;
    }

    /// Another relay is asked first: it knows at once whether the owner lives, whereas a dead
    /// machine is silent. The owner gets every second dial, in case the others are cut off.
    pub fn choose(&mut self) {
        self.dialled = self.referral.take().or_else(|| {
            self.guesses += 1;
            if self.guesses.is_multiple_of(2) {
                return self.owner.clone().flatten();
            }
            self.others.get(self.guesses / 2 % (self.others.len() + 1)).cloned()
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dials(relays: &mut Relays, count: usize) -> String {
        let dial = |_| {
            relays.choose();
            relays.dialled().unwrap_or("-").to_owned()
        };
        (0..count).map(dial).collect()
    }

    #[test]
    fn a_referral_is_followed_once_and_then_every_relay_gets_its_turn() {
        let mut relays = Relays::default();
        assert_eq!(dials(&mut relays, 3), "---");
        relays.refer("x".into());
        assert_eq!(dials(&mut relays, 2), "x-");
        relays.refer("a".into());
        assert_eq!(dials(&mut relays, 1), "a");
        relays.welcomed();
        relays.learn(vec!["b".into(), "c".into()]);
        assert_eq!(dials(&mut relays, 8), "baca-aba");
    }
}
