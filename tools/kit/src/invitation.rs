//! The addresses that a host gives out.

use std::net::{IpAddr, SocketAddr};

use tickwire_client::Address;
use tickwire_lan::Config;

use crate::target::{Target, reachable};

/// A machine with containers has many, and nobody would try them all.
const MAX_ADDRESSES: usize = 3;

/// Tells friends how to reach a relay on `listen`. It asks the system, and sends nothing.
pub fn invitation(game: &str, listen: SocketAddr) -> String {
    words(game, listen, own_addresses())
}

/// Tells a peer that names another what to be named by.
pub fn invite_peers(target: &Target) -> Option<String> {
    let Target::Peers(Config::Peer { bind, .. }) = *target else { return None };
    let own = ranked(bind, own_addresses()).into_iter().map(|ip| SocketAddr::new(ip, bind.port()));
    let mut own = Vec::from_iter(own.take(MAX_ADDRESSES).map(|own| own.to_string()));
    if own.is_empty() {
        own.push(reachable(bind).to_string());
    }
    let (own, port) = (own.join(" or "), bind.port());
    Some(format!("Others name you as {own}, or from outside as your router's address with :{port}"))
}

/// Where other machines most likely reach a relay on `listen`.
pub fn likeliest_address(listen: SocketAddr) -> Option<SocketAddr> {
    ranked(listen, own_addresses()).first().map(|ip| SocketAddr::new(*ip, listen.port()))
}

fn own_addresses() -> Vec<IpAddr> {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    let up = interfaces.iter().filter(|interface| interface.is_oper_up());
    up.map(if_addrs::Interface::ip).collect()
}

fn ranked(listen: SocketAddr, mut own: Vec<IpAddr>) -> Vec<IpAddr> {
    own.retain(|ip| !ip.is_loopback() && (ip.is_ipv4() || listen.is_ipv6()));
    // Home networks are nearly all in 192.168, and containers' in 172.
    own.sort_by_key(|ip| match ip {
        IpAddr::V4(ip) => [192, 10].iter().position(|&first| ip.octets()[0] == first).unwrap_or(2),
        IpAddr::V6(_) => 3,
    });
    if listen.ip().is_unspecified() { own } else { vec![listen.ip()] }
}

fn words(game: &str, listen: SocketAddr, own: Vec<IpAddr>) -> String {
    let own = ranked(listen, own);
    let to_type = |&ip| match listen.port() {
        Address::DEFAULT_PORT => format!("{ip}"),
        port => SocketAddr::new(ip, port).to_string(),
    };
    match Vec::from_iter(own.iter().take(MAX_ADDRESSES).map(to_type)).join(" or ") {
        none if none.is_empty() => {
            format!("Hosting on port {}, but no network was found", listen.port())
        }
        addresses => format!("Friends choose {game} and join {addresses}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_likeliest_addresses_come_first_and_the_default_port_goes_unsaid() {
        let own =
            ["127.0.0.1", "172.17.0.1", "fd00::1", "192.168.1.5"].map(|ip| ip.parse().unwrap());
        let on = |listen: &str, own: &[IpAddr]| words("tag", listen.parse().unwrap(), own.to_vec());
        assert!(on("0.0.0.0:12346", &own).ends_with("tag and join 192.168.1.5 or 172.17.0.1"));
        assert!(on("[::]:7", &own).ends_with("172.17.0.1:7 or [fd00::1]:7"));
        assert!(on("127.0.0.1:7", &own).ends_with("join 127.0.0.1:7"));
        assert!(on("0.0.0.0:7", &own[..1]).contains("no network"));
    }
}
