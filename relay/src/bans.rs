//! Whom the operator keeps out.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use tickwire_sim::{AccountId, PlayerId};

/// Whom a ban is for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Banned {
    /// Whoever brings a ticket for this account.
    Account(AccountId),
    /// Whoever has this id's key. A player with no account can make another.
    Player(PlayerId),
    /// An IPv4 address, or the /64 of an IPv6 one.
    Address(IpAddr),
}
