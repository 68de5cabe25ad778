//! All the rooms of a relay, and which connection is in which.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::SocketAddr;

use tickwire_protocol::wire::{Hello, ToClient};
use tickwire_protocol::{Checkpoint, Header, Label, Line, Time};
use tickwire_sim::{Invalid, PlayerId, Rng};

use crate::founders::Founders;
use crate::limits::{MAX_ROOMS, NAME_KEPT_TIME};
use crate::room::Room;
use crate::udp::{Event, Listener};
use crate::{ConnectionId, Output};

/// A relay without its sockets and clock: `handle_*` takes input and the time, and `poll_*`
/// gives output. The same code runs on tokio and under a virtual clock.
pub struct Hub {
    rooms: BTreeMap<Label, Entry>,
    standing: Option<Label>,
    connections: BTreeMap<ConnectionId, (Label, PlayerId)>,
    wake_ups: BTreeSet<(Time, Label)>,
    outputs: VecDeque<Output>,
    founders: Founders,
    /// Who the referee is, and the names and rules of the games that it knows.
    referee: Option<(PlayerId, Vec<(Label, u32)>)>,
    udp: Listener,
    room_ids: Rng,
}

struct Entry {
    room: Room,
    wake_up: Option<Time>,
    last_used: Time,
    name_kept_until: Time,
}

impl Hub {
    /// A relay with no rooms. `seed` and `secret` must be random.
    pub fn new(seed: u64, secret: [u8; 16]) -> Self {
        let (rooms, connections, wake_ups, outputs, founders) = Default::default();
        let (udp, room_ids) = (Listener::new(secret), Rng::new(seed));
        Self {
            rooms,
            standing: None,
            connections,
            wake_ups,
            outputs,
            founders,
            referee: None,
            udp,
            room_ids,
        }
    }

    /// In rooms of these games that open from now on, the holder of `secret` outvotes everybody.
    pub fn trust(&mut self, secret: [u8; 16], games: Vec<(Label, u32)>) {
        self.referee = Some((PlayerId::of(&secret), games));
    }

    /// Opens the room that is always there, at tick 0 or at a saved state.
    pub fn open_standing_room(&mut self, header: Header, from: Option<Checkpoint>, now: Time) {
        self.standing = Some(header.room.clone());
        self.open(header, from, now);
    }

    /// Takes a message. A connection's first is its hello. After [`Output::Close`] it has none.
    pub fn handle_message(&mut self, connection: ConnectionId, bytes: &[u8], now: Time) {
        if let Some((label, id)) = self.connections.get(&connection).cloned() {
            self.drive(&label, now, |room| {
                // A command that arrives after its tick was due must not slip into that tick.
                room.handle_timeout(now);
                room.handle_message(id, bytes, now);
            });
        } else if let Err(reason) = self.greet(connection, bytes, now) {
            tracing::info!("a client was turned away: {reason}");
            self.route_all(Output::refusal(connection, reason), now);
        }
    }

    /// Takes a datagram. The hub runs UDP's connections itself, so they never show in its output.
    pub fn handle_datagram(&mut self, from: SocketAddr, datagram: &[u8], now: Time) {
        self.udp.handle_datagram(from, datagram, now);
        self.take_udp_events(now);
    }

    fn take_udp_events(&mut self, now: Time) {
        while let Some(event) = self.udp.poll_event() {
            match event {
                Event::Message(id, message) if self.udp.is_open(id) => {
                    self.handle_message(id, &message, now)
                }
                Event::Message(..) => {}
                Event::Lost(id) => self.handle_disconnect(id, now),
            }
        }
    }

    /// A connection's link is lost.
    pub fn handle_disconnect(&mut self, connection: ConnectionId, now: Time) {
        self.founders.remove(connection);
        if let Some((label, id)) = self.connections.remove(&connection) {
            self.drive(&label, now, |room| room.handle_disconnect(id, now));
        }
    }

    /// Closes the ticks that are due.
    pub fn handle_timeout(&mut self, now: Time) {
        while let Some((_, label)) = self.wake_ups.first().filter(|(due, _)| *due <= now).cloned() {
            self.drive(&label, now, |room| room.handle_timeout(now));
        }
        for connection in self.founders.take_overdue(now) {
            self.route_all(
                Output::refusal(connection, "the saved game took too long to upload"),
                now,
            );
        }
        self.take_udp_events(now);
    }

    /// Tells every client that the relay is stopping.
    pub fn handle_shutdown(&mut self, now: Time) {
        for label in Vec::from_iter(self.rooms.keys().cloned()) {
            self.drive(&label, now, |room| room.handle_shutdown(now));
        }
    }

    /// When [`handle_timeout`](Self::handle_timeout) and the polls after it are next due.
    pub fn poll_timeout(&self) -> Option<Time> {
        let tick = self.wake_ups.first().map(|(due, _)| *due);
        [tick, self.udp.poll_timeout(), self.founders.next_deadline()].into_iter().flatten().min()
    }

    /// The next thing for the driver to do.
    pub fn poll_output(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    /// The datagrams that are due at `now`. They are taken for one instant, since under a moving
    /// clock a crowd's repeats can come due faster than they are sent, and no tick would close.
    pub fn poll_datagrams(&mut self, now: Time) -> impl Iterator<Item = (SocketAddr, Vec<u8>)> {
        std::iter::from_fn(move || self.udp.poll_datagram(now))
    }

    /// The most that any one UDP connection has waiting.
    pub fn most_unacknowledged_bytes(&self) -> usize {
        self.udp.most_unacknowledged_bytes()
    }

    /// A room's stream from its latest snapshot up to now, which plays on its own.
    pub fn lines_so_far(&self, room: &Label) -> Option<Vec<Line>> {
        Some(self.rooms.get(room)?.room.lines_so_far())
    }

    /// The room with the most players, or else the standing one.
    pub fn busiest_room(&self) -> Option<&Label> {
        let rank = |(label, entry): &(&Label, &Entry)| {
            (entry.room.roster().players().len(), self.standing.as_ref() == Some(label))
        };
        self.rooms.iter().max_by_key(rank).map(|(label, _)| label)
    }

    /// The `most` busiest rooms, busiest first, and the standing one in any case.
    #[cfg(feature = "server")]
    pub(crate) fn summaries(&self, most: usize) -> Vec<crate::summary::Summary> {
        let is_standing = |room: &Room| self.standing.as_ref() == Some(&room.header().room);
        let mut rooms = Vec::from_iter(self.rooms.values().map(|entry| &entry.room));
        rooms.sort_by_key(|room| {
            std::cmp::Reverse((room.roster().players().len(), is_standing(room)))
        });
        let listed =
            rooms.iter().enumerate().filter(|(rank, room)| *rank < most || is_standing(room));
        Vec::from_iter(listed.map(|(_, room)| crate::summary::Summary {
            header: room.header().clone(),
            standing: is_standing(room),
            spectators: room.spectators(),
            players: room.roster().players().to_vec(),
        }))
    }

    fn greet(&mut self, connection: ConnectionId, bytes: &[u8], now: Time) -> Result<(), Invalid> {
        let (hello, from) = if self.founders.contains(connection) {
            let Some((hello, from)) = self.founders.handle_message(connection, bytes)? else {
                return Ok(());
            };
            (hello, Some(from))
        } else {
            (Hello::decode(bytes)?, None)
        };
        let label = hello.header.room.clone();
        if self.gives_way(&hello, now) {
            self.close(label.clone());
        }
        if !self.rooms.contains_key(&label) {
            if let Some((tick, hash, _)) = hello.saved {
                if self.founders.admit(connection, hello, now) {
                    self.route(Output::message(connection, &ToClient::Upload(tick, hash)), now);
                } else {
                    self.route_all(
                        Output::closing(connection, "the relay is busy with other saved games"),
                        now,
                    );
                }
                return Ok(());
            }
            self.make_space()?;
            self.open(hello.header.clone(), from, now);
        }
        let id = self.drive(&label, now, |room| room.handle_hello(connection, &hello, now))?;
        self.connections.extend(id.map(|id| (connection, (label, id))));
        Ok(())
    }

    fn make_space(&mut self) -> Result<(), Invalid> {
        if self.rooms.len() < MAX_ROOMS {
            return Ok(());
        }
        let idle = self.rooms.iter().filter(|(label, entry)| self.is_idle(label, entry));
        let oldest = idle.min_by_key(|(_, entry)| entry.last_used).map(|(label, _)| label.clone());
        let label = oldest.ok_or_else(|| {
            Invalid::new(format_args!("the relay already has its limit of {MAX_ROOMS} rooms"))
        })?;
        self.close(label);
        Ok(())
    }

    /// Whether a room of that name is abandoned, and of no use to this client.
    fn gives_way(&self, hello: &Hello, now: Time) -> bool {
        let wish = &hello.header;
        self.rooms.get(&wish.room).is_some_and(|entry| {
            let open = entry.room.header();
            (hello.unfit || (&open.game, open.rules) != (&wish.game, wish.rules))
                && self.is_idle(&wish.room, entry)
                && now >= entry.name_kept_until
        })
    }

    fn is_idle(&self, label: &Label, entry: &Entry) -> bool {
        entry.wake_up.is_none() && self.standing.as_ref() != Some(label)
    }

    fn close(&mut self, label: Label) {
        self.rooms.remove(&label);
        self.outputs.push_back(Output::RoomClosed(label));
    }

    fn open(&mut self, header: Header, from: Option<Checkpoint>, now: Time) {
        tracing::info!("room {} is open, for {}", header.room, header.game);
        let game = (header.game.clone(), header.rules);
        let referee =
            self.referee.as_ref().filter(|(_, games)| games.contains(&game)).map(|(id, _)| *id);
        let room = Room::new(header, self.room_ids.next_u64(), from, referee);
        let label = room.header().room.clone();
        let opening = room.lines_so_far().into_iter();
        self.outputs.extend(opening.map(|line| Output::Line(label.clone(), line)));
        self.rooms.insert(
            label.clone(),
            Entry { room, wake_up: None, last_used: now, name_kept_until: now },
        );
        self.drive(&label, now, |_| ());
    }

    /// Runs `input` on a room, then collects its output and its next wake-up.
    fn drive<T>(&mut self, label: &Label, now: Time, input: impl FnOnce(&mut Room) -> T) -> T {
        let entry = self.rooms.get_mut(label).expect("only idle rooms are removed");
        let result = input(&mut entry.room);
        entry.last_used = now;
        if !entry.room.roster().players().is_empty() {
            entry.name_kept_until = now + NAME_KEPT_TIME;
        }
        let outputs = entry.room.take_outputs();
        let wake_up = entry.room.poll_timeout();
        if wake_up != entry.wake_up {
            if let Some(old) = std::mem::replace(&mut entry.wake_up, wake_up) {
                self.wake_ups.remove(&(old, label.clone()));
            }
            self.wake_ups.extend(wake_up.map(|due| (due, label.clone())));
        }
        self.route_all(outputs, now);
        result
    }

    fn route_all(&mut self, outputs: impl IntoIterator<Item = Output>, now: Time) {
        outputs.into_iter().for_each(|output| self.route(output, now));
    }

    fn route(&mut self, output: Output, now: Time) {
        if let Output::Close(connection) = &output {
            self.connections.remove(connection);
        }
        match output {
            Output::Send(to, lane, message) if to.is_udp() => self.udp.send(to, lane, message),
            Output::Close(id) if id.is_udp() => self.udp.close(id, now),
            output => self.outputs.push_back(output),
        }
    }
}
