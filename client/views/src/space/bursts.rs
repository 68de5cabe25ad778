//! Sparks, fireballs and debris, and how they sound.

use tickwire_games::ships::Class;
use tickwire_ui::{Colour, Sound, Wave};

use super::craft::PLATE;
use crate::ships::figure::Figure;
use crate::ships::palette::{FLAME, SHIELD, WHITE_HEAT};
use crate::ships::particles::Form::{Disc, Glow, Ring, Shard, Streak};
use crate::ships::particles::{Particles, Puff};
use crate::ships::theme::{Burst, Cue, burst};

const EMBER: Colour = Colour::hex(0xb3301a);
const MUZZLE: [Puff; 2] =
    [Puff::new(Glow, 0.1, (26.0, 18.0), SHIELD), Puff::new(Disc, 0.08, (5.0, 2.0), Colour::WHITE)];

pub fn of(cue: Cue) -> Burst {
    match cue {
        Cue::Fired(Class::Scout) => burst! {
            above: MUZZLE,
            sounds: [Sound::new(Wave::Square, 1700.0, 0.06).slide_to(900.0).volume(0.1)],
        },
        Cue::Fired(Class::Gunship) => burst! {
            above: MUZZLE,
            sounds: [Sound::new(Wave::Square, 320.0, 0.22).slide_to(80.0).volume(0.25)],
        },
        Cue::Fired(Class::Lancer) => burst! {
            above: MUZZLE,
            sounds: [Sound::new(Wave::Saw, 2600.0, 0.35).slide_to(140.0).volume(0.25)],
        },
        Cue::Fired(_) => burst! {
            above: MUZZLE,
            sounds: [Sound::new(Wave::Saw, 1100.0, 0.12).slide_to(320.0).volume(0.17)],
        },
        Cue::Touched => burst! { above: [Puff::new(Disc, 0.12, (7.0, 2.0), Colour::WHITE)] },
        Cue::Hit => burst! {
            above: [
                Puff::new(Glow, 0.2, (34.0, 46.0), FLAME),
                Puff::new(Streak, 0.4, (2.2, 1.0), WHITE_HEAT).thrown(9, 320.0).turning(FLAME),
            ],
            sounds: [Sound::new(Wave::Noise, 2600.0, 0.1).slide_to(700.0).volume(0.35)],
        },
        Cue::Deflected => burst! {
            above: [Puff::new(Ring, 0.3, (4.0, 22.0), SHIELD)],
            sounds: [Sound::new(Wave::Sine, 1500.0, 0.12).volume(0.2)],
        },
        Cue::Destroyed => burst! {
            below: [Puff::new(Ring, 0.7, (14.0, 140.0), SHIELD.faded(0.8))],
            above: [
                Puff::new(Glow, 0.7, (90.0, 140.0), FLAME),
                Puff::new(Shard, 1.8, (7.0, 4.0), PLATE).thrown(10, 300.0),
                Puff::new(Disc, 0.8, (18.0, 7.0), FLAME.faded(0.85)).thrown(10, 130.0).turning(EMBER),
                Puff::new(Disc, 0.55, (15.0, 3.0), WHITE_HEAT).thrown(7, 80.0).turning(FLAME),
                Puff::new(Streak, 0.8, (2.6, 1.0), WHITE_HEAT).thrown(16, 520.0).turning(FLAME),
            ],
            sounds: [
                Sound::new(Wave::Noise, 1400.0, 0.9).slide_to(70.0).volume(0.7),
                Sound::new(Wave::Sine, 110.0, 0.6).slide_to(30.0).volume(0.6),
            ],
        },
        Cue::Arrived => burst! {
            above: [
                Puff::new(Ring, 0.45, (90.0, 16.0), SHIELD),
                Puff::new(Glow, 0.4, (70.0, 30.0), SHIELD),
            ],
            sounds: [Sound::new(Wave::Sine, 260.0, 0.3).slide_to(1040.0).volume(0.2)],
        },
        Cue::Spent | Cue::StruckLand => Burst::default(),
    }
}

pub fn shed(figure: &Figure, above: &mut Particles) {
    if figure.is_afloat() && figure.hull <= 0.4 {
        let spark = Puff::new(Disc, 0.5, (3.5, 1.0), WHITE_HEAT).thrown(1, 70.0).turning(EMBER);
        above.trickle(spark, 24.0, figure.at, figure.velocity * 0.5);
    }
}
