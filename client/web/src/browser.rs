//! The clock, chance, the link, and the way to tell of a panic.

use tickwire_protocol::Time;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn now_ms() -> f64;

    #[wasm_bindgen(js_namespace = Math)]
    pub fn random() -> f64;
}

#[wasm_bindgen(raw_module = "./message.js")]
extern "C" {
    #[wasm_bindgen(js_name = showCrash)]
    pub fn show_crash(cause: &str);
}

#[wasm_bindgen(raw_module = "./rooms.js")]
extern "C" {
    /// What the page's link gives for `name`, after its `#`.
    #[wasm_bindgen(js_name = linkValue)]
    pub fn link_value(name: &str) -> Option<String>;
}

pub fn now() -> Time {
    Time::from_micros((now_ms() * 1000.0) as u64)
}
