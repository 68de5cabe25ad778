//! Duel's rules and bots, through its public API.

use tickwire_check::Check;
use tickwire_games::duel::button::{DOWN, JUMP, LEFT, QUICK, RIGHT, SHIELD, SPECIAL, STRONG};
use tickwire_games::duel::{
    Act, Command, Duel, DuelBot, Fighter, INTRO_TICKS, MoveKind, Outcome, Phase, Strength, Style,
};
use tickwire_sim::geometry::Fixed;
use tickwire_sim::{
    Autopilot, Bot, Buttons, Event, LeaveReason, Plain, PlayerId, Rng, Seat, Simulation, Think,
    TickEvents,
};

struct Ring(Simulation<Duel>);

fn command(seat: u8, command: Command) -> Event<Plain> {
    Event::Do { seat: Seat(seat), command: Plain::encode(&command).unwrap() }
}

fn join(seat: u8) -> Event<Plain> {
    Event::Join { seat: Seat(seat), name: "ada".parse().unwrap(), id: PlayerId::of(&[seat]) }
}

impl Ring {
    fn empty(settings: serde_json::Value) -> Self {
        Self(Simulation::new(&Plain::encode(&settings).unwrap(), 1).unwrap())
    }

    /// A fight at the end of its intro.
    fn fight(styles: &[Style], settings: serde_json::Value) -> Self {
        let mut ring = Self::empty(settings);
        for (seat, &style) in (0..).zip(styles) {
            ring.step(vec![
                join(seat),
                command(seat, Command::Choose(style)),
                command(seat, Command::Ready(true)),
            ]);
        }
        ring.until(|duel| duel.phase == Phase::Fight(INTRO_TICKS));
        ring
    }

    /// Two of a kind, who stand still within reach of each other.
    fn face_to_face(style: Style) -> Self {
        let mut ring = Self::fight(&[style; 2], serde_json::json!({}));
        ring.hold([RIGHT, LEFT], 1);
        ring.until(|duel| duel.fighters[1].at.x < Fixed::ONE);
        ring.hold([Buttons::NONE; 2], 30);
        ring
    }

    fn step(&mut self, events: Vec<Event<Plain>>) {
        self.0.advance(&TickEvents { events, sync: false }).unwrap();
    }

    fn hold(&mut self, buttons: [Buttons; 2], ticks: u32) {
        self.step((0..).zip(buttons).map(|(seat, it)| command(seat, Command::Hold(it))).collect());
        (1..ticks).for_each(|_| self.step(Vec::new()));
    }

    /// Returns how many ticks that took.
    #[track_caller]
    fn until(&mut self, done: impl Fn(&Duel) -> bool) -> u32 {
        (0..10_000)
            .find(|_| done(self.0.game()) || (self.step(Vec::new()), false).1)
            .expect("it never happened")
    }

    fn fighter(&self, seat: usize) -> &Fighter {
        &self.0.game().fighters[seat]
    }

    fn winner(&mut self) -> Option<u8> {
        self.until(|duel| duel.outcome.is_some());
        self.0.game().outcome.and_then(|Outcome { winner }| Some(winner?.0))
    }
}

#[test]
fn it_passes_the_check() {
    Check::<Duel>::new().bot::<DuelBot>().ticks(2_500).assert();
}

#[test]
fn a_move_strikes_in_the_frame_that_its_table_gives_and_freezes_both() {
    for (style, (kind, button)) in Style::ALL
        .into_iter()
        .flat_map(|it| [(it, (MoveKind::Quick, QUICK)), (it, (MoveKind::Strong, STRONG))])
    {
        let mut ring = Ring::face_to_face(style);
        ring.hold([button, Buttons::NONE], 1);
        assert_eq!(
            ring.until(|duel| duel.fighters[1].damage > 0),
            u32::from(style.data(kind).startup)
        );
        let places = [0, 1].map(|seat| ring.fighter(seat).at);
        ring.hold([Buttons::NONE; 2], 3);
        assert_eq!([0, 1].map(|seat| ring.fighter(seat).at), places);
        ring.until(|duel| duel.fighters[0].act == Act::Free);
        assert_eq!(ring.fighter(1).damage, u16::from(style.data(kind).damage), "it hit twice");
    }
}

#[test]
fn simultaneous_blows_trade_as_in_a_mirror_and_launch_further_with_damage() {
    let (mut ring, mut speeds) = (Ring::face_to_face(Style::Boulder), Vec::new());
    for _ in 0..2 {
        ring.hold([QUICK; 2], 7);
        let (left, right) = (ring.fighter(0), ring.fighter(1));
        assert_eq!((left.damage, left.velocity.x), (right.damage, -right.velocity.x));
        speeds.push(right.velocity.length());
        ring.hold([RIGHT, LEFT], 30);
        ring.until(|duel| duel.fighters[1].at.x < Fixed::ratio(3, 4));
        ring.hold([Buttons::NONE; 2], 20);
    }
    assert!(speeds.is_sorted_by(|a, b| a < b) && ring.fighter(0).damage == 16, "{speeds:?}");
}

#[test]
fn a_shield_blocks_a_blow_and_a_fireball_and_breaks_if_it_is_held() {
    let mut ring = Ring::face_to_face(Style::Cinder);
    ring.hold([QUICK, SHIELD], 30);
    ring.hold([SPECIAL, SHIELD], 50);
    assert!(
        ring.fighter(1).damage == 0
            && ring.0.game().shots.is_empty()
            && ring.fighter(1).guard().is_some()
    );
    assert!(ring.until(|duel| matches!(duel.fighters[1].act, Act::Stunned(_))) < 100);
}

#[test]
fn each_jumps_twice_lands_on_a_platform_from_below_and_drops_through_it() {
    for style in Style::ALL {
        let mut ring = Ring::fight(&[style; 2], serde_json::json!({}));
        let mut highest = Fixed::ZERO;
        for _ in 0..4 {
            ring.hold([JUMP, Buttons::NONE], 1);
            ring.hold([Buttons::NONE; 2], 14);
            highest = highest.min(ring.fighter(0).at.y);
        }
        assert!((-8..-5).contains(&highest.round()), "{style:?}: {highest:?}");
        ring.until(|duel| duel.fighters[0].is_grounded);
        assert_eq!(ring.fighter(0).at.y.round(), -4);
        ring.hold([DOWN, Buttons::NONE], 20);
        assert!(ring.fighter(0).is_grounded && ring.fighter(0).at.y.round() == -1);
    }
}

#[test]
fn leaving_the_stage_costs_a_life_and_both_at_once_is_a_draw() {
    for (buttons, winner) in [([LEFT, Buttons::NONE], Some(1)), ([LEFT, RIGHT], None)] {
        let mut ring = Ring::fight(&[Style::Gale; 2], serde_json::json!({"lives": 2}));
        ring.hold(buttons, 1);
        assert_eq!((ring.winner(), ring.fighter(0).lives), (winner, 0));
        ring.until(|duel| duel.phase == Phase::Lobby(None));
    }
}

#[test]
fn when_the_time_is_up_the_least_damage_wins() {
    let mut ring = Ring::fight(&[Style::Cinder; 2], serde_json::json!({"seconds": 10}));
    ring.hold([Buttons::NONE, SPECIAL], 1);
    assert_eq!((ring.until(|duel| duel.outcome.is_some()), ring.winner()), (599, Some(1)));
    let refusal =
        Simulation::<Duel>::new(&Plain::encode(&serde_json::json!({"lives": 0})).unwrap(), 1).err();
    assert_eq!(refusal.unwrap().to_string(), "lives must be from 1 to 9, not 0");
}

#[test]
fn a_stand_in_fights_on_for_a_leaver_and_cannot_win() {
    let mut ring = Ring::fight(&[Style::Cinder; 2], serde_json::json!({"lives": 1}));
    ring.step(vec![Event::Leave { seat: Seat(1), reason: LeaveReason::Quit }, join(1)]);
    assert_eq!((ring.winner(), ring.fighter(0).lives, ring.fighter(1).lives), (Some(0), 0, 1));
}

#[test]
fn bots_stop_for_a_person_and_wait_until_they_are_ready() {
    let mut ring = Ring::fight(&[Style::Cinder; 2], serde_json::json!({}));
    ring.step(vec![
        join(2),
        Event::Data { seat: Seat(2), data: Plain::encode(&Style::Boulder).unwrap() },
    ]);
    ring.step((0..2).map(|seat| command(seat, Command::Ready(true))).collect());
    assert_eq!(ring.0.game().phase, Phase::Lobby(None));
    ring.step(vec![command(2, Command::Ready(true))]);
    ring.until(|duel| duel.fighters.len() == 3);
    assert_eq!(ring.fighter(2).style, Style::Boulder);
}

/// Looks four times a second, walks at the rival, hits either button, and jumps when it falls off.
#[derive(Default)]
struct Beginner;

impl Bot<Duel> for Beginner {
    fn think(&mut self, duel: &Duel, think: &mut Think<Duel>) {
        let [own, rival] = &duel.fighters[..] else { return };
        let goal = if own.at.x.abs() > Fixed::int(7) { Fixed::ZERO } else { rival.at.x };
        let walk = if goal < own.at.x { LEFT } else { RIGHT };
        let attack = if think.rng().chance(1, 2) { QUICK } else { STRONG };
        let is_near = (rival.at.x - own.at.x).abs() < Fixed::int(2);
        if think.tick().is_multiple_of(15) {
            think.send(Command::Hold(
                walk | attack.when(is_near) | JUMP.when(own.at.x.abs() > Fixed::int(9)),
            ));
            think.send(Command::Hold(walk.when(!is_near)));
        }
    }
}

/// How many of 18 fights the first wins, with each pair of styles twice.
fn wins<B: Bot<Duel>>(first: impl Fn() -> B, second: Strength) -> usize {
    let is_won = |&seed: &usize| {
        let mut ring =
            Ring::fight(&[Style::ALL[seed % 3], Style::ALL[seed / 3 % 3]], serde_json::json!({}));
        let (mut one, mut other) = (Autopilot::new(first()), Autopilot::new(DuelBot::new(second)));
        let mut rng = Rng::new(seed as u64);
        while ring.0.game().outcome.is_none() {
            let both =
                [one.think(&ring.0, Seat(0), &mut rng), other.think(&ring.0, Seat(1), &mut rng)];
            ring.step(
                (0..)
                    .zip(both)
                    .flat_map(|(seat, own)| own.into_iter().map(move |it| command(seat, it)))
                    .collect(),
            );
        }
        ring.winner() == Some(0)
    };
    (0..18).filter(is_won).count()
}

#[test]
fn the_weakest_bot_loses_to_a_beginner_and_each_to_the_next() {
    let found = [
        wins(|| Beginner, Strength::Weak),
        wins(|| DuelBot::new(Strength::Normal), Strength::Weak),
        wins(|| DuelBot::new(Strength::Strong), Strength::Normal),
    ];
    assert!(found.iter().all(|wins| *wins >= 13), "{found:?}");
}
