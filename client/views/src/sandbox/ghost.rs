//! What a click would do, shown at the cursor.

use tickwire_client::Sight;
use tickwire_games::sandbox::{Item, Kind, REACH, Refusal, Sandbox};
use tickwire_sim::Seat;
use tickwire_ui::{Colour, Device, Point, Scene, Transform};

use super::hand::{Hand, Tool};
use super::{METRE, art, figures::Figures};
use crate::ships::palette::{self, ALARM, SHIELD};

pub fn draw(
    scene: &mut Scene,
    sight: &Sight<Sandbox>,
    figures: &Figures,
    hand: &Hand,
    clock_s: f32,
) {
    let Some((seat, at)) = sight.seat.zip(hand.target()).filter(|_| !hand.is_over_panel()) else {
        return;
    };
    let Some(vehicle) = figures.vehicle(seat) else { return };
    let refusal = match hand.tool() {
        Tool::Item(item) => draw_item(scene, sight, figures, hand, (seat, item), clock_s),
        Tool::Remover => draw_doomed(scene, sight.predicted.after, figures, hand, seat),
        Tool::Hook => {
            scene.line([vehicle.at(), at], 2.0, Colour::WHITE.faded(0.3));
            None
        }
        Tool::Empty => None,
    };
    if refusal == Some(Refusal::TooFar) {
        scene.ring(vehicle.at(), REACH.to_f32() * METRE, 3.0, ALARM.faded(0.5));
    }
    if hand.tool() == Tool::Remover {
        for way in [Point::new(6.0, 6.0), Point::new(6.0, -6.0)] {
            scene.line([at - way, at + way], 3.0, ALARM);
        }
    } else if hand.device == Device::Gamepad {
        scene.ring(at, 7.0, 2.0, Colour::WHITE.faded(0.8));
    }
}

fn draw_item(
    scene: &mut Scene,
    sight: &Sight<Sandbox>,
    figures: &Figures,
    hand: &Hand,
    (seat, item): (Seat, Item),
    clock_s: f32,
) -> Option<Refusal> {
    let game = sight.predicted.after;
    let placement = game.placement(sight.assets, seat, hand.plan(item, figures)?)?;
    let host = placement.welds.first().and_then(|weld| game.world().body(weld.0));
    let radians = placement.angle.radians().to_f32();
    let radians = host.and_then(|it| figures.of(it)).map_or(radians, |it| it.carry_angle(radians));
    let place = Transform::at(figures.carry(host, placement.position)).rotated(radians);
    let ink = if placement.refusal.is_some() { ALARM } else { SHIELD };
    scene.transformed(place, |scene| {
        let paint = Some(palette::of_seat(seat));
        scene.faded(0.4, |scene| art::draw_item(scene, item.kind(), paint, 0.0));
        mark(scene, item.kind(), ink);
    });
    for &(_, seam) in &placement.welds {
        let at = figures.carry(host, seam);
        scene.ring(at, 9.0 + 1.5 * (clock_s * 8.0).sin(), 2.0, palette::GOLD);
        art::draw_weld(scene, at);
    }
    placement.refusal
}

fn draw_doomed(
    scene: &mut Scene,
    game: &Sandbox,
    figures: &Figures,
    hand: &Hand,
    seat: Seat,
) -> Option<Refusal> {
    let figure = hand.pick(figures)?;
    let refusal = game.removal_refusal(seat, game.find(figure.piece.id)?);
    if refusal.is_none() {
        scene.transformed(figure.place, |scene| mark(scene, figure.piece.kind, ALARM));
    }
    refusal
}

fn mark(scene: &mut Scene, kind: Kind, ink: Colour) {
    let (rect, radius) = art::outline(kind, 1.0);
    scene.rounded_rect(rect, radius, ink.faded(0.25));
    scene.outline(rect, radius, 2.0, ink);
}
