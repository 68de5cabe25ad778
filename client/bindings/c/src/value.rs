//! The functions that read or write a value, field by field.

use std::ffi::{CStr, c_char, c_void};

use rmp::encode;
use rmpv::Value;
use tickwire::{Invalid, Plain};

use crate::boundary::text;
use crate::reader::Reader;
use crate::writer::Writer;

/// Rust's generator saves this beside its state.
const RNG_INCREMENT: u64 = 109;

/// A value that is being either read or written: a state, a command, the settings, an effect.
///
/// The same calls do both, so one function describes a state. A field of a struct has a `name`. An item
/// of a list has NULL, and so has a value that stands alone. The outermost struct needs no tw_struct.
/// A read that fails changes nothing, and returns false or 0. In a state it also fails the load.
pub struct TwValue {
    side: Side,
    /// The first.
    error: Option<Invalid>,
}

enum Side {
    Reading(Reader),
    Writing(Writer),
}

/// The C type of a field.
#[repr(C)]
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "their names say it all")]
pub enum TwKind {
    TwBool,
    TwI8,
    TwU8,
    TwI16,
    TwU16,
    TwI32,
    TwU32,
    TwI64,
    TwU64,
}

impl TwValue {
    pub(crate) fn reading(mut bytes: &[u8]) -> Result<Self, Invalid> {
        let root = rmpv::decode::read_value(&mut bytes).map_err(Invalid::new)?;
        Ok(Self { side: Side::Reading(Reader::new(root)), error: None })
    }

    pub(crate) fn of(plain: &Plain) -> Self {
        Self::reading(plain.as_bytes()).expect("a plain value is MessagePack")
    }

    pub(crate) fn writing() -> Self {
        Self { side: Side::Writing(Writer::default()), error: None }
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    /// What has been written, if anything has, or the first error.
    pub(crate) fn finish(self) -> Result<Option<Vec<u8>>, Invalid> {
        match (self.error, self.side) {
            (Some(why), _) => Err(why),
            (_, Side::Writing(writer)) if !writer.is_empty() => writer.finish().map(Some),
            _ => Ok(None),
        }
    }

    /// The same as a plain value. It can then be written again.
    pub(crate) fn take_plain(&mut self) -> Result<Option<Plain>, Invalid> {
        std::mem::replace(self, Self::writing())
            .finish()?
            .as_deref()
            .map(Plain::from_bytes)
            .transpose()
    }
}

/// Does `work` on a field. If it fails, the reason is noted.
unsafe fn visit<T>(
    value: *mut TwValue,
    name: *const c_char,
    work: impl FnOnce(&mut Side, Option<&str>) -> Result<T, &'static str>,
) -> Option<T> {
    let (value, name) =
        (unsafe { value.as_mut() }?, unsafe { text(name) }.unwrap_or(Some("\u{fffd}")));
    let result = work(&mut value.side, name);
    if let (Err(why), None) = (&result, &value.error) {
        value.error = Some(Invalid::new(format_args!("{} {why}", name.unwrap_or("an item"))));
    }
    result.ok()
}

unsafe fn number(
    side: &mut Side,
    name: Option<&str>,
    kind: TwKind,
    at: *mut c_void,
) -> Result<(), &'static str> {
    unsafe fn of<T: Copy + Into<i128> + TryFrom<i128>>(
        side: &mut Side,
        name: Option<&str>,
        at: *mut T,
    ) -> Result<(), &'static str> {
        match side {
            Side::Writing(writer) => {
                match (writer.field(name)?, unsafe { at.read_unaligned() }.into()) {
                    (bytes, negative @ ..0) => _ = encode::write_sint(bytes, negative as i64),
                    (bytes, number) => _ = encode::write_uint(bytes, number as u64),
                }
            }
            Side::Reading(reader) => {
                let field = reader.field(name).ok_or("is missing")?;
                let wide = field.as_i64().map(i128::from).or(field.as_u64().map(i128::from));
                let number = T::try_from(wide.ok_or("is no whole number")?);
                unsafe { at.write_unaligned(number.map_err(|_| "is out of range")?) };
            }
        }
        Ok(())
    }
    // SAFETY: the caller has said that `at` points to a `kind`. A `bool` may hold any byte.
    unsafe {
        match (kind, side) {
            _ if at.is_null() => Err("points to NULL"),
            (TwKind::TwBool, Side::Writing(writer)) => {
                _ = encode::write_bool(writer.field(name)?, at.cast::<u8>().read() != 0);
                Ok(())
            }
            (TwKind::TwBool, Side::Reading(reader)) => {
                let field = reader.field(name).and_then(Value::as_bool);
                field
                    .map(|truth| at.cast::<bool>().write(truth))
                    .ok_or("is missing, or is no boolean")
            }
            (TwKind::TwI8, side) => of::<i8>(side, name, at.cast()),
            (TwKind::TwU8, side) => of::<u8>(side, name, at.cast()),
            (TwKind::TwI16, side) => of::<i16>(side, name, at.cast()),
            (TwKind::TwU16, side) => of::<u16>(side, name, at.cast()),
            (TwKind::TwI32, side) => of::<i32>(side, name, at.cast()),
            (TwKind::TwU32, side) => of::<u32>(side, name, at.cast()),
            (TwKind::TwI64, side) => of::<i64>(side, name, at.cast()),
            (TwKind::TwU64, side) => of::<u64>(side, name, at.cast()),
        }
    }
}

fn open_list(
    side: &mut Side,
    name: Option<&str>,
    length: usize,
    fits: impl Fn(&usize) -> bool,
) -> Result<usize, &'static str> {
    match side {
        Side::Writing(writer) => {
            writer.open(name, true).and(Some(length).filter(fits).ok_or("is too long"))
        }
        Side::Reading(reader) => (reader.open(name, |it| it.as_array().map(Vec::len).filter(fits)))
            .ok_or("is missing, or is no list of a length that fits"),
    }
}

fn close(side: &mut Side) -> Result<(), &'static str> {
    let was_open = match side {
        Side::Writing(writer) => writer.close(),
        Side::Reading(reader) => reader.close(),
    };
    was_open.then_some(()).ok_or("is closed twice")
}

/// Whether `value` is being read, as in a load, and not written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_is_reading(value: *const TwValue) -> bool {
    unsafe { value.as_ref() }.is_none_or(|value| matches!(value.side, Side::Reading(_)))
}

/// Reads or writes the number or the boolean at `field`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_field(
    value: *mut TwValue,
    name: *const c_char,
    kind: TwKind,
    field: *mut c_void,
) -> bool {
    unsafe { visit(value, name, |side, name| number(side, name, kind, field)) }.is_some()
}

/// The same for a list of exactly `count` of them. A read that fails may have changed the first few.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_array(
    value: *mut TwValue,
    name: *const c_char,
    kind: TwKind,
    items: *mut c_void,
    count: usize,
) -> bool {
    let size = [1, 1, 1, 2, 2, 4, 4, 8, 8][kind as usize];
    let work = |side: &mut Side, name: Option<&str>| {
        let done = open_list(side, name, count, |length| *length == count).and_then(|_| {
            (0..count).try_for_each(|index| unsafe {
                number(side, None, kind, items.wrapping_byte_add(index * size))
            })
        });
        close(side).and(done)
    };
    unsafe { visit(value, name, work) }.is_some()
}

/// Reads or writes the string in a buffer of `capacity` bytes, which includes its NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_text(
    value: *mut TwValue,
    name: *const c_char,
    buffer: *mut c_char,
    capacity: usize,
) -> bool {
    let work = |side: &mut Side, name: Option<&str>| match side {
        _ if buffer.is_null() => Err("points to NULL"),
        Side::Writing(writer) => {
            let text = CStr::from_bytes_until_nul(unsafe {
                std::slice::from_raw_parts(buffer.cast(), capacity)
            });
            let text = text
                .ok()
                .and_then(|text| text.to_str().ok())
                .ok_or("has no NUL, or is not UTF-8")?;
            _ = encode::write_str(writer.field(name)?, text);
            Ok(())
        }
        Side::Reading(reader) => {
            let text =
                reader.field(name).and_then(Value::as_str).ok_or("is missing, or is no string")?;
            if text.len() >= capacity || text.contains('\0') {
                return Err("is too long, or holds a NUL");
            }
            unsafe { buffer.cast::<u8>().copy_from(text.as_ptr(), text.len()) };
            unsafe { buffer.add(text.len()).write(0) };
            Ok(())
        }
    };
    unsafe { visit(value, name, work) }.is_some()
}

/// Opens a struct. Close it with tw_close, even if this fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_struct(value: *mut TwValue, name: *const c_char) -> bool {
    let work = |side: &mut Side, name: Option<&str>| match side {
        Side::Writing(writer) => writer.open(name, false),
        Side::Reading(reader) => reader
            .open(name, |it| it.as_map().map(Vec::len))
            .map(drop)
            .ok_or("is missing, or is no struct"),
    };
    unsafe { visit(value, name, work) }.is_some()
}

/// Opens a list of at most `most` items, and returns how many to visit: `length` when writing, and
/// the stored length when reading. Close it with tw_close, even if this fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_list(
    value: *mut TwValue,
    name: *const c_char,
    length: usize,
    most: usize,
) -> usize {
    unsafe { visit(value, name, |side, name| open_list(side, name, length, |it| *it <= most)) }
        .unwrap_or(0)
}

/// Closes the innermost struct or list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_close(value: *mut TwValue) {
    unsafe { visit(value, c"a struct or a list".as_ptr(), |side, _| close(side)) };
}

/// Returns whether a field that can be nil is there: `is_there` when writing, and what is stored
/// when reading. If it is, go on to visit it under the same name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_optional(
    value: *mut TwValue,
    name: *const c_char,
    is_there: bool,
) -> bool {
    let work = |side: &mut Side, name: Option<&str>| match side {
        Side::Writing(_) if is_there => Ok(true),
        Side::Writing(writer) => writer.field(name).map(encode::write_nil).map(|_| false),
        Side::Reading(reader) if reader.peek(name).is_some_and(|it| !it.is_nil()) => Ok(true),
        Side::Reading(reader) => reader.field(name).map(|_| false).ok_or("is missing"),
    };
    unsafe { visit(value, name, work) }.unwrap_or(false)
}

/// Reads or writes a generator from tw_seed, in the form that the other languages have.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_rng(value: *mut TwValue, name: *const c_char, rng: *mut u64) -> bool {
    let mut increment = RNG_INCREMENT;
    unsafe {
        let is_sound = tw_struct(value, name)
            && tw_field(value, c"state".as_ptr(), TwKind::TwU64, rng.cast())
            && tw_field(value, c"increment".as_ptr(), TwKind::TwU64, (&raw mut increment).cast());
        tw_close(value);
        let check = |_: &mut Side, _: Option<&str>| {
            (increment == RNG_INCREMENT).then_some(()).ok_or("is damaged")
        };
        is_sound && visit(value, name, check).is_some()
    }
}
