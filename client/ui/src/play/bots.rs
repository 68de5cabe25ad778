//! Bots for a player who is alone. They are further local players on that player's connection, so
//! they cost no second simulation, and they go when the player does.

use std::sync::Arc;

use tickwire_client::{Client, LocalSeats};
use tickwire_sim::dynamic::DynSimulation;
use tickwire_sim::{Autopilot, Bot, Game, Invalid, Plain, Player, PlayerId, Rng, Seat, Tick};

/// Enough for a lively match, and little work for a phone.
const MAX_BOTS: usize = 5;
/// The local player that the first bot is. People have the lower numbers.
pub const FIRST_LOCAL: u8 = PlayerId::MAX_LOCAL - MAX_BOTS as u8;

/// Gives a bot's commands for a state of its own game.
pub type Brain = Box<dyn FnMut(&DynSimulation, Seat, &mut Rng) -> Vec<Result<Plain, Invalid>>>;

/// Makes a game's bots, with the types erased. It is an extension of the game's registry entry.
#[derive(Clone)]
pub struct BotMaker(pub Arc<dyn Fn() -> Brain + Send + Sync>);

impl BotMaker {
    /// For the bots that `make` gives.
    pub fn of<G: Game, B: Bot<G>>(make: impl Fn() -> B + Send + Sync + 'static) -> Self {
        Self(Arc::new(move || {
            let mut bot = Autopilot::new(make());
            Box::new(move |state, seat, rng| {
                let state = state.typed::<G>().expect("a bot is registered with its game");
                bot.think(state, seat, rng).iter().map(Plain::encode).collect()
            })
        }))
    }
}

pub struct Bots {
    maker: BotMaker,
    pub are_wanted: bool,
    /// One for each bot that has asked for a seat.
    brains: Vec<Brain>,
    rng: Rng,
    thought_at: Tick,
}

impl Bots {
    pub fn new(maker: BotMaker, seed: u64) -> Self {
        Self { maker, are_wanted: false, brains: Vec::new(), rng: Rng::new(seed), thought_at: 0 }
    }

    /// Whether nobody else plays, and there is a seat for a bot.
    pub fn are_on_offer(&self, client: &Client<impl ?Sized>) -> bool {
        let Some(sight) = client.dyn_sight().filter(|_| !self.are_wanted) else { return false };
        let (roster, own) = (sight.roster(), sight.seats.iter().flatten().count());
        roster.players().len() == own && !roster.locked && room_for_bots(client, own.max(1)) > 0
    }

    /// Seats as many bots as the people leave room for, and lets them think.
    pub fn play(&mut self, client: &mut Client<impl ?Sized>) {
        let Some(players) = client.dyn_sight().map(|it| it.roster().players()) else { return };
        let seats = client.seats();
        let (people, bots) = seats.split_at(FIRST_LOCAL.into());
        let (is_seated, seated_bots) =
            (people.iter().any(Option::is_some), bots.iter().flatten().count());
        // After a reload the connection gets its bots' seats back with the player's.
        self.are_wanted |= is_seated && seated_bots > 0;
        self.are_wanted &= is_seated || client.is_sitting_down();
        let count =
            if self.are_wanted && is_seated { bot_count(client, players, people) } else { 0 };

        for (index, local) in (FIRST_LOCAL..PlayerId::MAX_LOCAL).enumerate() {
            if index < count && index >= self.brains.len() {
                self.brains.push(self.maker.0());
                client
                    .local(local)
                    .sit(format!("bot-{}", index + 1).parse().expect("that is a name"));
            } else if index >= count && (index < self.brains.len() || bots[index].is_some()) {
                client.local(local).stand();
            }
        }
        self.brains.truncate(count);
        self.think(client, bots);
    }

    /// Called on a change of room, so that the bots ask for seats again.
    pub fn forget_seats(&mut self) {
        self.brains.clear();
    }

    fn think(&mut self, client: &mut Client<impl ?Sized>, seats: &[Option<Seat>]) {
        let Some(now) = client.dyn_sight().map(|sight| sight.confirmed) else { return };
        if now.tick == std::mem::replace(&mut self.thought_at, now.tick) {
            return;
        }
        let mut commands = Vec::new();
        for ((brain, seat), local) in self.brains.iter_mut().zip(seats).zip(FIRST_LOCAL..) {
            let own = seat.map(|seat| brain(now.after, seat, &mut self.rng));
            commands.extend(own.into_iter().flatten().flatten().map(|command| (local, command)));
        }
        // A bot that is refused tries something else on the next tick, and the player need not know.
        commands.into_iter().for_each(|(local, it)| _ = client.local(local).send_plain(it));
    }
}

/// How many bots this connection should have. Its people sit in `own_seats`.
fn bot_count(
    client: &Client<impl ?Sized>,
    players: &[Player],
    own_seats: &[Option<Seat>],
) -> usize {
    let (mut people, mut hosts) = (0, Vec::new());
    for (index, player) in players.iter().enumerate() {
        // A bot's host is the person who brought it, and who therefore sat down before it.
        let is_host = |it: &Player| it.id.local_number(player.id) >= Some(FIRST_LOCAL);
        match players[..index].iter().position(is_host) {
            Some(host) => hosts.push(host),
            None => people += 1,
        }
        // This many people leave no room for a bot, so a large room is never searched to its end.
        if people > MAX_BOTS {
            return 0;
        }
    }
    // Of two people who have both asked for bots, the one who has sat longer keeps them.
    match hosts.into_iter().min() {
        Some(first) if !own_seats.contains(&Some(players[first].seat)) => 0,
        _ => room_for_bots(client, people),
    }
}

/// Each further person takes a bot's place, and one seat is always left for the next.
fn room_for_bots(client: &Client<impl ?Sized>, people: usize) -> usize {
    let seats = client.header().map_or(0, |header| usize::from(header.seats));
    seats.saturating_sub(1).min(MAX_BOTS + 1).saturating_sub(people).min(MAX_BOTS)
}

/// The seats of the people at this screen.
pub fn without_bots(mut seats: LocalSeats) -> LocalSeats {
    seats[FIRST_LOCAL.into()..].fill(None);
    seats
}
