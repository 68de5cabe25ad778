//! Steering and firing on a touch screen.

use tickwire_ui::{Finger, Input, Point, Rect, Scene, theme};

/// Longer than the wobble of a tap.
const DRAG_PX: f32 = 12.0;
const FIRE_BUTTON_PX: f32 = 84.0;
/// From a corner of the free area to the middle of a control at rest.
const REST_PX: f32 = 52.0;
/// The width that a control needs.
pub const THUMB_PX: f32 = 2.0 * REST_PX;

/// How a game is played with fingers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Grip {
    /// A drag anywhere sails that way, and a tap fires at its place.
    #[default]
    DragAndTap,
    /// The left half of the screen is a stick, and the right half a trigger.
    StickAndTrigger,
}

#[derive(Debug, Default)]
pub struct Thumbs {
    grip: Grip,
    middle_px: f32,
    /// The finger that steers.
    stick: Option<u64>,
    triggers: Vec<u64>,
    /// A finger that is not yet known for a drag or a tap.
    undecided: Option<(u64, Point)>,
    /// A place to fire at, until that has been done.
    pub tap: Option<Point>,
}

impl Thumbs {
    /// `fingers` are those that are down after `input`.
    pub fn follow(&mut self, input: Input, fingers: &[Finger]) {
        match (input, self.grip) {
            (Input::FingerDown { finger, at }, Grip::StickAndTrigger) if at.x < self.middle_px => {
                self.stick = Some(finger);
            }
            (Input::FingerDown { finger, .. }, Grip::StickAndTrigger) => self.triggers.push(finger),
            // While one finger is down, another can only mean a shot, which need not wait.
            (Input::FingerDown { at, .. }, _)
                if self.stick.is_some() || self.undecided.is_some() =>
            {
                self.tap = Some(at);
            }
            (Input::FingerDown { finger, at }, _) => self.undecided = Some((finger, at)),
            (Input::FingerMove { finger, at }, _) => {
                let drags =
                    |it: &mut (u64, Point)| it.0 == finger && (at - it.1).length() > DRAG_PX;
                self.stick = self.undecided.take_if(drags).map(|it| it.0).or(self.stick);
            }
            (Input::FocusLost, _) => self.undecided = None,
            (Input::FingerUp { finger, at }, _) => {
                self.tap = self.undecided.take_if(|it| it.0 == finger).map(|_| at).or(self.tap);
            }
            _ => {}
        }
        let is_down = |id: u64| fingers.iter().any(|finger| finger.id == id);
        self.stick.take_if(|id| !is_down(*id));
        self.undecided.take_if(|it| !is_down(it.0));
        self.triggers.retain(|&id| is_down(id));
    }

    /// How the steering finger leans. A drag that has come back to its start has no direction.
    pub fn lean(&self, fingers: &[Finger]) -> Option<Point> {
        let lean = self.steering(fingers).filter(|it| (it.at - it.from).length() > DRAG_PX)?.lean();
        Some(if self.grip == Grip::DragAndTap { lean / lean.length() } else { lean })
    }

    pub fn fires(&self) -> bool {
        !self.triggers.is_empty()
    }

    /// Tells it how the game is played, in the part of the scene that is free for thumbs.
    pub fn place(&mut self, grip: Grip, area: Rect) {
        (self.grip, self.middle_px) = (grip, area.centre().x);
    }

    pub fn draw(&self, scene: &mut Scene, area: Rect, fingers: &[Finger]) {
        let (y, finger) = (area.bottom() - REST_PX, self.steering(fingers));
        if self.grip == Grip::StickAndTrigger {
            let button = Rect::around((area.right() - REST_PX, y), [FIRE_BUTTON_PX; 2]);
            theme::button(scene, button, "fire", self.fires());
        }
        if self.grip == Grip::StickAndTrigger || finger.is_some() {
            theme::stick(scene, Point::new(area.x + REST_PX, y), finger);
        }
    }

    fn steering(&self, fingers: &[Finger]) -> Option<Finger> {
        fingers.iter().copied().find(|finger| Some(finger.id) == self.stick)
    }
}
