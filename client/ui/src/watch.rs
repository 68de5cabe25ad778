//! Where someone without a seat is looking.

use tickwire_sim::{Player, Seat};

use crate::{Button, Device, Hint, Input, Key, Point, Rank, Rect, Scene, Stick, held::Held, theme};

pub const KEYS: &[Hint] = &[
    Hint::new("Tab", "follow"),
    Hint::new("W A S D", "look around"),
    Hint::new("Wheel", "zoom"),
    Hint::new("Tap", "a rank to follow").on(Device::Touch),
    Hint::new("Drag", "look").on(Device::Touch),
    Hint::new("Pinch", "zoom").on(Device::Touch),
    Hint::new("LB RB", "follow").on(Device::Gamepad),
    Hint::new("Stick", "look around").on(Device::Gamepad),
];

const PAN_PX_PER_S: f32 = 800.0;
const ZOOM_PER_NOTCH: f32 = 1.2;
const STICK_NOTCHES_PER_S: f32 = 6.0;
/// Longer than the wobble of a click or a tap.
const DRAG_PX: f32 = 10.0;
const PAN_KEYS: [([Key; 2], (f32, f32)); 4] = [
    ([Key::W, Key::Up], (0.0, -1.0)),
    ([Key::A, Key::Left], (-1.0, 0.0)),
    ([Key::S, Key::Down], (0.0, 1.0)),
    ([Key::D, Key::Right], (1.0, 0.0)),
];

pub struct Watch {
    /// Whether the view used its camera on the last frame.
    pub has_camera: bool,
    pub followed: Option<Seat>,
    pub is_free: bool,
    /// In the world.
    pub centre: Option<Point>,
    /// How far the camera has been pushed since the last frame.
    pub pan_px: Point,
    pub zoom: f32,
    pub wanted_zoom: f32,
    /// The players, leader first.
    order: Vec<Seat>,
    drag: Option<Point>,
    /// How far apart two fingers last were.
    pinch_px: Option<f32>,
}

impl Default for Watch {
    fn default() -> Self {
        Self {
            has_camera: false,
            followed: None,
            is_free: false,
            centre: None,
            pan_px: Point::ZERO,
            zoom: 1.0,
            wanted_zoom: 1.0,
            order: Vec::new(),
            drag: None,
            pinch_px: None,
        }
    }
}

impl Watch {
    pub fn input(&mut self, input: Input, held: &Held) {
        if let [first, second, ..] = held.fingers[..] {
            let apart_px = (first.at - second.at).length().max(1.0);
            let last_px = self.pinch_px.replace(apart_px);
            if let (Some(last_px), Input::FingerMove { .. }) = (last_px, input) {
                self.wanted_zoom *= apart_px / last_px;
            }
            return self.drag = None;
        }
        match input {
            Input::KeyDown { key: Key::Tab, .. } => self.cycle(held.keys.contains(&Key::Shift)),
            Input::Wheel { notches } => self.wanted_zoom *= ZOOM_PER_NOTCH.powf(notches),
            Input::PointerDown { at, button: Button::Left } | Input::FingerDown { at, .. } => {
                self.drag = Some(at);
            }
            Input::PointerMove { at } | Input::FingerMove { at, .. } => {
                if let Some(from) = self.drag
                    && (self.is_free || (from - at).length() >= DRAG_PX)
                {
                    self.drag = Some(at);
                    self.push(from - at);
                }
            }
            Input::PointerUp { button: Button::Left, .. } | Input::FingerUp { .. } => {
                self.drag = None
            }
            _ => {}
        }
    }

    pub fn follow(&mut self, seat: Seat) {
        (self.followed, self.is_free) = (Some(seat), false);
    }

    /// Moves the camera by the held keys and sticks. Runs before each frame for a spectator.
    pub fn advance(&mut self, players: &[Player], ranks: &[Rank], held: &Held, elapsed_s: f32) {
        self.order = players.iter().map(|player| player.seat).collect();
        self.order.sort_by_cached_key(|&seat| {
            ranks.iter().position(|rank| rank.seat == seat).unwrap_or(usize::MAX)
        });
        if !self.is_free && !self.followed.is_some_and(|seat| self.order.contains(&seat)) {
            self.followed = self.order.first().copied().filter(|_| !ranks.is_empty());
        }
        let pressed = PAN_KEYS.iter().filter(|it| it.0.iter().any(|key| held.keys.contains(key)));
        let way = match held.sticks[Stick::Left as usize] {
            lean if lean != Point::ZERO => lean,
            _ => pressed.fold(Point::ZERO, |sum, &(_, way)| sum + way),
        };
        if self.has_camera && way != Point::ZERO {
            self.push(way * PAN_PX_PER_S * elapsed_s);
        }
        let notches = -held.sticks[Stick::Right as usize].y * STICK_NOTCHES_PER_S * elapsed_s;
        self.wanted_zoom *= ZOOM_PER_NOTCH.powf(notches);
    }

    /// Resets the camera before each frame for a player, who must not see more than their rivals.
    pub fn sit(&mut self) {
        *self = Self { centre: self.centre, zoom: self.zoom, ..Self::default() };
    }

    /// Says whom the camera follows, at the top of `area`.
    pub fn draw(&self, scene: &mut Scene, area: Rect, players: &[Player], ranks: &[Rank]) {
        let words = match players.iter().find(|player| Some(player.seat) == self.followed) {
            Some(player) => format!("following {}", player.name),
            None if self.is_free => "free camera".to_owned(),
            None => return,
        };
        let rank = ranks.iter().find(|rank| Some(rank.seat) == self.followed);
        let width = (theme::text_width(&words, 13.0) + 42.0).min(area.width).round();
        let chip = Rect::new((area.centre().x - width / 2.0).round(), area.y, width, 28.0);
        theme::panel(scene, chip);
        let y = chip.centre().y;
        scene.circle((chip.x + 16.0, y), 4.5, rank.map_or(theme::MUTED, |rank| rank.colour));
        scene.text(words, (chip.x + 28.0, y), 13.0, theme::TEXT).max_width(width - 32.0);
    }

    fn push(&mut self, by_px: Point) {
        (self.followed, self.is_free) = (None, true);
        self.pan_px += by_px;
    }

    fn cycle(&mut self, backwards: bool) {
        let count = self.order.len();
        let place = self.order.iter().position(|&seat| Some(seat) == self.followed);
        let next = place.map_or(0, |place| (place + if backwards { count - 1 } else { 1 }) % count);
        (self.followed, self.is_free) = (self.order.get(next).copied(), false);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Camera, Colour, Shot};

    const AREA: Rect = Rect::new(0.0, 0.0, 400.0, 400.0);

    /// A frame long enough for the camera to settle. Seat N is at (1000 N, 1000), and 3 leads.
    fn frame(watch: &mut Watch, seat: Option<Seat>) -> Shot {
        let ranks = [3, 1, 2].map(|seat| Rank::new(Seat(seat), Colour::WHITE, 0));
        watch.order = ranks.iter().map(|rank| rank.seat).collect();
        let places = ranks.map(|it| (it.seat, Point::new(it.seat.index() as f32, 1.0) * 1000.0));
        let camera = Camera { watch: Some(watch), seat, area: AREA, window: AREA, elapsed_s: 9.0 };
        camera.follow(Rect::new(0.0, 0.0, 4000.0, 4000.0), 1.0, places)
    }

    #[test]
    fn a_watcher_goes_through_the_players_drags_and_zooms() {
        let (mut watch, mut held) = (Watch::default(), Held::default());
        assert_eq!(frame(&mut watch, None).visible.centre().x, 3000.0);
        let mut after = |input| {
            held.follow(input);
            watch.input(input, &held);
            frame(&mut watch, None).visible
        };
        let key = |key| Input::KeyDown { key, repeat: false };
        let press = |x| Input::PointerDown { at: Point::new(x, 9.0), button: Button::Left };
        assert_eq!(after(key(Key::Tab)).centre().x, 1000.0);
        after(key(Key::Shift));
        assert_eq!([0; 2].map(|_| after(key(Key::Tab)).centre().x), [3000.0, 2000.0]);
        after(press(100.0));
        assert_eq!(after(Input::PointerMove { at: Point::new(150.0, 9.0) }).centre().x, 1950.0);

        let zoomed_out = after(Input::Wheel { notches: -100.0 });
        assert!((4000.0..4400.0).contains(&zoomed_out.width), "{zoomed_out:?}");

        let finger = |finger, x| Input::FingerDown { finger, at: Point::new(x, 90.0) };
        after(finger(1, 100.0));
        after(finger(2, 150.0));
        let pinched = after(Input::FingerMove { finger: 2, at: Point::new(200.0, 90.0) });
        assert_eq!((zoomed_out.width / pinched.width).round(), 2.0);

        watch.sit();
        let playing = frame(&mut watch, Some(Seat(2))).visible;
        assert_eq!((playing.centre().x.round(), playing.width.round()), (2000.0, 400.0));
    }
}
