//! The other relays of a cluster, and handing rooms on to them.

use std::collections::BTreeMap;

use tickwire_protocol::Time;
use tickwire_protocol::wire::ToClient;
use tickwire_protocol::wire::limits::MAX_RELAYS;

use super::{Hub, Vacancy};
use crate::limits::{HANDOVERS_AT_ONCE, NEIGHBOUR_SILENCE};

#[derive(Default)]
pub struct Neighbours {
    pub own_page: String,
    /// The pages of those that have not been given up.
    pub pages: Vec<String>,
    /// What each has said last, by its page.
    news: BTreeMap<String, Neighbour>,
}

pub struct Neighbour {
    pub spare_rooms: usize,
    /// `None` from a release that has no quick play.
    pub vacancies: Option<Vec<Vacancy>>,
    heard: Time,
}

impl Neighbours {
    pub fn alive(&mut self, now: Time) -> impl Iterator<Item = (&String, &mut Neighbour)> {
        self.news.iter_mut().filter(move |(_, it)| now - it.heard < NEIGHBOUR_SILENCE)
    }
}

impl Hub {
    /// Names this relay by the URL of its page, as the others of its cluster do.
    pub fn join_cluster(&mut self, page: String) {
        self.neighbours.own_page = page;
    }

    /// Tells every client of the cluster's other relays, by the URLs of their pages.
    pub fn handle_relays(&mut self, pages: Vec<String>, now: Time) {
        self.neighbours.news.retain(|page, _| pages.contains(page));
        self.neighbours.pages = pages;
        for room in Vec::from_iter(self.rooms.ids()) {
            let relays = self.relays_from(self.rooms[room].room.lineage().room_id);
            self.drive(room, now, |room| room.announce(&relays));
        }
    }

    /// The order depends on `number`, so that a dead relay's rooms spread over the others.
    pub(super) fn relays_from(&self, number: u64) -> ToClient {
        let pages = &self.neighbours.pages;
        let first = number.checked_rem(pages.len() as u64).unwrap_or(0) as usize;
        let relays = pages.iter().cycle().skip(first).take(pages.len().min(MAX_RELAYS));
        ToClient::Relays(relays.cloned().collect())
    }

    /// Takes what another relay says of itself, several times a second.
    pub fn handle_neighbour(
        &mut self,
        page: String,
        spare_rooms: usize,
        vacancies: Option<Vec<Vacancy>>,
        now: Time,
    ) {
        // An earlier run of this relay has the same page.
        if page == self.neighbours.own_page {
            return;
        }
        self.neighbours.news.insert(page.clone(), Neighbour { spare_rooms, vacancies, heard: now });
        if self.is_draining {
            self.hand_on(spare_rooms.min(HANDOVERS_AT_ONCE), &ToClient::Moved(page), now);
        }
    }

    /// Starts or stops draining: the relay opens no room, and hands its own on to any other relay.
    pub fn drain(&mut self, is_draining: bool) {
        self.is_draining = is_draining;
    }

    /// Whether it is [draining](Self::drain).
    pub fn is_draining(&self) -> bool {
        self.is_draining
    }

    /// A room that the store lacks some of stays, or its next relay would lose those ticks.
    fn hand_on(&mut self, count: usize, last_words: &ToClient, now: Time) {
        let entries = self.rooms.ids().map(|id| &self.rooms[id]).filter(|it| !it.is_unrecorded);
        let rooms = entries.map(|entry| entry.room.header().room.clone());
        for room in Vec::from_iter(rooms.filter(|it| !self.lookups.contains_key(it)).take(count)) {
            self.dismiss_and_close(room, last_words, now);
        }
    }
}
