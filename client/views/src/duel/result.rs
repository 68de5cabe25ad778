//! Who has won.

use std::cmp::Reverse;

use tickwire_games::duel::{Duel, Fighter, Phase, REPLAY_TICKS, RESULT_TICKS};
use tickwire_ui::{Colour, Frame, Point, Rect, Scene, theme};

use super::art::{self, Art, Pose};
use super::lobby::{Page, Target};
use super::{arena, hud};

const ROW_HEIGHT: f32 = 44.0;
const TABLE_WIDTH: f32 = 370.0;

/// `ahead` is the predicted state, in which a wish for a rematch shows at once.
pub fn draw(frame: &mut Frame<Duel>, art: &Art, duel: &Duel, ahead: &Duel) -> Vec<Target> {
    let (page, sight, clock_s) = (Page::of(frame.area), frame.sight, frame.clock_s);
    let Point { x: width, y: height } = page.size;
    let winner = duel
        .outcome
        .and_then(|outcome| duel.fighters.iter().find(|it| Some(it.seat) == outcome.winner));
    let rows = duel.fighters.len() as f32 * (ROW_HEIGHT + 6.0);
    let (feet, scale, table) = match page.is_upright() {
        true => (Point::new(width / 2.0, 325.0), 92.0, Point::new(5.0, 350.0)),
        false => (
            Point::new(210.0, height / 2.0 + 105.0),
            (height * 0.23).min(90.0),
            Point::new(410.0, (height + 26.0 - rows) / 2.0),
        ),
    };

    arena::sky(frame.scene, Point::ZERO);
    frame.scene.transformed(page.to_screen, |scene| {
        let (words, ink) = match winner {
            Some(winner) => {
                let how = if is_forfeit(duel, winner) { " by forfeit" } else { "" };
                (format!("{} wins{how}", hud::name(sight, winner)), art::colour(winner.seat))
            }
            None => ("A draw".to_owned(), theme::TEXT),
        };
        let size = (width / theme::bold_width(&words, 1.0)).min(40.0).floor();
        scene.text(words, (width / 2.0, 24.0), size, ink).bold().centred().max_width(width);
        let standing = duel.standing();
        if let Phase::Over(ticks) = duel.phase {
            let left =
                (REPLAY_TICKS + RESULT_TICKS).saturating_sub(ticks).div_ceil(sight.rate.into());
            let words = format!("Back to the lobby in {}", left.max(1));
            scene.text(words, (width / 2.0, 62.0), 15.0, theme::MUTED).centred();
        }
        scene.glow(feet - (0.0, scale), scale * 1.8, ink.faded(0.6));
        if let Some(winner) = winner {
            let cell = art.looping(winner.style, true, clock_s);
            cell.draw(scene, feet, scale, Some(winner.seat), Colour::WHITE);
        } else {
            let pitch = TABLE_WIDTH / standing.len() as f32;
            for (index, fighter) in standing.iter().enumerate() {
                let feet = feet + ((index as f32 + 0.5) * pitch - TABLE_WIDTH / 2.0, -10.0);
                let cell = art.cell(fighter.style, Pose::Hurt, 1);
                cell.draw(scene, feet, scale.min(pitch / 2.2), Some(fighter.seat), Colour::WHITE);
            }
        }
        for (index, fighter) in standing.into_iter().enumerate() {
            let rect = Rect::new(
                table.x,
                table.y + index as f32 * (ROW_HEIGHT + 6.0),
                TABLE_WIDTH,
                ROW_HEIGHT,
            );
            let wants_more =
                !fighter.has_left() && ahead.entrant(fighter.seat).is_some_and(|it| it.is_ready);
            row(scene, rect, fighter, hud::name(sight, fighter), wants_more);
        }
    });
    Vec::from_iter(page.button(frame, ahead, "Rematch"))
}

/// Whether a stand-in, which cannot win, has done at least as well as the winner.
fn is_forfeit(duel: &Duel, winner: &Fighter) -> bool {
    let merit = |it: &Fighter| (it.lives, Reverse(it.damage));
    duel.fighters.iter().any(|it| it.has_left() && merit(it) >= merit(winner))
}

fn row(scene: &mut Scene, rect: Rect, fighter: &Fighter, name: &str, wants_more: bool) {
    theme::panel(scene, rect);
    let y = rect.centre().y;
    scene.text(name, (rect.x + 14.0, y), 15.0, art::colour(fighter.seat)).bold().max_width(150.0);
    let left = match fighter.lives {
        0 => "out".to_owned(),
        1 => format!("1 life, {}%", fighter.damage),
        lives => format!("{lives} lives, {}%", fighter.damage),
    };
    scene.text(left, (rect.x + 180.0, y), 14.0, theme::TEXT);
    if wants_more {
        scene.text("ready", (rect.right() - 14.0, y), 13.0, theme::ACCENT).right_aligned();
    }
}
