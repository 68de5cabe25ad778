//! A game whose states live in a script, which is reached by lines of JSON.
//!
//! The script is JavaScript beside the wasm, or another process. A request is an array that starts with
//! a verb. An answer is JSON, or `!` and the message of an exception. `host.ts` is the other end.

use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use tickwire_protocol::unwind;
use tickwire_sim::dynamic::{Description, DynGame, DynSimulation, DynState, DynStep, PlainEffect};
use tickwire_sim::{Event, Invalid, LeaveReason, Plain, Rng, Seat, StateBytes};

use crate::{JsonText, complete_settings, json};

/// The way to a script.
pub trait Script: Send + Sync + 'static {
    /// Gives its answer to a request.
    fn call(&self, request: &str) -> Result<String, Invalid>;
}

/// A game in a [`Script`].
pub struct ScriptedGame {
    script: Arc<dyn Script>,
    description: Description,
    settings: Plain,
}

/// One of its states.
pub struct ScriptedState {
    script: Arc<dyn Script>,
    /// The script's number for it, or why it could not be cloned.
    handle: Result<u64, Invalid>,
    outcome: Option<Plain>,
    /// Players seldom change, so they are sent only then.
    has_players: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Described {
    name: String,
    rules: Option<u32>,
    rate: Option<u16>,
    seats: Option<u8>,
    grace_ms: Option<u32>,
    predict: Option<bool>,
    input_delay: Option<u8>,
    slack_ms: Option<u8>,
    has_owner: Option<bool>,
    max_command_bytes: Option<usize>,
    chat: Option<bool>,
    settings: Option<Plain>,
}

fn ask(script: &dyn Script, request: &str) -> Result<String, Invalid> {
    let answer = script.call(request)?;
    answer.strip_prefix('!').map(Invalid::new).map_or(Ok(answer), Err)
}

fn read<T: DeserializeOwned>(answer: &str) -> Result<T, Invalid> {
    serde_json::from_str(answer).map_err(Invalid::new)
}

impl ScriptedGame {
    /// Asks the script what its game is.
    pub fn new(script: impl Script) -> Result<Self, Invalid> {
        let own: Described = read(&ask(&script, r#"["describe"]"#)?)?;
        let mut it = Description::new(own.name);
        (it.rules, it.rate) = (own.rules.unwrap_or(it.rules), own.rate.unwrap_or(it.rate));
        (it.seats, it.grace_ms) =
            (own.seats.unwrap_or(it.seats), own.grace_ms.unwrap_or(it.grace_ms));
        (it.predict, it.chat) = (own.predict.unwrap_or(it.predict), own.chat.unwrap_or(it.chat));
        it.input_delay = own.input_delay.unwrap_or(it.input_delay);
        it.slack_ms = own.slack_ms.unwrap_or(it.slack_ms);
        it.has_owner = own.has_owner.unwrap_or(it.has_owner);
        it.max_command_bytes = own.max_command_bytes.unwrap_or(it.max_command_bytes);
        Ok(Self {
            script: Arc::new(script),
            description: it,
            settings: own.settings.unwrap_or_default(),
        })
    }

    /// The commands of the game's bot for `seat`.
    pub fn think(state: &DynSimulation, seat: Seat, rng: &mut Rng) -> Result<Vec<Plain>, Invalid> {
        let own = state.state::<ScriptedState>().expect("a bot is given with its game");
        let (tick, seed) = (state.tick(), rng.next_u32());
        read(&own.ask("think", |json| json.raw(format_args!(",{seat},{tick},{seed}")))?)
    }
}

impl DynGame for ScriptedGame {
    fn describe(&self) -> &Description {
        &self.description
    }

    fn full_settings(&self, given: &Plain) -> Result<Plain, Invalid> {
        complete_settings(&self.settings, given)
    }

    fn create(&self, settings: &Plain, seed: u64) -> Result<DynSimulation, Invalid> {
        let mut request = JsonText::default();
        request
            .raw(r#"["create","#)
            .plain(&self.full_settings(settings)?)
            .raw(format_args!(r#","{seed}"]"#));
        let (handle, outcome) = read(&ask(&*self.script, &request.0)?)?;
        let state = ScriptedState {
            script: self.script.clone(),
            handle: Ok(handle),
            outcome,
            has_players: false,
        };
        Ok(DynSimulation::new(&self.description, state))
    }
}

impl ScriptedState {
    /// The script's number for the state.
    pub fn handle(&self) -> Option<u64> {
        self.handle.as_ref().ok().copied()
    }

    fn ask(
        &self,
        verb: &str,
        rest: impl FnOnce(&mut JsonText) -> &mut JsonText,
    ) -> Result<String, Invalid> {
        let mut request = JsonText::default();
        rest(request.raw(format_args!(r#"["{verb}",{}"#, self.handle.clone()?))).raw(']');
        ask(&*self.script, &request.0)
    }

    fn try_step(&mut self, step: &mut DynStep) -> Result<(), Invalid> {
        let is_same =
            self.has_players && step.events.iter().all(|it| matches!(it, Event::Do { .. }));
        let answer = self.ask("step", |json| {
            json.raw(format_args!(",{},{},", step.tick, step.rate))
                .list(step.events, |json, it| event(json, it));
            json.raw(',').optional((!is_same).then_some(step.players), |json, it| {
                json.list(it, JsonText::player)
            })
        })?;
        let effects: Vec<(Option<Seat>, String, Plain)>;
        (effects, self.outcome) = read(&answer)?;
        effects
            .into_iter()
            .for_each(|(seat, kind, value)| step.emit(seat, PlainEffect { kind, value }));
        self.has_players = true;
        Ok(())
    }
}

fn event<'a>(json: &'a mut JsonText, event: &Event<Plain>) -> &'a mut JsonText {
    json.raw(format_args!(r#"{{"seat":{},"type":"#, event.seat()));
    match event {
        Event::Do { command, .. } => json.raw(r#""do","command":"#).plain(command),
        Event::Join { name, id, .. } => {
            json.raw(format_args!(r#""join","id":"{id}","name":"#)).string(name.as_str())
        }
        Event::Leave { reason, .. } => json.raw(r#""leave","reason":"#).string(match reason {
            LeaveReason::Quit => "quit",
            LeaveReason::Timeout => "timeout",
            LeaveReason::Kicked => "kicked",
            _ => "other",
        }),
        Event::Away { .. } => json.string("away"),
        Event::Back { .. } => json.string("back"),
        Event::Lock { locked, .. } => json.raw(r#""lock","locked":"#).raw(locked),
        Event::Pause { paused, .. } => json.raw(r#""pause","paused":"#).raw(paused),
        _ => json.string("other"),
    }
    .raw('}')
}

impl DynState for ScriptedState {
    fn step(&mut self, step: &mut DynStep) -> Result<(), Invalid> {
        self.try_step(step).or_else(|why| unwind::crash(why))
    }

    fn save(&self) -> Result<StateBytes, Invalid> {
        json::to_message_pack(&self.ask("save", |json| json)?)?.try_into()
    }

    fn load(&mut self, state: &StateBytes) -> Result<(), Invalid> {
        let mut text = JsonText::default();
        let answer = text
            .message_pack(state.as_bytes())
            .and_then(|text| self.ask("load", |json| json.raw(',').raw(&text.0)));
        let answer =
            answer.map_err(|why| Invalid::new(format_args!("the state does not load: {why}")))?;
        (self.outcome, self.has_players) = (read(&answer)?, false);
        Ok(())
    }

    fn outcome(&self) -> Option<Plain> {
        self.outcome.clone()
    }
}

impl Clone for ScriptedState {
    fn clone(&self) -> Self {
        let handle = self.ask("clone", |json| json).and_then(|answer| read(&answer));
        Self { script: self.script.clone(), handle, outcome: self.outcome.clone(), ..*self }
    }
}

impl Drop for ScriptedState {
    fn drop(&mut self) {
        // A script that cannot be reached holds nothing.
        _ = self.ask("drop", |json| json);
    }
}
