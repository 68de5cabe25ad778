//! Players who come and go as a relay lets them.

use tickwire_sim::dynamic::Description;
use tickwire_sim::{Event, LeaveReason, Name, Plain, Player, PlayerId, Rng, Roster, Seat};

const NAMES: [&str; 8] = [
    "ada",
    "bo",
    "ada",
    "x",
    "WWWWWWWWWWWWWWWW",
    "蛇蛇蛇蛇蛇蛇蛇蛇蛇蛇蛇蛇蛇蛇蛇蛇",
    " é\"\\ ",
    "🐍",
];

pub struct Crowd {
    rng: Rng,
    roster: Roster,
    has_owner: bool,
    /// How many players it fills up to.
    size: u8,
    /// Somebody leaves, or loses their link, about once in this many ticks.
    calm_ticks: u32,
    newcomers: u64,
    /// Those who lost their seats with their links, and so can return even to locked ones.
    lapsed: Vec<Player>,
    events: Vec<Event<Plain>>,
}

impl Crowd {
    /// Successive seeds give a few players, a restless room, a steady pair and a full house.
    pub fn new(game: &Description, seed: u64, rng: Rng) -> Self {
        let (size, calm_ticks) =
            [(game.seats, 40), (4, 150), (6, 12), (2, 2000)][seed as usize % 4];
        Self {
            rng,
            roster: Roster::default(),
            has_owner: game.has_owner,
            size: size.min(game.seats),
            calm_ticks,
            newcomers: 0,
            lapsed: Vec::new(),
            events: Vec::new(),
        }
    }

    /// The events of the next tick. `commands` gives what a player sends.
    pub fn next_tick(&mut self, mut commands: impl FnMut(Seat) -> Vec<Plain>) -> Vec<Event<Plain>> {
        let mut players = self.roster.players().to_vec();
        players.sort_by_key(|player| player.seat);
        let exodus = self.rng.chance(1, self.calm_ticks * 30);
        let odds = self.calm_ticks * players.len() as u32;
        for player in players {
            let seat = player.seat;
            let away = player.away && !self.rng.chance(1, 10);
            if player.away && !away {
                self.add(Event::Back { seat });
            }
            if !away && !self.roster.paused {
                commands(seat)
                    .into_iter()
                    .for_each(|command| self.add(Event::Do { seat, command }));
            }
            if away && self.rng.chance(1, 15) {
                self.add(Event::Leave { seat, reason: LeaveReason::Timeout });
                self.lapsed.push(player);
            } else if !away && (exodus || self.rng.chance(1, odds)) {
                let kicked =
                    self.owner().is_some_and(|owner| owner != seat) && self.rng.chance(1, 3);
                let reason = if kicked { LeaveReason::Kicked } else { LeaveReason::Quit };
                self.add(Event::Leave { seat, reason });
            } else if !away && self.rng.chance(1, odds) {
                self.add(Event::Away { seat });
            }
        }
        if self.rng.chance(1, 5) {
            (0..=self.rng.below(u32::from(self.size / 4) + 2)).for_each(|_| self.admit());
        }
        self.give_orders();
        std::mem::take(&mut self.events)
    }

    fn admit(&mut self) {
        let free = (0..self.size).map(Seat).find(|&seat| self.roster.get(seat).is_none());
        let Some(seat) = free else { return };
        if let Some(Player { name, id, .. }) = self.lapsed.pop_if(|_| self.rng.chance(1, 2)) {
            self.add(Event::Join { seat, name, id });
        } else if !self.roster.locked {
            let name: Name = NAMES[self.newcomers as usize % NAMES.len()].parse().expect("a name");
            self.newcomers += 1;
            self.add(Event::Join { seat, name, id: PlayerId::of(&self.newcomers.to_le_bytes()) });
            // The type of the value that a game expects is not known, so these are likely ones.
            let data = match self.newcomers % 8 {
                4 | 6 => Plain::encode(&(self.newcomers / 2 % 4)),
                5 => Plain::encode(&u8::MAX),
                7 => Plain::encode(&NAMES[5]),
                _ => return,
            };
            self.add(Event::Data { seat, data: data.expect("it is plain") });
        }
    }

    fn give_orders(&mut self) {
        let Some(seat) = self.owner() else { return };
        let Roster { locked, paused, .. } = self.roster;
        if self.rng.chance(1, if locked { 30 } else { 120 }) {
            self.add(Event::Lock { seat, locked: !locked });
        }
        // A paused room closes no empty ticks.
        if if paused { self.events.is_empty() } else { self.rng.chance(1, 60) } {
            self.add(Event::Pause { seat, paused: !paused });
        }
    }

    fn owner(&self) -> Option<Seat> {
        self.roster.players().first().filter(|_| self.has_owner).map(|player| player.seat)
    }

    fn add(&mut self, event: Event<Plain>) {
        self.roster.apply(&event);
        self.events.push(event);
    }
}
