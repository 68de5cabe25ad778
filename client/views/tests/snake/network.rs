//! The view over the real client: 200 ms round trip, 30 ms of jitter and 5% loss, in a crowd.

use std::collections::BTreeMap;
use std::time::Duration;

use tickwire_client::Between;
use tickwire_games::snake::{Cell, Command, Direction, Serpent, Snake, SnakeBot};
use tickwire_ui::Point;

use crate::live::{Live, RIVALS};
use crate::support::Picture;

const SEEDS: std::ops::Range<u64> = 0..4;
/// A snake moves a sixth of a cell in a frame, and faster while it makes up for something.
const MAX_STRIDE_CELLS: f32 = 0.45;
/// The longest correction slides eight cells in seven frames, while the snake moves on.
const MAX_SLIDE_CELLS: f32 = 1.3;

fn ticks(moment: &Between<Snake>) -> f32 {
    moment.tick as f32 + moment.blend
}

fn own(live: &Live) -> &Serpent {
    let sight = live.sight();
    sight.predicted.after.snake(sight.seat.unwrap()).unwrap()
}

fn own_head(picture: &Picture) -> Point {
    picture.heads()[RIVALS]
}

fn dot(left: Point, right: Point) -> f32 {
    left.x * right.x + left.y * right.y
}

#[test]
fn a_turn_shows_on_the_next_predicted_tick() {
    let (mut live, mut turns) = (Live::playing(0), 0);
    live.player().rest();
    live.film(1);
    for way in [Direction::Up, Direction::Left, Direction::Down, Direction::Right].repeat(15) {
        let (pressed, way_point) = (live.sight().predicted.tick, Point::from(way.offset()));
        let is_turn = dot(own(&live).heading().offset().into(), way_point) == 0.0;
        live.player().send(&Command::Turn(way)).unwrap();
        let mut picture = live.frame();
        while ticks(&live.sight().predicted) < pressed as f32 + 1.7 {
            picture = live.frame();
        }
        if is_turn {
            assert_eq!((live.sight().predicted.tick, own(&live).heading()), (pressed + 1, way));
            assert!(live.sight().confirmed.tick < pressed, "the relay cannot have answered yet");
            assert!(dot(picture.faces()[RIVALS].1, way_point) > 0.9, "tick {pressed}");
            turns += 1;
        }
        (0..17).for_each(|_| _ = live.frame());
    }
    assert!(turns > 50, "{turns}");
}

#[test]
fn rivals_never_flicker_jump_or_go_backwards() {
    let mut leaps = 0;
    for seed in SEEDS {
        let mut live = Live::watching(seed);
        let mut shown = ticks(&live.sight().confirmed);
        let mut check = |live: &Live, last: &Picture, picture: &Picture| {
            let sight = live.sight();
            let advance = ticks(&sight.confirmed) - shown;
            shown += advance;
            leaps += usize::from(advance > MAX_STRIDE_CELLS);
            let (was, now) = (last.faces(), picture.faces());
            for rival in 0..RIVALS {
                let stride = now[rival].0 - was[rival].0;
                assert!(stride.length() < MAX_STRIDE_CELLS, "seed {seed}, {shown}: {stride:?}");
                let ways = [sight.confirmed.before, sight.confirmed.after]
                    .map(|game| Point::from(game.snakes()[rival].heading().offset()));
                let forwards =
                    ways.iter().chain([&was[rival].1]).any(|&way| dot(stride, way) > -0.01);
                assert!(forwards, "seed {seed}, {shown}: {stride:?}");
            }
        };
        live.watch(5, &mut check);
        live.player().play::<SnakeBot>();
        live.watch(20, &mut check);
        live.player().path.down_until = live.world.now() + Duration::from_millis(100);
        live.watch(2, &mut check);
    }
    assert!(leaps >= 3, "only {leaps} ticks came late enough to show");
}

#[test]
fn apples_never_pop_and_come_back_only_after_a_wrong_guess() {
    for seed in SEEDS {
        let mut live = Live::watching(seed);
        live.player().play::<SnakeBot>();
        let mut reached = BTreeMap::new();
        let (mut eaten, mut regrown) = (0, 0);
        live.watch(30, |live, last, picture| {
            let (sight, was, now) = (live.sight(), last.apples(), picture.apples());
            let snake = sight.seat.and_then(|seat| sight.predicted.after.snake(seat));
            let cells = snake.into_iter().flat_map(Serpent::cells);
            reached.extend(cells.map(|cell| ((cell.x, cell.y), sight.predicted.tick)));
            for &(x, y) in was.keys().chain(now.keys()) {
                let [was, now] = [&was, &now].map(|sizes| *sizes.get(&(x, y)).unwrap_or(&0.0));
                assert!((now - was).abs() < 0.35, "seed {seed}: {was} to {now}");
                let states = [sight.confirmed.before, sight.confirmed.after];
                let stays = states.iter().all(|game| game.field().has_apple(Cell { x, y }));
                if stays && now < was - 0.01 {
                    assert!(reached[&(x, y)] >= sight.confirmed.tick, "seed {seed}: {x}, {y}");
                }
                eaten += usize::from(stays && now == 0.0);
                regrown += usize::from(stays && was == 0.0);
            }
        });
        assert!(eaten >= 10 && regrown * 5 <= eaten, "seed {seed}: {regrown} of {eaten}");
    }
}

#[test]
fn corrections_of_the_own_snake_are_eased() {
    let mut corrections = 0;
    for seed in SEEDS {
        let mut live = Live::playing(seed);
        let mut guess = (0, own(&live).clone());
        live.watch(30, |live, last, picture| {
            let (tick, snake) = (live.sight().predicted.tick, own(live));
            corrections += usize::from(tick == guess.0 && !snake.cells().eq(guess.1.cells()));
            guess = (tick, snake.clone());
            let stride = (own_head(picture) - own_head(last)).length();
            assert!(stride < 0.75, "seed {seed}, tick {tick}: {stride}");
        });
    }
    assert!(corrections >= 20, "{corrections}");
}

#[test]
fn a_guess_at_a_rival_raises_no_alarm() {
    let mut spared = 0;
    for seed in SEEDS {
        Live::playing(seed).watch(20, |live, _, picture| {
            let (snake, confirmed) = (own(live), live.sight().confirmed.after);
            let ahead = snake.body().unwrap().head().next(snake.heading());
            let looks_free = confirmed.field().is_open(ahead)
                && snake.cells().all(|cell| cell != ahead)
                && !confirmed.snake(snake.seat()).unwrap().is_blocked();
            assert_eq!(picture.says("BLOCKED"), snake.is_blocked() && !looks_free);
            spared += usize::from(snake.is_blocked() && looks_free);
        });
    }
    assert!(spared > 0);
}

#[test]
fn the_own_snake_grows_in_and_stays() {
    for seed in 0..10 {
        let (mut live, mut sizes) = (Live::watching(seed), vec![0.0]);
        live.player().sit();
        live.watch(2, |_, last, picture| {
            match [last, picture].map(|it| it.heads().len() - RIVALS) {
                [0, 0] => {}
                [0, 1] => sizes.push(picture.top_face_size()),
                [1, 1] => {
                    sizes.push(picture.top_face_size());
                    let stride = (own_head(picture) - own_head(last)).length();
                    assert!(stride < MAX_SLIDE_CELLS, "seed {seed}: {stride}");
                }
                other => panic!("seed {seed}: the player had {other:?} snakes"),
            }
        });
        assert!(
            sizes.windows(2).all(|two| (-0.001..0.2).contains(&(two[1] - two[0]))),
            "{sizes:?}"
        );
        assert!(sizes.last() > Some(&0.999), "seed {seed}");
    }
}

#[test]
fn crumbs_fly_once_and_where_the_own_head_is() {
    let mut live = Live::playing(1);
    let (mut at_head, mut twice) = (0, 0);
    live.watch(30, |live, last, picture| {
        let (was, bites) = (last.bites(), picture.bites());
        for bite in bites.iter().filter(|bite| !was.contains(bite)) {
            let head = own(live).body().unwrap().head();
            at_head += usize::from((*bite - (head.x, head.y)).length() < 0.01);
        }
        let own_cells = Vec::from_iter(own(live).cells().map(|it| Point::from((it.x, it.y))));
        let bursts = |at: Point| bites.iter().filter(|&&bite| (bite - at).length() < 0.01).count();
        twice += own_cells.into_iter().filter(|&cell| bursts(cell) > 1).count();
    });
    assert!(at_head >= 10 && twice == 0, "{at_head}, {twice}");
}
