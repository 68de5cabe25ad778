//! The state as it is hashed and sent: small enough that a busy match fits in one packet.
//!
//! The bytes are the [postcard] encoding of [`State`]. Recorded matches hold their hashes, so any
//! change to them needs a new `Snake::RULES`.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use tickwire_sim::{Invalid, Name, Rng, Seat};

use super::{Body, Cell, Direction, Serpent, Snake, queue::Queue};

/// A full field of the largest size, with the longest names, takes under 19 KiB.
const MAX_BYTES: usize = 20 << 10;

// The flags of a snake, above the two bits of its heading.
const AWAY: u8 = 1 << 2;
const BLOCKED: u8 = 1 << 3;

#[derive(Serialize, Deserialize)]
struct State<'a> {
    size: (u8, u8),
    rng: Rng,
    apples: Cow<'a, [Cell]>,
    snakes: Vec<Entry<'a>>,
    /// Each snake's moves from tail to head in turn, at two bits a move, lowest bits first.
    #[serde(with = "serde_bytes")]
    moves: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
struct Entry<'a> {
    seat: Seat,
    colour: u8,
    name: Cow<'a, Name>,
    heading_and_flags: u8,
    queue: u8,
    length: u32,
    /// The top left cell while there is no body.
    tail: Cell,
}

pub(super) fn pack(game: &Snake) -> Vec<u8> {
    let bodies = || game.snakes.iter().filter_map(Serpent::body);
    let count: u32 = bodies().map(|body| body.length() - 1).sum();
    let mut moves = vec![0; count.div_ceil(4) as usize];
    bodies().flat_map(Body::moves).enumerate().for_each(|(index, direction)| {
        moves[index / 4] |= direction.to_bits() << (index % 4 * 2);
    });
    let state = State {
        size: (game.field.width(), game.field.height()),
        rng: game.rng.clone(),
        apples: game.field.apples().into(),
        snakes: game.snakes.iter().map(Entry::of).collect(),
        moves,
    };
    postcard::to_allocvec(&state).expect("every part has a known length")
}

pub(super) fn unpack(bytes: &[u8]) -> Result<Snake, Invalid> {
    if bytes.len() > MAX_BYTES {
        return Err(Invalid::new("it is larger than any state of Snake"));
    }
    let state: State = postcard::from_bytes(bytes)
        .map_err(|error| Invalid::new(format_args!("it is no state of Snake: {error}")))?;
    let moves = state.moves.iter().flat_map(|byte| [0, 2, 4, 6].map(|shift| byte >> shift));
    let mut moves = moves.map(Direction::from_bits);
    let snakes = state.snakes.into_iter().map(|entry| entry.into_serpent(&mut moves));
    let snakes = snakes.collect::<Result<_, _>>()?;
    let game = Snake::assemble(state.size, &state.apples, snakes, state.rng)?;
    // With stray bits or bytes, a state would have another hash once it was loaded.
    if pack(&game) != bytes {
        return Err(Invalid::new("it holds data that is no part of a state of Snake"));
    }
    Ok(game)
}

impl<'a> Entry<'a> {
    fn of(snake: &'a Serpent) -> Self {
        let flags = (u8::from(snake.away) * AWAY) | (u8::from(snake.blocked) * BLOCKED);
        Self {
            seat: snake.seat,
            colour: snake.colour,
            name: Cow::Borrowed(&snake.name),
            heading_and_flags: snake.heading.to_bits() | flags,
            queue: snake.queue.to_bits(),
            length: snake.length(),
            tail: snake.body().map_or(Cell { x: 0, y: 0 }, Body::tail),
        }
    }

    fn into_serpent(self, moves: &mut impl Iterator<Item = Direction>) -> Result<Serpent, Invalid> {
        let mut body = Body::lone_head(self.tail);
        for _ in 1..self.length {
            body.extend(moves.next().ok_or_else(|| Invalid::new("a snake's body is cut short"))?);
        }
        Ok(Serpent {
            seat: self.seat,
            name: self.name.into_owned(),
            colour: self.colour,
            away: self.heading_and_flags & AWAY != 0,
            blocked: self.heading_and_flags & BLOCKED != 0,
            heading: Direction::from_bits(self.heading_and_flags),
            queue: Queue::from_bits(self.queue),
            body: (self.length > 0).then_some(body),
        })
    }
}
