//! The words over the game that say how things stand.

use std::{f32::consts::TAU, mem::discriminant, time::Duration};

use tickwire_client::Failure;
use tickwire_sim::Name;

use super::Press;
use crate::{
    Action, Colour, Device, Hint, Key, Point, Rect, Scene, Shell, buttons::Buttons, hints,
    layout::Layout, theme,
};

/// A wait shorter than this, such as a repair, passes without a flash on screen.
const PATIENCE: Duration = Duration::from_millis(250);
const FADE_IN: Duration = Duration::from_millis(150);

const HEADLINE_TEXT: f32 = 20.0;
const PADDING: Point = Point::new(30.0, 16.0);
/// A phone has little room to spare, whichever way up it is.
const TIGHT_PADDING: Point = Point::new(14.0, 8.0);
const ROOMY_SIDE: f32 = 480.0;
const HEADLINE_HEIGHT: f32 = 30.0;
const LINE_HEIGHT: f32 = 20.0;
const MAX_TEXT_WIDTH: f32 = 440.0;
/// As many as fit in the smallest window.
const MAX_LINES: usize = 6;

/// A key, its label, and what pressing it does.
type Answer = (Option<Key>, &'static str, Press);

const QUIT_OR_STAY: [Answer; 2] =
    [(Some(Key::Enter), "quit", Press::Confirm), (Some(Key::Escape), "stay", Press::Dismiss)];
const BUTTON_HEIGHT: f32 = 44.0;

pub enum Banner {
    Connecting,
    /// How far along it is, from 0 to 1.
    CatchingUp(f32),
    Join(JoinPrompt),
    Joining,
    Full,
    /// With the owner's name, unless that is the player.
    Paused(Option<Name>),
    Waiting,
    Reconnecting,
    Recovering,
    Failed(Failure),
    Quit,
}

/// The contents of the banner that asks a spectator to join.
pub struct JoinPrompt {
    pub name: Name,
    pub goal: &'static str,
    pub offers_bots: bool,
}

/// What stands under a banner's words.
enum Foot {
    Nothing,
    Dots,
    Progress(f32),
    Keys(Vec<Answer>),
    Buttons(Vec<Answer>),
    /// The button for bots, with its words.
    Bots(String),
}

impl Banner {
    pub fn is_like(&self, other: &Self) -> bool {
        discriminant(self) == discriminant(other)
    }

    /// Dims the window behind a banner that has been up for `age`.
    pub fn draw_shade(&self, scene: &mut Scene, layout: &Layout, age: Duration) {
        if !self.stands_aside() {
            scene.rect(layout.window, theme::BACKGROUND.faded(0.6 * self.opacity(age)));
        }
    }

    /// Draws a banner that has been up for `age`, and adds what can be pressed on it to `buttons`.
    /// Returns its card.
    pub fn draw(
        &self,
        scene: &mut Scene,
        layout: &Layout,
        age: Duration,
        (device, shell): (Device, Shell),
        buttons: &mut Buttons<Press>,
    ) -> Rect {
        let (headline, detail, mut foot) = self.words(device, shell);
        let mut goal = "";
        if let Self::Join(prompt) = self {
            goal = prompt.goal;
            if prompt.offers_bots {
                foot = Foot::Bots(bots_label(scene, "Play with bots", (device, shell)));
            }
        }
        let headline = match (self, shell.key_for(Action::Join)) {
            (Self::Join(_), Some(key)) if device == Device::Keyboard && key != Key::Space => {
                &format!("press {} to join", scene.key_label(key))
            }
            _ => headline,
        };
        let aside = self.stands_aside();
        let stage = if aside { layout.area } else { layout.window };

        let is_roomy = layout.window.width.min(layout.window.height) >= ROOMY_SIDE;
        let padding = if is_roomy { PADDING } else { TIGHT_PADDING };
        let room =
            (stage.width - 2.0 * padding.x - if aside { 0.0 } else { 16.0 }).min(MAX_TEXT_WIDTH);
        let mut lines = theme::wrap(goal, theme::BODY_TEXT, room, 2);
        let goal_lines = lines.len();
        lines.extend(theme::wrap(&detail, theme::BODY_TEXT, room, MAX_LINES));
        let widths = lines.iter().map(|line| theme::text_width(line, theme::BODY_TEXT));
        let width = widths.fold(theme::bold_width(headline, HEADLINE_TEXT).max(180.0), f32::max);
        let height = HEADLINE_HEIGHT + lines.len() as f32 * LINE_HEIGHT + foot.height();
        let size = Point::new(width.min(room), height) + padding * 2.0;
        let depth = if !aside {
            0.46
        } else if is_roomy {
            0.86
        } else {
            1.0
        };
        let y = stage.y + (stage.height - size.y) * depth;
        let x = stage.centre().x - size.x / 2.0;
        let card = Rect::new(x.round(), y.round(), size.x.round(), size.y);

        scene.faded(self.opacity(age), |scene| {
            theme::card(scene, card);
            if let Self::Join(_) = self {
                let pulse = 0.55 + 0.3 * (age.as_secs_f32() * TAU / 2.4).cos();
                scene.outline(card, theme::CORNER, 1.5, theme::ACCENT.faded(pulse));
                buttons.add(layout, card, Press::Act(Action::Join));
            }
            let (x, top, width) = (card.centre().x, card.y + padding.y, card.width - padding.x);
            let at = (x, top + HEADLINE_HEIGHT / 2.0 - 2.0);
            scene
                .text(headline, at, HEADLINE_TEXT, self.colour())
                .bold()
                .centred()
                .max_width(width);
            let mut y = top + HEADLINE_HEIGHT;
            for (index, line) in lines.iter().enumerate() {
                let ink = if index < goal_lines { theme::TEXT } else { theme::MUTED };
                let at = (x, y + LINE_HEIGHT / 2.0 + 1.0);
                scene.text(line, at, theme::BODY_TEXT, ink).centred().max_width(width);
                y += LINE_HEIGHT;
            }
            let rect =
                Rect::new(card.x + padding.x, y, card.width - 2.0 * padding.x, foot.height());
            foot.draw(scene, rect, age, |rect, press| buttons.add(layout, rect, press));
        });
        card
    }

    /// Whether it shows even in a shell without banners, because a view cannot show this state.
    pub fn is_essential(&self) -> bool {
        matches!(self, Self::Connecting | Self::Failed(_) | Self::Quit)
    }

    /// Whether it leaves the game undimmed and its middle clear, so that a spectator can watch.
    fn stands_aside(&self) -> bool {
        matches!(self, Self::Join(_) | Self::Joining | Self::Full)
    }

    fn opacity(&self, age: Duration) -> f32 {
        let passing = matches!(
            self.words(Device::Keyboard, Shell::STANDARD).2,
            Foot::Dots | Foot::Progress(_)
        );
        let shown = if passing { age.saturating_sub(PATIENCE) } else { age };
        shown.div_duration_f32(FADE_IN).min(1.0)
    }

    fn words(&self, device: Device, shell: Shell) -> (&'static str, String, Foot) {
        let answers = if device == Device::Touch { Foot::Buttons } else { Foot::Keys };
        let (headline, detail, foot) = match self {
            Self::Connecting => ("connecting", "", Foot::Dots),
            Self::CatchingUp(share) => {
                ("catching up", "with the match so far", Foot::Progress(*share))
            }
            Self::Join(JoinPrompt { name, .. }) => {
                let headline = match device {
                    Device::Keyboard => "press space to join",
                    Device::Touch => "tap here to join",
                    Device::Gamepad => "press A to join",
                };
                return (headline, format!("as {name}"), Foot::Nothing);
            }
            Self::Joining => ("joining", "", Foot::Dots),
            Self::Full => ("the room is full", "you can watch until a seat is free", Foot::Nothing),
            Self::Paused(Some(owner)) => {
                return ("paused", format!("until {owner} resumes"), Foot::Nothing);
            }
            Self::Paused(None) => ("paused", "", {
                let resume = (shell.key_for(Action::Pause), "resume", Press::Act(Action::Pause));
                answers(vec![resume])
            }),
            Self::Waiting => ("waiting for the room", "nothing is arriving from it", Foot::Dots),
            Self::Reconnecting => ("connection lost", "trying to reconnect", Foot::Dots),
            Self::Recovering => ("the game has crashed", "waiting for the others", Foot::Dots),
            Self::Failed(why) => {
                let has_crashed = matches!(why, Failure::Crashed(_));
                let headline = if has_crashed { "the game has crashed" } else { "not connected" };
                let key = shell.key_for(Action::Quit).or(Some(Key::Enter));
                return (headline, why.to_string(), answers(vec![(key, "quit", Press::Confirm)]));
            }
            Self::Quit => ("quit the game?", "", answers(QUIT_OR_STAY.into())),
        };
        (headline, detail.to_owned(), foot)
    }

    fn colour(&self) -> Colour {
        match self {
            Self::Failed(_) => theme::DANGER,
            Self::Full | Self::Reconnecting => theme::WARNING,
            _ => theme::TEXT,
        }
    }
}

/// `words`, with the key or the gamepad's button that takes the offer.
pub fn bots_label(scene: &Scene, words: &str, (device, shell): (Device, Shell)) -> String {
    match (device, shell.key_for(Action::Bots)) {
        (Device::Keyboard, Some(key)) => format!("{words} ({})", scene.key_label(key)),
        (Device::Gamepad, _) => format!("{words} (Y)"),
        _ => words.to_owned(),
    }
}

impl Foot {
    fn height(&self) -> f32 {
        match self {
            Self::Nothing => 0.0,
            Self::Dots | Self::Progress(_) => 22.0,
            Self::Keys(_) => hints::ROW_HEIGHT + 10.0,
            Self::Buttons(_) => BUTTON_HEIGHT + 10.0,
            Self::Bots(_) => BUTTON_HEIGHT + 2.0,
        }
    }

    fn draw(&self, scene: &mut Scene, rect: Rect, age: Duration, mut add: impl FnMut(Rect, Press)) {
        let middle = Point::new(rect.centre().x, rect.bottom() - 7.0);
        match self {
            Self::Nothing => {}
            Self::Dots => {
                for place in [-1.0, 0.0, 1.0] {
                    let lit = 0.6 + 0.4 * (age.as_secs_f32() * TAU / 1.2 - place).sin();
                    scene.circle(middle + (place * 14.0, 0.0), 3.5, theme::ACCENT.faded(lit));
                }
            }
            Self::Progress(share) => {
                let track = Rect::around(middle, (rect.width, 6.0));
                let width = (track.width * share.min(1.0)).max(track.height);
                scene.rounded_rect(track, 3.0, theme::EDGE);
                scene.rounded_rect(Rect { width, ..track }, 3.0, theme::ACCENT);
            }
            Self::Keys(answers) => {
                let keys = Vec::from_iter(
                    answers.iter().filter_map(|it| Some(Hint::new(it.0?.label(), it.1))),
                );
                hints::draw(scene, &keys, Rect { y: rect.bottom() - hints::ROW_HEIGHT, ..rect });
            }
            Self::Bots(words) => {
                let slot = Rect { y: rect.bottom() - BUTTON_HEIGHT, height: BUTTON_HEIGHT, ..rect };
                theme::button(scene, slot.inset(3.0), words, true);
                add(slot, Press::Act(Action::Bots));
            }
            Self::Buttons(answers) => {
                let width = rect.width / answers.len() as f32;
                for (place, &(_, action, press)) in answers.iter().enumerate() {
                    let (x, y) = (rect.x + place as f32 * width, rect.bottom() - BUTTON_HEIGHT);
                    let slot = Rect::new(x, y, width, BUTTON_HEIGHT);
                    theme::button(scene, slot.inset(3.0), action, false);
                    add(slot, press);
                }
            }
        }
    }
}
