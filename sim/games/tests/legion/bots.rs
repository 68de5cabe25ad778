//! Whole matches of bots.

use tickwire_games::legion::{CELL, Effect, Kind, Legion, LegionBot, Point, Settings, Side};
use tickwire_sim::{Event, Plain, PlayerId, Rng, Seat, Simulation, StateBytes, Think, TickEvents};

use crate::support::{Match, cell_of, join};

struct BotMatch {
    simulation: Simulation<Legion>,
    bots: Vec<LegionBot>,
    rng: Rng,
}

fn simulation(size: i64) -> Simulation<Legion> {
    Simulation::new(&Plain::encode(&Settings { size, units: 1_200 }).unwrap(), 5).unwrap()
}

impl BotMatch {
    fn new(size: i64, bots: u8) -> Self {
        let mut simulation = simulation(size);
        let join = |it| Event::Join {
            seat: Seat(it),
            name: "bot".parse().unwrap(),
            id: PlayerId::of(&[it]),
        };
        simulation
            .advance(&TickEvents { events: (0..bots).map(join).collect(), sync: false })
            .unwrap();
        Self { simulation, bots: vec![LegionBot::default(); bots.into()], rng: Rng::new(1) }
    }

    /// Runs a tick, and gives its events and effects.
    fn step(&mut self) -> (TickEvents, Vec<Effect>) {
        let mut tick = TickEvents::default();
        for (seat, bot) in (0..).map(Seat).zip(&mut self.bots) {
            for command in Think::run(bot, &self.simulation, seat, &mut self.rng) {
                tick.events.push(Event::Do { seat, command: Plain::encode(&command).unwrap() });
            }
        }
        let effects = self.simulation.advance(&tick).unwrap().into_effects();
        (tick, effects.map(|(_, effect)| effect).collect())
    }
}

#[test]
fn bots_take_neutral_towns_and_then_those_of_each_other() {
    let mut play = BotMatch::new(160, 6);
    let (mut expansions, mut conquests, mut commands) = (0, 0, 0);
    for _ in 0..3_000 {
        let (tick, effects) = play.step();
        commands += tick.events.len();
        for effect in effects {
            match effect {
                Effect::Captured { from: Side::NEUTRAL, .. } => expansions += 1,
                Effect::Captured { .. } => conquests += 1,
                _ => {}
            }
        }
    }
    assert!(expansions >= 8 && conquests >= 2, "{expansions} and {conquests}");
    assert!(commands <= 6 * 2 * 3_000 / 80);
}

#[test]
fn a_bot_sends_its_army_against_an_enemy_near_its_town() {
    let mut scene = Match::new(384, 1_200, 5);
    scene.step(&[join(0), join(1)]);
    let home = scene.towns_of(Side(0))[0];
    let places = scene.world.terrain().open_cells().map(|(x, y)| Point::of_cell(x, y));
    let lair = places.filter(|it| it.is_within(home, 17 * CELL)).last().unwrap();
    for _ in 0..12 {
        scene.deploy(1, Kind::Spearman, cell_of(lair), (1, 1));
    }
    let mut play = BotMatch::new(384, 1);
    let roster = play.simulation.roster().clone();
    play.simulation.restore(79, &StateBytes::of(&scene.game).unwrap(), roster).unwrap();
    (0..5).for_each(|_| drop(play.step()));
    let game = play.simulation.game();
    let goals = game.units().iter().filter_map(|unit| game.route(unit).first());
    assert!(goals.filter(|leg| leg.attack && leg.to.is_within(lair, 3 * CELL)).count() >= 40);
}

#[test]
fn a_newcomer_with_no_flow_fields_agrees_with_a_veteran_at_every_tick() {
    let mut play = BotMatch::new(160, 8);
    for _ in 0..3 {
        (0..250).for_each(|_| drop(play.step()));
        let (veteran, mut newcomer) = (&play.simulation, simulation(160));
        assert!(!veteran.game().routed_goals().is_empty());
        newcomer
            .restore(veteran.tick(), &veteran.save().unwrap(), veteran.roster().clone())
            .unwrap();
        for _ in 0..100 {
            newcomer.advance(&play.step().0).unwrap();
            assert_eq!(newcomer.save().unwrap().hash(), play.simulation.save().unwrap().hash());
        }
    }
}
