//! The bar that seeks, and the buttons under it.

use std::time::Duration;

use tickwire_replay::Timeline;

use super::playback::{Action, Playback, SPEEDS};
use crate::{Colour, Device, Point, Rect, Scene, Transform, layout::Layout, theme};

const HEIGHT: f32 = 64.0;
/// The tray is this much larger on a touch screen.
const TOUCH_SCALE: f32 = 1.375;
const BAR_Y: f32 = 18.0;
/// How far from the bar a press still takes hold of it.
const BAR_REACH: f32 = 11.0;
const ROW_Y: f32 = 46.0;
const BUTTON_SIDE: f32 = 30.0;
const SPEED_WIDTH: f32 = 42.0;
/// Marks of parts closer than this would merge into a smear.
const MIN_MARK_GAP: f32 = 6.0;

const GROOVE: Colour = Colour::hex(0x313b52);

/// In the layout's units.
pub fn height(device: Device) -> f32 {
    (HEIGHT * if device == Device::Touch { TOUCH_SCALE } else { 1.0 }).round()
}

#[derive(Clone, Copy)]
pub struct Tray {
    /// From the tray's own units to the scene's pixels.
    zoom: Transform,
    area: Rect,
    /// The line that the knob runs along.
    bar: Rect,
}

impl Tray {
    pub fn new(layout: &Layout) -> Self {
        let scale = layout.tray.height / HEIGHT;
        let area = Rect::around(layout.tray.centre() / scale, layout.tray.size() / scale);
        let bar = Rect::new(area.x + 8.0, area.y + BAR_Y, (area.width - 16.0).max(1.0), 0.0);
        Self { zoom: layout.zoom.scaled(scale), area, bar }
    }

    /// What a press at `at`, in the scene's pixels, does to a timeline that ends at `end`.
    pub fn action_at(&self, at: Point, end: u64) -> Option<Action> {
        let inside = |rect: Rect| rect.contains(self.zoom.undo(at));
        let button = self.buttons().into_iter().find(|(_, rect)| inside(*rect));
        let grip =
            Rect::around(self.bar.centre(), self.bar.size() + Point::new(2.0, 2.0) * BAR_REACH);
        let seek = inside(grip).then(|| Action::Seek(self.position_at(at, end)));
        seek.or(button.map(|(action, _)| action))
    }

    /// The position on the bar that is nearest to `at`.
    pub fn position_at(&self, at: Point, end: u64) -> u64 {
        let fraction = ((self.zoom.undo(at).x - self.bar.x) / self.bar.width).clamp(0.0, 1.0);
        (f64::from(fraction) * end as f64).round() as u64
    }

    fn x_of(&self, position: f64, end: u64) -> f32 {
        self.bar.x + self.bar.width * (position / end.max(1) as f64).max(0.0) as f32
    }

    fn buttons(&self) -> [(Action, Rect); 5] {
        let button = |x| Rect::around((x, self.area.y + ROW_Y), [BUTTON_SIDE; 2]);
        let (left, right) =
            (self.area.x + BUTTON_SIDE / 2.0, self.area.right() - BUTTON_SIDE / 2.0);
        [
            (Action::Step(-1), button(left)),
            (Action::Toggle, button(left + BUTTON_SIDE + 2.0)),
            (Action::Step(1), button(left + 2.0 * (BUTTON_SIDE + 2.0))),
            (Action::Slower, button(right - BUTTON_SIDE - SPEED_WIDTH)),
            (Action::Faster, button(right)),
        ]
    }

    /// `pointer` is in the scene's pixels.
    pub fn draw(&self, scene: &mut Scene, playback: &Playback, pointer: Option<Point>) {
        let timeline = playback.timeline();
        let hovered = pointer.and_then(|at| self.action_at(at, timeline.end()));
        let aimed_at = match hovered {
            _ if playback.dragging => Some(timeline.target()),
            Some(Action::Seek(position)) => Some(position),
            _ => None,
        };
        scene.transformed(self.zoom, |scene| {
            for (action, rect) in self.buttons() {
                button(
                    scene,
                    action,
                    rect,
                    playback,
                    aimed_at.is_none() && hovered == Some(action),
                );
            }
            self.draw_figures(scene, playback);
            self.draw_bar(scene, playback, aimed_at.is_some());
            if let Some(position) = aimed_at {
                self.draw_tip(scene, timeline, position);
            }
        });
    }

    fn draw_bar(&self, scene: &mut Scene, playback: &Playback, aimed_at: bool) {
        let timeline = playback.timeline();
        let (thickness, knob) = if aimed_at { (6.0, 8.0) } else { (4.0, 6.5) };
        let groove = Rect::around(self.bar.centre(), (self.bar.width, thickness));
        let played = timeline.target() as f64 + f64::from(playback.blend()) - 1.0;
        let x = self.x_of(played, timeline.end());
        scene.rounded_rect(groove, thickness, GROOVE);
        scene.rounded_rect(Rect { width: x - groove.x, ..groove }, thickness, theme::ACCENT);

        let mut last_mark = f32::MIN;
        for part in &timeline.parts()[1..] {
            let mark = self.x_of(part.position as f64, timeline.end()).round();
            if mark - last_mark >= MIN_MARK_GAP {
                scene.rounded_rect(Rect::around((mark, self.bar.y), (2, 12)), 1.0, theme::MUTED);
                last_mark = mark;
            }
        }
        scene.glow((x, self.bar.y), knob * 2.4, theme::ACCENT.faded(0.5));
        scene.circle((x, self.bar.y), knob, theme::TEXT);
    }

    fn draw_figures(&self, scene: &mut Scene, playback: &Playback) {
        let [.., (_, step), (_, slower), (_, faster)] = self.buttons();
        let y = step.centre().y;
        let speed = match playback.speed() {
            power @ 0.. => format!("{}×", 1 << power),
            power => format!("1/{}×", 1 << -power),
        };
        let colour = if playback.speed() == 0 { theme::TEXT } else { theme::ACCENT };
        scene.text(speed, slower.centre().mix(faster.centre(), 0.5), 13.0, colour).bold().centred();

        let timeline = playback.timeline();
        let (spot, length) = (timeline.spot(timeline.target()), timeline.spot(timeline.end()).time);
        let last_tick = timeline.parts()[spot.part].last_tick;
        let total = clock(length, length);
        // Each figure gets the room of its widest value, so that none shifts as it counts.
        let figures = [
            (clock(spot.time, length), total.clone(), theme::TEXT, 5.0),
            (format!("/ {total}"), format!("/ {total}"), theme::MUTED, 22.0),
            (format!("tick {}", spot.tick), format!("tick {last_tick}"), theme::MUTED, 0.0),
        ];
        let mut x = step.right() + 12.0;
        for (text, widest, colour, gap) in figures {
            let width = theme::text_width(&widest, 13.0);
            if x + width > slower.x {
                break;
            }
            scene.text(text, (x, y), 13.0, colour);
            x += (width + gap).round();
        }
    }

    fn draw_tip(&self, scene: &mut Scene, timeline: &Timeline, position: u64) {
        let (spot, length) = (timeline.spot(position), timeline.spot(timeline.end()).time);
        let text = format!("{} · tick {}", clock(spot.time, length), spot.tick);
        let width = (theme::text_width(&text, theme::SMALL_TEXT) + 20.0).round();
        let x = self.x_of(position as f64, timeline.end());
        let left = (x - width / 2.0).min(self.area.right() - width).max(self.area.x).round();
        let tip = Rect::new(left, self.bar.y - 42.0, width, 26.0);
        scene.rounded_rect(tip, 6.0, GROOVE);
        let base = tip.bottom() - 1.0;
        scene.polygon([(x - 6.0, base), (x + 6.0, base), (x, base + 6.0)], GROOVE);
        scene.text(text, tip.centre(), theme::SMALL_TEXT, theme::TEXT).centred();
    }
}

fn button(scene: &mut Scene, action: Action, rect: Rect, playback: &Playback, hovered: bool) {
    let at_limit = match action {
        Action::Slower => playback.speed() == *SPEEDS.start(),
        Action::Faster => playback.speed() == *SPEEDS.end(),
        _ => false,
    };
    let ink = match (at_limit, hovered || action == Action::Toggle) {
        (true, _) => theme::FAINT.faded(0.6),
        (false, true) => theme::TEXT,
        (false, false) => theme::MUTED,
    };
    if action == Action::Toggle || (hovered && !at_limit) {
        let face = if hovered && action == Action::Toggle { GROOVE.mix(ink, 0.12) } else { GROOVE };
        scene.circle(rect.centre(), BUTTON_SIDE / 2.0 - 1.0, face);
    }
    let stroke = |scene: &mut Scene, x: f32, width: f32, height: f32| {
        scene.rounded_rect(Rect::around((x, 0.0), (width, height)), 1.0, ink);
    };
    scene.transformed(Transform::at(rect.centre()), |scene| match action {
        Action::Toggle if playback.is_stopped() => scene.polygon([(-4, -7), (7, 0), (-4, 7)], ink),
        Action::Toggle => [-3.0, 3.0].into_iter().for_each(|x| stroke(scene, x, 4.0, 12.0)),
        Action::Step(ticks) => {
            let way = ticks as f32;
            scene.polygon([(-5.0 * way, -5.0), (3.0 * way, 0.0), (-5.0 * way, 5.0)], ink);
            stroke(scene, 4.0 * way, 2.0, 10.0);
        }
        _ => {
            stroke(scene, 0.0, 10.0, 2.0);
            if action == Action::Faster {
                stroke(scene, 0.0, 2.0, 10.0);
            }
        }
    });
}

/// `time` with as many digits as `length` needs.
pub(super) fn clock(time: Duration, length: Duration) -> String {
    let (minutes, seconds) = (time.as_secs() / 60, time.as_secs() % 60);
    match length.as_secs() / 60 {
        ..10 => format!("{minutes}:{seconds:02}"),
        10..60 => format!("{minutes:02}:{seconds:02}"),
        longest => {
            let digits = (longest / 60).ilog10() as usize + 1;
            format!("{:0digits$}:{:02}:{seconds:02}", minutes / 60, minutes % 60)
        }
    }
}
