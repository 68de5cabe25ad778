//! Powder smoke, splinters and spray, and how they sound.

use tickwire_ui::{Colour, Point, Sound, Wave};

use super::{islands::SAND, sea::FOAM, sloop::TIMBER};
use crate::ships::figure::Figure;
use crate::ships::palette::{FLAME, SHIELD, WHITE_HEAT};
use crate::ships::particles::Form::{Disc, Glow, Ring, Shard, Streak};
use crate::ships::particles::{Particles, Puff};
use crate::ships::theme::{Burst, Cue, burst};

const POWDER: Colour = Colour::hex(0xeef0f2).faded(0.55);
const SOOT: Colour = Colour::hex(0x2a2a30).faded(0.5);
const SPLINTER: Colour = Colour::hex(0xe0b478);
/// In units a second.
const WIND: Point = Point::new(60.0, -35.0);

pub fn of(cue: Cue) -> Burst {
    match cue {
        Cue::Fired(_) => burst! {
            above: [
                Puff::new(Disc, 0.9, (4.0, 14.0), POWDER).thrown(6, 55.0),
                Puff::new(Glow, 0.16, (38.0, 46.0), FLAME),
                Puff::new(Disc, 0.14, (8.0, 3.0), WHITE_HEAT).thrown(3, 90.0).turning(FLAME),
            ],
            sounds: [
                Sound::new(Wave::Noise, 900.0, 0.3).slide_to(150.0).volume(0.5),
                Sound::new(Wave::Sine, 130.0, 0.25).slide_to(45.0).volume(0.6),
            ],
        },
        Cue::Touched => {
            burst! { above: [Puff::new(Disc, 0.25, (4.0, 10.0), POWDER).thrown(3, 50.0)] }
        }
        Cue::Hit => burst! {
            above: [
                Puff::new(Glow, 0.22, (40.0, 56.0), FLAME),
                Puff::new(Shard, 0.7, (6.0, 4.0), SPLINTER).thrown(9, 190.0),
                Puff::new(Streak, 0.3, (2.2, 1.0), WHITE_HEAT).thrown(7, 300.0).turning(FLAME),
            ],
            sounds: [Sound::new(Wave::Noise, 1800.0, 0.16).slide_to(400.0).volume(0.5)],
        },
        Cue::Deflected => burst! {
            above: [Puff::new(Ring, 0.3, (4.0, 22.0), SHIELD)],
            sounds: [Sound::new(Wave::Sine, 1500.0, 0.12).volume(0.2)],
        },
        Cue::Destroyed => burst! {
            below: [
                Puff::new(Ring, 1.5, (20.0, 120.0), FOAM.faded(0.7)),
                Puff::new(Shard, 4.0, (10.0, 8.0), TIMBER).thrown(14, 240.0),
            ],
            above: [
                Puff::new(Glow, 0.5, (90.0, 130.0), FLAME),
                Puff::new(Disc, 1.7, (10.0, 28.0), SOOT).thrown(9, 130.0),
                Puff::new(Disc, 0.75, (20.0, 8.0), FLAME).thrown(10, 140.0).turning(Colour::hex(0xb3301a)),
                Puff::new(Disc, 0.5, (15.0, 4.0), WHITE_HEAT).thrown(7, 90.0).turning(FLAME),
                Puff::new(Streak, 0.6, (2.5, 1.0), WHITE_HEAT).thrown(12, 420.0).turning(FLAME),
            ],
            sounds: [
                Sound::new(Wave::Noise, 700.0, 1.1).slide_to(60.0).volume(0.8),
                Sound::new(Wave::Sine, 90.0, 0.7).slide_to(30.0).volume(0.7),
            ],
        },
        Cue::Spent => burst! {
            below: [
                Puff::new(Ring, 1.0, (4.0, 30.0), FOAM.faded(0.7)),
                Puff::new(Disc, 0.5, (9.0, 3.0), FOAM),
                Puff::new(Disc, 0.6, (3.0, 1.2), FOAM).thrown(8, 85.0),
            ],
            sounds: [Sound::new(Wave::Noise, 3500.0, 0.3).slide_to(1400.0).volume(0.14)],
        },
        Cue::StruckLand => burst! {
            above: [Puff::new(Disc, 0.7, (4.0, 11.0), SAND.faded(0.8)).thrown(7, 80.0)],
            sounds: [Sound::new(Wave::Noise, 350.0, 0.15).volume(0.3)],
        },
        Cue::Arrived => burst! {
            below: [Puff::new(Ring, 0.9, (20.0, 80.0), FOAM)],
            sounds: [Sound::new(Wave::Sine, 880.0, 0.6).volume(0.18)],
        },
    }
}

pub fn shed(figure: &Figure, above: &mut Particles) {
    let harm = if figure.is_afloat() { 1.0 - figure.hull } else { 1.0 - figure.ruin };
    if harm >= 0.5 {
        above.trickle(
            Puff::new(Disc, 1.2, (4.0, 15.0), SOOT).thrown(1, 25.0),
            14.0 * harm,
            figure.at,
            WIND,
        );
    }
    if harm >= 0.7 {
        let fire = Puff::new(Disc, 0.35, (7.0, 2.0), WHITE_HEAT).thrown(1, 50.0).turning(FLAME);
        above.trickle(fire, 20.0, figure.at, figure.velocity);
    }
}
