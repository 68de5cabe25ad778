//! The names over vehicles, the minimap and the count of objects.

use tickwire_client::Sight;
use tickwire_games::sandbox::{Kind, Piece, Sandbox};
use tickwire_sim::Player;
use tickwire_ui::{Rect, Scene, Shot, Transform};

use super::figures::Figures;
use super::{art, floor::CONCRETE, point};
use crate::labels::{Labels, Plate};
use crate::minimap::{self, Mark};
use crate::ships::hud::{self, Hud};
use crate::ships::palette::{self, ALARM, EDGE, INK, MUTED, TEXT};

/// From a vehicle's middle to its name: past its corners, however it is turned.
const NAME_LIFT: f32 = 46.0;
/// More dots than this would only be a haze on the minimap.
const MAX_DOTS: usize = 500;

pub fn draw_names(
    scene: &mut Scene,
    sight: &Sight<Sandbox>,
    figures: &Figures,
    shot: &Shot,
    scale: f32,
) {
    let (mut labels, mut players) = (Labels::default(), Vec::from_iter(sight.players));
    crate::rank(&mut players, |player| (shot.followed != Some(player.seat)).into());
    for &Player { seat, ref name, away, .. } in players {
        let Some(figure) = figures.vehicle(seat) else { continue };
        if shot.visible.contains(figure.at()) {
            let at = shot.to_screen.apply(figure.at() - (0.0, NAME_LIFT));
            let plate = Plate::new(name.as_str(), away, sight.seat == Some(seat), -9.0);
            scene.faded(labels.claim(plate.in_px(at, scale), 1.0), |scene| {
                let place = Transform::at(at).scaled(scale);
                scene.transformed(place, |scene| plate.draw(scene, palette::of_seat(seat)));
            });
        }
    }
}

pub fn draw_map(
    scene: &mut Scene,
    hud: Hud,
    game: &Sandbox,
    figures: &Figures,
    world: (Rect, &Shot),
) -> Rect {
    let marks = Vec::from_iter(figures.vehicles().map(|(seat, figure)| Mark {
        seat,
        at: figure.at(),
        radians: figure.place.angle(),
        colour: palette::of_seat(seat),
    }));
    let bounds = world.0;
    minimap::draw(scene, hud, world, &marks, |scene| {
        scene.rect(bounds, CONCRETE.mix(INK, 0.6));
        let every = game.objects().div_ceil(MAX_DOTS).max(1);
        for (index, body) in game.world().bodies().enumerate() {
            let Piece { kind, owner, .. } = Piece::of(body);
            let colour = if kind == Kind::Pillar { art::HAZARD } else { MUTED.faded(0.6) };
            if index % every == 0 || kind == Kind::Pillar {
                let dot = Rect::around(point(body.position()), [bounds.width / 90.0; 2]);
                scene.rect(dot, owner.map_or(colour, palette::of_seat));
            }
        }
    })
}

/// How near the yard is to its limit.
pub fn draw_count(scene: &mut Scene, hud: Hud, sight: &Sight<Sandbox>) -> Rect {
    let (count, limit) = (sight.predicted.after.objects(), sight.assets.limit());
    let card = Rect::new(0.0, hud.corner_y(44.0), 104.0, 44.0);
    let (edge, ink) = if count >= limit { (ALARM, ALARM) } else { (EDGE, TEXT) };
    hud::panel(scene, card, edge);
    scene.text("OBJECTS", (10.0, card.y + 13.0), 11.0, MUTED).bold();
    scene.text(format_args!("{count} / {limit}"), (10.0, card.y + 30.0), 13.0, ink);
    card
}
