//! A person in a room: a connection and its screen.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;
use tickwire_client::{Address, Client, Connection, Notice, Options, Sockets, Ticket, Time};
use tickwire_replay::Entry;
use tickwire_sim::{Invalid, Name, Seat, StateHash, Tick};
use tickwire_ui::{Input, PlayScreen, Scene, Screen, Shell, Viewer};

use crate::browser;

/// How many state hashes an [`Account`] lists, which is some minutes' worth.
const KEPT_CHECKS: usize = 256;

/// The session's statistics, with the same keys as `bots --json`.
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
    /// Where the browser keeps the personal best.
    best_key: String,
    checks: BTreeMap<Tick, StateHash>,
    scene_time: Duration,
}

impl Player {
    pub fn new(
        entry: &Entry,
        relay: Address,
        options: Options,
        name: Name,
    ) -> Result<Self, Invalid> {
        let claims = options.ticket.as_ref().map(Ticket::claims);
        // No bots with a ticket: it admits one player, to a room whose results count.
        let bots = entry.extension().filter(|_| claims.is_none());
        let has_seat = options.quick || claims.is_some_and(|claims| claims.seats > 0);
        let name = claims.and_then(|claims| claims.name.clone()).unwrap_or(name);
        let client = Client::of_dyn(entry.game().clone(), options, Time::ZERO)?;
        let viewer = entry.extension::<Viewer>().expect("a page's games have views").clone();
        let mut connection = Connection::new(client, Sockets::new(relay));
        let best_key = format!("best.{}", entry.name());
        let best = stored_best(&best_key);
        let screen = PlayScreen::new(entry.describe(), viewer, name)?.with_menu();
        let mut screen = screen.with_bots(bots, browser::random().to_bits()).with_best(best);
        if has_seat {
            screen.join(&mut connection);
        }
        Ok(Self {
            connection,
            screen,
            best_key,
            checks: BTreeMap::new(),
            scene_time: Duration::ZERO,
        })
    }

    /// Gives up the seat and goes on watching.
    pub fn stand(&mut self) {
        self.connection.stand();
        self.screen.stay();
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

fn stored_best(key: &str) -> Option<u32> {
    browser::recall(key)?.parse().ok()
}

impl Screen for Player {
    fn input(&mut self, input: Input) {
        self.screen.input(&mut self.connection, input);
        self.connection.flush();
    }

    fn draw(&mut self, scene: &mut Scene, elapsed: Duration) {
        self.connection.update();
        while let Some(notice) = self.connection.poll_notice() {
            // A page asks for settings only in a room that is new.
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
        let (began, best) = (browser::now(), self.screen.best());
        self.screen.draw(&mut self.connection, scene, elapsed);
        self.scene_time = browser::now() - began;
        if let Some(new) = self.screen.best().filter(|new| Some(*new) > best) {
            // Another tab may have done better meanwhile.
            let kept = stored_best(&self.best_key);
            browser::remember(&self.best_key, &new.max(kept.unwrap_or(0)).to_string());
        }
        self.connection.flush();
    }

    fn title(&self) -> String {
        self.screen.title(&self.connection)
    }

    fn wants_quit(&self) -> bool {
        self.screen.wants_quit()
    }

    fn wants_text(&self) -> bool {
        self.screen.wants_text()
    }

    fn shell(&self) -> Shell {
        self.screen.shell()
    }

    fn painted(&mut self, time: Duration) {
        self.screen.note_drawing(self.scene_time + time);
    }
}
