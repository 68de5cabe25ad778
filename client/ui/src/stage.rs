//! A game's view with the panels around it, as live play and replays both show it.

use std::{borrow::Cow, marker::PhantomData, time::Duration};

use tickwire_client::{DynSight, History, Sight, Status};
use tickwire_sim::dynamic::DynEffect;
use tickwire_sim::{Game, Invalid, Order, Plain, Tick};

use crate::{
    Camera, Controls, Device, Frame, Hint, Input, Part, Rect, Request, Scene, Shell, View,
    buttons::Buttons,
    held::Held,
    help::Help,
    hints,
    layout::{Layout, MARGIN},
    ranking::{self, Ranking, Table},
    stand_ins::StandIns,
    theme,
    watch::{self, Watch},
};

/// An `f32` of seconds below this is exact to a quarter of a millisecond.
const CLOCK_WRAP_S: f64 = 3600.0;
/// A longer leap from one frame to the next is a jump, such as catching up after a lost link.
const MAX_LEAP_S: Tick = 2;
/// The most of a window's height that the hints take.
const MAX_HINTS_SHARE: f32 = 0.25;

/// What a screen wants around the game.
pub struct Chrome<'a> {
    pub device: Device,
    pub shell: Shell,
    /// The keys along the bottom. The stage adds only a watcher's, not the view's.
    pub hints: &'a [Hint],
    pub is_replay: bool,
    /// Whether the screen has moved the game's time since the last frame.
    pub jumped: bool,
    /// How much of the layout's tray the screen will draw in.
    pub tray_height: f32,
    /// If false, the ranking's place stays empty, for the screen to draw in.
    pub shows_ranking: bool,
    /// The card that invites to join, in the scene's pixels.
    pub banner: Option<Rect>,
    /// Whether the help shows the goal. It does not while the `banner` shows it.
    pub shows_goal: bool,
    /// The player's personal best.
    pub best: Option<u32>,
}

/// What there is to show of the game.
pub struct Shown<'a> {
    /// There is none until the client has a state.
    pub sight: Option<&'a DynSight<'a>>,
    pub effects: &'a [DynEffect],
    pub retracted: &'a [DynEffect],
    pub history: &'a History,
    pub status: Status,
}

/// What a view has asked for.
#[derive(Default)]
pub struct Sent {
    pub commands: Vec<Command>,
    pub orders: Vec<Order>,
    pub requests: Vec<Request>,
}

pub struct Command {
    pub local: u8,
    /// An error if the command could not be encoded as a plain value.
    pub plain: Result<Plain, Invalid>,
    /// Whether it is to be sent only if it has changed.
    pub is_held: bool,
}

/// Each method takes a sight of the view's own game.
pub trait Stage {
    /// The view's keys.
    fn keys(&self, sight: Option<&DynSight>) -> &'static [Hint];

    fn shell(&self) -> Shell;

    fn goal(&self) -> &'static str;

    fn score(&self, sight: &DynSight) -> Option<u32>;

    /// Brings back help that has faded.
    fn show_help(&mut self);

    fn wants_text(&self) -> bool;

    fn join_data(&self, local: u8) -> Option<Plain>;

    /// Passes an input to the view.
    fn input(&mut self, input: Input, sight: &DynSight) -> Sent;

    /// Whether the camera is the user's to move.
    fn is_watching(&self, sight: &DynSight) -> bool;

    /// Forgets the held keys and buttons. Without a game, the view would miss their release.
    fn forget_held(&mut self);

    /// Runs the view's hook for each frame.
    fn steer(&mut self, sight: &DynSight) -> Sent;

    /// Draws the game, if there is one to see yet, and the panels but for the top bar.
    /// Returns where everything went.
    fn draw(
        &mut self,
        scene: &mut Scene,
        shown: Shown,
        elapsed: Duration,
        chrome: &Chrome,
    ) -> Layout;
}

pub struct Staged<G, V> {
    view: V,
    held: Held,
    stand_ins: StandIns,
    watch: Watch,
    help: Help,
    ranking: Ranking,
    /// The bars, which take the presses that land on them.
    bars: Buttons<()>,
    /// The confirmed tick of the last frame.
    shown: Option<Tick>,
    clock_s: f64,
    game: PhantomData<fn(G)>,
}

impl<G: Game, V: View<G>> Staged<G, V> {
    pub fn new(view: V) -> Self {
        Self {
            view,
            held: Held::default(),
            stand_ins: StandIns::default(),
            watch: Watch::default(),
            help: Help::default(),
            ranking: Ranking::default(),
            bars: Buttons::default(),
            shown: None,
            clock_s: 0.0,
            game: PhantomData,
        }
    }

    /// Returns the height that the help takes on this frame.
    fn follow_help(
        &mut self,
        scene: &Scene,
        chrome: &Chrome,
        has_camera: bool,
        elapsed: Duration,
    ) -> f32 {
        let layout @ Layout { window, .. } = Layout::of(scene.size());
        let width = window.width - 2.0 * MARGIN;
        let camera_keys = if has_camera { watch::KEYS } else { &[] };
        let mut hints = [&hints::of(camera_keys, chrome.device), chrome.hints].concat();
        let has_help = chrome.shell.has(Part::Hints);
        hints.retain(|_| has_help);
        // In a small window the game matters more than the last hints.
        while hints::height(&hints, width) > window.height * MAX_HINTS_SHARE
            && hints.pop().is_some()
        {}
        let has_room = !layout.is_low() || hints.is_empty();
        let shows_goal = has_help && has_room && chrome.shows_goal;
        // A replay has many keys that are seldom used, so its help never fades.
        let elapsed_s = if chrome.is_replay { 0.0 } else { elapsed.as_secs_f32() };
        self.help.follow(if shows_goal { V::GOAL } else { "" }, hints, elapsed_s);
        self.help.height(width)
    }

    fn control(
        &mut self,
        sight: &DynSight,
        sent: &mut Sent,
        hook: impl FnOnce(&mut V, &mut Controls<G>),
    ) {
        let (sight, mut commands) = (typed(sight), Vec::new());
        let mut controls =
            Controls { held: Cow::Borrowed(&self.held), ..Controls::new(&sight, &mut commands) };
        hook(&mut self.view, &mut controls);
        let seated = (0..).zip(sight.seats).filter(|(_, seat)| seat.is_some());
        let held = seated.filter_map(|(local, _)| Some((local, self.view.held(&controls, local)?)));
        let held = Vec::from_iter(held.map(|(local, command)| (local, command, true)));
        let Controls { senders, mut orders, mut requests, .. } = controls;
        sent.orders.append(&mut orders);
        sent.requests.append(&mut requests);
        let all =
            senders.into_iter().zip(commands).map(|(local, it)| (local, it, false)).chain(held);
        sent.commands.extend(all.map(|(local, it, is_held)| Command {
            local,
            plain: Plain::encode(&it),
            is_held,
        }));
    }
}

fn typed<'a, G: Game>(sight: &DynSight<'a>) -> Sight<'a, G> {
    sight.typed().expect("a view is registered with its game")
}

impl<G: Game, V: View<G>> Stage for Staged<G, V> {
    fn keys(&self, sight: Option<&DynSight>) -> &'static [Hint] {
        sight.map_or(V::KEYS, |sight| self.view.hints(&typed(sight)))
    }

    fn shell(&self) -> Shell {
        V::SHELL
    }

    fn goal(&self) -> &'static str {
        V::GOAL
    }

    fn score(&self, sight: &DynSight) -> Option<u32> {
        self.view.score(&typed(sight))
    }

    fn show_help(&mut self) {
        self.help.show_again();
    }

    fn wants_text(&self) -> bool {
        self.view.wants_text()
    }

    fn join_data(&self, local: u8) -> Option<Plain> {
        self.view.join_data(local)
    }

    fn input(&mut self, input: Input, sight: &DynSight) -> Sent {
        let mut sent = Sent::default();
        let is_on_bar = self.bars.pressed_with_any_button(input).is_some();
        let inputs = match (input, self.ranking.input(input)) {
            (_, Some(ranking::Press::Row(seat))) if self.is_watching(sight) => {
                self.watch.follow(seat);
                return sent;
            }
            (_, pressed) if pressed.is_some() || is_on_bar => return sent,
            (Input::FocusLost, _) => [vec![input], self.held.releases()].concat(),
            // Some systems call one click of a wheel 1.2 notches, which would add up to a skipped step.
            (Input::Wheel { notches }, _) if notches.abs() >= 1.0 => {
                vec![Input::Wheel { notches: notches.round() }]
            }
            _ => vec![input],
        };
        if input.is_fresh() {
            self.help.note_press();
        }
        for input in inputs {
            if !self.held.follow(input) {
                continue;
            }
            if self.is_watching(sight) {
                self.watch.input(input, &self.held);
            }
            self.control(sight, &mut sent, |view, controls| view.input(input, controls));
            let device = match input {
                Input::Lean { .. } => Device::Gamepad,
                _ => Device::Touch,
            };
            for stand_in in self.stand_ins.of(input) {
                if stand_in != input && !V::READS.contains(&device) && self.held.follow(stand_in) {
                    self.control(sight, &mut sent, |view, controls| view.input(stand_in, controls));
                }
            }
        }
        sent
    }

    fn is_watching(&self, sight: &DynSight) -> bool {
        self.watch.has_camera && sight.seat.is_none()
    }

    fn forget_held(&mut self) {
        (self.held, self.stand_ins) = Default::default();
    }

    fn steer(&mut self, sight: &DynSight) -> Sent {
        let mut sent = Sent::default();
        self.control(sight, &mut sent, V::steer);
        sent
    }

    fn draw(
        &mut self,
        scene: &mut Scene,
        shown: Shown,
        elapsed: Duration,
        chrome: &Chrome,
    ) -> Layout {
        self.clock_s = (self.clock_s + elapsed.as_secs_f64()) % CLOCK_WRAP_S;
        let Shown { sight, effects, retracted, history, status } = shown;
        let retracted = &DynEffect::all(retracted);
        let is_watching = sight.is_some_and(|sight| self.is_watching(sight));
        let (sight, effects) = (sight.map(typed), &DynEffect::all(effects));
        let (sight, watching) = (sight.as_ref(), sight.as_ref().filter(|_| is_watching));
        let ranks = sight.and_then(|sight| self.view.ranking(sight));
        let ranks = ranks.unwrap_or_default();
        let table = Table::new(&ranks, sight.map_or(&[], |it| it.players), V::SCORE, chrome.best);
        let has_somebody_to_watch = watching.is_some_and(|sight| !sight.players.is_empty());
        let help_height = self.follow_help(scene, chrome, has_somebody_to_watch, elapsed);
        let has_top_bar = chrome.shell.has(Part::TopBar);
        let layout =
            Layout::new(scene.size(), has_top_bar, chrome.tray_height, help_height, table.size());
        scene.rect(scene.bounds(), theme::BACKGROUND);
        if let Some(sight) = sight {
            let (elapsed_s, clock_s) = (elapsed.as_secs_f32(), self.clock_s as f32);
            match sight.seat {
                Some(_) => self.watch.sit(),
                None => self.watch.advance(sight.players, &ranks, &self.held, elapsed_s),
            }
            let tick = sight.confirmed.tick;
            let steady = tick.saturating_sub(MAX_LEAP_S * Tick::from(sight.rate))..=tick + 1;
            let follows = self.shown.replace(tick).is_some_and(|last| steady.contains(&last));
            let (jumped, device) = (chrome.jumped || !follows, chrome.device);
            let fingers = &self.held.fingers;
            self.watch.has_camera = false;
            let (area, window) = (layout.area_px(), scene.bounds());
            let watch = Some(&mut self.watch);
            let camera = Camera { watch, seat: sight.seat, area, window, elapsed_s };
            self.view.draw(Frame {
                scene,
                sight,
                area,
                elapsed_s,
                clock_s,
                effects,
                retracted,
                history,
                status,
                is_replay: chrome.is_replay,
                banner: chrome.banner,
                jumped,
                device,
                fingers,
                camera,
            });
        }
        self.bars = Buttons::default();
        [layout.top_bar, layout.bottom_bar]
            .into_iter()
            .for_each(|bar| self.bars.add(&layout, bar, ()));
        scene.transformed(layout.zoom, |scene| {
            scene.rect(layout.bottom_bar, theme::PANEL);
            scene.rect(Rect { height: 1.0, ..layout.bottom_bar }, theme::EDGE);
            self.help.draw(scene, layout.help);
            // The label is left out under a banner, to save room. The ranking still marks the player.
            if let Some(sight) = watching.filter(|_| chrome.banner.is_none()) {
                self.watch.draw(scene, layout.area, sight.players, &ranks);
            }
            let marked = sight.and_then(|it| it.seat).or(watching.and(self.watch.followed));
            match chrome.shows_ranking {
                true => self.ranking.draw(scene, &layout, table, marked),
                false => self.ranking.hide(),
            }
        });
        layout
    }
}
