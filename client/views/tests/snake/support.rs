//! Ways to set a state up, draw it, and find things in the scene.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tickwire_client::{Between, Sight};
use tickwire_games::snake::{Command, Direction, Effect, Snake};
use tickwire_sim::{Event, Plain, Player, PlayerId, Rng, Seat, Simulation, StateBytes, TickEvents};
use tickwire_ui::{Colour, Frame, Item, Point, Scene, Shape, View};
use tickwire_views::SnakeView;

pub type State = Simulation<Snake>;

pub const FRAME_S: f32 = 1.0 / 60.0;
const LEAF: Colour = Colour::hex(0x5fc95a);
/// Out of the way of every test's snakes, and enough that no random apple is added.
pub const FAR_APPLES: [[u8; 2]; 3] = [[17, 19], [18, 19], [19, 19]];

/// A state at tick 10, from its readable form less whatever a test does not care about.
pub fn state(mut state: Value) -> State {
    let fill = |value: &mut Value, defaults: Value| {
        for (key, default) in defaults.as_object().unwrap() {
            value.as_object_mut().unwrap().entry(key).or_insert(default.clone());
        }
    };
    fill(&mut state, json!({"width": 20, "height": 20, "apples": FAR_APPLES, "rng": Rng::new(1)}));
    for (place, snake) in state["snakes"].as_array_mut().unwrap().iter_mut().enumerate() {
        fill(snake, json!({"seat": place, "name": format!("p{place}"), "colour": place}));
        fill(snake, json!({"away": false, "blocked": false, "heading": "Right", "queue": []}));
    }
    let game: Snake = serde_json::from_value(state).unwrap();
    let players = game.snakes().iter();
    let players = players.map(|it| Player::new(it.seat(), it.name().clone(), PlayerId::of(&[])));
    let roster = Vec::from_iter(players).try_into().unwrap();
    let mut simulation = State::new(&Plain::default(), 0).unwrap();
    simulation.restore(10, &StateBytes::of(&game).unwrap(), roster).unwrap();
    simulation
}

/// The state a tick later, with these turns by seat.
pub fn next(state: &State, turns: &[(u8, Direction)]) -> State {
    let events = turns.iter().map(|&(seat, direction)| Event::Do {
        seat: Seat(seat),
        command: Plain::encode(&Command::Turn(direction)).unwrap(),
    });
    let mut next = state.clone();
    next.advance(&TickEvents { events: events.collect(), sync: false }).unwrap();
    next
}

pub fn still(state: &State, seat: Option<u8>) -> Sight<'_, Snake> {
    Sight::new(state, state, 1.0, seat.map(Seat))
}

/// What the player in seat 0 sees, with prediction.
pub fn predicting<'a>(
    confirmed: &'a [State],
    predicted: &'a [State],
    blend: f32,
) -> Sight<'a, Snake> {
    let mut sight = Sight::new(&confirmed[0], &confirmed[1], blend, Some(Seat(0)));
    sight.predicted = Between::new(&predicted[0], &predicted[1], blend);
    sight
}

/// A view in a window.
pub struct Window {
    pub view: SnakeView,
    pub size: (u16, u16),
}

impl Default for Window {
    fn default() -> Self {
        Self { view: SnakeView::default(), size: (800, 600) }
    }
}

impl Window {
    pub fn draw(&mut self, sight: &Sight<Snake>) -> Picture {
        self.draw_with(sight, &[], FRAME_S)
    }

    pub fn draw_with(
        &mut self,
        sight: &Sight<Snake>,
        effects: &[Effect],
        elapsed_s: f32,
    ) -> Picture {
        let mut scene = Scene::new(self.size);
        let mut frame = Frame::new(&mut scene, sight);
        (frame.effects, frame.elapsed_s) = (effects, elapsed_s);
        self.view.draw(frame);
        Picture(scene)
    }
}

/// A scene, in which places are measured in cells: `[0, 0]` is the middle of the top left one.
pub struct Picture(pub Scene);

impl Picture {
    pub fn items(&self) -> &[Item] {
        self.0.items()
    }

    /// The floor is drawn first, in cells.
    pub fn cell_px(&self) -> f32 {
        self.items()[0].transform.scale()
    }

    pub fn pixel_of(&self, cell: impl Into<Point>) -> Point {
        self.items()[0].transform.apply(cell.into() + (0.5, 0.5))
    }

    fn cell_of(&self, item: &Item, point: Point) -> Point {
        self.items()[0].transform.undo(item.transform.apply(point)) - (0.5, 0.5)
    }

    /// Each open-eyed face, rivals first: where it is, and the way that it looks.
    pub fn faces(&self) -> Vec<(Point, Point)> {
        let faces = self.items().iter().filter(is_eye).step_by(2);
        faces
            .map(|eye| (self.cell_of(eye, Point::ZERO), Point::from_angle(eye.transform.angle())))
            .collect()
    }

    pub fn heads(&self) -> Vec<Point> {
        self.faces().into_iter().map(|(head, _)| head).collect()
    }

    /// The middle of the player's own body, from head to tail, by the white or red line round it.
    pub fn own_body(&self) -> Vec<Point> {
        let lines = self.items().iter().filter_map(|item| match &item.shape {
            Shape::Line { points, width } if item.colour.r == 255 && *width > 0.3 => {
                Some((item, points))
            }
            _ => None,
        });
        lines.flat_map(|(item, points)| points.iter().map(|&at| self.cell_of(item, at))).collect()
    }

    /// The size of the apple at `cell`, by its leaf: 1 when whole, and 0 when there is none.
    pub fn apple_size(&self, cell: impl Into<Point> + Copy) -> f32 {
        let leaf = self
            .items()
            .iter()
            .find(|item| item.colour == LEAF && is_near(self.cell_of(item, Point::ZERO), cell));
        leaf.map_or(0.0, |leaf| (leaf.transform.scale() / self.cell_px() * 1e3).round() / 1e3)
    }

    /// The cell and size of every apple.
    pub fn apples(&self) -> BTreeMap<(u8, u8), f32> {
        let leaves = self.items().iter().filter(|item| item.colour == LEAF);
        let apples = leaves.map(|leaf| {
            let at = self.cell_of(leaf, Point::ZERO);
            ((at.x.round() as u8, at.y.round() as u8), leaf.transform.scale() / self.cell_px())
        });
        apples.collect()
    }

    /// Where each burst of crumbs is, by its golden glow.
    pub fn bites(&self) -> Vec<Point> {
        let glows = self
            .items()
            .iter()
            .filter(|item| matches!(item.shape, Shape::Glow { radius: 1.6, .. }));
        glows.map(|glow| self.cell_of(glow, Point::ZERO)).collect()
    }

    /// The size of the face that lies on top, which is 1 once a snake has grown in.
    pub fn top_face_size(&self) -> f32 {
        self.items().iter().rfind(is_eye).unwrap().transform.scale() / self.cell_px()
    }

    pub fn has_colour(&self, colour: Colour) -> bool {
        self.items().iter().any(|item| item.colour == colour)
    }

    pub fn says(&self, words: &str) -> bool {
        let mut shapes = self.items().iter().map(|item| &item.shape);
        shapes.any(|shape| matches!(shape, Shape::Text(text) if text.content == words))
    }
}

fn is_eye(item: &&Item) -> bool {
    item.colour == Colour::WHITE && matches!(item.shape, Shape::Fill { radius: 0.21, .. })
}

pub fn is_near(point: Point, other: impl Into<Point>) -> bool {
    (point - other).length() < 0.001
}
