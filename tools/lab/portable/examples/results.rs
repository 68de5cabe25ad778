//! Prints the results. It is an example so that `cargo install --git` finds only one binary.

fn main() {
    print!("{}", tickwire_portable::results());
}

/// A WebAssembly module cannot print, so `wasm.mjs` reads the text from its memory.
#[cfg(target_family = "wasm")]
#[unsafe(no_mangle)]
extern "C" fn results() -> *const std::ffi::c_char {
    let text = std::ffi::CString::new(tickwire_portable::results());
    text.expect("the results are text").into_raw()
}
