//! A person in a room: a connection and its screen.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;
use tickwire_client::{Address, Client, Connection, Notice, Options, Sockets, Time};
use tickwire_replay::Entry;
use tickwire_sim::dynamic::Description;
use tickwire_sim::{Invalid, Name, Seat, StateHash, Tick};
use tickwire_ui::{Input, PlayScreen, Scene, Screen, Viewer};

/// The hashes in an account: some minutes of them.
const KEPT_CHECKS: usize = 256;

/// How it has gone, under the keys of `bots --json`.
#[derive(Serialize)]
pub struct Account<'a> {
    seat: Option<Seat>,
    first_tick: Tick,
    last_tick: Tick,
    checks: &'a BTreeMap<Tick, StateHash>,
    sent: u64,
    applied: u64,
    repairs: u64,
    reconnects: u64,
    carrier: &'static str,
}

pub struct Player {
    pub connection: Connection,
    pub screen: PlayScreen,
    view: (Description, Viewer),
    checks: BTreeMap<Tick, StateHash>,
}

impl Player {
    pub fn new(
        entry: &Entry,
        relay: Address,
        options: Options,
        name: Name,
    ) -> Result<Self, Invalid> {
        let client = Client::of_dyn(entry.game().clone(), options, Time::ZERO)?;
        let (game, viewer) =
            (entry.describe(), *entry.extension().expect("a page's games have views"));
        Ok(Self {
            connection: Connection::new(client, Sockets::new(relay)),
            screen: PlayScreen::new(game, viewer, name).with_menu(),
            view: (game.clone(), viewer),
            checks: BTreeMap::new(),
        })
    }

    /// Gives up the seat and goes on watching.
    pub fn stand(&mut self, name: Name) {
        self.connection.stand();
        self.screen = PlayScreen::new(&self.view.0, self.view.1, name).with_menu();
    }

    pub fn account(&self) -> Account<'_> {
        let stats = self.connection.stats();
        Account {
            seat: self.connection.seat(),
            first_tick: stats.first_tick,
            last_tick: self.connection.dyn_sight().map_or(0, |sight| sight.confirmed.tick),
            checks: &self.checks,
            sent: stats.commands_sent,
            applied: stats.commands_applied,
            repairs: stats.repairs,
            reconnects: stats.reconnects,
            carrier: stats.carrier,
        }
    }
}

impl Screen for Player {
    fn input(&mut self, input: Input) {
        self.screen.input(&mut self.connection, input);
        self.connection.flush();
    }

    fn draw(&mut self, scene: &mut Scene, elapsed: Duration) {
        self.connection.update();
        while let Some(notice) = self.connection.poll_notice() {
            // A page asks for no settings, so a room's own are no news.
            if !matches!(notice, Notice::OtherSettings(_)) {
                self.screen.notice(&notice);
            }
        }
        while let Some((tick, hash)) = self.connection.poll_hash() {
            self.checks.insert(tick, hash);
            if self.checks.len() > KEPT_CHECKS {
                self.checks.pop_first();
            }
        }
        self.screen.draw(&mut self.connection, scene, elapsed);
        self.connection.flush();
    }

    fn title(&self) -> String {
        self.screen.title(&self.connection)
    }

    fn wants_quit(&self) -> bool {
        self.screen.wants_quit()
    }
}
