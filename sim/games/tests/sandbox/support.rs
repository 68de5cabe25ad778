//! Ways to set a match up and run it.

use tickwire_games::sandbox::{
    ACTION_TICKS, Bearing, Command, Effect, Item, Piece, PieceId, Plan, Refusal, Sandbox, Settings,
    Site, Yard,
};
use tickwire_physics::Body;
use tickwire_sim::geometry::{Fixed, Vec2};
use tickwire_sim::{Event, Game, LeaveReason, PlayerId, Seat, Step, Tick};

pub const ADA: Seat = Seat(0);

/// A match that is stepped by hand.
#[derive(Clone)]
pub struct Match {
    pub game: Sandbox,
    pub yard: Yard,
    pub tick: Tick,
}

pub fn join(seat: u8) -> Event<Command> {
    Event::Join { seat: Seat(seat), name: "ada".parse().unwrap(), id: PlayerId::of(&[seat; 16]) }
}

pub fn leave(seat: u8) -> Event<Command> {
    Event::Leave { seat: Seat(seat), reason: LeaveReason::Quit }
}

pub fn order(seat: u8, command: Command) -> Event<Command> {
    Event::Do { seat: Seat(seat), command }
}

pub fn dm(x: i32, y: i32) -> Vec2 {
    Vec2::int(x, y) / 10
}

pub fn ground(item: Item, at: Vec2) -> Plan {
    let [x, y] = [at.x, at.y].map(|axis| (axis * 10).round().try_into().unwrap());
    Plan { item, joint: 0, site: Site::Ground(x, y) }
}

pub fn refusals(effects: &[Effect]) -> Vec<Refusal> {
    let why = |effect: &Effect| match *effect {
        Effect::Refused { why, .. } => Some(why),
        _ => None,
    };
    effects.iter().filter_map(why).collect()
}

pub fn speed(body: Body) -> f32 {
    body.velocity().length().to_f32()
}

impl Match {
    pub fn new(bodies: i64, seed: u64) -> Self {
        let (game, yard) = Sandbox::new(&Settings { bodies }, seed).unwrap();
        Self { game, yard, tick: 0 }
    }

    /// An empty yard of 60 by 40 m, with Ada at rest at (12, 24) and facing right down a clear lane.
    pub fn alone() -> Self {
        let parked = (0..200).map(|seed| {
            let mut play = Self::new(0, seed);
            play.step(&[join(0)]);
            play
        });
        let mut play = { parked }.find(|it| it.vehicle().position() == Vec2::int(12, 24)).unwrap();
        play.send(Command::Face(Bearing(0)));
        play.wait(60);
        play
    }

    pub fn vehicle(&self) -> Body<'_> {
        self.game.vehicle(ADA).unwrap()
    }

    pub fn body(&self, id: PieceId) -> Body<'_> {
        self.game.find(id).unwrap()
    }

    /// Runs a tick, and checks that the state is still one that can be loaded.
    pub fn step(&mut self, events: &[Event<Command>]) -> Vec<Effect> {
        let mut effects = Vec::new();
        self.tick += 1;
        self.game.step(&mut Step::new(self.tick, events, &self.yard, &mut effects));
        self.game.validate(&self.yard).unwrap();
        effects
    }

    pub fn send(&mut self, command: Command) -> Vec<Effect> {
        self.step(&[order(0, command)])
    }

    pub fn wait(&mut self, ticks: u16) {
        (0..ticks).for_each(|_| drop(self.step(&[])));
    }

    /// Has Ada build, and waits until that is paid for.
    #[track_caller]
    pub fn build(&mut self, plan: Plan) -> PieceId {
        let id = self.game.next_piece(ADA);
        assert_eq!(refusals(&self.send(Command::Build(plan))), []);
        self.wait(ACTION_TICKS.into());
        id
    }

    /// Puts an item on the ground, so many metres from Ada.
    pub fn drop_item(&mut self, item: Item, x: i32, y: i32) -> PieceId {
        self.build(ground(item, self.vehicle().position() + Vec2::int(x, y)))
    }

    pub fn own(&self) -> PieceId {
        Piece::of(self.vehicle()).id
    }

    /// A plan for the socket that is nearest to a point of the host's frame.
    pub fn on(&self, host: PieceId, point: Vec2, item: Item, joint: u8) -> Plan {
        let (socket, _) = Piece::of(self.body(host)).kind.nearest_socket(point);
        Plan { item, joint, site: Site::On(host, socket) }
    }

    #[track_caller]
    pub fn weld(&mut self, host: PieceId, point: Vec2, item: Item, joint: u8) -> PieceId {
        self.build(self.on(host, point, item, joint))
    }

    pub fn top_speed(&self) -> f32 {
        self.game.world().bodies().map(speed).fold(0.0, f32::max)
    }
}

#[track_caller]
pub fn assert_near(found: Vec2, expected: Vec2, centimetres: i32) {
    assert!(
        found.is_within(expected, Fixed::ratio(centimetres, 100)),
        "{found:?} for {expected:?}"
    );
}
