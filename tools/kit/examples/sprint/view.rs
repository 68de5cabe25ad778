//! The track, the keys, and the owner's orders.

use super::rules::{Command, Foot, Phase, Runner, Sprint};
use tickwire::ui::{Colour, Controls, Frame, Hint, Input, Key, Rank, Rect, Scene, Transform, View};
use tickwire::{Game, Name, Order, Seat, client::Sight};

const LANES: usize = Sprint::SEATS as usize;
const KICK_KEYS: [Key; LANES] = [
    Key::Digit1,
    Key::Digit2,
    Key::Digit3,
    Key::Digit4,
    Key::Digit5,
    Key::Digit6,
];
const START_X: f32 = 190.0;
const FINISH_X: f32 = 570.0;
const MUTED: Colour = Colour::hex(0x8b97a8);

#[derive(Default)]
pub struct Track {
    /// Whether a race was under way in the last frame, if this player owned the room then.
    was_under_way: Option<bool>,
    /// How far along each runner is drawn, from 0 to 1. It trails the state, to smooth the strides.
    shown: [f32; LANES],
}

impl View<Sprint> for Track {
    const KEYS: &[Hint] = &[Hint::new("Enter", "ready"), Hint::new("← →", "run")];

    fn input(&mut self, input: Input, controls: &mut Controls<Sprint>) {
        let (Some(key), Some(seat)) = (input.pressed(), controls.sight.seat) else {
            return;
        };
        let runner = controls.sight.predicted.after.runners.get(&seat);
        match key {
            Key::Enter => controls.send(Command::Ready(runner.is_some_and(|me| !me.ready))),
            Key::Left => controls.send(Command::Stride(Foot::Left)),
            Key::Right => controls.send(Command::Stride(Foot::Right)),
            _ => {}
        }
        if let Some((lane, _)) = (0..).zip(KICK_KEYS).find(|(_, kick)| *kick == key) {
            controls.order(Order::Kick(Seat(lane)));
        }
    }

    fn steer(&mut self, controls: &mut Controls<Sprint>) {
        // An order is never rolled back, so it follows the confirmed state.
        let under_way = controls.sight.confirmed.after.is_under_way();
        let now = is_owner(controls.sight).then_some(under_way);
        // Ordering only on a change leaves the owner free to overrule it with L.
        if std::mem::replace(&mut self.was_under_way, now) != now && now.is_some() {
            controls.order(Order::Lock(under_way));
        }
    }

    fn draw(&mut self, frame: Frame<Sprint>) {
        let sight = frame.sight;
        let (headline, advice) = words(sight.confirmed.after);
        let easing = 1.0 - (-15.0 * frame.elapsed_s).exp();
        let camera = Transform::fit((600, 460), frame.area);
        frame.scene.transformed(camera, |scene| {
            let title = scene.text(headline, (300, 36), 36.0, Colour::WHITE);
            title.bold().centred().max_width(580.0);
            scene.text(advice, (300, 76), 16.0, MUTED).centred();
            for (seat, shown) in (0..).map(Seat).zip(&mut self.shown) {
                let mine = sight.seat == Some(seat);
                let game = [sight.confirmed, sight.predicted][usize::from(mine)].after;
                let runner = game.runners.get(&seat);
                // One who is ready for a rematch goes back to the start.
                let running = runner.filter(|runner| !runner.ready);
                let strides = running.map_or(0, |runner| runner.strides);
                *shown += (f32::from(strides) / f32::from(sight.assets.strides) - *shown) * easing;
                draw_lane(scene, seat, runner, *shown);
            }
            if is_owner(sight) {
                let note = "you own the room: a lane's number kicks its runner";
                scene.text(note, (300, 442), 13.0, MUTED).centred();
            }
        });
    }

    fn ranking(&self, sight: &Sight<Sprint>) -> Option<Vec<Rank>> {
        let mut runners = Vec::from_iter(&sight.confirmed.after.runners);
        runners.sort_by_key(|(_, runner)| std::cmp::Reverse(runner.wins));
        let rank = |(&seat, runner): (_, &Runner)| Rank::new(seat, colour(seat), runner.wins);
        Some(runners.into_iter().map(rank).collect())
    }
}

fn is_owner(sight: &Sight<Sprint>) -> bool {
    sight.seat.is_some() && sight.seat == sight.owner()
}

fn words(game: &Sprint) -> (String, &'static str) {
    match &game.phase {
        Phase::Lobby if game.runners.len() < 2 => ("lobby".into(), "a race takes two runners"),
        Phase::Lobby => ("lobby".into(), "press Enter when you are ready"),
        Phase::Countdown { ticks_left } => {
            let seconds = ticks_left.div_ceil(Sprint::RATE);
            (seconds.to_string(), "get set: ← and → in turn")
        }
        Phase::Race => ("go!".into(), "← and → in turn"),
        Phase::Result { winners } => {
            let names = Vec::from_iter(winners.iter().map(Name::as_str)).join(" and ");
            (format!("{names} won"), "press Enter for a rematch")
        }
    }
}

fn draw_lane(scene: &mut Scene, seat: Seat, runner: Option<&Runner>, progress: f32) {
    let lane = Rect::new(0.0, 108.0 + 53.0 * f32::from(seat.0), 600.0, 47.0);
    let (y, colour) = (lane.centre().y, colour(seat));
    scene.rounded_rect(lane, 8.0, Colour::hex(0x1b2433));
    scene.text(seat.0 + 1, (14.0, y), 15.0, MUTED);
    for x in [START_X, FINISH_X] {
        scene.rect(Rect::around((x, y), (2.0, lane.height)), MUTED.faded(0.4));
    }
    let Some(runner) = runner else { return };
    let name = scene.text(&runner.name, (38.0, y), 17.0, colour);
    name.max_width(130.0);
    let x = START_X + (FINISH_X - START_X) * progress;
    scene.line([(START_X, y), (x, y)], 6.0, colour.faded(0.35));
    scene.circle((x, y), 14.0, colour);
    if runner.ready {
        let at = ((START_X + FINISH_X) / 2.0, y);
        scene
            .text("ready", at, 17.0, Colour::WHITE)
            .bold()
            .centred();
    }
}

fn colour(seat: Seat) -> Colour {
    Colour::hsl(190.0 + 135.0 * f32::from(seat.0), 0.75, 0.65)
}
