//! Choosing a room for a client that names none: a quick player, or a referee who is on call.
//!
//! Any relay fills the free seats of its own rooms. Only one at a time opens new rooms, the
//! *matchmaker*, so that a crowd does not end up in many half-empty ones.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tickwire_protocol::wire::{Hello, Seek, ToClient};
use tickwire_protocol::{Header, Label, MadeBy, Time};

use super::arrivals::Arrival;
use super::{Connection, Hub};
use crate::limits::{MAX_VACANCIES, QUICK_ROOMS_AT_ONCE};
use crate::store::Origin;
use crate::{Cause, Output, Rejection};

/// The free seats in a relay's public rooms of one game.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Vacancy {
    game: Label,
    rules: u32,
    seats: usize,
    /// The most in any one room.
    together: usize,
}

fn plays(header: &Header, wish: &Header) -> bool {
    (&header.game, header.rules) == (&wish.game, wish.rules)
}

fn wanted_seats(hello: &Hello) -> usize {
    match hello.seek {
        Some(Seek::Seats(count)) => count.min(hello.header.seats).into(),
        _ => 0,
    }
}

impl Hub {
    /// Gives a client that seeks a room the name of one. `None` means that it has been sent on.
    pub(super) fn seek(
        &mut self,
        mut arrival: Arrival,
        now: Time,
    ) -> Result<Option<Arrival>, Rejection> {
        let (visitor, to) = (&mut arrival.visitor, arrival.connection);
        let last_words = match visitor.hello.seek {
            None => return Ok(Some(arrival)),
            Some(Seek::Unrefereed) if !self.is_referee(visitor) => {
                return Err(Cause::Invalid.because("that is not its --referee-token"));
            }
            Some(Seek::Unrefereed) => match self.unrefereed_room(&visitor.hello.header, now) {
                Some(header) => {
                    visitor.hello.header = header;
                    return Ok(Some(arrival));
                }
                None => {
                    // It asks these in turn.
                    let first = self.rng.next_u64();
                    self.route(Output::message(to, &self.relays_from(first)), now);
                    ToClient::Closing("no room needs a referee".into())
                }
            },
            Some(Seek::Seats(_)) if visitor.has_password() || visitor.hello.saved.is_some() => {
                return Err(Cause::Invalid.because("quick play takes no password or saved game"));
            }
            Some(Seek::Seats(_)) => match self.quick_room(&arrival, now) {
                Ok(room) => {
                    let wish = &mut arrival.visitor.hello.header;
                    (wish.room, wish.made_by, wish.unlisted) = (room, Some(MadeBy::Quick), false);
                    return Ok(Some(arrival));
                }
                Err(page) => ToClient::Moved(page),
            },
        };
        self.route_all(Output::farewell(to, &last_words), now);
        Ok(None)
    }

    fn unrefereed_room(&mut self, wish: &Header, now: Time) -> Option<Header> {
        let (referee, games) = self.referee.as_mut()?;
        let game = (wish.game.clone(), wish.rules);
        // Its rooms wait for their referee from now on, from their first tick.
        games.extend((!games.contains(&game) && games.len() < MAX_VACANCIES).then_some(game));
        Vec::from_iter(self.rooms.ids()).into_iter().find_map(|id| {
            let room = &mut self.rooms[id].room;
            (plays(room.header(), wish) && room.take_referee_call(*referee, now))
                .then(|| room.header().clone())
        })
    }

    /// The room that a quick player is to enter or open, or else the page of the relay to go to.
    fn quick_room(&mut self, arrival: &Arrival, now: Time) -> Result<Label, String> {
        let (hello, wanted) = (&arrival.visitor.hello, wanted_seats(&arrival.visitor.hello));
        let rooms = self.rooms.ids().map(|id| &self.rooms[id].room).filter(|room| {
            // A client that could not play in the last room gets one like its own wish.
            let fits =
                !hello.unfit || Origin::of(room.header()).is_like(&Origin::of(&hello.header));
            plays(room.header(), &hello.header) && fits && !room.has_kicked(arrival.visitor.id)
        });
        let open = rooms.map(|room| (room.quick_seats(now), room.header().room.clone()));
        let offers = open.chain(self.opening_rooms(&hello.header));
        let fullest = offers.filter(|(free, _)| *free >= wanted && !self.is_draining).min();
        if let Some((_, room)) = fullest {
            return Ok(room);
        }
        if let Some(page) = self.matchmaker(now) {
            return Err(page);
        }
        for (page, neighbour) in self.neighbours.alive(now).filter(|_| !hello.unfit) {
            let fits = |it: &&mut Vacancy| {
                (&it.game, it.rules) == (&hello.header.game, hello.header.rules)
                    && it.seats.min(it.together) >= wanted
            };
            if let Some(vacancy) = neighbour.vacancies.iter_mut().flatten().find(fits) {
                vacancy.seats -= wanted;
                return Err(page.clone());
            }
        }
        Ok(format!("quick-{:010x}", self.rng.next_u64() >> 24).parse().expect("it is a label"))
    }

    /// The quick rooms that wait for the store, each with the seats that nobody waits for yet.
    fn opening_rooms(&self, wish: &Header) -> impl Iterator<Item = (usize, Label)> {
        self.lookups.iter().filter_map(|(room, lookup)| {
            let mut hellos =
                lookup.waiting.iter().filter_map(|id| match self.connections.get(id)? {
                    Connection::Waiting(arrival) => Some(&arrival.visitor.hello),
                    _ => None,
                });
            let first = hellos.next().filter(|it| it.seek.is_some() && plays(&it.header, wish))?;
            let taken: usize = hellos.chain([first]).map(wanted_seats).sum();
            Some((usize::from(first.header.seats).saturating_sub(taken), room.clone()))
        })
    }

    /// Whether the room that a quick player was given has filled up while they were on their way.
    pub(super) fn has_lost_quick_seats(&self, hello: &Hello, now: Time) -> bool {
        let (room, wanted) = (self.rooms.get(&hello.header.room), wanted_seats(hello));
        wanted > 0 && room.is_some_and(|entry| entry.room.quick_seats(now) < wanted)
    }

    /// The matchmaker's page, unless that is this relay. A relay hears of the others' new rooms late
    /// and knows its own at once, so two that are filling up never both take themselves for it.
    fn matchmaker(&mut self, now: Time) -> Option<String> {
        let rank = |spare_rooms: usize, page: &str| {
            (spare_rooms.div_ceil(QUICK_ROOMS_AT_ONCE), Reverse(page.to_owned()))
        };
        let own = rank(self.spare_rooms(), &self.neighbours.own_page);
        let others = self.neighbours.alive(now).filter(|(_, it)| it.vacancies.is_some());
        let best = others.map(|(page, it)| rank(it.spare_rooms, page)).max();
        best.filter(|best| best.0 > 0 && *best > own).map(|(_, Reverse(page))| page)
    }

    /// What to tell the other relays of a cluster.
    pub fn vacancies(&self, now: Time) -> Vec<Vacancy> {
        let mut games = BTreeMap::new();
        for room in self.rooms.ids().map(|id| &self.rooms[id].room).filter(|_| !self.is_draining) {
            let (free, Header { game, rules, .. }) = (room.quick_seats(now), room.header());
            let (seats, together) = games.entry((game, *rules)).or_insert((0, 0));
            (*seats, *together) = (*seats + free, free.max(*together));
        }
        let vacancies = games.into_iter().filter(|(_, (seats, _))| *seats > 0).take(MAX_VACANCIES);
        let vacancy = |((game, rules), (seats, together)): ((&Label, _), _)| Vacancy {
            game: game.clone(),
            rules,
            seats,
            together,
        };
        vacancies.map(vacancy).collect()
    }
}
