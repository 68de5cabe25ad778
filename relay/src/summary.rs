//! What a list of rooms says about each.

use tickwire_protocol::Header;
use tickwire_sim::Player;

pub struct Summary {
    pub header: Header,
    pub standing: bool,
    pub spectators: usize,
    pub players: Vec<Player>,
}
