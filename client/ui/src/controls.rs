//! What a view reads of the player's devices, and what it asks for.

use std::borrow::Cow;

use tickwire_client::Sight;
use tickwire_protocol::{Label, Password};
use tickwire_sim::{Game, Order, PlayerId};

use crate::{Action, Button, Finger, Input, Key, PadButton, Point, Stick, held::Held};

/// What a view asks of the shell.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Request {
    /// See [`Controls::sit`].
    Sit(u8),
    /// See [`Controls::stand`].
    Stand(u8),
    /// See [`Controls::act`].
    Act(Action),
    /// See [`Controls::change_room`].
    ChangeRoom(Label, Option<Password>),
}

/// What a [`View`](crate::View) steers with.
pub struct Controls<'a, G: Game> {
    /// The game as the player sees it.
    pub sight: &'a Sight<'a, G>,
    pub(crate) held: Cow<'a, Held>,
    pub(crate) commands: &'a mut Vec<G::Command>,
    /// The local player of each of the commands that have been sent through these.
    pub(crate) senders: Vec<u8>,
    pub(crate) orders: Vec<Order>,
    pub(crate) requests: Vec<Request>,
}

impl<'a, G: Game> Controls<'a, G> {
    /// Makes controls by hand, to test a view: nothing is held, and `commands` gets what is sent.
    pub fn new(sight: &'a Sight<'a, G>, commands: &'a mut Vec<G::Command>) -> Self {
        let (held, senders, orders, requests) = Default::default();
        Self { sight, held, commands, senders, orders, requests }
    }

    /// The same controls, holding whatever these inputs leave held: keys, buttons, fingers, the
    /// sticks and the pointer. For a test.
    #[must_use]
    pub fn holding(mut self, inputs: impl IntoIterator<Item = Input>) -> Self {
        inputs.into_iter().for_each(|input| _ = self.held.to_mut().follow(input));
        self
    }

    /// Sends a command to every client's game. Without a seat it goes nowhere.
    pub fn send(&mut self, command: G::Command) {
        self.send_as(0, command);
    }

    /// The same for another [local player](tickwire_client::Client::local), from 0 to 7.
    pub fn send_as(&mut self, local: u8, command: G::Command) {
        if local < PlayerId::MAX_LOCAL {
            self.senders.push(local);
            self.commands.push(command);
        }
    }

    /// Asks for a seat for a local player. It then shows in [`Sight::seats`].
    pub fn sit(&mut self, local: u8) {
        self.requests.extend((local < PlayerId::MAX_LOCAL).then_some(Request::Sit(local)));
    }

    /// Gives up a local player's seat.
    pub fn stand(&mut self, local: u8) {
        self.requests.extend((local < PlayerId::MAX_LOCAL).then_some(Request::Stand(local)));
    }

    /// Has the shell do what one of its keys does, such as to save the game or to leave the room.
    #[doc(alias = "save", alias = "leave")]
    pub fn act(&mut self, action: Action) {
        self.requests.push(Request::Act(action));
    }

    /// Moves to another room of this game on the same relay, which is opened if need be. Those who
    /// were seated ask for seats there.
    pub fn change_room(&mut self, room: Label, password: Option<Password>) {
        self.requests.push(Request::ChangeRoom(room, password));
    }

    /// What those four have asked for so far, for a test to look at.
    pub fn requests(&self) -> &[Request] {
        &self.requests
    }

    /// Locks the seats, pauses or kicks. Unless the player owns the room, they are told so.
    pub fn order(&mut self, order: Order) {
        self.orders.push(order);
    }

    /// The orders given so far, for a test to look at.
    pub fn orders(&self) -> &[Order] {
        &self.orders
    }

    /// Whether `key` is down.
    pub fn is_held(&self, key: Key) -> bool {
        self.held.keys.contains(&key)
    }

    /// Whether the pointer's `button` is down.
    pub fn is_button_held(&self, button: Button) -> bool {
        self.held.buttons.contains(&button)
    }

    /// Which way a gamepad's stick leans, as on screen, with a length of up to 1. `None` at rest.
    pub fn stick(&self, stick: Stick) -> Option<Point> {
        Some(self.held.sticks[stick as usize]).filter(|&lean| lean != Point::ZERO)
    }

    /// Whether `button` is down on one gamepad.
    pub fn is_pad_held(&self, pad: u8, button: PadButton) -> bool {
        self.held.pad_buttons.contains(&(pad, button))
    }

    /// Which way one gamepad's stick leans. It is zero at rest.
    pub fn pad_stick(&self, pad: u8, stick: Stick) -> Point {
        let found = self.held.pad_sticks.iter().find(|it| (it.0, it.1) == (pad, stick));
        found.map_or(Point::ZERO, |it| it.2)
    }

    /// The fingers on the screen, oldest first.
    pub fn fingers(&self) -> &[Finger] {
        &self.held.fingers
    }

    /// Where the pointer was last seen, in the scene's logical pixels.
    pub fn pointer(&self) -> Option<Point> {
        self.held.pointer
    }
}
