//! Surviving a panic in the game's code.

pub use system::catch;

/// Gets rid of a state that a panic has left half changed.
pub fn discard<T>(state: T) {
    // In wasm no destructor has run on the way out, so the state may not even be safe to drop.
    if cfg!(target_family = "wasm") {
        std::mem::forget(state);
    }
}

#[cfg(not(target_family = "wasm"))]
mod system {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use tickwire_sim::Invalid;

    /// Runs `work`, or gives the message of its panic. What it was changing must then be discarded.
    pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
        catch_unwind(AssertUnwindSafe(work)).map_err(|panic| Invalid::of_panic(&*panic).to_string())
    }
}

/// A panic in wasm is a trap, which JavaScript can catch.
#[cfg(target_family = "wasm")]
mod system {
    use std::cell::RefCell;
    use std::sync::Once;

    use tickwire_sim::Invalid;
    use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

    #[wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(catch, js_namespace = Reflect)]
        fn apply(work: &mut dyn FnMut(), this: JsValue, arguments: &[u8]) -> Result<(), JsValue>;
    }

    thread_local! {
        /// Within [`catch`], the message of the panic so far.
        static CAUGHT: RefCell<Option<String>> = const { RefCell::new(None) };
    }

    /// Runs `work`, or gives the message of its panic. What it was changing must then be discarded.
    pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let others = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                let keep = |own: &mut String| *own = Invalid::of_panic(panic.payload()).to_string();
                if CAUGHT.with_borrow_mut(|caught| caught.as_mut().map(keep)).is_none() {
                    others(panic);
                }
            }));
        });
        CAUGHT.set(Some("the wasm has trapped".into()));
        let (mut work, mut result) = (Some(work), None);
        let _ = apply(&mut || result = work.take().map(|work| work()), JsValue::NULL, &[]);
        let message = CAUGHT.take();
        result.ok_or_else(|| message.unwrap_or_default())
    }
}
