//! The computer player. It shoves and tows only the yard's own loose stock, steers round what
//! others have built, and takes its own work down before it builds anew.

mod blueprints;
mod course;

use tickwire_physics::Body;
use tickwire_sim::geometry::{Angle, Fixed, Vec2};
use tickwire_sim::{Bot, Rng, Seat, Think, Tick};

use super::{Bearing, Command, Driver, Piece, PieceId, RANGE, REACH, Sandbox, Throttle};
use crate::ships::Turn;
use blueprints::Works;

/// The least and most time between commands. It varies, so that bots do not act in step.
const LOOK_TICKS: (u32, u32) = (5, 9);
/// It gives a job up after this long, and so is never stuck for good.
const PATIENCE_TICKS: Tick = 360;
const SHOOT_TICKS: Tick = 70;
const TOW_TICKS: Tick = 170;
const PLOUGH_TICKS: Tick = 150;
const SPIN_TICKS: Tick = 50;
/// It rebuilds after this many other jobs.
const JOBS_PER_RIG: u8 = 7;
/// It picks its mark from this many of the nearest.
const CHOICES: usize = 12;

/// Builds a rig on its vehicle, and ploughs, spins, shoots and tows with it.
#[derive(Debug, Default)]
pub struct SandboxBot {
    job: Option<(Job, Tick)>,
    jobs_left: u8,
    /// When it last looked, and how long it waits.
    rest: (Tick, Tick),
    /// How many looks in a row have found it driving but not moving.
    stalled: u8,
}

#[derive(Debug)]
enum Job {
    Dismantle,
    Build(Works),
    Plough(PieceId),
    Spin,
    Shoot(PieceId),
    Catch(PieceId),
    Tow(Vec2),
}

/// The bot's own part of the state.
#[derive(Clone, Copy)]
struct Me<'a> {
    game: &'a Sandbox,
    driver: &'a Driver,
    vehicle: Body<'a>,
}

/// What a look at a job comes to.
enum Move {
    Send(Command),
    Wait,
    Done,
}

impl Bot<Sandbox> for SandboxBot {
    fn think(&mut self, game: &Sandbox, think: &mut Think<Sandbox>) {
        let (seat, now) = (think.seat(), think.tick());
        let Some((driver, vehicle)) = game.driver(seat).zip(game.vehicle(seat)) else { return };
        // With nothing in flight, the state shows all that it has asked for.
        if now.abs_diff(self.rest.0) < self.rest.1 || think.in_flight().next().is_some() {
            return;
        }
        let (least, most) = LOOK_TICKS;
        self.rest = (now, (least + think.rng().below(most - least + 1)).into());
        let me = Me { game, driver, vehicle };
        if self.job.is_none() {
            self.job = Some((self.choose(me, think.rng()), now));
        }
        match self.work(me, now, think.rng()) {
            Move::Send(command) => think.send(command),
            Move::Wait => {}
            Move::Done if driver.intent.laser.is_some() => {
                self.job = None;
                think.send(Command::Laser(None));
            }
            Move::Done => {
                self.job = None;
                driver.rope.iter().for_each(|_| think.send(Command::Release));
            }
        }
    }
}

impl SandboxBot {
    fn choose(&mut self, me: Me, rng: &mut Rng) -> Job {
        let Some(left) = self.jobs_left.checked_sub(1) else {
            self.jobs_left = JOBS_PER_RIG;
            return Job::Dismantle;
        };
        self.jobs_left = left;
        match (me.pick_stock(rng), rng.below(8)) {
            (Some(mark), 0..=1) => Job::Plough(mark),
            (Some(mark), 2..=3) => Job::Shoot(mark),
            (Some(mark), 4..=6) => Job::Catch(mark),
            (None, 0..=5) => Job::Tow(me.somewhere(rng)),
            _ => Job::Spin,
        }
    }

    fn work(&mut self, me: Me, now: Tick, rng: &mut Rng) -> Move {
        let Some((job, since)) = &mut self.job else { return Move::Done };
        let age = now.abs_diff(*since);
        let place = |id| me.game.find(id).map(Body::position);
        let (stalled, is_driving) =
            (&mut self.stalled, me.driver.intent.throttle != Throttle::Stop);
        let stop = Move::Send(Command::Drive(Throttle::Stop));
        let next = match job {
            _ if age > PATIENCE_TICKS => return Move::Done,
            Job::Dismantle => match me.game.built_by(me.seat()).last() {
                None => Job::Build(Works::choose(rng)),
                Some(body) if me.is_near(body.position(), REACH - 4) => {
                    let remove = Move::Send(Command::Remove(Piece::of(body).id));
                    return if is_driving { stop } else { remove };
                }
                Some(body) => return course::towards(me, body.position(), stalled),
            },
            // These jobs do not watch the road.
            Job::Build(_) | Job::Spin | Job::Shoot(_) if is_driving => return stop,
            Job::Build(works) => return works.next(me).map_or(Move::Done, Move::Send),
            Job::Plough(mark) => {
                let goal = place(*mark).filter(|_| age < PLOUGH_TICKS);
                return goal.map_or(Move::Done, |goal| course::towards(me, goal, stalled));
            }
            Job::Spin if age > SPIN_TICKS => return Move::Done,
            Job::Spin if me.driver.intent.turn == Turn::Right => return Move::Wait,
            Job::Spin => return Move::Send(Command::Turn(Turn::Right)),
            Job::Shoot(mark) => {
                let aim = me.game.find(*mark).and_then(|body| me.clear_shot(body));
                return match aim.filter(|_| age < SHOOT_TICKS) {
                    Some(aim) => Move::Send(Command::Laser(Some(aim))),
                    None => Move::Done,
                };
            }
            Job::Catch(_) if me.driver.rope.is_some() => Job::Tow(me.somewhere(rng)),
            Job::Catch(mark) => {
                let Some(body) = me.game.find(*mark) else { return Move::Done };
                return match me.clear_shot(body) {
                    Some(aim) => Move::Send(Command::Grapple(aim)),
                    None => course::towards(me, body.position(), stalled),
                };
            }
            // A hook that is thrown late can catch somebody's work.
            Job::Tow(_) if me.tows().is_some_and(|body| !is_stock(body)) => return Move::Done,
            Job::Tow(goal) if age > TOW_TICKS || me.is_near(*goal, Fixed::int(4)) => {
                return Move::Done;
            }
            Job::Tow(goal) => return course::towards(me, *goal, stalled),
        };
        self.job = Some((next, now));
        self.work(me, now, rng)
    }
}

/// Whether a body is one of the yard's own objects, with nothing welded to it.
fn is_stock(body: Body) -> bool {
    let piece = Piece::of(body);
    piece.id.is_stock() && piece.kind.is_item() && body.group_mass() < body.mass() + 1
}

impl<'a> Me<'a> {
    fn seat(self) -> Seat {
        self.driver.seat
    }

    fn is_near(self, point: Vec2, range: Fixed) -> bool {
        self.vehicle.position().is_within(point, range)
    }

    fn direction_to(self, point: Vec2) -> Angle {
        (point - self.vehicle.position()).angle()
    }

    fn tows(self) -> Option<Body<'a>> {
        let world = self.game.world();
        world.body(world.rope(self.driver.rope?)?.ends[1].body?)
    }

    fn pick_stock(self, rng: &mut Rng) -> Option<PieceId> {
        let is_mark =
            |&body: &Body| !self.is_near(body.position(), Fixed::int(6)) && is_stock(body);
        let range = |body: Body| (body.position() - self.vehicle.position()).length_squared();
        let stock = self.game.world().bodies().filter(is_mark);
        let mut marks = Vec::from_iter(stock.map(|body| (range(body), Piece::of(body).id)));
        marks.sort_unstable();
        rng.pick(&marks[..marks.len().min(CHOICES)]).map(|&(_, id)| id)
    }

    /// In the middle half of the yard, which brings stock back from the walls.
    fn somewhere(self, rng: &mut Rng) -> Vec2 {
        let Vec2 { x, y } = self.game.world().arena().max();
        Vec2::new(x * rng.between(25, 75) / 100, y * rng.between(25, 75) / 100)
    }

    /// Where to aim at a body, if nothing but stock is in the way.
    fn clear_shot(self, body: Body) -> Option<Bearing> {
        let struck = self.driver.sight(self.game.world(), self.direction_to(body.position()))?;
        let is_fair =
            is_stock(self.game.world().body(struck.body?)?) && struck.distance < RANGE - 4;
        // It leads by about the time that a command takes.
        let drift = (body.velocity() - self.vehicle.velocity()) / 6;
        is_fair.then(|| Bearing::of(self.direction_to(body.position() + drift)))
    }
}
