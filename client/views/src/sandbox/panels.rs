//! The names over vehicles, the minimap and the count of objects.

use tickwire_client::Sight;
use tickwire_games::sandbox::{Kind, Piece, Sandbox};
use tickwire_ui::{Colour, Rect, Scene, Shot, Transform, theme};

use super::figures::Figures;
use super::{art, floor::CONCRETE, point};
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
    for (seat, figure) in figures.vehicles().filter(|it| shot.visible.contains(it.1.at())) {
        let Some(player) = sight.players.iter().find(|player| player.seat == seat) else {
            continue;
        };
        let name = format!("{}{}", player.name, if player.away { " (away)" } else { "" });
        let at = shot.to_screen.apply(figure.at() - (0.0, NAME_LIFT));
        scene.transformed(Transform::at(at).scaled(scale), |scene| {
            let plate =
                Rect::around((0, -9), (theme::bold_width(&name, 12.0).min(130.0) + 12.0, 17.0));
            scene.rounded_rect(plate, plate.height, INK.faded(0.5));
            let ink = palette::of_seat(seat).mix(Colour::WHITE, 0.55);
            scene.text(&name, plate.centre(), 12.0, ink).centred().max_width(130.0);
        });
    }
}

pub fn draw_map(
    scene: &mut Scene,
    hud: Hud,
    game: &Sandbox,
    figures: &Figures,
    world: (Rect, &Shot),
) {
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
    });
}

/// How near the yard is to its limit.
pub fn draw_count(scene: &mut Scene, hud: Hud, sight: &Sight<Sandbox>) {
    let (count, limit) = (sight.predicted.after.objects(), sight.assets.limit());
    let card = Rect::new(0.0, hud.corner_y(44.0), 104.0, 44.0);
    let (edge, ink) = if count >= limit { (ALARM, ALARM) } else { (EDGE, TEXT) };
    hud::panel(scene, card, edge);
    scene.text("OBJECTS", (10.0, card.y + 13.0), 11.0, MUTED).bold();
    scene.text(format_args!("{count} / {limit}"), (10.0, card.y + 30.0), 13.0, ink);
}
