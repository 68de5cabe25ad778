//! Legion: a map, the armies on it, and the controls that command one of them.
//!
//! Lengths are in cells, unless their names say pixels.

mod advice;
mod armies;
mod camera;
mod commander;
mod contours;
mod dots;
mod figures;
mod gestures;
mod hud;
mod land;
mod marks;
mod minimap;
mod palette;
mod scenery;
mod selection;
mod towns;

use tickwire_games::legion::{self, CELL, Effect, Legion, Side};
use tickwire_ui::{
    Colour, Controls, Device, Frame, Hint, Input, Point, Rank, Rect, Shell, Sight, View,
};

use self::{advice::Advice, armies::Armies, camera::Camera, commander::Commander};
use self::{hud::Layout, land::Land, minimap::Minimap};
use crate::labels::Labels;

/// A newcomer's first picture is at least this many cells across.
const MIN_SPAN: f32 = 44.0;

const PLAYER_KEYS: &[Hint] = &[
    Hint::new("Drag", "select"),
    Hint::new("Right-click", "move, attack"),
    Hint::new("Wheel", "zoom"),
    Hint::new("W A S D", "look"),
    Hint::new("Shift", "queue, set group"),
    Hint::new("1-9", "group"),
    Hint::new("Drag", "select").on(Device::Touch),
    Hint::new("Tap", "send").on(Device::Touch),
    Hint::new("Pinch", "zoom, look").on(Device::Touch),
];
const WATCHER_KEYS: &[Hint] = &[
    Hint::new("Drag or W A S D", "look around"),
    Hint::new("Wheel", "zoom"),
    Hint::new("Drag", "look").on(Device::Touch),
    Hint::new("Pinch", "zoom").on(Device::Touch),
];

/// How Legion looks and is steered.
#[derive(Default)]
pub struct LegionView(Option<Field>);

/// What a view has once it has seen the map.
struct Field {
    land: Land,
    /// Where the towns are, which tells this map from that of another room.
    sites: Vec<legion::Point>,
    commander: Commander,
    armies: Armies,
    minimap: Minimap,
    advice: Advice,
    /// The side whose army the camera has been taken to.
    shown_side: Option<Side>,
}

impl Field {
    fn new(frame: &Frame<Legion>) -> Self {
        let land = Land::new(frame.sight.assets.terrain());
        let camera = Camera::new(land.bounds, frame.area);
        let layout = Layout::new(frame, land.bounds, &camera);
        let commander = Commander::new(camera, layout);
        let sites = sites(frame.sight).collect();
        let (armies, minimap, advice, shown_side) = Default::default();
        Self { land, sites, commander, armies, minimap, advice, shown_side }
    }

    /// Keeps the selection to the player's living units. A new army is selected and shown.
    fn follow_player(&mut self, frame: &Frame<Legion>) {
        let Commander { selection, camera, .. } = &mut self.commander;
        let (game, Some(seat)) = (frame.sight.confirmed.after, frame.sight.seat) else {
            (*selection, self.shown_side) = Default::default();
            return;
        };
        let is_own = |it: &Effect| matches!(*it, Effect::Settled { seat: own, .. } if own == seat);
        let side = Side::from(seat);
        if self.shown_side == Some(side) && !frame.effects.iter().any(is_own) {
            return selection.prune(game, side);
        }
        selection.select(game, side, false, &|_| true);
        let Some(leader) = selection.leader(game) else { return };
        // The picture reaches the nearest town that there is to take.
        let others = game.towns().iter().filter(|town| town.side != side);
        let goal = others.min_by_key(|town| town.at.distance_squared(leader.at));
        let way = goal.map_or(Point::ZERO, |town| place(town.at) - place(leader.at));
        let span = (way.x.abs().max(way.y.abs()) * 2.2).max(MIN_SPAN);
        // The army never starts low in the picture, where the panels are.
        let middle = place(leader.at) + Point::new(way.x, way.y.max(0.0)) * 0.4;
        camera.frame(middle, span, frame.scene.bounds());
        self.shown_side = Some(side);
    }

    fn draw(&mut self, mut frame: Frame<Legion>) {
        self.commander.layout = Layout::new(&frame, self.land.bounds, &self.commander.camera);
        self.commander.advance(frame.area, frame.elapsed_s);
        self.follow_player(&frame);
        let Commander { camera, layout, selection, gestures, marks, .. } = &mut self.commander;
        marks.follow(&mut frame, camera);
        let side = frame.sight.seat.map(Side::from);
        let advice = side.and_then(|side| self.advice.follow(&frame, side, !selection.is_empty()));

        let Frame { scene, sight, area, .. } = frame;
        let (now, visible, scale) = (sight.confirmed, camera.under(scene.bounds()), camera.scale());
        scene.transformed(camera.to_screen(), |scene| {
            self.land.draw(scene, visible, scale);
            scenery::draw(scene, sight.assets.terrain(), visible, scale);
            towns::draw_ground(scene, now.after, visible, scale);
            marks.draw_fallen(scene);
            self.armies.draw(scene, now, selection, (visible, scale));
        });

        let mut labels = Labels::default();
        let panels = [layout.minimap, side.map(|_| layout.bar), advice.map(|it| layout.line(it.0))];
        panels.into_iter().flatten().for_each(|panel| _ = labels.claim(panel, 1.0));
        towns::draw_keeps(scene, sight, camera, (area, labels));
        if let Some(leader) = selection.leader(now.after) {
            marks::route(scene, camera, now.after, leader);
        }
        marks.draw_rings(scene, camera);
        if let Some(rect) = gestures.open_box() {
            scene.rect(rect, Colour::WHITE.faded(0.12));
            scene.outline(rect, 0.0, 1.5, Colour::WHITE);
        }

        self.minimap.draw(scene, layout, &self.land, now, visible);
        if let Some(side) = side {
            layout.draw_bar(scene, selection.counts(now.after), palette::of(side));
        }
        if let Some((words, ink)) = advice {
            crate::advice_line::draw(scene, layout.line(words), words, ink);
        }
    }
}

impl View<Legion> for LegionView {
    const GOAL: &str = "Lead your army to take the most towns";
    const SCORE: &str = "Towns";
    const SHELL: Shell = crate::SHELL;
    const READS: &[Device] = &[Device::Touch];

    fn draw(&mut self, frame: Frame<Legion>) {
        self.0.take_if(|field| !sites(frame.sight).eq(field.sites.iter().copied()));
        self.0.get_or_insert_with(|| Field::new(&frame)).draw(frame);
    }

    fn input(&mut self, input: Input, controls: &mut Controls<Legion>) {
        if let Some(field) = &mut self.0 {
            field.commander.input(input, controls);
        }
    }

    fn hints(&self, sight: &Sight<Legion>) -> &'static [Hint] {
        if sight.seat.is_some() { PLAYER_KEYS } else { WATCHER_KEYS }
    }

    fn ranking(&self, sight: &Sight<Legion>) -> Option<Vec<Rank>> {
        let ranks = sight.confirmed.after.ranking().into_iter();
        let ranks = ranks.map(|it| Rank::new(it.seat, palette::of(it.seat.into()), it.towns));
        Some(ranks.collect())
    }
}

fn sites<'a>(sight: &Sight<'a, Legion>) -> impl Iterator<Item = legion::Point> + 'a {
    sight.confirmed.after.towns().iter().map(|town| town.at)
}

/// A point of the game's, in cells.
fn place(at: legion::Point) -> Point {
    Point::new(at.x as f32 / CELL as f32, at.y as f32 / CELL as f32)
}

/// A place in cells, as a point of the game's.
fn point(place: Point) -> legion::Point {
    legion::Point::new(length(place.x), length(place.y))
}

fn length(cells: f32) -> i32 {
    (cells * CELL as f32) as i32
}

fn overlaps(a: Rect, b: Rect) -> bool {
    a.x < b.right() && b.x < a.right() && a.y < b.bottom() && b.y < a.bottom()
}

/// The point of `rect` that is nearest to `at`.
fn nearest(rect: Rect, at: Point) -> Point {
    Point::new(at.x.min(rect.right()).max(rect.x), at.y.min(rect.bottom()).max(rect.y))
}
