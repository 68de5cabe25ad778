//! Choosing a fighter.

use tickwire_games::duel::{Duel, Phase, Style};
use tickwire_sim::{Game, Seat};
use tickwire_ui::{Colour, Device, Frame, Point, Rect, Scene, Sight, Transform, theme};

use super::arena;
use super::art::{self, Art};
use super::couch::{Couch, Side};

const GAP: f32 = 10.0;

/// Something that can be clicked or tapped.
pub struct Target {
    /// In the scene's pixels.
    pub rect: Rect,
    pub choice: Choice,
}

#[derive(Clone, Copy)]
pub enum Choice {
    Fighter(Style),
    Ready,
}

/// A page of fixed size, upright or not, that is fitted into the window.
pub struct Page {
    pub size: Point,
    pub to_screen: Transform,
}

impl Page {
    pub fn of(area: Rect) -> Self {
        let size = match area.width / area.height {
            ..1.0 => Point::new(380.0, 620.0),
            2.0.. => Point::new(820.0, 350.0),
            _ => Point::new(820.0, 520.0),
        };
        Self { size, to_screen: Transform::fit(size, area) }
    }

    pub fn is_upright(&self) -> bool {
        self.size.y > self.size.x
    }

    pub fn is_low(&self) -> bool {
        self.size.y < 400.0
    }

    fn target(&self, rect: Rect, choice: Choice) -> Target {
        Target {
            rect: Rect::around(
                self.to_screen.apply(rect.centre()),
                rect.size() * self.to_screen.scale(),
            ),
            choice,
        }
    }

    /// The button at its foot, which says what the first player at this screen can do next. A replay
    /// has none.
    pub fn button(&self, frame: &mut Frame<Duel>, duel: &Duel, ready: &str) -> Option<Target> {
        if frame.is_replay {
            return None;
        }
        let own = frame.sight.seat.and_then(|seat| duel.entrant(seat));
        let words =
            own.map_or("Take a seat", |own| if own.is_ready { "Wait for me" } else { ready });
        let key = match frame.device {
            Device::Touch => "",
            Device::Gamepad => " (A)",
            _ => " (Space)",
        };
        let rect = Rect::around((self.size.x / 2.0, self.size.y - 25.0), (260.0, 44.0));
        let (face, ink) = match own.is_some_and(|own| own.is_ready) {
            true => (theme::PANEL, theme::MUTED),
            false => (theme::ACCENT, theme::BACKGROUND),
        };
        frame.scene.transformed(self.to_screen, |scene| {
            scene.rounded_rect(rect, 22.0, face);
            scene.text(format_args!("{words}{key}"), rect.centre(), 16.0, ink).bold().centred();
        });
        Some(self.target(rect, Choice::Ready))
    }
}

pub fn draw(frame: &mut Frame<Duel>, art: &Art, couch: &Couch, duel: &Duel) -> Vec<Target> {
    let (page, sight, clock_s) = (Page::of(frame.area), frame.sight, frame.clock_s);
    let Point { x: width, y: height } = page.size;
    let (head, columns) =
        (if page.is_low() { 34.0 } else { 92.0 }, if page.is_upright() { 2 } else { 4 });
    let seats_top = height - 58.0 - f32::from(Duel::SEATS / columns) * (52.0 + GAP);
    let cards = [0, 1, 2].map(|index| column(width, 3, index, head, seats_top - head - GAP));

    let status = status(frame, duel);

    arena::sky(frame.scene, Point::ZERO);
    frame.scene.transformed(page.to_screen, |scene| {
        if !page.is_low() {
            scene.text("Duel", (width / 2.0, 26.0), 42.0, Colour::hex(0xffe08a)).bold().centred();
        }
        scene.text(status, (width / 2.0, head - 22.0), 16.0, theme::TEXT).centred();
        for (style, rect) in Style::ALL.into_iter().zip(cards) {
            card(scene, art, (sight, duel), style, rect, clock_s);
        }
        for seat in 0..Duel::SEATS {
            let top = seats_top + f32::from(seat / columns) * (52.0 + GAP);
            place(
                scene,
                sight,
                duel,
                (Seat(seat), couch.side(sight, Seat(seat))),
                column(width, columns, seat % columns, top, 52.0),
            );
        }
    });
    let cards = Style::ALL
        .into_iter()
        .zip(cards)
        .map(|(style, rect)| page.target(rect, Choice::Fighter(style)));
    let mut targets = Vec::from_iter(cards);
    targets.extend(page.button(
        frame,
        duel,
        if duel.outcome.is_some() { "Rematch" } else { "Ready" },
    ));
    targets
}

fn column(width: f32, count: u8, index: u8, y: f32, height: f32) -> Rect {
    let pitch = (width + GAP) / f32::from(count);
    Rect::new(f32::from(index) * pitch, y, pitch - GAP, height)
}

fn status(frame: &Frame<Duel>, duel: &Duel) -> String {
    let sight = frame.sight;
    match duel.phase {
        Phase::Lobby(Some(ticks)) => {
            format!("The fight starts in {}", ticks.div_ceil(sight.rate.into()))
        }
        _ if frame.is_replay => "The players are choosing".into(),
        _ if duel.entrants.len() < 2 && sight.seat.is_some() => "Waiting for a rival".into(),
        _ if duel.outcome.is_some() => "Rematch? Choose your fighter".into(),
        _ => "Choose your fighter".into(),
    }
}

fn card(
    scene: &mut Scene,
    art: &Art,
    (sight, duel): (&Sight<Duel>, &Duel),
    style: Style,
    rect: Rect,
    clock_s: f32,
) {
    let choosers = Vec::from_iter(duel.entrants.iter().filter(|entrant| entrant.style == style));
    let own = choosers.iter().find(|entrant| sight.seats.contains(&Some(entrant.seat)));
    theme::panel(scene, rect);
    let (x, [name, nature, special]) = (rect.centre().x, art::words(style));
    let scale = ((rect.height - 84.0) / 2.5).min(rect.width / 2.2);
    let feet = Point::new(x, rect.y + (rect.height - 72.0) / 2.0 + scale * 1.15);
    if let Some(own) = own {
        scene.glow(
            feet - (0.0, scale),
            (scale * 1.5).min(rect.width / 2.0),
            art::colour(own.seat).faded(0.7),
        );
        scene.outline(rect, 10.0, 3.0, art::colour(own.seat));
    }
    let cell = art.looping(style, own.is_some_and(|own| own.is_ready), clock_s);
    cell.draw(scene, feet, scale, None, Colour::WHITE);
    scene.text(name, (x, rect.bottom() - 56.0), 20.0, theme::TEXT).bold().centred();
    scene.text(nature, (x, rect.bottom() - 33.0), 13.0, theme::MUTED).centred();
    scene.text(special, (x, rect.bottom() - 16.0), 13.0, theme::MUTED).centred();
    for (index, entrant) in (0_u8..).zip(choosers) {
        let at = Point::new(rect.x + 20.0 + f32::from(index) * 26.0, rect.y + 20.0);
        token(scene, entrant.seat, at);
    }
}

fn token(scene: &mut Scene, seat: Seat, at: Point) {
    scene.circle(at, 11.0, art::colour(seat));
    scene.text(seat.0 + 1, at, 13.0, theme::BACKGROUND).bold().centred();
}

fn place(
    scene: &mut Scene,
    sight: &Sight<Duel>,
    duel: &Duel,
    (seat, side): (Seat, Option<Side>),
    rect: Rect,
) {
    let player = sight.players.iter().find(|player| player.seat == seat);
    let Some((player, entrant)) = player.zip(duel.entrant(seat)) else {
        scene.rounded_rect(rect, 10.0, theme::PANEL.faded(0.55));
        scene.text("Free seat", rect.centre(), 13.0, theme::MUTED).centred();
        return;
    };
    theme::panel(scene, rect);
    token(scene, seat, Point::new(rect.x + 22.0, rect.centre().y));
    let (x, room) = (rect.x + 42.0, rect.width - 48.0);
    let keys_width = side.map_or(0.0, |side| {
        let keys = side.label(scene);
        scene.text(&keys, (rect.right() - 8.0, rect.y + 17.0), 11.0, theme::MUTED).right_aligned();
        theme::text_width(&keys, 11.0) + 8.0
    });
    let name = scene.text(&player.name, (x, rect.y + 17.0), 14.0, theme::TEXT);
    name.bold().max_width(room - keys_width);
    let style = art::words(entrant.style)[0];
    let (state, ink) = match side {
        _ if entrant.is_ready => (format!("{style}, ready"), theme::ACCENT),
        Some(side) => (format!("{} when ready", side.ready_key()), theme::WARNING),
        None => (format!("{style}, choosing"), theme::MUTED),
    };
    scene.text(state, (x, rect.y + 36.0), 13.0, ink).max_width(room);
}
