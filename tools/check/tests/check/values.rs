//! Floats, commands that cannot travel, and faults in the assets.

use std::collections::{BTreeMap, HashSet};
use std::marker::PhantomData;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tickwire_check::Fault;
use tickwire_sim::{Game, Invalid, Step};

use crate::support::{catch, game};

/// A game that does nothing with its settings and its assets.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct Idle<Settings, Assets>(PhantomData<(Settings, Assets)>);

impl<S, A> Clone for Idle<S, A> {
    fn clone(&self) -> Self {
        Self(PhantomData)
    }
}

impl<S, A> Game for Idle<S, A>
where
    S: Default + Serialize + DeserializeOwned + 'static,
    A: Default + Serialize + 'static,
{
    const NAME: &str = "idle";
    type Settings = S;
    type Command = ();
    type Assets = A;
    type Effect = ();

    fn new(_: &S, _: u64) -> Result<(Self, A), Invalid> {
        Ok((Self(PhantomData), A::default()))
    }

    fn step(&mut self, _: &mut Step<Self>) {}
}

#[derive(Default, Serialize, Deserialize)]
struct World<Gravity> {
    gravity: Gravity,
}

#[test]
fn a_float_in_the_state_is_named_at_the_tick_that_it_appears() {
    game!(Shots { shots: Vec<(u8, f32)> }, (), |game, step| if step.tick() == 12 {
        game.shots.push((1, 0.5));
    });
    let caught = catch::<Shots>(Fault::Float).at(12, "shots[0][1]").says("fixed point");
    assert_eq!(caught.verify().unwrap().last_tick, 12);
}

#[test]
fn a_float_in_a_command_is_named() {
    #[derive(Serialize, Deserialize)]
    enum Command {
        Fire,
        Aim { angle: f64 },
    }
    game!(Turret {}, Command, |_, _| {});
    catch::<Turret>(Fault::Float).says("in command.Aim.angle");
}

#[test]
fn a_float_in_the_settings_is_named() {
    catch::<Idle<World<f32>, ()>>(Fault::Float).at(0, "settings.gravity");
}

#[test]
fn a_float_that_the_default_settings_leave_out_is_named() {
    catch::<Idle<World<Option<f32>>, ()>>(Fault::Float).at(0, "settings.gravity");
}

#[test]
fn a_float_in_the_assets_is_named() {
    catch::<Idle<(), World<f64>>>(Fault::Float).at(0, "assets.gravity");
}

#[test]
fn a_hash_set_in_the_assets_is_named() {
    #[derive(Serialize)]
    struct Map {
        walls: HashSet<u8>,
    }
    impl Default for Map {
        fn default() -> Self {
            Self { walls: (0..50).collect() }
        }
    }
    catch::<Idle<(), Map>>(Fault::HashOrder).says("at tick 0").says("in assets.walls[");
}

#[test]
fn a_command_that_is_no_plain_value_is_caught() {
    game!(Orders {}, BTreeMap<u8, bool>, |_, _| {});
    catch::<Orders>(Fault::Command).says("keys must be strings");
}

#[test]
fn a_command_that_does_not_come_back_is_caught() {
    #[derive(Serialize, Deserialize)]
    struct Move {
        #[serde(rename(serialize = "dx"))]
        x: i8,
    }
    game!(Walk {}, Move, |_, _| {});
    catch::<Walk>(Fault::Command).says(r#"{"dx":"#).says("missing field `x`");
}
