//! What the npm package calls in wasm. `core.ts` has its types. On any other target it is empty.
#![cfg(target_family = "wasm")]
#![expect(missing_docs, reason = "the package describes them in its own terms")]

use std::sync::Arc;

use tickwire_binding::{JsonText, Message, MessageKind, Script, ScriptedGame, ScriptedState, Wish};
use tickwire_binding::{local_player, math, take_messages};
use tickwire_client::{Between, Connection, DynSight, Refusal, Status};
use tickwire_sim::dynamic::{DynGame, DynSimulation};
use tickwire_sim::{Invalid, Order, Plain, Rng, Seat};
use wasm_bindgen::JsError;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
extern "C" {
    pub type Host;

    #[wasm_bindgen(method)]
    fn answer(this: &Host, request: &str) -> String;

    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn now_ms() -> f64;
}

impl Script for Host {
    fn call(&self, request: &str) -> Result<String, Invalid> {
        Ok(self.answer(request))
    }
}

#[wasm_bindgen]
pub struct Link(Connection);

/// A refusal is no mistake of the caller's, so it comes back as words and is not thrown.
fn words(result: Result<(), Refusal>) -> Option<String> {
    result.err().map(|refusal| refusal.to_string())
}

#[wasm_bindgen]
impl Link {
    #[wasm_bindgen(constructor)]
    pub fn new(host: Host, wish: &str) -> Result<Self, JsError> {
        Ok(Self(serde_json::from_str::<Wish>(wish)?.connect(Arc::new(ScriptedGame::new(host)?))?))
    }

    /// Gives `Update` in `connection.ts`, as JSON.
    pub fn update(&mut self) -> String {
        self.0.update();
        let (messages, status, mut json) =
            (take_messages(&mut self.0), self.0.status(), JsonText::default());
        let failure = if let Status::Failed(why) = &status { Some(why.to_string()) } else { None };
        json.raw(r#"{"status":"#).string(name_of(&status));
        json.raw(r#","failure":"#).optional(failure.as_deref(), JsonText::string);
        json.raw(r#","room":"#).optional(self.0.header(), |json, it| json.string(it.room.as_str()));
        json.raw(r#","roundTripMs":"#).raw(self.0.stats().round_trip.as_millis() as u32);
        json.raw(r#","sight":"#).optional(self.0.dyn_sight(), sight);
        json.raw(r#","messages":"#).list(messages, message).raw('}');
        json.0
    }

    pub fn sit(&mut self, local: u32, name: &str, data: Option<String>) -> Result<(), JsError> {
        let mut player = local_player(&mut self.0, local)?;
        match data {
            Some(data) => player.sit_with(name.parse()?, &serde_json::from_str::<Plain>(&data)?)?,
            None => player.sit(name.parse()?),
        }
        Ok(())
    }

    pub fn stand(&mut self, local: u32) -> Result<(), JsError> {
        local_player(&mut self.0, local)?.stand();
        Ok(())
    }

    pub fn send(
        &mut self,
        local: u32,
        command: &str,
        is_held: bool,
    ) -> Result<Option<String>, JsError> {
        let (mut player, command) =
            (local_player(&mut self.0, local)?, serde_json::from_str(command)?);
        let sent = if is_held { player.hold_plain(command) } else { player.send_plain(command) };
        self.0.flush();
        Ok(words(sent))
    }

    pub fn order(&mut self, kind: &str, value: u8) -> Option<String> {
        words(self.0.order(match kind {
            "lock" => Order::Lock(value > 0),
            "pause" => Order::Pause(value > 0),
            _ => Order::Kick(Seat(value)),
        }))
    }

    pub fn say(&mut self, name: &str, text: &str) -> Result<Option<String>, JsError> {
        Ok(words(self.0.say(&name.parse()?, text)))
    }

    pub fn mute(&mut self, player: &str, is_muted: bool) -> Result<(), JsError> {
        self.0.mute(player.parse()?, is_muted);
        Ok(())
    }

    pub fn quit(&mut self) {
        self.0.quit();
    }
}

fn name_of(status: &Status) -> &'static str {
    match status {
        Status::Connecting => "connecting",
        Status::CatchingUp { .. } => "catching-up",
        Status::Live => "live",
        Status::Paused => "paused",
        Status::Reconnecting => "reconnecting",
        Status::Left => "left",
        Status::Failed(_) => "failed",
        _ => "waiting",
    }
}

fn sight<'a>(json: &'a mut JsonText, sight: DynSight) -> &'a mut JsonText {
    between(json.raw(r#"{"confirmed":"#), sight.confirmed);
    between(json.raw(r#","predicted":"#), sight.predicted);
    json.raw(r#","seats":"#).list(sight.seats, |json, seat| json.optional(seat, JsonText::raw));
    json.raw(r#","players":"#).list(sight.roster().players(), JsonText::player);
    json.raw(format_args!(r#","rate":{},"locked":{}}}"#, sight.rate, sight.roster().locked))
}

fn between<'a>(json: &'a mut JsonText, moment: Between<DynSimulation>) -> &'a mut JsonText {
    let handle = |state: &DynSimulation| state.state().and_then(ScriptedState::handle).unwrap_or(0);
    // Printing a float would cost the package several kilobytes.
    let (before, after, blend) =
        (handle(moment.before), handle(moment.after), (moment.blend * 65536.0) as u32);
    json.raw(format_args!("[{before},{after},{},{blend}]", moment.tick))
}

fn message(json: &mut JsonText, message: Message) -> &mut JsonText {
    json.raw(r#"{"kind":"#).string(match message.kind {
        MessageKind::Notice => "notice",
        MessageKind::Result => "result",
        MessageKind::Chat => "chat",
        MessageKind::Effect => "effect",
        MessageKind::Retracted => "retracted",
        MessageKind::Report => "report",
        MessageKind::Line => "line",
    });
    json.raw(r#","name":"#).string(&message.name).raw(r#","text":"#).string(&message.text);
    json.raw(r#","id":"#).optional(message.speaker, |json, (id, _)| json.string(&id.to_string()));
    json.raw(r#","seat":"#).optional(message.speaker.and_then(|(_, seat)| seat), JsonText::raw);
    json.raw(r#","value":"#).optional(message.value.as_ref(), JsonText::plain);
    json.raw(format_args!(r#","tick":{}}}"#, message.tick))
}

#[wasm_bindgen(js_name = seedRng)]
pub fn seed_rng(seed: u64) -> u64 {
    Rng::new(seed).to_bits()
}

/// The generator's next state, and the number.
#[wasm_bindgen]
pub fn draw(state: u64, low: i32, high: i32) -> Vec<i64> {
    let mut rng = Rng::from_bits(state);
    let number = rng.between(low, high);
    vec![rng.to_bits().cast_signed(), number.into()]
}

#[wasm_bindgen]
pub fn sine(angle: u32, length: i32) -> i32 {
    math::sin(angle, length)
}

#[wasm_bindgen]
pub fn direction(y: i32, x: i32) -> u32 {
    math::atan2(y, x)
}

/// The nanoseconds of a tick and of a rollback.
#[wasm_bindgen]
pub fn measure(host: Host) -> Result<Vec<f64>, JsError> {
    let start = ScriptedGame::new(host)?.create(&Plain::default(), 1)?;
    let cost = tickwire_binding::measure(&start, ScriptedGame::think, || now_ms() * 1e6)?;
    Ok(vec![cost.tick_ns, cost.rollback_ns])
}
