//! Tells a line that was mistyped from one that was cut short, and from a terminal's text.
//!
//! A cut line is the start of a JSON object, perhaps with a message glued on. A mistyped line goes
//! on as JSON after its fault, and so it closes its object, which a message does not do.

use serde::de::IgnoredAny;

pub const HEADER_START: &str = r#"{"tickwire":"#;

/// The keys by which a piece of a line is known.
const KEYS: [&str; 5] = [r#""tick":"#, r#""events":"#, r#""seat":"#, r#""check":"#, r#""hash":"#];

/// Whether `text`, which is no whole JSON object, was meant as a line or as a piece of one.
pub fn is_mistyped(text: &str) -> bool {
    // A capture that was appended here may itself be cut within its header.
    let text = text.rfind(HEADER_START).filter(|at| *at > 0).map_or(text, |at| &text[..at]);
    if text.starts_with('{') { is_broken_object(text) } else { is_piece(text) }
}

/// What to add to the parser's words, which name neither of the two commonest mistakes.
pub fn hint(text: &str) -> &'static str {
    if text.contains(['“', '”', '„', '‘', '’']) {
        r#" (JSON needs straight quotes, ", and this line has curly ones)"#
    } else if text.contains(",}") || text.contains(", }") || text.contains(",]") {
        " (JSON allows no comma before a closing bracket)"
    } else {
        ""
    }
}

fn is_broken_object(text: &str) -> bool {
    let Err(fault) = serde_json::from_slice::<IgnoredAny>(text.as_bytes()) else { return false };
    if fault.is_eof() {
        // A string that lacks its closing quote swallows the last brace. No written line has
        // anything but ASCII, and no check has a brace before its end.
        return text.ends_with('}') && (!text.is_ascii() || text.starts_with(r#"{"check":"#));
    }
    let rest = text.as_bytes().get(fault.column().saturating_sub(1)..).unwrap_or_default();
    let count = |brace| rest.iter().filter(|byte| **byte == brace).count();
    matches!(rest, [b']' | b')', ..] | [.., b'}']) || count(b'}') > count(b'{')
}

/// A line that lacks its first brace, has something before it, or is spread over several lines.
fn is_piece(text: &str) -> bool {
    let is_comment = text.starts_with('#') || text.starts_with("//");
    let ends_as_json = text.trim_end_matches(',').ends_with(['}', ']']);
    let has_key = |key: &&str| text.starts_with(key) || ends_as_json && text.contains(key);
    !is_comment && (text.starts_with("]}") || KEYS.iter().any(has_key))
}
