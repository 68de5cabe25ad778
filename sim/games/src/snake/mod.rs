//! Endless Snake for 32 players, in which nobody dies and the longest snake leads.

mod body;
mod bot;
mod cell;
mod field;
mod packed;
mod queue;
mod readable;
mod rules;
mod serpent;

use std::cmp::Reverse;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use tickwire_sim::{Game, Invalid, Rng, Seat, Step};

pub use body::Body;
pub use bot::SnakeBot;
pub use cell::{Cell, Direction};
pub use field::Field;
pub use serpent::Serpent;

/// A smaller field leaves a snake no room to move between the fewest apples.
const MIN_SIDE: u8 = 3;
/// Keeps a coordinate in a byte, with one value to spare for the walls.
const MAX_SIDE: u8 = 255;
/// Gives a lone player a choice, and an empty room something to show.
const MIN_APPLES: usize = 3;
/// There are never more snakes, colours or apples than seats.
const MAX_SNAKES: usize = Snake::SEATS as usize;

/// What a room of Snake is created with.
///
/// The numbers are wide so that any mistake reaches [`Snake::new`], which names the range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Cells across, from 3 to 255.
    pub width: i64,
    /// Cells down, from 3 to 255.
    pub height: i64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { width: 60, height: 40 }
    }
}

/// What a player can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Command {
    /// Queues a turn. A snake takes one turn a tick.
    Turn(Direction),
}

/// Something that happened to one snake, for the view to show once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effect {
    /// What happened.
    pub kind: EffectKind,
    /// To whose snake.
    pub seat: Seat,
    /// Where its head is.
    pub cell: Cell,
    /// Where its head points.
    pub heading: Direction,
}

/// The kinds of [`Effect`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffectKind {
    /// It appeared on the field.
    Spawned,
    /// It ate an apple.
    Ate,
    /// It was blocked, and had not been on the tick before.
    Bumped,
}

/// The state of a match of Snake.
///
/// Deserializing checks all that the rules rely on, so every value of this type is sound.
#[derive(Clone, Debug)]
pub struct Snake {
    field: Field,
    /// In seat order.
    snakes: Vec<Serpent>,
    rng: Rng,
}

impl Game for Snake {
    const NAME: &str = "snake";
    const RULES: u32 = 1;
    const RATE: u16 = 10;
    const SEATS: u8 = 32;
    const GRACE_MS: u32 = 3_000;

    type Settings = Settings;
    type Command = Command;
    type Assets = ();
    type Effect = Effect;

    fn new(settings: &Settings, seed: u64) -> Result<(Self, ()), Invalid> {
        let field = Field::new(settings.width, settings.height)?;
        let mut game = Self { field, snakes: Vec::new(), rng: Rng::new(seed) };
        game.restock_apples();
        Ok((game, ()))
    }

    fn step(&mut self, step: &mut Step<Self>) {
        for event in step.events() {
            self.follow(event);
        }
        self.turn_snakes();
        self.move_snakes(step);
        self.spawn_snakes(step);
        self.restock_apples();
    }
}

impl Snake {
    /// The field, with its apples.
    pub fn field(&self) -> &Field {
        &self.field
    }

    /// Every player's snake, in seat order.
    pub fn snakes(&self) -> &[Serpent] {
        &self.snakes
    }

    /// The snake of the player in `seat`.
    pub fn snake(&self, seat: Seat) -> Option<&Serpent> {
        self.place_of(seat).ok().map(|place| &self.snakes[place])
    }

    /// The longest snake on the field; among equals, that of the lowest seat.
    pub fn leader(&self) -> Option<&Serpent> {
        let on_field = self.snakes.iter().filter(|snake| snake.body.is_some());
        on_field.min_by_key(|snake| Reverse(snake.length()))
    }

    /// Where the seat's snake is in `snakes`, or else where it belongs.
    fn place_of(&self, seat: Seat) -> Result<usize, usize> {
        match self.snakes.get(seat.index()) {
            // Seats fill from the lowest, so this is usual, and spares a search for each command.
            Some(snake) if snake.seat == seat => Ok(seat.index()),
            _ => self.snakes.binary_search_by_key(&seat, |snake| snake.seat),
        }
    }

    /// Puts a state together from loaded parts, trusting none of them.
    fn assemble(
        (width, height): (u8, u8),
        apples: &[Cell],
        snakes: Vec<Serpent>,
        rng: Rng,
    ) -> Result<Self, Invalid> {
        if apples.len() > MAX_SNAKES {
            return Err(Invalid::new(format_args!("there are more than {MAX_SNAKES} apples")));
        }
        if !snakes.is_sorted_by(|first, second| first.seat < second.seat) {
            return Err(Invalid::new("the snakes' seats do not rise"));
        }
        let mut field = Field::new(width.into(), height.into())?;
        let mut colour_taken = [false; MAX_SNAKES];
        for snake in &snakes {
            if snake.seat.0 >= Self::SEATS {
                return Err(Invalid::new(format_args!("there is no seat {}", snake.seat)));
            }
            match colour_taken.get_mut(usize::from(snake.colour)) {
                Some(taken @ false) => *taken = true,
                _ => return Err(Invalid::new(format_args!("colour {} is not free", snake.colour))),
            }
            for cell in snake.cells() {
                field.require_empty(cell)?;
                field.add_segment(cell.into(), field::Square::Empty);
            }
        }
        for &cell in apples {
            field.require_empty(cell)?;
            field.add_apple(cell);
        }
        Ok(Self { field, snakes, rng })
    }
}

impl Serialize for Snake {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            readable::State::from(self).serialize(serializer)
        } else {
            serializer.serialize_bytes(&packed::pack(self))
        }
    }
}

impl<'de> Deserialize<'de> for Snake {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let game = if deserializer.is_human_readable() {
            readable::State::deserialize(deserializer)?.try_into()
        } else {
            packed::unpack(&serde_bytes::ByteBuf::deserialize(deserializer)?)
        };
        game.map_err(de::Error::custom)
    }
}
