//! Damage, lives and the time, over a fight.

use tickwire_games::duel::{Duel, Fighter, INTRO_TICKS};
use tickwire_ui::{Colour, Device, Frame, Point, Rect, Scene, Sight, theme};

use super::art::{self, Art};
use super::thumbs;

const PANEL: Point = Point::new(176.0, 52.0);
const GAP: f32 = 6.0;
const CLOCK_WIDTH: f32 = 76.0;
/// How long "Go!" shows.
const GO_TICKS: u32 = 35;

/// The number that the intro has come to, and then 0.
pub fn count(tick: u32) -> u32 {
    (INTRO_TICKS.saturating_sub(tick) * 3).div_ceil(INTRO_TICKS)
}

pub fn name<'a>(sight: &Sight<'a, Duel>, fighter: &Fighter) -> &'a str {
    let player = sight.players.iter().find(|it| it.seat == fighter.seat && !fighter.has_left());
    player.map_or("stand-in", |player| player.name.as_str())
}

fn is_narrow(area: Rect) -> bool {
    area.width < 680.0
}

/// Where the panels go: at the foot, unless thumbs need that.
fn place(area: Rect, device: Device) -> Rect {
    let height = if is_narrow(area) { 2.0 * PANEL.y + GAP } else { PANEL.y };
    Rect {
        y: if device == Device::Touch { area.y } else { area.bottom() - height },
        height,
        ..area
    }
}

/// The part of the area that neither panels nor thumbs cover.
pub fn free_area(area: Rect, device: Device) -> Rect {
    let taken = place(area, device).height;
    let (top, foot) = match device {
        Device::Touch if area.height > area.width => (taken, thumbs::HEIGHT_PX),
        Device::Touch => (taken, 0.0),
        _ => (0.0, taken),
    };
    Rect { y: area.y + top, height: (area.height - top - foot).max(1.0), ..area }
}

pub fn draw(frame: &mut Frame<Duel>, art: &Art, duel: &Duel, tick: u32) {
    let (area, sight) = (place(frame.area, frame.device), frame.sight);
    // Panels stand on both sides of the clock: in one row, or else in two.
    let columns = if is_narrow(area) { 1.0 } else { 2.0 };
    let width = ((area.width - CLOCK_WIDTH) / 2.0 / columns - GAP).min(PANEL.x);
    let left_count = duel.fighters.len().div_ceil(2);
    for (index, fighter) in duel.fighters.iter().enumerate() {
        let (side, rank) = if index < left_count {
            (-1.0, left_count - 1 - index)
        } else {
            (1.0, index - left_count)
        };
        let (column, row) = if is_narrow(area) { (0, index % left_count) } else { (rank, 0) };
        let x =
            area.centre().x + side * (CLOCK_WIDTH / 2.0 + (column as f32 + 0.5) * (width + GAP));
        let rect =
            Rect::new(x - width / 2.0, area.y + row as f32 * (PANEL.y + GAP), width, PANEL.y);
        let opacity = if fighter.lives == 0 { 0.45 } else { 1.0 };
        frame.scene.faded(opacity, |scene| panel(scene, art, rect, fighter, name(sight, fighter)));
    }
    let seconds = sight
        .assets
        .seconds
        .saturating_sub(tick.saturating_sub(INTRO_TICKS) / u32::from(sight.rate));
    let (clock, ink) = (
        format!("{}:{:02}", seconds / 60, seconds % 60),
        if seconds <= 10 { theme::DANGER } else { theme::TEXT },
    );
    frame.scene.text(clock, (area.centre().x, area.y + PANEL.y / 2.0), 22.0, ink).bold().centred();

    if tick < INTRO_TICKS {
        call(frame, &count(tick).to_string());
    } else if tick < INTRO_TICKS + GO_TICKS {
        call(frame, "Go!");
    }
    if !sight.seats.iter().flatten().any(|&seat| duel.fighter(seat).is_some()) {
        let words = match (sight.seat, frame.device) {
            (Some(_), _) => "You can join the next fight",
            (None, _) if sight.players.len() >= 4 => "Watching: every seat is taken",
            (None, Device::Touch) => "Watching: tap to take a seat",
            (None, Device::Gamepad) => "Watching: press A to take a seat",
            (None, _) => "Watching: press Space to take a seat",
        };
        let y = free_area(frame.area, frame.device).y + 16.0;
        frame.scene.text(words, (area.centre().x, y), 14.0, theme::TEXT).centred();
    } else if frame.device == Device::Touch {
        thumbs::draw(frame.scene, frame.area, frame.fingers);
    }
}

fn panel(scene: &mut Scene, art: &Art, rect: Rect, fighter: &Fighter, name: &str) {
    let colour = art::colour(fighter.seat);
    theme::panel(scene, rect);
    scene.outline(rect, 10.0, 1.5, colour);
    scene.image(
        art.head(fighter.style),
        Rect::new(rect.x + 3.0, rect.y + 5.0, 44.0, 44.0),
        Colour::WHITE,
    );
    scene
        .text(name, (rect.x + 50.0, rect.y + 13.0), 12.0, colour)
        .bold()
        .max_width(rect.width - 56.0);
    let heat = Colour::WHITE.mix(Colour::hex(0xffc43c), f32::from(fighter.damage) / 60.0);
    let heat = heat.mix(Colour::hex(0xff4a4a), (f32::from(fighter.damage) - 60.0) / 70.0);
    let words = if fighter.lives == 0 { "out".to_owned() } else { format!("{}%", fighter.damage) };
    scene.text(words, (rect.x + 50.0, rect.y + 35.0), 19.0, heat).bold();
    for life in 0..fighter.lives {
        let offset = Point::new(f32::from(life / 3), f32::from(life % 3)) * 9.0;
        scene.circle(Point::new(rect.right() - 11.0, rect.bottom() - 9.0) - offset, 3.3, colour);
    }
}

/// A word across the middle of the screen.
pub fn call(frame: &mut Frame<Duel>, word: &str) {
    let size = (frame.area.width.min(frame.area.height) * 0.2).round();
    let at = frame.area.centre() - (0.0, frame.area.height * 0.16);
    frame.scene.text(word, at + (3.0, 4.0), size, Colour::BLACK.faded(0.5)).bold().centred();
    frame.scene.text(word, at, size, Colour::hex(0xffe08a)).bold().centred();
}

/// Marks what is shown as the past.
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
