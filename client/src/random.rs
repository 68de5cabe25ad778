//! The system's random bytes, for secrets and handshakes.

use std::io;

/// From the operating system.
#[cfg(not(target_family = "wasm"))]
pub fn random<const N: usize>() -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map(|()| bytes).map_err(io::Error::other)
}

/// From the browser.
#[cfg(target_family = "wasm")]
pub fn random<const N: usize>() -> io::Result<[u8; N]> {
    #[wasm_bindgen::prelude::wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(js_namespace = crypto, js_name = getRandomValues)]
        fn fill_randomly(bytes: &mut [u8]);
    }
    let mut bytes = [0; N];
    fill_randomly(&mut bytes);
    Ok(bytes)
}
