//! The player's seat, and their commands until a while after those are seen to have run.

use std::collections::VecDeque;

use tickwire_protocol::wire::limits::{MAX_COMMAND_BYTES, MAX_QUEUED_BYTES, MAX_QUEUED_COMMANDS};
use tickwire_protocol::wire::{Codebook, Seating, ToRelay};
use tickwire_sim::{Name, Plain, Roster, Seat, Tick};

use crate::{Notice, Refusal, Stats};

/// What the player wants. It outlasts links, so a seat that is lost is asked for again.
#[derive(Default)]
pub enum Wish {
    /// Watch, or go on in the seat that the secret still holds.
    #[default]
    AsIs,
    Sit(Name),
    Stand,
}

pub struct Pending {
    number: u64,
    /// The tick asked for.
    pub tick: Tick,
    pub command: Plain,
}

#[derive(Default)]
pub struct Outbox {
    pub wish: Wish,
    held: Option<Held>,
    pending: VecDeque<Pending>,
    /// The latest that have run, since a room that is resumed may lack them.
    ran: VecDeque<Pending>,
    /// Set from a welcome to another branch until its `Seating`: the last tick that both have.
    shared_until: Option<Tick>,
    next_number: u64,
    link: LinkState,
}

#[derive(Clone, Copy)]
struct Held {
    seat: Seat,
    joined: Tick,
    /// The tick that the room gives for the join. A resumed room gives the one that it began at.
    since: Tick,
}

#[derive(Default)]
struct LinkState {
    codebook: Codebook,
    /// The first command not yet sent on this link. `None` until the relay has said what it holds.
    unsent: Option<u64>,
    /// Whether a request for or against a seat awaits its answer.
    asked: bool,
}

impl Outbox {
    /// The seat, and the tick of the join.
    pub fn held(&self) -> Option<(Seat, Tick)> {
        self.held.map(|held| (held.seat, held.joined))
    }

    pub fn pending(&self) -> &VecDeque<Pending> {
        &self.pending
    }

    pub fn new_link(&mut self) {
        self.link = LinkState::default();
    }

    /// The room has gone on from `shared_until` on another branch.
    pub fn change_branch(&mut self, shared_until: Tick) {
        self.shared_until = Some(shared_until.min(self.shared_until.unwrap_or(Tick::MAX)));
    }

    /// The limits are the relay's own, so that it never has to drop what was accepted here.
    pub fn push(&mut self, command: Plain, tick: Tick) -> Result<(), Refusal> {
        let bytes = command.as_bytes().len();
        if self.held.is_none() || matches!(self.wish, Wish::Stand) {
            return Err(Refusal::NotSeated);
        }
        if bytes > MAX_COMMAND_BYTES {
            return Err(Refusal::TooLarge(bytes));
        }
        let mut queued_bytes = bytes + size(&self.pending);
        if self.pending.len() >= MAX_QUEUED_COMMANDS || queued_bytes > MAX_QUEUED_BYTES {
            return Err(Refusal::TooMany);
        }
        // Those that have run are kept as far as the relay could take them all again.
        queued_bytes += size(&self.ran);
        while self.pending.len() + self.ran.len() >= MAX_QUEUED_COMMANDS
            || queued_bytes > MAX_QUEUED_BYTES
        {
            queued_bytes -= self.ran.pop_front().map_or(0, |old| old.command.as_bytes().len());
        }
        self.pending.push_back(Pending { number: self.next_number, tick, command });
        self.next_number = self.next_number.saturating_add(1);
        Ok(())
    }

    pub fn handle_seating(&mut self, seating: Seating, stats: &mut Stats) -> Vec<Notice> {
        let mut notices = Vec::new();
        let (held, accepted) = match seating {
            Seating::Seated { seat, since, accepted } => {
                (Some(Held { seat, joined: since, since }), accepted)
            }
            Seating::Watching { ran } => {
                self.confirm_below(ran, None, stats);
                (None, 0)
            }
            Seating::Full | Seating::Locked | Seating::Kicked => {
                self.wish = Wish::AsIs;
                notices.push(match seating {
                    Seating::Locked => Notice::Locked,
                    Seating::Kicked => Notice::Kicked,
                    _ => Notice::RoomFull,
                });
                (None, 0)
            }
        };
        if !held.is_some_and(|held| self.carry_on(held, accepted, stats)) {
            if !self.pending.is_empty() {
                notices.push(Notice::CommandsRefused(self.pending.len()));
            }
            notices.extend(held.map(|held| Notice::Seated(held.seat)));
            (self.held, self.next_number) = (held, accepted);
            self.pending.clear();
            self.ran.clear();
        }
        self.shared_until = None;
        (self.link.unsent, self.link.asked) = (Some(accepted), false);
        notices
    }

    /// Whether `told` is the seat that was held already. If so, the commands that the room lacks
    /// are pending again.
    fn carry_on(&mut self, told: Held, accepted: u64, stats: &mut Stats) -> bool {
        let kept = self.ran.front().or(self.pending.front());
        let can_resend = kept.map_or(self.next_number, |first| first.number)..=self.next_number;
        let Some(held) = self.held.as_mut().filter(|held| held.seat == told.seat) else {
            return false;
        };
        let is_same = self.shared_until.map_or(held.since == told.since, |end| held.joined <= end);
        if !is_same || !can_resend.contains(&accepted) {
            return false;
        }
        held.since = told.since;
        while let Some(undone) = self.ran.pop_back_if(|ran| ran.number >= accepted) {
            stats.commands_applied -= 1;
            self.pending.push_front(Pending { tick: 0, ..undone });
        }
        true
    }

    /// Drops the commands that `roster`, as of `tick`, shows to have run.
    pub fn confirm(&mut self, tick: Tick, roster: &Roster, stats: &mut Stats) {
        if let Some((seat, since)) = self.held()
            && tick >= since
            && let Some(player) = roster.get(seat)
        {
            if matches!(self.wish, Wish::AsIs) {
                self.wish = Wish::Sit(player.name.clone());
            }
            self.confirm_below(player.commands, Some(tick), stats);
        }
    }

    fn confirm_below(&mut self, ran: u64, tick: Option<Tick>, stats: &mut Stats) {
        while let Some(pending) = self.pending.pop_front_if(|pending| pending.number < ran) {
            stats.commands_applied += 1;
            stats.commands_on_time += u64::from(tick == Some(pending.tick));
            self.ran.push_back(pending);
        }
    }

    /// The next thing to tell the relay. A seat is asked for only once the player can see the game.
    pub fn poll_message(&mut self, caught_up: bool) -> Option<ToRelay> {
        let unsent = self.link.unsent?;
        if let Some(next) = self.pending.iter().find(|pending| pending.number >= unsent) {
            self.link.unsent = Some(next.number.saturating_add(1));
            let mut coded = Vec::new();
            self.link.codebook.encode(&next.command, &mut coded);
            return Some(ToRelay::Command {
                number: next.number,
                tick: next.tick,
                coded: coded.into(),
            });
        }
        let request = match (&self.wish, self.held) {
            _ if self.link.asked => return None,
            (Wish::Sit(name), None) if caught_up => ToRelay::Sit(name.clone()),
            (Wish::Stand, Some(_)) => ToRelay::Stand,
            _ => return None,
        };
        self.link.asked = true;
        Some(request)
    }
}

fn size(commands: &VecDeque<Pending>) -> usize {
    commands.iter().map(|kept| kept.command.as_bytes().len()).sum()
}
