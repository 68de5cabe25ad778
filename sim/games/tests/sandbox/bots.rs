//! The computer player.

use tickwire_games::sandbox::{Command, Item, Piece, Sandbox, SandboxBot, Settings};
use tickwire_sim::geometry::Fixed;
use tickwire_sim::{Event, Plain, Rng, Seat, Simulation, Think, TickEvents};

use crate::support::{Match, dm, ground, join, leave, order};

/// A match of bots, with a simulation beside it for them to look at.
pub struct Room {
    pub play: Match,
    simulation: Simulation<Sandbox>,
    bots: Vec<SandboxBot>,
    rng: Rng,
}

impl Room {
    pub fn new(bodies: i64, bots: u8, seed: u64) -> Self {
        let simulation =
            Simulation::new(&Plain::encode(&Settings { bodies }).unwrap(), seed).unwrap();
        let (play, rng) = (Match::new(bodies, seed), Rng::new(seed));
        let mut room = Self { play, simulation, bots: Vec::new(), rng };
        room.bots.resize_with(bots.into(), SandboxBot::default);
        room.run(&Vec::from_iter((0..bots).map(join)));
        room
    }

    fn run(&mut self, events: &[Event<Command>]) {
        self.play.step(events);
        let plain = events.iter().map(|event| match event.clone() {
            Event::Do { seat, command } => {
                Event::Do { seat, command: Plain::encode(&command).unwrap() }
            }
            Event::Join { seat, name, id } => Event::Join { seat, name, id },
            Event::Leave { seat, reason } => Event::Leave { seat, reason },
            other => panic!("{other:?}"),
        });
        self.simulation.advance(&TickEvents { events: plain.collect(), sync: false }).unwrap();
    }

    pub fn step(&mut self) -> Vec<Event<Command>> {
        let mut events = Vec::new();
        for (seat, bot) in (0..).zip(&mut self.bots) {
            let commands = Think::run(bot, &self.simulation, Seat(seat), &mut self.rng);
            events.extend(commands.into_iter().map(|command| order(seat, command)));
        }
        self.run(&events);
        events
    }
}

#[test]
fn bots_do_everything_at_about_three_commands_a_second_and_leave_no_litter() {
    let (mut room, mut counts, mut towing_ticks) = (Room::new(200, 6, 1), [0; 6], 0);
    for _ in 0..120 * 30 {
        for event in room.step() {
            let Event::Do { command, .. } = event else { continue };
            counts[match command {
                Command::Build(_) => 0,
                Command::Remove(_) => 1,
                Command::Laser(Some(_)) => 2,
                Command::Grapple(_) => 3,
                Command::Drive(_) => 4,
                _ => 5,
            }] += 1;
        }
        towing_ticks += room.play.game.world().ropes().count();
        assert!((200..=200 + 6 * 5).contains(&room.play.game.objects()));
    }
    let per_s = f64::from(counts.iter().sum::<u32>()) / 6.0 / 120.0;
    assert!((2.3..4.0).contains(&per_s), "{per_s}");
    assert!(
        counts.iter().all(|&count| count >= 30) && towing_ticks > 2_000,
        "{counts:?} {towing_ticks}"
    );
}

#[test]
fn bots_leave_a_players_work_standing() {
    let mut room = Room::new(100, 4, 2);
    room.run(&[join(9)]);
    let at = room.play.game.vehicle(Seat(9)).unwrap().position() + dm(0, 30);
    let mut wall = vec![room.play.game.next_piece(Seat(9))];
    room.run(&[order(9, Command::Build(ground(Item::Beam, at)))]);
    for _ in 0..3 {
        let plan = room.play.on(*wall.last().unwrap(), dm(0, -2), Item::Beam, 1);
        wall.push(room.play.game.next_piece(Seat(9)));
        room.run(&[order(9, Command::Build(plan))]);
    }
    room.run(&[leave(9)]);
    (0..60 * 30).for_each(|_| drop(room.step()));
    let first = room.play.body(wall[0]);
    assert!(wall.iter().all(|&id| room.play.body(id).is_joined_to(first.id())));
    assert!(Piece::of(first).owner.is_none() && first.group_mass() < Fixed::int(70));
}
