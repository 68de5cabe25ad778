//! Strings, errors and panics on their way across.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::ptr::null;

use tickwire::Invalid;
use tickwire_protocol::unwind;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs `work`, and gives NULL or the words of its error or its panic.
pub fn shield(work: impl FnOnce() -> Result<(), Invalid>) -> *const c_char {
    let Err(why) = unwind::catch(work).flatten() else { return null() };
    LAST_ERROR.with_borrow_mut(|last| {
        *last = c_string(&why.to_string());
        last.as_ptr()
    })
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).expect("it has no NUL")
}

/// `None` for NULL.
pub unsafe fn text<'a>(pointer: *const c_char) -> Result<Option<&'a str>, Invalid> {
    let text = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str());
    text.transpose().map_err(|_| Invalid::new("a string is not UTF-8"))
}

pub unsafe fn required_text<'a>(pointer: *const c_char, what: &str) -> Result<&'a str, Invalid> {
    unsafe { text(pointer) }?.ok_or_else(|| is_null(what))
}

pub fn is_null(what: &str) -> Invalid {
    Invalid::new(format_args!("{what} is NULL"))
}

/// What a callback has returned.
pub unsafe fn returned(error: *const c_char) -> Result<(), Invalid> {
    match error.is_null() {
        true => Ok(()),
        false => Err(Invalid::new(unsafe { CStr::from_ptr(error) }.to_string_lossy())),
    }
}

/// Owns what some C structs point to.
#[derive(Default)]
pub struct Arena {
    strings: Vec<CString>,
    values: Vec<*mut crate::TwValue>,
}

impl Arena {
    pub fn string(&mut self, text: &str) -> *const c_char {
        self.strings.push(c_string(text));
        self.strings[self.strings.len() - 1].as_ptr()
    }

    pub fn value(&mut self, value: crate::TwValue) -> *mut crate::TwValue {
        self.values.push(Box::into_raw(Box::new(value)));
        self.values[self.values.len() - 1]
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        // SAFETY: each came from `Box::into_raw` in `value`.
        self.values.drain(..).for_each(|value| drop(unsafe { Box::from_raw(value) }));
    }
}
