//! The browser's clock, random numbers, URL and storage, and the report of a panic.

use tickwire_client::MapCache;
use tickwire_protocol::{Content, Line, Time};
use tickwire_sim::StateHash;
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

#[wasm_bindgen(raw_module = "./memory.js")]
extern "C" {
    pub fn recall(key: &str) -> Option<String>;
    pub fn remember(key: &str, value: &str);
}

/// The latest map that the page was sent, as a log's line, if the browser has space for it.
#[derive(Debug)]
pub struct LatestMap;

impl MapCache for LatestMap {
    fn get(&self, hash: StateHash) -> Option<Content> {
        match Line::parse(&recall("map")?) {
            Ok(Some(Line::Content(map))) if map.hash() == hash => Some(map),
            _ => None,
        }
    }

    fn put(&self, map: &Content) {
        remember("map", &Line::Content(map.clone()).to_json());
    }
}

pub fn now() -> Time {
    Time::from_micros((now_ms() * 1000.0) as u64)
}
