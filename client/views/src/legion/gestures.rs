//! Turns the mouse and fingers into taps, boxes and moves of the camera.

use tickwire_ui::{Button, Finger, Input, Point, Rect};

use super::contours;

/// Longer than the wobble of a click or a tap.
const DRAG_PX: f32 = 10.0;

/// Places are in the scene's pixels.
pub enum Gesture {
    /// A click of the left button, or a tap of a finger.
    Tap { at: Point, is_touch: bool },
    /// A box has been dragged out and let go.
    Box(Rect),
    /// The ground has been dragged this far.
    Pan(Point),
    /// Two fingers have moved, and their distance has grown by `factor`.
    Pinch { middle: Point, moved: Point, factor: f32 },
    /// The minimap is being pressed here.
    Look(Point),
}

/// What dragging does. It is decided where the press begins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Drag {
    Box,
    Pan,
    Look,
}

#[derive(Clone, Copy, Default)]
pub enum Gestures {
    #[default]
    Idle,
    Pressed {
        drag: Drag,
        from: Point,
        at: Point,
        has_moved: bool,
    },
    /// It lasts until every finger is up, so that the last one neither taps nor selects.
    Pinching([Point; 2]),
}

impl Gestures {
    /// `fingers` are those that are down after `input`.
    pub fn follow(
        &mut self,
        input: Input,
        fingers: &[Finger],
        drag_from: impl Fn(Point) -> Drag,
    ) -> Option<Gesture> {
        if input == Input::FocusLost {
            *self = Self::Idle;
            return None;
        }
        if let [first, second, ..] = *fingers {
            let (last, now) = (*self, [first.at, second.at]);
            *self = Self::Pinching(now);
            let (Self::Pinching(last), Input::FingerMove { .. }) = (last, input) else {
                return None;
            };
            let [(was, span), (middle, new_span)] =
                [last, now].map(|[a, b]| (a.mix(b, 0.5), (a - b).length().max(1.0)));
            return Some(Gesture::Pinch { middle, moved: middle - was, factor: new_span / span });
        }
        match (input, *self) {
            (Input::PointerDown { at, button: Button::Left } | Input::FingerDown { at, .. }, _) => {
                let drag = drag_from(at);
                *self = Self::Pressed { drag, from: at, at, has_moved: false };
                (drag == Drag::Look).then_some(Gesture::Look(at))
            }
            (Input::PointerDown { at, button: Button::Middle }, _) => {
                *self = Self::Pressed { drag: Drag::Pan, from: at, at, has_moved: true };
                None
            }
            (
                Input::PointerMove { at } | Input::FingerMove { at, .. },
                Self::Pressed { drag, from, at: last, has_moved },
            ) => {
                let has_moved = has_moved || (at - from).length() >= DRAG_PX;
                *self = Self::Pressed { drag, from, at, has_moved };
                match drag {
                    Drag::Box => None,
                    Drag::Pan => Some(Gesture::Pan(at - last)),
                    Drag::Look => Some(Gesture::Look(at)),
                }
            }
            (
                Input::PointerUp { at, button: Button::Left | Button::Middle }
                | Input::FingerUp { at, .. },
                Self::Pressed { drag: Drag::Box, from, has_moved, .. },
            ) => {
                *self = Self::Idle;
                Some(match has_moved || (at - from).length() >= DRAG_PX {
                    true => Gesture::Box(contours::bounds(&[from, at])),
                    false => Gesture::Tap { at, is_touch: matches!(input, Input::FingerUp { .. }) },
                })
            }
            (Input::PointerUp { button: Button::Left | Button::Middle, .. }, _)
            | (Input::FingerUp { .. }, _)
                if fingers.is_empty() =>
            {
                *self = Self::Idle;
                None
            }
            _ => None,
        }
    }

    /// The box that is being dragged out.
    pub fn open_box(self) -> Option<Rect> {
        let Self::Pressed { drag: Drag::Box, from, at, has_moved: true } = self else {
            return None;
        };
        Some(contours::bounds(&[from, at]))
    }
}
