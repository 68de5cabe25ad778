//! Which part of a world is on screen.

use tickwire_sim::Seat;

use crate::{Point, Rect, Sound, Transform, watch::Watch};

/// The camera moves about two thirds of the way to its target in this time.
const LAG_S: f32 = 0.12;
/// Shows a wall at the world's edge.
const BORDER_PX: f32 = 14.0;
const MAX_ZOOM: f32 = 4.0;
/// In half diagonals of the free area: a sound is full within the first, and gone at the second.
const EARSHOT: (f32, f32) = (0.3, 1.6);

/// A frame's camera, for a world that is larger than the window.
///
/// It follows the player. Someone without a seat chooses whom it follows, moves it freely and
/// zooms; the shell handles that, and shows the keys, for any view that calls [`follow`](Self::follow).
///
/// ```
/// # use tickwire_ui::{Colour, Frame, Point, Rect};
/// # fn draw<G: tickwire_sim::Game>(frame: Frame<G>, ships: &[(tickwire_sim::Seat, Point)]) {
/// let Frame { scene, camera, .. } = frame;
/// let shot = camera.follow(Rect::new(0.0, 0.0, 4000.0, 4000.0), 1.0, ships.iter().copied());
/// scene.transformed(shot.to_screen, |scene| {
///     ships.iter().for_each(|&(_, at)| scene.circle(at, 20.0, Colour::WHITE));
/// });
/// # }
/// ```
pub struct Camera<'a> {
    /// `None` in a frame made by hand, whose camera jumps straight to its target.
    pub(crate) watch: Option<&'a mut Watch>,
    pub(crate) seat: Option<Seat>,
    pub(crate) area: Rect,
    pub(crate) window: Rect,
    pub(crate) elapsed_s: f32,
}

/// How one frame shows the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shot {
    /// From the world to the scene. Its [`undo`](Transform::undo) brings the pointer into the world.
    pub to_screen: Transform,
    /// The part of the world that is in the window, under the panels too.
    pub visible: Rect,
    /// The player's seat, or the one being watched. `None` while the camera moves freely.
    pub followed: Option<Seat>,
    area: Rect,
}

impl Camera<'_> {
    /// Moves on by one frame, staying within `world`. `scale` is in pixels for each of the world's
    /// units, before a watcher's zoom.
    ///
    /// `players` says where each is drawn. While the followed one is missing the camera waits where
    /// it is. A watcher starts with the ranking's leader, or else with the first of `players`.
    pub fn follow(
        self,
        world: Rect,
        scale: f32,
        players: impl IntoIterator<Item = (Seat, Point)>,
    ) -> Shot {
        let mut fresh = Watch::default();
        let watch = self.watch.unwrap_or(&mut fresh);
        watch.has_camera = true;
        let room = self.area.inset(BORDER_PX).size();
        let closing = 1.0 - (-self.elapsed_s / LAG_S).exp();

        let fitting = (room.x / world.width).min(room.y / world.height) / scale;
        watch.wanted_zoom = watch.wanted_zoom.min(MAX_ZOOM).max(fitting.clamp(0.01, 1.0));
        watch.zoom *= (watch.wanted_zoom / watch.zoom).powf(closing);
        let scale = scale * watch.zoom;

        let wanted = self.seat.or(watch.followed);
        let mut players = players.into_iter().filter(|_| !watch.is_free);
        let found = players.find(|&(seat, _)| wanted.is_none_or(|wanted| wanted == seat));
        watch.followed = wanted.or(found.map(|(seat, _)| seat));

        let reach = room / scale / 2.0;
        let within = |point: Point| {
            let (middle, slack) = (world.centre(), world.size() / 2.0 - reach);
            let axis = |offset: f32, slack: f32| offset.min(slack.max(0.0)).max(-slack.max(0.0));
            middle + (axis(point.x - middle.x, slack.x), axis(point.y - middle.y, slack.y))
        };
        let last = watch.centre.map(|centre| centre + std::mem::take(&mut watch.pan_px) / scale);
        let mark = within(found.map(|(_, at)| at).or(last).unwrap_or(world.centre()));
        // Panning to a target that is off screen would be a blur, so the camera jumps to it.
        let from = last.filter(|&last| Rect::around(last, reach * 2.0).contains(mark));
        let centre = within(from.unwrap_or(mark).mix(mark, closing));
        watch.centre = Some(centre);

        let to_screen = Transform::at(self.area.centre()).scaled(scale).moved(-centre);
        let visible =
            Rect::around(to_screen.undo(self.window.centre()), self.window.size() / scale);
        Shot { to_screen, visible, followed: watch.followed, area: self.area }
    }
}

impl Shot {
    /// A sound as it is heard from a place in the world: to one side, and fainter from afar.
    pub fn heard(&self, sound: Sound, from: impl Into<Point>) -> Sound {
        let offset = self.to_screen.apply(from) - self.area.centre();
        let distance = offset.length() / (self.area.size().length() / 2.0);
        let nearness = ((EARSHOT.1 - distance) / (EARSHOT.1 - EARSHOT.0)).clamp(0.0, 1.0);
        sound.volume(nearness * nearness).pan((offset.x / self.area.width).clamp(-0.8, 0.8))
    }
}
