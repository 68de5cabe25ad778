//! What the views of Pirates and Space share: everything but their art and their sounds.
//!
//! Ships and shots are placed by the predicted state, so that the player's answer at once and
//! everyone is seen at one moment. Whether a ship exists, and its hull, come from the confirmed
//! state, so that a wrong guess never sinks one and brings it back.

mod cues;
pub mod edge;
mod feed;
pub mod figure;
mod fleet;
mod helm;
pub mod hud;
pub mod pace;
pub mod palette;
pub mod particles;
pub mod scatter;
mod shots;
mod tags;
pub mod theme;
pub mod thumbs;
pub mod trail;

use tickwire_client::Sight;
use tickwire_games::ships::{Ship, ShipGame};
use tickwire_sim::Plain;
use tickwire_ui::{Controls, Frame, Input, Point, Rank, Rect};

use self::{
    cues::Cues,
    feed::Feed,
    fleet::Fleet,
    helm::Helm,
    hud::Hud,
    pace::Pace,
    shots::Shots,
    theme::{Choice, Setting, Theme},
};
use crate::minimap::{self, Mark};

/// The diagonal of the free area, in the world's units: a larger window shows no more.
const SPAN: f32 = 1400.0;
/// The camera passes the world's edge by this, so that a ship there is not under the minimap.
const OVERSHOOT: f32 = 220.0;
/// How far outside the window a ship or a burst can be and still reach into it.
const OVERHANG: f32 = 90.0;
/// The same for a wake.
const TRAIL_OVERHANG: f32 = 320.0;
/// In the panels' units.
const MIN_ROOMY_WIDTH: f32 = 900.0;

#[derive(Debug, Default)]
pub struct ShipsView<T> {
    theme: T,
    cues: Cues,
    feed: Feed,
    fleet: Fleet,
    helm: Helm,
    pace: Pace,
    shots: Shots,
}

impl<T: Theme> ShipsView<T> {
    pub fn draw<G: ShipGame>(&mut self, frame: Frame<G>) {
        let Frame { scene, sight, area, elapsed_s, clock_s, effects, camera, .. } = frame;
        let Frame { jumped, device, fingers, banner, .. } = frame;
        let stride = self.pace.follow(sight, elapsed_s, jumped);
        if stride.is_cut {
            (self.fleet, self.shots, self.cues, self.feed) = Default::default();
        }
        self.fleet.follow(sight, stride);
        let side = sight.assets.side() as f32;
        let bounds = Rect::new(0.0, 0.0, side, side);
        let places = self.fleet.figures().map(|figure| (figure.seat, figure.at));
        let scale = (area.size().length() / SPAN).max(0.1);
        let shot = camera.follow(bounds.inset(-OVERSHOOT), scale, places);
        let setting = Setting { world: sight.assets, bounds, shot, clock_s };
        let near = shot.visible.inset(-OVERHANG);

        let endings = self.shots.follow(sight, &self.fleet, stride, near);
        self.cues.advance(near, elapsed_s);
        self.cues.follow::<T, G>(scene, sight, &shot, &self.fleet, effects, &endings);
        self.feed.follow(sight, effects, elapsed_s);

        let mut figures = Vec::from_iter(self.fleet.figures().filter(|it| near.contains(it.at)));
        crate::rank(&mut figures, |figure| {
            2 * i64::from(figure.is_afloat()) + i64::from(figure.is_own)
        });
        figures.iter().for_each(|figure| T::shed(figure, &mut self.cues.above));
        self.theme.draw_backdrop(scene, &setting);
        scene.transformed(shot.to_screen, |scene| {
            let wakes = self.fleet.trails(shot.visible.inset(-TRAIL_OVERHANG));
            wakes.for_each(|(figure, trail)| T::draw_trail(scene, figure, trail));
            self.theme.draw_terrain(scene, &setting);
            self.cues.below.draw(scene);
            figures.iter().for_each(|figure| T::draw_ship(scene, figure, &setting));
            self.shots.tracers(near).for_each(|tracer| T::draw_shot(scene, tracer));
            self.cues.above.draw(scene);
        });

        let hud = Hud::new(area, device);
        tags::draw(scene, sight, &figures, &shot, hud.scale());
        scene.transformed(hud.to_screen, |scene| {
            let afloat = self.fleet.figures().filter(|figure| figure.is_afloat());
            let marks = Vec::from_iter(afloat.map(|it| Mark {
                seat: it.seat,
                at: it.at,
                radians: it.radians,
                colour: it.colour(),
            }));
            // A newcomer's small screen has no room for these beside the shell's card.
            self.helm.map_px = None;
            if banner.is_none() || hud.area.width >= MIN_ROOMY_WIDTH {
                let map = minimap::draw(scene, hud, (bounds, &shot), &marks, |scene| {
                    self.theme.draw_chart(scene, bounds)
                });
                self.helm.map_px = Some(hud.to_px(map));
                self.feed.draw(scene, hud.under_status(), T::VERB);
            }
            let classes = sight.assets.classes();
            let class = self.helm.class.unwrap_or(classes[0]);
            let newcomer =
                banner.map(|banner| Choice::Newcomer { class, banner: hud.to_units(banner) });
            let choice = own_ship(sight).map(Choice::Pilot).or(newcomer);
            let cards =
                choice.into_iter().flat_map(|choice| T::draw_cards(scene, hud, classes, choice));
            self.helm.cards_px = cards.map(|(class, card)| (class, hud.to_px(card))).collect();
            hud.draw_status(scene, sight, self.feed.nemesis(), T::VERB);
        });
        self.helm.thumbs.place(T::GRIP, area);
        if hud.is_touched && own_ship(sight).is_some_and(Ship::is_alive) {
            self.helm.thumbs.draw(scene, self.helm.room_for_thumbs(area), fingers);
        }
        let own = self.fleet.figures().find(|figure| figure.is_own);
        self.helm.ship_px = own.map(|figure| shot.to_screen.apply(figure.at));
    }

    pub fn input<G: ShipGame>(&mut self, input: Input, controls: &mut Controls<G>) {
        self.helm.input(input, controls);
    }

    /// The class that the player has chosen, which is that of their first ship.
    pub fn join_data(&self) -> Option<Plain> {
        Plain::encode(&self.helm.class?).ok()
    }

    pub fn steer<G: ShipGame>(&mut self, controls: &mut Controls<G>) {
        self.helm.steer(controls);
    }
}

/// Each player's kills and deaths.
pub fn ranking<G: ShipGame>(sight: &Sight<G>) -> Vec<Rank> {
    let rank = |ship: &Ship| {
        let score = format!("{} / {}", ship.kills(), ship.deaths());
        Rank::new(ship.seat(), palette::of_seat(ship.seat()), score)
    };
    sight.confirmed.after.battle().ranking().into_iter().map(rank).collect()
}

/// The player's ship, with their latest commands.
pub fn own_ship<'a, G: ShipGame>(sight: &Sight<'a, G>) -> Option<&'a Ship> {
    sight.predicted.after.battle().ship(sight.seat?)
}

pub fn point(vector: tickwire_sim::geometry::Vec2) -> Point {
    vector.to_f32().into()
}
