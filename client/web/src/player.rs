//! A person in a room: a client, its link and its screen.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;
use tickwire_client::{Client, Failure, Notice, Options, Status, Transmit};
use tickwire_protocol::{Header, Label, Password};
use tickwire_sim::{Game, Invalid, Name, Plain, Seat, StateHash, Tick};
use tickwire_ui::{Input, PlayScreen, Scene, Screen, View};

use crate::browser::{self, now};
use crate::link::{Link, Route};

/// The hashes in an account: some minutes of them.
const KEPT_CHECKS: usize = 256;

pub type NewPlayer = fn(Plan) -> Result<Box<dyn AnyPlayer>, Invalid>;

/// How to take part.
pub struct Plan {
    pub room: Label,
    pub name: Name,
    pub secret: [u8; 16],
    pub password: Option<Password>,
    pub route: Route,
}

/// The screen of a player of any game.
pub trait AnyPlayer: Screen {
    /// Sends, receives and runs the ticks that are due.
    fn update(&mut self);
    fn rename(&mut self, name: Name);
    /// Gives up the seat and goes on watching.
    fn stand(&mut self);
    /// Says goodbye. That takes some more updates.
    fn quit(&mut self);
    fn status(&self) -> Status;
    fn take_menu_request(&mut self) -> bool;
    fn take_report(&mut self) -> Option<String>;
    fn account(&self) -> Account<'_>;
}

/// How it has gone, under the keys of `bots --json`.
#[derive(Serialize)]
pub struct Account<'a> {
    pub seat: Option<Seat>,
    first_tick: Tick,
    last_tick: Tick,
    checks: &'a BTreeMap<Tick, StateHash>,
    sent: u64,
    applied: u64,
    repairs: u64,
    reconnects: u64,
    carrier: &'static str,
}

pub fn new_player<G: Game, V: View<G>>(plan: Plan) -> Result<Box<dyn AnyPlayer>, Invalid> {
    let seed = u32::from_le_bytes(browser::random());
    let mut header = Header::for_game::<G>(&Plain::default(), seed.into())?;
    header.room = plan.room;
    let mut options = Options::new(header, plan.secret);
    options.password = plan.password;
    Ok(Box::new(Player::<G, V> {
        client: Client::new(options, now())?,
        link: None,
        route: plan.route,
        screen: PlayScreen::new(plan.name.clone()).with_menu(),
        name: plan.name,
        checks: BTreeMap::new(),
    }))
}

/// Whether trying again later may help.
pub fn is_passing(failure: &Failure) -> bool {
    matches!(failure, Failure::Unreachable(_) | Failure::Lost(_))
}

struct Player<G: Game, V> {
    client: Client<G>,
    link: Option<Link>,
    route: Route,
    screen: PlayScreen<G, V>,
    name: Name,
    checks: BTreeMap<Tick, StateHash>,
}

impl<G: Game, V> Player<G, V> {
    fn receive(&mut self) {
        let now = now();
        while let Some(link) = &mut self.link {
            match link.receive(now) {
                Ok(Some(message)) => self.client.handle_message(&message, now),
                Ok(None) => break,
                Err(why) => self.lose(why),
            }
        }
    }

    fn flush(&mut self) {
        let mut hangs_up = false;
        while let Some(transmit) = self.client.poll_transmit() {
            match (transmit, &mut self.link) {
                (Transmit::Dial, _) => {
                    self.link =
                        Some(Link::dial(self.route, self.client.elsewhere().unwrap_or("."), now()))
                }
                (Transmit::Message(lane, message), Some(link)) => link.send(lane, message),
                (Transmit::HangUp, _) => hangs_up = true,
                _ => {}
            }
        }
        match self.link.as_mut().map(|link| link.flush(now())) {
            Some(Ok(traffic)) => self.client.handle_traffic(traffic),
            Some(Err(why)) => self.lose(why),
            None => {}
        }
        self.link.take_if(|_| hangs_up);
    }

    fn lose(&mut self, why: Invalid) {
        self.link = None;
        self.client.handle_lost(why, now());
    }
}

impl<G: Game, V: View<G>> Screen for Player<G, V> {
    fn input(&mut self, input: Input) {
        self.screen.input(&mut self.client, input);
        self.flush();
    }

    fn draw(&mut self, scene: &mut Scene, elapsed: Duration) {
        self.update();
        self.screen.draw(&mut self.client, scene, elapsed);
        self.flush();
    }

    fn title(&self) -> String {
        self.screen.title(&self.client)
    }

    fn wants_quit(&self) -> bool {
        self.screen.wants_quit()
    }
}

impl<G: Game, V: View<G>> AnyPlayer for Player<G, V> {
    fn update(&mut self) {
        self.receive();
        self.client.update(now);
        self.flush();
        while let Some(notice) = self.client.poll_notice() {
            // A page asks for no settings, so a room's own are no news.
            if !matches!(notice, Notice::OtherSettings(_)) {
                self.screen.notice(&notice);
            }
        }
        while let Some((tick, hash)) = self.client.poll_hash() {
            self.checks.insert(tick, hash);
            if self.checks.len() > KEPT_CHECKS {
                self.checks.pop_first();
            }
        }
    }

    fn rename(&mut self, name: Name) {
        self.screen.rename(name.clone());
        self.name = name;
    }

    fn stand(&mut self) {
        self.client.stand();
        self.screen = PlayScreen::new(self.name.clone()).with_menu();
    }

    fn quit(&mut self) {
        self.client.quit();
        self.flush();
    }

    fn status(&self) -> Status {
        self.client.status()
    }

    fn take_menu_request(&mut self) -> bool {
        self.screen.take_menu_request()
    }

    fn take_report(&mut self) -> Option<String> {
        self.client.poll_desync().map(|desync| desync.to_text())
    }

    fn account(&self) -> Account<'_> {
        let stats = self.client.stats();
        Account {
            seat: self.client.seat(),
            first_tick: stats.first_tick,
            last_tick: self.client.confirmed().map_or(0, |state| state.tick()),
            checks: &self.checks,
            sent: stats.commands_sent,
            applied: stats.commands_applied,
            repairs: stats.repairs,
            reconnects: stats.reconnects,
            carrier: stats.carrier,
        }
    }
}
