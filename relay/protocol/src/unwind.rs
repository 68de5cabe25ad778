//! Surviving a panic in the game's code.

use std::cell::Cell;
use std::panic::PanicHookInfo;
use std::sync::Once;

use tickwire_sim::Invalid;

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
    /// Only a hook is told where a panic was, so it leaves that here.
    static NOTED: Cell<Option<Invalid>> = const { Cell::new(None) };
}

/// Runs `work`, or gives the message and the place of its panic. What it was changing must then be
/// discarded.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Invalid> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let others = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| note(panic, &others)));
    });
    let was_catching = IS_CATCHING.replace(true);
    let (mut work, mut result) = (Some(work), None);
    let shielded = shield(|| result = work.take().map(|work| work()));
    IS_CATCHING.set(was_catching);
    shielded.map_err(|unplaced| NOTED.take().unwrap_or(unplaced))?;
    Ok(result.expect("the work has returned"))
}

/// Unwinds as a panic does, for an exception in a game of another language. It prints nothing.
pub fn crash(why: Invalid) -> ! {
    NOTED.set(Some(why.clone()).filter(|_| IS_CATCHING.get()));
    std::panic::resume_unwind(Box::new(why.to_string()))
}

/// Gets rid of a state that a panic has left half changed.
pub fn discard<T>(state: T) {
    // In wasm no destructor has run on the way out, so the state may not even be safe to drop.
    if cfg!(target_family = "wasm") {
        std::mem::forget(state);
    }
}

fn note(panic: &PanicHookInfo, others: &dyn Fn(&PanicHookInfo)) {
    let is_caught = IS_CATCHING.get();
    if let Some(place) = panic.location().filter(|_| is_caught) {
        let message = Invalid::of_panic(panic.payload());
        NOTED.set(Some(Invalid::new(format_args!("{message}, at {place}"))));
    }
    // A page's own hook takes any panic for the end of the program.
    if !(is_caught && cfg!(all(target_family = "wasm", feature = "browser"))) {
        others(panic);
    }
}

#[cfg(not(all(target_family = "wasm", feature = "browser")))]
fn shield(work: impl FnMut()) -> Result<(), Invalid> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
        .map_err(|panic| Invalid::of_panic(&*panic))
}

/// A panic in wasm is a trap, which JavaScript can catch.
#[cfg(all(target_family = "wasm", feature = "browser"))]
fn shield(mut work: impl FnMut()) -> Result<(), Invalid> {
    use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

    #[wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(catch, js_namespace = Reflect)]
        fn apply(work: &mut dyn FnMut(), this: JsValue, arguments: &[u8]) -> Result<(), JsValue>;
    }
    apply(&mut work, JsValue::NULL, &[]).map_err(|_| Invalid::new("the wasm has trapped"))
}
