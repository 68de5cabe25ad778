//! Damage, lives and the time, over a fight.

use tickwire_games::duel::{Duel, Fighter, INTRO_TICKS, Phase};
use tickwire_ui::{Colour, Device, Frame, Point, Rect, Scene, Sight, Transform, theme};

use super::art::{self, Art};
use super::{couch::Couch, thumbs};

const PANEL: Point = Point::new(176.0, 52.0);
const GAP: f32 = 6.0;
const CLOCK_WIDTH: f32 = 76.0;
const NOTICE_HEIGHT: f32 = 24.0;
/// The most of the area's height that the panels take.
const MAX_SHARE: f32 = 0.3;
/// How long "Go!" shows.
const GO_TICKS: u32 = 35;

/// The number that the countdown shows, or 0 once it is over.
pub fn count(tick: u32) -> u32 {
    (INTRO_TICKS.saturating_sub(tick) * 3).div_ceil(INTRO_TICKS)
}

pub fn name<'a>(sight: &Sight<'a, Duel>, fighter: &Fighter) -> &'a str {
    let player = sight.players.iter().find(|it| it.seat == fighter.seat && !fighter.has_left());
    player.map_or("stand-in", |player| player.name.as_str())
}

/// Where everything over a fight goes.
pub struct Hud {
    /// The part of the area that neither panels nor thumbs cover.
    pub free: Rect,
    /// The panels shrink by this to fit a small window.
    pub scale: f32,
    /// A large word over the stage.
    pub call: Option<(&'static str, Rect)>,
    /// The middle of the panels' top edge.
    origin: Point,
    rows: usize,
    notice: Option<(&'static str, Rect)>,
}

impl Hud {
    pub fn of(frame: &Frame<Duel>, duel: &Duel, phase: Phase) -> Self {
        let (area, is_touched) = (frame.area, frame.device == Device::Touch);
        // Panels stand on both sides of the clock, in one row or in two, whichever is larger.
        let pairs = duel.fighters.len().div_ceil(2).max(1);
        let height_of = |rows: usize| rows as f32 * (PANEL.y + GAP) - GAP;
        let scale_of = |rows: usize| {
            let width = CLOCK_WIDTH + (2 * pairs / rows) as f32 * (PANEL.x + GAP);
            (area.width / width).min(area.height * MAX_SHARE / height_of(rows)).min(1.0)
        };
        let rows = if scale_of(pairs) > scale_of(1) * 1.25 { pairs } else { 1 };
        let (scale, words) = (scale_of(rows), notice(frame, duel));
        let height = height_of(rows) * scale;
        let taken = height + if words.is_some() { NOTICE_HEIGHT } else { 0.0 };

        // The panels are at the foot, unless thumbs need that.
        let (top, foot, panels_y, notice_y) = if is_touched {
            let foot = if area.height > area.width { thumbs::HEIGHT_PX } else { 0.0 };
            (taken, foot, area.y, area.y + height)
        } else {
            (0.0, taken, area.bottom() - height, area.bottom() - taken)
        };
        let free = Rect { y: area.y + top, height: (area.height - top - foot).max(1.0), ..area };
        let size = (free.width.min(free.height) * 0.2).round();
        let call = call(phase).map(|word| {
            let at = (free.centre().x, free.y + free.height * 0.27);
            (word, Rect::around(at, (theme::bold_width(word, size), size)))
        });
        let notice = words.map(|it| (it, Rect { y: notice_y, height: NOTICE_HEIGHT, ..area }));
        Self { free, scale, call, origin: Point::new(area.centre().x, panels_y), rows, notice }
    }

    pub fn draw(&self, frame: &mut Frame<Duel>, art: &Art, couch: &Couch, duel: &Duel, tick: u32) {
        let (sight, left_count) = (frame.sight, duel.fighters.len().div_ceil(2));
        frame.scene.transformed(Transform::at(self.origin).scaled(self.scale), |scene| {
            for (index, fighter) in duel.fighters.iter().enumerate() {
                let (side, rank) = match index.checked_sub(left_count) {
                    None => (-1.0, left_count - 1 - index),
                    Some(rank) => (1.0, rank),
                };
                let (column, row) = if self.rows > 1 { (0, index % left_count) } else { (rank, 0) };
                let x = side * (CLOCK_WIDTH / 2.0 + (column as f32 + 0.5) * (PANEL.x + GAP));
                let rect = Rect::around((x, row as f32 * (PANEL.y + GAP) + PANEL.y / 2.0), PANEL);
                let keys = couch.side(sight, fighter.seat).map(|side| side.label(scene));
                scene.faded(if fighter.lives == 0 { 0.45 } else { 1.0 }, |scene| {
                    panel(scene, art, rect, fighter, name(sight, fighter), keys)
                });
            }
            let gone = tick.saturating_sub(INTRO_TICKS) / u32::from(sight.rate);
            let seconds = sight.assets.seconds.saturating_sub(gone);
            let ink = if seconds <= 10 { theme::DANGER } else { theme::TEXT };
            let clock = format!("{}:{:02}", seconds / 60, seconds % 60);
            scene.text(clock, (0.0, PANEL.y / 2.0), 22.0, ink).bold().centred();
        });
        self.draw_call(frame.scene);
        if let Some((words, rect)) = self.notice {
            let size = (rect.width / theme::text_width(words, 1.0)).min(14.0).floor();
            frame.scene.text(words, rect.centre(), size, theme::TEXT).centred();
        } else if frame.device == Device::Touch && !frame.is_replay {
            thumbs::draw(frame.scene, frame.area, frame.fingers);
        }
    }

    pub fn draw_call(&self, scene: &mut Scene) {
        let Some((word, rect)) = self.call else { return };
        let (at, size) = (rect.centre(), rect.height);
        scene.text(word, at + (3.0, 4.0), size, Colour::BLACK.faded(0.5)).bold().centred();
        scene.text(word, at, size, Colour::hex(0xffe08a)).bold().centred();
    }
}

fn call(phase: Phase) -> Option<&'static str> {
    match phase {
        Phase::Fight(tick) if tick < INTRO_TICKS + GO_TICKS => {
            Some(["Go!", "1", "2", "3"][count(tick) as usize])
        }
        Phase::Over(..super::STILL_TICKS) => Some("Game!"),
        _ => None,
    }
}

/// What somebody who is not in the fight can do.
fn notice(frame: &Frame<Duel>, duel: &Duel) -> Option<&'static str> {
    let sight = frame.sight;
    let is_fighting = sight.seats.iter().flatten().any(|&seat| duel.fighter(seat).is_some());
    (!is_fighting && !frame.is_replay).then_some(match (sight.seat, frame.device) {
        (Some(_), _) => "You can join the next fight",
        (None, _) if sight.players.len() >= 4 => "Watching: every seat is taken",
        (None, Device::Touch) => "Watching: tap to take a seat",
        (None, Device::Gamepad) => "Watching: press A to take a seat",
        (None, _) => "Watching: press Space to take a seat",
    })
}

/// `keys` names the fighter's side of a shared keyboard.
fn panel(
    scene: &mut Scene,
    art: &Art,
    rect: Rect,
    fighter: &Fighter,
    name: &str,
    keys: Option<String>,
) {
    let colour = art::colour(fighter.seat);
    theme::panel(scene, rect);
    scene.outline(rect, 10.0, 1.5, colour);
    scene.image(
        art.head(fighter.style),
        Rect::new(rect.x + 3.0, rect.y + 5.0, 44.0, 44.0),
        Colour::WHITE,
    );
    let keys_width = keys.map_or(0.0, |keys| {
        scene.text(&keys, (rect.right() - 8.0, rect.y + 13.0), 11.0, theme::TEXT).right_aligned();
        theme::text_width(&keys, 11.0) + 6.0
    });
    scene
        .text(name, (rect.x + 50.0, rect.y + 13.0), 12.0, colour)
        .bold()
        .max_width(rect.width - 56.0 - keys_width);
    let heat = Colour::WHITE.mix(Colour::hex(0xffc43c), f32::from(fighter.damage) / 60.0);
    let heat = heat.mix(Colour::hex(0xff4a4a), (f32::from(fighter.damage) - 60.0) / 70.0);
    let words = if fighter.lives == 0 { "out".to_owned() } else { format!("{}%", fighter.damage) };
    scene.text(words, (rect.x + 50.0, rect.y + 35.0), 19.0, heat).bold();
    for life in 0..fighter.lives {
        let offset = Point::new(f32::from(life / 3), f32::from(life % 3)) * 9.0;
        scene.circle(Point::new(rect.right() - 11.0, rect.bottom() - 9.0) - offset, 3.3, colour);
    }
}

/// Draws the bars that mark the picture as a replay.
pub fn letterbox(frame: &mut Frame<Duel>) {
    let (area, window) = (frame.area, frame.scene.bounds());
    frame.scene.rect(Rect { height: area.y + 40.0, ..window }, theme::BACKGROUND);
    frame.scene.rect(Rect { y: area.bottom() - 40.0, ..window }, theme::BACKGROUND);
    frame
        .scene
        .text("The last moments", (area.centre().x, area.y + 15.0), 16.0, theme::TEXT)
        .bold()
        .centred();
}
