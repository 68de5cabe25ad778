//! The stages of a tick.
//!
//! Recorded matches depend on every choice here, down to the order in which random numbers are
//! drawn. Any change to the outcome needs a new `Snake::RULES`.

use std::cmp::Ordering;

use tickwire_sim::{Event, Game, Name, Rng, Seat, Step, Tick};

use super::field::Square;
use super::{
    Body, Cell, Command, Direction, Effect, EffectKind, Field, MAX_SNAKES, MIN_APPLES, Serpent,
    Snake,
};

/// A new snake faces the longest clear run. This many cells, a second and a half, are as good as
/// any more.
const AMPLE_RUN_CELLS: u8 = 15;

impl Snake {
    /// A forged snapshot can hold other snakes than the room has players, so no event is taken
    /// to mean that its seat has a snake, or lacks one.
    pub(super) fn follow(&mut self, event: &Event<Command>) {
        if let Event::Do { seat, command: Command::Turn(way) } = event {
            self.place_of(*seat).into_iter().for_each(|place| self.snakes[place].queue_turn(*way));
        } else {
            self.follow_seat(event);
        }
    }

    #[cold]
    fn follow_seat(&mut self, event: &Event<Command>) {
        let snake = self.place_of(event.seat()).ok().map(|place| &mut self.snakes[place]);
        match (event, snake) {
            (Event::Join { seat, name, .. }, _) => self.join(*seat, name),
            (Event::Leave { seat, .. }, _) => self.leave(*seat),
            (Event::Away { .. }, Some(snake)) => snake.away = true,
            (Event::Back { .. }, Some(snake)) => snake.away = false,
            _ => {}
        }
    }

    /// The lowest free colour is taken, so a view can list its most distinct colours first.
    fn join(&mut self, seat: Seat, name: &Name) {
        self.leave(seat);
        let taken = self.snakes.iter().fold(0_u32, |bits, snake| bits | 1 << snake.colour);
        let colour = (0..Self::SEATS).find(|colour| taken & 1 << colour == 0);
        if let (Some(colour), Err(place)) = (colour, self.place_of(seat))
            && seat.0 < Self::SEATS
        {
            self.snakes.insert(place, Serpent::new(seat, name.clone(), colour));
        }
    }

    fn leave(&mut self, seat: Seat) {
        if let Ok(place) = self.place_of(seat) {
            self.snakes.remove(place).cells().for_each(|cell| self.field.vacate(cell.into()));
        }
    }

    /// Those with a turn to take are listed first. Which they are is anybody's guess, and a
    /// processor's wrong guesses are slow.
    pub(super) fn turn_snakes(&mut self) {
        let has_turn = |snake: &Serpent| u32::from(!snake.queue.is_empty());
        let mut places = self.snakes.iter().rfold(0, |bits, snake| bits << 1 | has_turn(snake));
        while places != 0 {
            self.snakes[places.trailing_zeros() as usize].turn();
            places &= places - 1;
        }
    }

    pub(super) fn move_snakes(&mut self, step: &mut Step<Self>) {
        let found = self.claim_cells(step.tick());
        for (snake, &found) in self.snakes.iter_mut().zip(&found) {
            let Some(body) = &mut snake.body else { continue };
            if found == Square::Empty {
                let vacated = body.slide(snake.heading);
                self.field.slide(vacated, body.head);
                snake.blocked = false;
            } else {
                eat_or_bump(snake, found, &mut self.field, step);
            }
        }
    }

    /// Returns what each snake finds ahead: `Taken` if it does not move. No tail has
    /// moved yet, so a cell that is about to be vacated still blocks.
    fn claim_cells(&mut self, tick: Tick) -> [Square; MAX_SNAKES] {
        let mut found = [Square::Taken; MAX_SNAKES];
        for (snake, found) in self.snakes.iter_mut().zip(&mut found) {
            let Some(body) = &snake.body else { continue };
            *found = self.field.claim(body.head.next(snake.heading));
        }
        if found.iter().fold(false, |any, found| any | (*found == Square::Claimed)) {
            self.settle_claims(&mut found, tick);
        }
        found
    }

    #[cold]
    fn settle_claims(&self, found: &mut [Square], tick: Tick) {
        for (place, snake) in self.snakes.iter().enumerate() {
            if found[place] != Square::Claimed {
                continue;
            }
            found[place] = Square::Taken;
            let holds = |other: &usize| {
                found[*other] != Square::Taken && self.snakes[*other].ahead() == snake.ahead()
            };
            let holder = (0..place).find(holds).expect("an earlier snake took the cell");
            if has_right_of_way(snake, &self.snakes[holder], tick) {
                found.swap(place, holder);
            }
        }
    }

    pub(super) fn spawn_snakes(&mut self, step: &mut Step<Self>) {
        let Self { field, snakes, rng } = self;
        for snake in snakes.iter_mut().filter(|snake| snake.body.is_none()) {
            let Some(cell) = spawn_cell(field, rng) else { return };
            let heading = most_open_heading(field, cell, rng);
            field.add_segment(cell.into(), field.square(cell));
            snake.body = Some(Body::lone_head(cell));
            snake.heading = heading;
            step.emit(Effect { kind: EffectKind::Spawned, seat: snake.seat, cell, heading });
        }
    }

    /// Apples that leavers make surplus stay to be eaten, until the last player has gone.
    pub(super) fn restock_apples(&mut self) {
        while self.field.apples().len() < self.snakes.len().max(MIN_APPLES)
            && let Some(cell) = self.field.random_empty_cell(&mut self.rng)
        {
            self.field.add_apple(cell);
        }
        while self.snakes.is_empty()
            && let Some(&surplus) = self.field.apples().get(MIN_APPLES)
        {
            self.field.remove_apple(surplus);
        }
    }
}

#[inline(never)]
fn eat_or_bump(snake: &mut Serpent, found: Square, field: &mut Field, step: &mut Step<Snake>) {
    let Some(body) = &mut snake.body else { return };
    let was_blocked = std::mem::replace(&mut snake.blocked, found != Square::Apple);
    let kind = if snake.blocked {
        body.shorten().into_iter().for_each(|spot| field.vacate(spot));
        EffectKind::Bumped
    } else {
        body.extend(snake.heading);
        field.add_segment(body.head, found);
        EffectKind::Ate
    };
    if !(was_blocked && snake.blocked) {
        step.emit(Effect { kind, seat: snake.seat, cell: body.head(), heading: snake.heading });
    }
}

/// The longer snake; among equals, the lower seat on an even tick and the higher on an odd one.
fn has_right_of_way(snake: &Serpent, rival: &Serpent, tick: Tick) -> bool {
    match snake.length().cmp(&rival.length()) {
        Ordering::Equal => (snake.seat < rival.seat) == tick.is_multiple_of(2),
        order => order.is_gt(),
    }
}

/// A random empty cell, or else a random apple's. With neither, no number is drawn.
fn spawn_cell(field: &Field, rng: &mut Rng) -> Option<Cell> {
    match field.random_empty_cell(rng) {
        None if !field.apples().is_empty() => rng.pick(field.apples()).copied(),
        empty => empty,
    }
}

/// A random one of the directions with the longest clear run.
fn most_open_heading(field: &Field, cell: Cell, rng: &mut Rng) -> Direction {
    let runs = Direction::ALL.map(|way| (way, field.clear_run(cell, way, AMPLE_RUN_CELLS)));
    let longest = runs.iter().map(|&(_, run)| run).max();
    let best = runs.iter().filter(|&&(_, run)| Some(run) == longest).map(|&(way, _)| way);
    let best: Vec<Direction> = best.collect();
    *rng.pick(&best).expect("some run is the longest")
}
