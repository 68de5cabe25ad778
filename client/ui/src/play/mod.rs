//! The shell around live play.

mod banner;
mod bots;
mod chat;
mod chrome;
mod keys;
mod overlay;

use std::collections::VecDeque;
use std::time::Duration;

use tickwire_client::{Client, DynSight, LocalSeats, Notice, Refusal};
use tickwire_sim::dynamic::{self, Description};
use tickwire_sim::{Game, Invalid, Name, Order};

pub use self::bots::{BotMaker, Brain};
use self::{banner::Banner, bots::Bots, chat::ChatBox, overlay::Overlay};
use crate::{
    Action, Colour, Device, Input, Part, Rect, Request, Shell, View, Viewer,
    buttons::Buttons,
    pads::PadKeys,
    stage::{Command, Sent, Stage},
    theme,
    toasts::Toasts,
};

/// Bounds the queue of requests, in case a view makes them in a loop.
const MAX_REQUESTS: usize = 16;

/// A live game with its ranking, its keys, and plain words for how the connection stands.
///
/// The caller owns the client and keeps it updated. It wraps the two in a [`Screen`](crate::Screen),
/// passes each of the client's notices to [`notice`](Self::notice), and carries out the
/// [requests](Self::poll_request).
pub struct PlayScreen {
    game: Description,
    viewer: Viewer,
    stage: Box<dyn Stage>,
    shell: Shell,
    device: Device,
    buttons: Buttons<Press>,
    pad_keys: PadKeys,
    name: Name,
    /// How many local players the key for joining seats.
    locals: u8,
    has_menu: bool,
    requests: VecDeque<Request>,
    invitation: Option<String>,
    overlay: Overlay,
    toasts: Toasts,
    chat: ChatBox,
    /// The banner of the last frame, and for how long it has been of that kind.
    banner: Option<(Banner, Duration)>,
    /// Where that banner was drawn, if it was the prompt to join.
    join_card: Option<Rect>,
    bots: Option<Bots>,
    /// How long the bottom bar has offered bots.
    offer_age: Duration,
    best: Option<u32>,
    /// The best that this visit has yet to beat.
    to_beat: Option<u32>,
    quitting: Quitting,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Quitting {
    No,
    Asking,
    Yes,
}

/// What one of the shell's keys or buttons stands for.
#[derive(Clone, Copy)]
enum Press {
    Act(Action),
    /// The answers to whether to quit.
    Confirm,
    Dismiss,
}

impl PlayScreen {
    /// A screen for a player of `G` who will join as `name`.
    pub fn of<G: Game, V: View<G>>(name: Name) -> Self {
        Self::new(dynamic::of::<G>().describe(), Viewer::of::<G, V>(), name)
            .expect("a default view cannot fail")
    }

    /// The same for any game, whose view `viewer` makes.
    pub fn new(game: &Description, viewer: Viewer, name: Name) -> Result<Self, Invalid> {
        let stage = viewer.stage()?;
        Ok(Self {
            game: game.clone(),
            viewer,
            shell: stage.shell(),
            stage,
            device: Device::default(),
            buttons: Buttons::default(),
            pad_keys: PadKeys::default(),
            name,
            locals: 1,
            has_menu: false,
            requests: VecDeque::new(),
            invitation: None,
            overlay: Overlay::default(),
            toasts: Toasts::default(),
            chat: ChatBox::default(),
            banner: None,
            join_card: None,
            bots: None,
            offer_age: Duration::ZERO,
            best: None,
            to_beat: None,
            quitting: Quitting::No,
        })
    }

    /// Makes the menu key request the caller's [`Menu`](crate::Menu), unless the game has no menu.
    #[must_use]
    pub fn with_menu(self) -> Self {
        Self { has_menu: self.shell.has(Part::Menu), ..self }
    }

    /// Sets how many local players take a seat on joining.
    #[must_use]
    pub fn with_locals(self, locals: u8) -> Self {
        Self { locals, ..self }
    }

    /// Makes the screen offer bots to a player who is alone.
    #[must_use]
    pub fn with_bots(self, maker: Option<&BotMaker>, seed: u64) -> Self {
        let is_allowed =
            self.shell.key_for(Action::Bots).is_some() && self.locals <= bots::FIRST_LOCAL;
        Self {
            bots: maker.filter(|_| is_allowed).map(|maker| Bots::new(maker.clone(), seed)),
            ..self
        }
    }

    /// Sets the personal best, which the caller stores between visits.
    #[must_use]
    pub fn with_best(self, best: Option<u32>) -> Self {
        Self { best, to_beat: best, ..self }
    }

    /// The player's highest [score](View::score), for the caller to keep.
    pub fn best(&self) -> Option<u32> {
        self.best
    }

    /// The next thing that only the caller can do: a change of room, or the action `Menu`, `Save`,
    /// `Mute`, `Fullscreen` or `Leave`.
    pub fn poll_request(&mut self) -> Option<Request> {
        self.requests.pop_front()
    }

    /// The keys and parts that the game has kept.
    pub fn shell(&self) -> Shell {
        self.shell
    }

    /// Whether the chat or a field of the view's has the keyboard.
    pub fn wants_text(&self) -> bool {
        self.chat.is_open() || self.stage.wants_text()
    }

    /// Changes the name under which the player next takes a seat, or gets a lost one back.
    pub fn rename(&mut self, client: &mut Client<impl ?Sized>, name: Name) {
        self.name = name;
        let seats = self.sight(client).map(|sight| sight.seats).unwrap_or_default();
        self.sit_again(client, seats);
    }

    /// Keeps a line above the keys, which tells a host's friends how to join.
    pub fn invite(&mut self, invitation: String) {
        self.invitation = Some(invitation);
    }

    /// Asks for seats, as the key for that does.
    pub fn join(&mut self, client: &mut Client<impl ?Sized>) {
        (0..self.locals).for_each(|local| self.sit(client, local));
    }

    /// For a change of room: asks for a seat on `new` for each person who is seated on `old`.
    pub fn move_players(&mut self, old: &Client<impl ?Sized>, new: &mut Client<impl ?Sized>) {
        let seats = if self.bots.is_some() { bots::without_bots(old.seats()) } else { old.seats() };
        self.sit_again(new, seats);
        self.bots.iter_mut().for_each(Bots::forget_seats);
    }

    /// Asks for a seat for each local player who has one in `seats`.
    fn sit_again(&mut self, client: &mut Client<impl ?Sized>, seats: LocalSeats) {
        for (local, seat) in (0..).zip(seats) {
            if seat.is_some() {
                self.sit(client, local);
            }
        }
    }

    fn sit(&mut self, client: &mut Client<impl ?Sized>, local: u8) {
        self.bots.take_if(|_| local >= bots::FIRST_LOCAL);
        let name = self.name.for_local(local);
        match self.stage.join_data(local) {
            Some(data) => self.report(client.local(local).sit_with(name, &data)),
            None => client.local(local).sit(name),
        }
    }

    /// Shows a notice for some seconds, unless the game itself shows as much.
    pub fn notice(&mut self, notice: &Notice) {
        let colour = match notice {
            Notice::Seated(_) | Notice::Result(..) => return,
            Notice::Reconnected | Notice::Repaired | Notice::Speed(100) => theme::ACCENT,
            _ => theme::WARNING,
        };
        if self.shell.has(Part::Notices) {
            self.tell(notice.to_string(), colour);
        }
    }

    /// Shows some words for some seconds.
    pub fn tell(&mut self, words: String, colour: Colour) {
        self.toasts.show(words, colour);
    }

    /// The last frame has taken this long to compose and to paint.
    pub fn note_drawing(&mut self, time: Duration) {
        self.overlay.note_drawing(time);
    }

    /// The window's title: the program, the game, and the room if it has another name.
    pub fn title(&self, client: &Client<impl ?Sized>) -> String {
        let header = client.header().filter(|header| header.room != header.game);
        self.viewer.title(header.map(|header| header.room.as_str()))
    }

    /// Whether the player has chosen to quit. The caller then has the client say goodbye.
    pub fn wants_quit(&self) -> bool {
        self.quitting == Quitting::Yes
    }

    /// Cancels quitting. A page cannot close itself, so it goes on showing the game.
    pub fn stay(&mut self) {
        self.quitting = Quitting::No;
    }

    /// The view's sight. The bots' seats are left out, so that the view treats bots as rivals.
    fn sight<'a>(&self, client: &'a Client<impl ?Sized>) -> Option<DynSight<'a>> {
        let mut sight = client.dyn_sight()?;
        if self.bots.is_some() {
            sight.seats = bots::without_bots(sight.seats);
            sight.seat = sight.seats.into_iter().flatten().next();
        }
        Some(sight)
    }

    fn offers_bots(&self, client: &Client<impl ?Sized>) -> bool {
        let can_sit = is_seated(client) || self.join_card.is_some();
        can_sit && self.could_add_bots(client)
    }

    fn could_add_bots(&self, client: &Client<impl ?Sized>) -> bool {
        self.bots.as_ref().is_some_and(|bots| bots.are_on_offer(client))
    }

    fn keep_best(&mut self, score: u32) {
        if self.to_beat.take_if(|best| score > *best).is_some() {
            self.tell("a new personal best".to_owned(), theme::ACCENT);
        }
        self.best = self.best.max(Some(score));
    }

    fn has_chat(&self, client: &Client<impl ?Sized>) -> bool {
        self.shell.has(Part::Chat) && client.has_chat() && !client.status().has_ended()
    }

    fn pass_to_view(&mut self, client: &mut Client<impl ?Sized>, input: Input) {
        match self.sight(client).map(|sight| self.stage.input(input, &sight)) {
            Some(sent) => self.send(client, sent),
            None => self.stage.forget_held(),
        }
    }

    fn send(&mut self, client: &mut Client<impl ?Sized>, sent: Sent) {
        for Command { local, plain, is_held } in sent.commands {
            let mut player = client.local(local);
            let result = plain.map_err(Refusal::NotPlain).and_then(|plain| match is_held {
                true => player.hold_plain(plain),
                false => player.send_plain(plain),
            });
            self.report(result);
        }
        sent.orders.into_iter().for_each(|order| self.order(client, order));
        for request in sent.requests {
            match request {
                Request::Sit(local) => self.sit(client, local),
                Request::Stand(local) => client.local(local).stand(),
                Request::Act(action) => self.act(client, action),
                request => self.ask_caller(request),
            }
        }
    }

    fn ask_caller(&mut self, request: Request) {
        if self.requests.len() < MAX_REQUESTS {
            self.requests.push_back(request);
        }
    }

    fn order(&mut self, client: &mut Client<impl ?Sized>, order: Order) {
        self.report(client.order(order));
    }

    fn report(&mut self, result: Result<(), Refusal>) {
        match result {
            Ok(()) | Err(Refusal::NotSeated) => {}
            Err(refusal) => self.tell(refusal.to_string(), theme::WARNING),
        }
    }
}

fn is_seated(client: &Client<impl ?Sized>) -> bool {
    client.seats().iter().any(Option::is_some)
}
