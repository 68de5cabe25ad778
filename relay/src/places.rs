//! Counting connections, in all and by where they come from.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::{Arc, Mutex, MutexGuard};

use crate::Limits;

/// What the limits treat as one address: an IPv4 address, or the /64 of one IPv6 customer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source(IpAddr);

impl Source {
    /// The relay's own machine, with its referee, its proxy and its operator's bots.
    pub const LOCAL: Self = Self(IpAddr::V4(Ipv4Addr::LOCALHOST));

    pub fn of(ip: IpAddr) -> Self {
        match ip.to_canonical() {
            IpAddr::V6(Ipv6Addr::LOCALHOST) => Self::LOCAL,
            IpAddr::V6(ip) => Self(Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into()),
            ip => Self(ip),
        }
    }

    pub fn ip(self) -> IpAddr {
        self.0
    }
}

/// The count of connections. Clones share it, across threads.
#[derive(Clone)]
pub struct Places(Arc<Mutex<Counts>>);

struct Counts {
    most: usize,
    most_per_source: usize,
    /// Proxies besides one on this machine. Each carries many clients, so no limit binds it.
    proxies: Vec<Source>,
    taken: usize,
    by_source: BTreeMap<Source, usize>,
    refused: u64,
}

impl Counts {
    fn is_proxy(&self, source: Source) -> bool {
        source == Source::LOCAL || self.proxies.contains(&source)
    }
}

/// One connection's slot in the count, which is freed when this is dropped.
pub struct Place(Places, Source);

impl Places {
    pub fn new(most: usize, most_per_source: usize) -> Self {
        let by_source = BTreeMap::new();
        Self(Arc::new(Mutex::new(Counts {
            most,
            most_per_source,
            proxies: Vec::new(),
            taken: 0,
            by_source,
            refused: 0,
        })))
    }

    pub fn within(limits: &Limits) -> Self {
        Self::new(limits.connections, limits.connections_per_address)
    }

    #[cfg(feature = "server")]
    pub fn trust_proxies(&self, proxies: &[IpAddr]) {
        self.counts().proxies = proxies.iter().copied().map(Source::of).collect();
    }

    pub fn take(&self, source: Source) -> Option<Place> {
        let mut counts = self.counts();
        let own = counts.by_source.get(&source).copied().unwrap_or(0);
        if counts.taken >= counts.most
            || (own >= counts.most_per_source && !counts.is_proxy(source))
        {
            counts.refused += 1;
            return None;
        }
        counts.taken += 1;
        counts.by_source.insert(source, own + 1);
        Some(Place(self.clone(), source))
    }

    /// How many are taken now, and how many were ever refused.
    #[cfg(feature = "server")]
    pub fn usage(&self) -> (usize, u64) {
        let counts = self.counts();
        (counts.taken, counts.refused)
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.0.lock().expect("nothing panics while holding the counts")
    }
}

impl Place {
    #[cfg(feature = "server")]
    pub fn source(&self) -> Source {
        self.1
    }

    /// Whether the connection is from a trusted proxy, whose `X-Forwarded-For` is believed.
    #[cfg(feature = "server")]
    pub fn is_proxy(&self) -> bool {
        self.0.counts().is_proxy(self.1)
    }

    /// A place in the same count, for the client that a proxy's connection turns out to carry.
    #[cfg(feature = "server")]
    pub fn exchange(self, source: Source) -> Option<Self> {
        let places = self.0.clone();
        drop(self);
        places.take(source)
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut counts = self.0.counts();
        counts.taken -= 1;
        if let Some(own) = counts.by_source.remove(&self.1).filter(|own| *own > 1) {
            counts.by_source.insert(self.1, own - 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_customer_s_addresses_share_a_count_that_does_not_bind_this_machine() {
        let places = Places::new(5, 2);
        let take = |ip: &str| places.take(Source::of(ip.parse().unwrap()));
        let customer = ["2001:db8::1", "2001:db8::2:3", "2001:db8::4"].map(take);
        assert_eq!(customer.each_ref().map(Option::is_some), [true, true, false]);
        let own = ["::1", "127.0.0.1", "::ffff:127.0.0.1", "127.0.0.1"].map(take);
        assert_eq!(own.each_ref().map(Option::is_some), [true, true, true, false]);
        drop((customer, own));
        assert!(places.counts().by_source.is_empty() && take("2001:db8::4").is_some());
    }
}
