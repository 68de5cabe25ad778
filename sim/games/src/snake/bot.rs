//! A computer player.

use std::cmp::Reverse;

use tickwire_sim::{Bot, Rng, Think, Tick};

use super::{Body, Cell, Command, Direction, Field, Serpent, Snake};

// A bot earns credit every tick and pays for every turn, which holds it to a person's pace of
// three commands a second.
const CREDIT_PER_TICK: i32 = 3;
const TURN_COST: i32 = 10;
/// With this much saved it zigzags towards its apple, where a straight line would do.
const SPARE_CREDIT: i32 = 30;
/// Bounds a burst of turns after a long straight.
const MAX_CREDIT: i32 = 120;
/// Down to here it still turns away from danger.
const MIN_CREDIT: i32 = -120;

/// How often it asks whether another apple has become the better one.
const RETARGET_TICKS: Tick = 8;
/// An apple that a rival is nearer to counts as this many moves further off.
const RIVAL_PENALTY_MOVES: u16 = 20;
/// A space of this many cells is taken for no trap, which bounds the cost of a thought.
const AMPLE_ROOM_CELLS: usize = 30;

/// Chases apples, and keeps clear of walls, bodies and dead ends.
#[derive(Debug, Default)]
pub struct SnakeBot {
    apple: Option<Cell>,
    credit: i32,
    thought_at: Option<Tick>,
}

/// Where a snake's head is, and how it lies.
#[derive(Clone, Copy)]
struct Pose {
    head: Cell,
    heading: Direction,
    neck: Option<Direction>,
}

/// How good a direction is. Earlier fields matter more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    room_cells: usize,
    uncontested: bool,
    nears_apple: bool,
    preferred: bool,
    clear_run: u8,
}

impl Bot<Snake> for SnakeBot {
    fn think(&mut self, game: &Snake, think: &mut Think<Snake>) {
        let tick = think.tick();
        self.earn_credit(tick);
        let Some(snake) = game.snake(think.seat()) else { return };
        let Some(body) = snake.body() else { return };
        let Some(pose) = forecast(game.field(), body, snake.heading(), think) else { return };
        if !snake.queue().is_empty() || self.credit < MIN_CREDIT + TURN_COST {
            return;
        }
        if tick.is_multiple_of(RETARGET_TICKS)
            || !self.apple.is_some_and(|apple| game.field().has_apple(apple))
        {
            self.apple = best_apple(game, pose.head);
        }
        let direction = self.choose(game, snake, pose, think.rng());
        if direction != pose.heading {
            think.send(Command::Turn(direction));
            self.credit -= TURN_COST;
        }
    }
}

impl SnakeBot {
    fn earn_credit(&mut self, tick: Tick) {
        let elapsed = self.thought_at.replace(tick).map_or(0, |then| tick.saturating_sub(then));
        let elapsed = i32::from(u8::try_from(elapsed).unwrap_or(u8::MAX));
        self.credit = MAX_CREDIT.min(self.credit + elapsed * CREDIT_PER_TICK);
    }

    fn choose(&self, game: &Snake, snake: &Serpent, pose: Pose, rng: &mut Rng) -> Direction {
        let Pose { head, heading, neck } = pose;
        let field = game.field();
        let restless = self.credit >= SPARE_CREDIT && rng.chance(1, 2);
        let apple = self.apple.filter(|_| self.credit > MIN_CREDIT / 2);
        let needed_cells = AMPLE_ROOM_CELLS.min(snake.length() as usize + 1);
        let merit = |direction| {
            let cell = head.next(direction);
            Merit {
                room_cells: room(field, head, cell, needed_cells),
                uncontested: !is_contested(game, snake, cell),
                nears_apple: apple.is_some_and(|apple| cell.distance(apple) < head.distance(apple)),
                preferred: (direction == heading) != restless,
                clear_run: field.clear_run(head, direction, 8),
            }
        };
        let allowed = Direction::ALL.into_iter().filter(|&direction| Some(direction) != neck);
        let open = allowed.filter(|&direction| field.is_open(head.next(direction)));
        open.max_by_key(|&direction| merit(direction)).unwrap_or_else(|| {
            // Boxed in, it looks about for the first side to clear.
            let side = rng.pick(&Direction::ALL).filter(|&&side| restless && Some(side) != neck);
            side.copied().unwrap_or(heading)
        })
    }
}

/// How the snake will lie when a turn sent now lands. While one is overdue, nobody can tell.
fn forecast(field: &Field, body: &Body, heading: Direction, think: &Think<Snake>) -> Option<Pose> {
    let (now, mut turns) = (think.tick(), think.in_flight().peekable());
    if turns.peek().is_some_and(|&(due, _)| due <= now) {
        return None;
    }
    let mut pose = Pose { head: body.head(), heading, neck: body.towards_neck() };
    for coming in now + 1..now + think.lag_ticks() {
        if let Some((_, Command::Turn(turn))) = turns.next_if(|&(due, _)| due <= coming) {
            pose.heading = turn;
        }
        if field.is_open(pose.head.next(pose.heading)) {
            pose.head = pose.head.next(pose.heading);
            pose.neck = Some(pose.heading.opposite());
        }
    }
    Some(pose)
}

fn best_apple(game: &Snake, head: Cell) -> Option<Cell> {
    let heads = || game.snakes().iter().filter_map(|snake| Some(snake.body()?.head()));
    game.field().apples().iter().copied().max_by_key(|&apple| {
        let moves = head.distance(apple);
        let outrun = heads().any(|rival| rival.distance(apple) < moves);
        Reverse(moves + u16::from(outrun) * RIVAL_PENALTY_MOVES)
    })
}

/// Whether a rival that could win `cell` is heading into it.
fn is_contested(game: &Snake, snake: &Serpent, cell: Cell) -> bool {
    game.snakes().iter().any(|rival| {
        rival.body().is_some_and(|body| body.head().next(rival.heading()) == cell)
            && rival.seat() != snake.seat()
            && rival.length() >= snake.length()
    })
}

/// How many cells can be reached from the open cell `start` without crossing `head`, up to
/// `limit`.
fn room(field: &Field, head: Cell, start: Cell, limit: usize) -> usize {
    // The search stays within 31 moves of its start, so coordinates modulo 64 tell cells apart.
    let mut seen = [0_u64; 64];
    let mut is_new = |cell: Cell| {
        let (row, bit) = (&mut seen[usize::from(cell.y % 64)], 1 << (cell.x % 64));
        std::mem::replace(row, *row | bit) & bit == 0
    };
    is_new(head);
    is_new(start);
    let mut found = [start; AMPLE_ROOM_CELLS];
    let (mut searched, mut count) = (0, 1);
    while searched < count && count < limit {
        for direction in Direction::ALL {
            let cell = found[searched].next(direction);
            if count < limit && field.is_open(cell) && is_new(cell) {
                found[count] = cell;
                count += 1;
            }
        }
        searched += 1;
    }
    count
}
