//! A game's view with the panels around it, as live play and replays both show it.

use std::{marker::PhantomData, time::Duration};

use tickwire_client::Sight;
use tickwire_sim::{Game, Order};

use crate::{
    Camera, Colour, Controls, Frame, Hint, Input, Rect, Scene, View,
    held::Held,
    hints,
    layout::{Layout, MARGIN},
    ranking, theme,
    watch::{self, Watch},
};

/// An `f32` of seconds below this is exact to a quarter of a millisecond.
const CLOCK_WRAP_S: f64 = 3600.0;

/// What a screen wants around the game.
pub struct Chrome<'a> {
    /// In bold at the top left: the room's name.
    pub title: &'a str,
    /// Beside the title.
    pub detail: &'a str,
    /// A word or two at the top right, after a dot of this colour.
    pub status: (&'a str, Colour),
    /// The keys along the bottom. The stage adds only a watcher's, not the view's.
    pub hints: &'a [Hint],
    /// How much of the layout's tray the screen will draw in.
    pub tray_height: f32,
    /// If not, its place is kept for the screen to draw in.
    pub shows_ranking: bool,
}

/// What a view has asked for.
pub struct Sent<G: Game> {
    pub commands: Vec<G::Command>,
    pub orders: Vec<Order>,
}

pub struct Stage<G, V> {
    view: V,
    held: Held,
    watch: Watch,
    clock_s: f64,
    game: PhantomData<fn(G)>,
}

impl<G: Game, V: View<G>> Stage<G, V> {
    pub fn new() -> Self {
        Self {
            view: V::default(),
            held: Held::default(),
            watch: Watch::default(),
            clock_s: 0.0,
            game: PhantomData,
        }
    }

    /// Passes an input to the view.
    pub fn input(&mut self, input: Input, sight: &Sight<G>) -> Sent<G> {
        let inputs = if input == Input::FocusLost { self.held.releases() } else { vec![input] };
        let mut sent = Sent { commands: Vec::new(), orders: Vec::new() };
        for input in inputs {
            if self.held.follow(input) {
                if self.is_watching(sight) {
                    self.watch.input(input, &self.held);
                }
                self.control(sight, &mut sent, |view, controls| view.input(input, controls));
            }
        }
        sent
    }

    /// Whether the camera is the user's to move.
    pub fn is_watching(&self, sight: &Sight<G>) -> bool {
        self.watch.has_camera && sight.seat.is_none()
    }

    fn control(
        &mut self,
        sight: &Sight<G>,
        sent: &mut Sent<G>,
        hook: impl FnOnce(&mut V, &mut Controls<G>),
    ) {
        let mut controls =
            Controls { held: &self.held, ..Controls::new(sight, &mut sent.commands) };
        hook(&mut self.view, &mut controls);
        sent.orders.append(&mut controls.orders);
    }

    /// For when there is no game to pass input to, so that a release would be missed.
    pub fn forget_held(&mut self) {
        self.held = Held::default();
    }

    /// Runs the view's hook for each frame.
    pub fn steer(&mut self, sight: &Sight<G>) -> Sent<G> {
        let mut sent = Sent { commands: Vec::new(), orders: Vec::new() };
        self.control(sight, &mut sent, V::steer);
        sent
    }

    /// Draws the game, if there is one to see yet, and the panels. Returns where everything went.
    pub fn draw(
        &mut self,
        scene: &mut Scene,
        sight: Option<&Sight<G>>,
        effects: &[G::Effect],
        elapsed: Duration,
        chrome: &Chrome,
    ) -> Layout {
        self.clock_s = (self.clock_s + elapsed.as_secs_f64()) % CLOCK_WRAP_S;
        let ranks = sight.and_then(|sight| self.view.ranking(sight));
        let watching = sight.filter(|sight| self.is_watching(sight));
        let hints =
            [if watching.is_some() { &watch::KEYS[..] } else { &[] }, chrome.hints].concat();
        let chrome = &Chrome { hints: &hints, ..*chrome };
        let layout = Layout::new(scene.size(), chrome.hints, chrome.tray_height, ranks.is_some());
        let ranks = ranks.unwrap_or_default();

        scene.rect(scene.bounds(), theme::BACKGROUND);
        if let Some(sight) = sight {
            let (elapsed_s, clock_s) = (elapsed.as_secs_f32(), self.clock_s as f32);
            match sight.seat {
                Some(_) => self.watch.sit(),
                None => self.watch.advance(sight.players, &ranks, &self.held, elapsed_s),
            }
            self.watch.has_camera = false;
            let (area, window) = (layout.area_px(), scene.bounds());
            let watch = Some(&mut self.watch);
            let camera = Camera { watch, seat: sight.seat, area, window, elapsed_s };
            self.view.draw(Frame { scene, sight, area, elapsed_s, clock_s, effects, camera });
        }
        scene.transformed(layout.zoom, |scene| {
            bars(scene, &layout, chrome);
            if let Some(sight) = watching {
                self.watch.draw(scene, layout.area, sight.players, &ranks);
            }
            self.watch.rows.clear();
            if let (Some(sight), Some(panel)) = (sight, layout.ranking)
                && chrome.shows_ranking
            {
                let marked = sight.seat.or(watching.and(self.watch.followed));
                let rows = ranking::draw(scene, panel, &ranks, sight.players, marked).into_iter();
                self.watch.rows.extend(rows.map(|(seat, row)| (seat, layout.to_px(row))));
            }
        });
        layout
    }
}

fn bars(scene: &mut Scene, layout: &Layout, chrome: &Chrome) {
    let Layout { top_bar, bottom_bar, .. } = *layout;
    scene.rect(top_bar, theme::PANEL);
    scene.rect(Rect { y: top_bar.bottom() - 1.0, height: 1.0, ..top_bar }, theme::EDGE);
    scene.rect(bottom_bar, theme::PANEL);
    scene.rect(Rect { height: 1.0, ..bottom_bar }, theme::EDGE);
    hints::draw(scene, chrome.hints, layout.hints);

    let (left, right, y) = (MARGIN + 2.0, top_bar.right() - MARGIN - 2.0, top_bar.centre().y);
    let (status, colour) = chrome.status;
    let dot_x = right - theme::text_width(status, theme::SMALL_TEXT) - 11.0;
    scene.circle((dot_x, y), 4.0, colour);
    scene.text(status, (dot_x + 11.0, y), theme::SMALL_TEXT, theme::MUTED);

    let room = dot_x - 16.0 - left;
    let title_width = theme::bold_width(chrome.title, 16.0).min(room * 0.6);
    scene.text(chrome.title, (left, y), 16.0, theme::TEXT).bold().max_width(room * 0.6);
    let at = (left + title_width + 14.0, y + 1.0);
    scene.text(chrome.detail, at, 13.0, theme::MUTED).max_width(room - title_width - 14.0);
}
