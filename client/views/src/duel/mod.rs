//! Duel: a lobby, a fight, its last blow again, and the result.

mod arena;
mod art;
mod couch;
mod hints;
mod hud;
mod lobby;
mod result;
mod sparks;
mod tags;
mod thumbs;

use tickwire_games::duel::{Command, Duel, INTRO_TICKS, LAST_BLOW_TICKS, Phase, REPLAY_TICKS};
use tickwire_sim::{Invalid, Plain, Tick};
use tickwire_ui::{Action, Controls, Device, Frame, Hint, Input, Key, Part, Shell, Sight, View};

use self::{arena::Arena, art::Art, couch::Couch, hud::Hud, lobby::Target};

/// The fight's last picture stands for this long before the replay.
const STILL_TICKS: u32 = 40;
const SLOWDOWN: f32 = 3.0;
/// The replay starts this long before the last blow.
const RUN_UP_TICKS: Tick = 22;

/// How Duel looks and is steered. The default one has no art and no sound: see [`load`](Self::load).
#[derive(Default)]
pub struct DuelView {
    art: Art,
    couch: Couch,
    arena: Arena,
    /// What can be clicked or tapped, as it was last drawn.
    targets: Vec<Target>,
    /// The phase of the last frame.
    shown: Option<Phase>,
}

impl DuelView {
    /// One with its sprite sheets and sounds.
    pub fn load() -> Result<Self, Invalid> {
        Ok(Self { art: Art::load()?, ..Self::default() })
    }

    /// Replays the end of the fight slowly. Returns false if the history no longer has those ticks.
    fn replay(&mut self, frame: &mut Frame<Duel>, hud: &Hud, ticks: u32) -> bool {
        let now = frame.sight.confirmed;
        let end = now.tick.saturating_sub(ticks.into());
        let blow =
            now.after.last_blow.filter(|(tick, _)| end.saturating_sub(*tick) <= LAST_BLOW_TICKS);
        let length = ((REPLAY_TICKS - STILL_TICKS) as f32 / SLOWDOWN) as Tick;
        let latest = end.saturating_sub(length);
        let start = blow.map_or(latest, |(tick, _)| tick.saturating_sub(RUN_UP_TICKS).min(end));
        let played = ((ticks - STILL_TICKS) as f32 + now.blend) / SLOWDOWN;
        let tick = start + played as Tick;
        let Some(then) = frame.history.between(tick.min(end), played.fract()) else { return false };
        if let Some((_, place)) = blow.filter(|(at, _)| *at == tick) {
            self.arena.repeat_blow(frame, &self.art, place, tick);
        }
        frame.elapsed_s /= SLOWDOWN;
        self.arena.draw(frame, &self.art, then, hud, blow.map(|(_, place)| place));
        hud::letterbox(frame);
        true
    }

    /// Plays the sounds of a countdown and of the end.
    fn announce(&mut self, frame: &mut Frame<Duel>, phase: Phase) {
        match (self.shown.replace(phase), phase) {
            _ if frame.jumped => {}
            (Some(Phase::Lobby(_)), Phase::Fight(_)) => frame.scene.play(self.art.count),
            (Some(Phase::Fight(was)), Phase::Fight(tick)) if hud::count(tick) < hud::count(was) => {
                frame.scene.play(if tick < INTRO_TICKS { self.art.count } else { self.art.go });
            }
            (Some(Phase::Over(..REPLAY_TICKS)), Phase::Over(REPLAY_TICKS..)) => {
                frame.scene.play(self.art.fanfare)
            }
            _ => {}
        }
    }
}

impl View<Duel> for DuelView {
    const GOAL: &str = "Knock your rivals off the island";
    const READS: &[Device] = &[Device::Touch, Device::Gamepad];
    // Two players' hands cover the letters, and each device takes its own seat.
    const SHELL: Shell = Shell::STANDARD
        .key(Action::Join, None)
        .key(Action::Quit, None)
        .key(Action::Sync, None)
        .key(Action::Bots, Some(Key::B))
        .key(Action::Mute, Some(Key::Function(9)))
        .without(Part::PadKeys);

    fn draw(&mut self, mut frame: Frame<Duel>) {
        let Sight { confirmed, predicted, .. } = *frame.sight;
        // A fight is shown as it is predicted, but its end only once that is sure.
        let now = if let Phase::Over(_) = confirmed.after.phase { confirmed } else { predicted };
        let is_unsure =
            matches!((confirmed.after.phase, now.after.phase), (Phase::Fight(_), Phase::Over(_)));
        let phase = if is_unsure { confirmed.after.phase } else { now.after.phase };
        self.announce(&mut frame, phase);
        self.arena.follow(&mut frame, &self.art);
        self.couch.area = frame.area;
        self.targets.clear();
        let hud = Hud::of(&frame, now.after, phase);
        match phase {
            Phase::Lobby(_) => {
                self.targets = lobby::draw(&mut frame, &self.art, &self.couch, now.after)
            }
            Phase::Fight(tick) => {
                self.arena.draw(&mut frame, &self.art, now, &hud, None);
                hud.draw(&mut frame, &self.art, &self.couch, now.after, tick);
            }
            Phase::Over(..STILL_TICKS) => {
                self.arena.draw(&mut frame, &self.art, now, &hud, None);
                hud.draw_call(frame.scene);
            }
            Phase::Over(ticks) if ticks < REPLAY_TICKS && self.replay(&mut frame, &hud, ticks) => {}
            Phase::Over(_) => {
                self.targets = result::draw(&mut frame, &self.art, now.after, predicted.after)
            }
        }
    }

    fn input(&mut self, input: Input, controls: &mut Controls<Duel>) {
        self.couch.input(input, controls, &self.targets);
    }

    fn steer(&mut self, controls: &mut Controls<Duel>) {
        self.couch.steer(controls);
    }

    fn held(&self, controls: &Controls<Duel>, local: u8) -> Option<Command> {
        let is_fighting = matches!(controls.sight.predicted.after.phase, Phase::Fight(_));
        Some(Command::Hold(self.couch.buttons(controls, local).when(is_fighting)))
    }

    fn join_data(&self, local: u8) -> Option<Plain> {
        Plain::encode(&self.couch.style(local)).ok()
    }

    fn hints(&self, sight: &Sight<Duel>) -> &'static [Hint] {
        let phase = match sight.confirmed.after.phase {
            phase @ (Phase::Fight(_) | Phase::Over(_)) => phase,
            Phase::Lobby(_) => sight.predicted.after.phase,
        };
        hints::of(phase, self.couch.sharers(sight).is_some())
    }
}
