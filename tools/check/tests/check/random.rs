//! What `RandomBot` sends.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tickwire_check::RandomBot;
use tickwire_sim::{Game, Name, Plain, Rng, Seat, Simulation, Think, TickEvents};

use crate::support::game;

/// The commands of 1,000 seconds, from a bot that thinks on every `nth` tick.
fn sent<G: Game>(nth: u64) -> Vec<G::Command> {
    let mut simulation = Simulation::<G>::new(&Plain::default(), 0).unwrap();
    let (mut bot, mut rng, mut commands) = (RandomBot::default(), Rng::new(1), Vec::new());
    for tick in 1..=1000 * u64::from(G::RATE) {
        simulation.advance(&TickEvents::default()).unwrap();
        if tick % nth == 0 {
            commands.extend(Think::run(&mut bot, &simulation, Seat(0), &mut rng));
        }
    }
    assert!((2700..3300).contains(&commands.len()), "{} commands", commands.len());
    for command in &commands {
        let plain = Plain::encode(command).unwrap();
        assert!(plain.as_bytes().len() <= 1024 && plain.decode::<G::Command>().is_ok());
    }
    commands
}

#[test]
fn it_sends_three_commands_a_second_at_any_rate() {
    game!(Slow {}, (), |_, _| {}, const RATE: u16 = 1;);
    game!(Fast {}, (), |_, _| {}, const RATE: u16 = 60;);
    for count in [sent::<Slow>(1).len(), sent::<Fast>(1).len(), sent::<Fast>(7).len()] {
        assert_eq!((count + 500) / 1000, 3);
    }
}

#[test]
fn values_are_mostly_small_and_often_extreme() {
    game!(Wide {}, (i32, String, Vec<u8>), |_, _| {});
    let commands = sent::<Wide>(1);
    let share = |test: fn(&(i32, String, Vec<u8>)) -> bool| {
        commands.iter().filter(|command| test(command)).count() * 100 / commands.len()
    };
    assert!(share(|(number, ..)| (-16..16).contains(number)) > 60);
    assert!(share(|(number, ..)| *number == i32::MIN) > 1);
    assert!(share(|(number, ..)| *number == i32::MAX) > 1);
    assert!(share(|(_, text, _)| text.is_empty()) > 1);
    assert!(share(|(_, text, _)| !text.is_ascii()) > 1);
    assert!(share(|(_, text, _)| text.len() > 200) > 1);
    assert!(share(|(.., list)| list.is_empty()) > 1);
    assert!(share(|(.., list)| list.len() > 200) > 1);
}

#[test]
fn every_shape_of_type_is_made() {
    #[derive(Serialize, Deserialize)]
    enum Shape {
        Unit,
        Aliased {
            #[serde(alias = "column")]
            x: u8,
            name: Name,
        },
        Table(BTreeMap<String, Option<char>>),
        Tree(Box<Shape>, Box<Shape>),
        Flat(Flat),
        Adjacent(Adjacent),
        Untagged(Untagged),
        Bounded(std::num::NonZeroU8, [bool; 9]),
    }
    #[derive(Serialize, Deserialize)]
    struct Flat {
        speed: u8,
        #[serde(flatten)]
        rest: Rest,
    }
    #[derive(Serialize, Deserialize)]
    struct Rest {
        turn: i8,
    }
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "t", content = "c")]
    enum Adjacent {
        Go(u8),
    }
    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        Number(u8),
        Text(String),
    }
    game!(Shapes {}, Shape, |_, _| {});
    let kinds = sent::<Shapes>(1)
        .iter()
        .map(std::mem::discriminant)
        .collect::<std::collections::HashSet<_>>();
    assert_eq!(kinds.len(), 8);
}

#[test]
fn the_names_of_an_internally_tagged_enum_are_learnt() {
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "type")]
    enum Tagged {
        Stop,
        Move { x: i16, y: i16 },
        Say { text: String },
    }
    game!(Tags {}, Tagged, |_, _| {});
    let name = |command: &Tagged| match command {
        Tagged::Stop => "stop",
        Tagged::Move { .. } => "move",
        Tagged::Say { .. } => "say",
    };
    assert_eq!(sent::<Tags>(1).iter().map(name).collect::<BTreeSet<_>>().len(), 3);
}
