//! What is drawn for a given state, and that any state can be.

use tickwire_client::Sight;
use tickwire_games::ships::{Effect, ShipGame};
use tickwire_games::{pirates::Pirates, space::Space};
use tickwire_sim::{
    Event, Plain, PlayerId, Rng, Roster, Seat, Simulation, StateBytes, Think, TickEvents,
};
use tickwire_ui::{Frame, Point, Scene, View};

use crate::live::Bundled;
use crate::picture::Picture;

/// Each state of a match of bots, with the effects that led to it.
fn film<G: Bundled>(settings: &Plain, bots: u8, ticks: usize) -> Vec<(Simulation<G>, Vec<Effect>)> {
    let (mut state, mut rng) = (Simulation::<G>::new(settings, 5).unwrap(), Rng::new(5));
    let mut pilots = Vec::from_iter((0..bots).map(|_| G::Bot::default()));
    let mut events = Vec::from_iter((0..bots).map(|seat| Event::Join {
        seat: Seat(seat),
        name: format!("p{seat}").parse().unwrap(),
        id: PlayerId::of(&[seat]),
    }));
    let tick = |_| {
        let tick = TickEvents { events: std::mem::take(&mut events), sync: false };
        let effects = state.advance(&tick).unwrap().into_effects().map(|(_, it)| it).collect();
        for (seat, pilot) in (0..bots).map(Seat).zip(&mut pilots) {
            let commands = Think::run(pilot, &state, seat, &mut rng).into_iter();
            events.extend(
                commands.map(|it| Event::Do { seat, command: Plain::encode(&it).unwrap() }),
            );
        }
        (state.clone(), effects)
    };
    (0..ticks).map(tick).collect()
}

fn draw<G: Bundled>(
    view: &mut G::View,
    sight: &Sight<G>,
    effects: &[Effect],
    size: (u16, u16),
) -> Picture {
    let mut scene = Scene::new(size);
    let mut frame = Frame::new(&mut scene, sight);
    (frame.effects, frame.elapsed_s) = (effects, 1.0 / 30.0);
    view.draw(frame);
    Picture(scene)
}

fn tells_of_a_loss<G: Bundled>(verb: &str) {
    let film = film::<G>(&G::settings(), 16, 900);
    let loss = |effect: &Effect| match *effect {
        Effect::Destroyed { seat, by, .. } => Some((seat, by)),
        _ => None,
    };
    let mut losses = film.iter().enumerate();
    let (tick, (seat, by)) =
        losses.find_map(|(tick, it)| Some((tick, it.1.iter().find_map(loss)?))).unwrap();
    let (mut view, name) = (G::View::default(), format!("p{}", seat.0));
    let mut show = |tick: usize| {
        let sight = Sight::new(&film[tick - 1].0, &film[tick].0, 1.0, Some(seat));
        (draw(&mut view, &sight, &film[tick].1, (1280, 800)), view.ranking(&sight).unwrap())
    };
    assert!(show(tick - 1).0.tags().contains_key(&*name));
    let (picture, ranks) = show(tick);
    assert!(picture.says(&format!("p{} {verb} you", by.0)) && picture.says(verb));
    assert!(picture.says("back in 3 s") && !picture.tags().contains_key(&*name));
    assert!(!picture.0.sounds().is_empty());
    assert_eq!((ranks[0].seat, &*ranks[0].score), (by, "1 / 0"));
    assert_eq!(ranks.iter().find(|rank| rank.seat == seat).unwrap().score, "0 / 1");
    assert!(show(tick + 60).0.says("back in 1 s"));
    assert!(show(tick + 80).0.says("HULL"));

    let mut slow = Sight::new(&film[tick].0, &film[tick].0, 1.0, Some(seat));
    slow.rate = 10;
    assert!(draw(&mut view, &slow, &[], (1280, 800)).says("back in 8 s"));
}

#[test]
fn a_loss_is_told_heard_counted_and_waited_out() {
    tells_of_a_loss::<Pirates>("sank");
    tells_of_a_loss::<Space>("destroyed");
}

#[test]
fn a_ship_is_drawn_between_ticks_and_a_seek_is_no_glide() {
    let film = film::<Space>(&Space::settings(), 4, 300);
    let place =
        |tick: usize| Point::from(film[tick].0.game().battle().ships()[0].position().to_f32());
    let mut view = <Space as Bundled>::View::default();
    for tick in [100, 30] {
        let sight = Sight::new(&film[tick - 1].0, &film[tick].0, 0.25, Some(Seat(0)));
        let mut scene = Scene::new((1280, 800));
        let mut frame = Frame::new(&mut scene, &sight);
        frame.jumped = true;
        view.draw(frame);
        let drawn = Picture(scene).ships()["p0"];
        assert!((place(tick) - place(tick - 1)).length() > 1.0);
        assert!((drawn - place(tick - 1).mix(place(tick), 0.25)).length() < 0.01);
    }
}

#[test]
fn an_away_ship_says_so() {
    let (mut state, _) = film::<Pirates>(&Pirates::settings(), 1, 2).remove(1);
    state
        .advance(&TickEvents { events: vec![Event::Away { seat: Seat(0) }], sync: false })
        .unwrap();
    let sight = Sight::new(&state, &state, 1.0, None);
    assert!(draw::<Pirates>(&mut Default::default(), &sight, &[], (800, 600)).says("p0 (away)"));
}

fn survives_seeking<G: Bundled>() {
    let mut film = film::<G>(&G::settings(), 12, 400);
    film.push((Simulation::new(&G::settings(), 77).unwrap(), Vec::new()));
    let (mut view, mut rng) = (G::View::default(), Rng::new(1));
    for round in 0..400 {
        let [before, after, other] = [(); 3].map(|()| &film[rng.between(0, 400) as usize]);
        let after = if round % 100 == 0 { &film[400] } else { after };
        let seat = [None, Some(Seat(3)), Some(Seat(200))][round % 3];
        let size = [(0, 0), (1, 900), (320, 200), (3840, 2160)][round % 4];
        let picture = draw(&mut view, &Sight::new(&before.0, &after.0, 0.5, seat), &other.1, size);
        assert!(picture.is_finite(), "round {round}");
    }
}

#[test]
fn unrelated_states_draw_in_any_window() {
    survives_seeking::<Pirates>();
    survives_seeking::<Space>();
}

#[test]
fn names_in_a_crowd_are_never_written_over_each_other() {
    let tight = Plain::encode(&serde_json::json!({"size": 1000})).unwrap();
    let mut view = <Space as Bundled>::View::default();
    for two in film::<Space>(&tight, 120, 100).windows(2).skip(20) {
        let sight = Sight::new(&two[0].0, &two[1].0, 1.0, Some(Seat(0)));
        let mut names = draw(&mut view, &sight, &[], (1280, 800)).legible_names();
        assert!(names.len() <= 24 && (names.len() >= 5 || sight.confirmed.tick < 40));
        while let Some(name) = names.pop() {
            assert!(names.iter().all(|&other| (other - name).length() > 11.0), "{name:?}");
        }
    }
}

fn survives_forgeries<G: Bundled>() {
    let (mut honest, effects) = film::<G>(&G::settings(), 6, 200).remove(199);
    let original = StateBytes::of(honest.game()).unwrap();
    let (mut view, mut rng, mut forged) = (G::View::default(), Rng::new(1), honest.clone());
    let mut loaded = 0;
    for _ in 0..1500 {
        let mut bytes = original.as_bytes().to_vec();
        let at = rng.below(bytes.len() as u32) as usize;
        bytes[at] = *rng.pick(&[0, 1, 0x7f, 0xff]).unwrap();
        let Ok(bytes) = bytes.try_into() else { continue };
        if forged.restore(201, &bytes, Roster::default()).is_ok() {
            let sight = Sight::new(&honest, &forged, 0.5, Some(Seat(0)));
            assert!(draw(&mut view, &sight, &effects, (640, 400)).is_finite(), "byte {at}");
            view.ranking(&sight);
            (honest, loaded) = (forged.clone(), loaded + 1);
        }
    }
    assert!(loaded > 200, "{loaded} loaded");
}

#[test]
fn a_forged_state_that_loads_can_be_drawn() {
    survives_forgeries::<Pirates>();
    survives_forgeries::<Space>();
}

#[test]
fn a_full_room_draws_a_bounded_number_of_shapes() {
    let film = film::<Space>(&Plain::default(), 255, 200);
    let mut view = <Space as Bundled>::View::default();
    let counts = film.windows(2).map(|two| {
        let sight = Sight::new(&two[0].0, &two[1].0, 1.0, Some(Seat(0)));
        draw(&mut view, &sight, &two[1].1, (1280, 800)).0.items().len()
    });
    let most = counts.max().unwrap();
    println!("at most {most} shapes");
    assert!(most < 4000, "{most}");
}
