//! The state as a person reads it.

use serde::{Deserialize, Serialize};
use tickwire_sim::{Invalid, Name, Rng, Seat};

use super::{Body, Cell, Direction, Serpent, Snake};

#[derive(Serialize, Deserialize)]
pub(super) struct State {
    width: u8,
    height: u8,
    apples: Vec<Cell>,
    snakes: Vec<Entry>,
    rng: Rng,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    seat: Seat,
    name: Name,
    colour: u8,
    away: bool,
    blocked: bool,
    heading: Direction,
    queue: Vec<Direction>,
    /// Head first.
    body: Vec<Cell>,
}

impl From<&Snake> for State {
    fn from(game: &Snake) -> Self {
        Self {
            width: game.field.width(),
            height: game.field.height(),
            apples: game.field.apples().to_vec(),
            snakes: game.snakes.iter().map(Entry::from).collect(),
            rng: game.rng.clone(),
        }
    }
}

impl TryFrom<State> for Snake {
    type Error = Invalid;

    fn try_from(state: State) -> Result<Self, Invalid> {
        let snakes = state.snakes.into_iter().map(Serpent::try_from).collect::<Result<_, _>>()?;
        Self::assemble((state.width, state.height), &state.apples, snakes, state.rng)
    }
}

impl From<&Serpent> for Entry {
    fn from(snake: &Serpent) -> Self {
        Self {
            seat: snake.seat,
            name: snake.name.clone(),
            colour: snake.colour,
            away: snake.away,
            blocked: snake.blocked,
            heading: snake.heading,
            queue: snake.queue().to_vec(),
            body: snake.cells().collect(),
        }
    }
}

impl TryFrom<Entry> for Serpent {
    type Error = Invalid;

    fn try_from(entry: Entry) -> Result<Self, Invalid> {
        let Entry { seat, name, colour, away, blocked, heading, queue, body } = entry;
        let (queue, body) = (queue.as_slice().try_into()?, chain(&body)?);
        Ok(Self { seat, name, colour, away, blocked, heading, queue, body })
    }
}

fn chain(cells: &[Cell]) -> Result<Option<Body>, Invalid> {
    let Some((&tail, rest)) = cells.split_last() else { return Ok(None) };
    let mut body = Body::lone_head(tail);
    for &cell in rest.iter().rev() {
        let direction = body.head().direction_to(cell);
        body.extend(direction.ok_or_else(|| Invalid::new("a snake's body has a gap"))?);
    }
    Ok(Some(body))
}
