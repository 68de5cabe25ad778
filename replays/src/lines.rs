//! From text to the lines of a stream, leaving out what a terminal or a crash put around them.

use std::io::{BufRead, Read, Seek, SeekFrom};

use serde::de::IgnoredAny;
use tickwire_protocol::{Content, Line, LineError};
use tickwire_sim::Invalid;

use crate::typos::{self, HEADER_START};
use crate::{Error, annex::Annex, limits::MAX_JUNK_BYTES};

/// The start of a line of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub offset: u64,
    pub number: u64,
}

/// A line of the stream, and the line of text that it stood on.
pub struct Entry {
    pub line: Line,
    pub start: Place,
    pub end: Place,
}

/// Reads the lines of known kinds. The first is always a header.
pub struct Lines<R> {
    text: R,
    buffer: Vec<u8>,
    place: Place,
    /// Whether a failed read has left `text` somewhere else than at `place`.
    astray: bool,
    /// A header that shares its line of text with the end of the capture before it.
    glued_header: Option<Entry>,
    seen_header: bool,
    /// The first text since the last good line that is no line. Only a header may follow it.
    junk: Option<Error>,
    junk_bytes: usize,
    cut: bool,
    /// The latest, which is read here and is no [`Entry`].
    pub map: Option<Content>,
    /// Takes the lines of other kinds, if this is a desync report.
    pub annex: Option<Annex>,
}

impl<R: BufRead> Lines<R> {
    pub fn new(text: R) -> Self {
        Self {
            text,
            buffer: Vec::new(),
            place: Place { offset: 0, number: 1 },
            astray: false,
            glued_header: None,
            seen_header: false,
            junk: None,
            junk_bytes: 0,
            cut: false,
            map: None,
            annex: None,
        }
    }

    /// Whether some line so far was the start of a JSON object and no more.
    pub fn cut(&self) -> bool {
        self.cut
    }

    pub fn next(&mut self) -> Result<Option<Entry>, Error> {
        loop {
            match self.next_of_any_kind()? {
                Some(Entry { line: Line::Content(map), .. }) => self.map = Some(map),
                entry => return Ok(entry),
            }
        }
    }

    fn next_of_any_kind(&mut self) -> Result<Option<Entry>, Error> {
        if let Some(header) = self.glued_header.take() {
            return self.accept(header).map(Some);
        }
        loop {
            let start = self.place;
            if !self.read_line()? {
                return match (self.seen_header, &self.junk) {
                    (true, _) => Ok(None),
                    (false, None) => Err(not_a_log("it is empty")),
                    (false, Some(_)) => Err(no_header()),
                };
            }
            let (text, end) = (trim(&self.buffer), self.place);
            let parsed = match str::from_utf8(text) {
                Ok(text) => parse(text, &mut self.annex),
                Err(_) => Err(LineError::NotJson(Invalid::new("it is not UTF-8"))),
            };
            match parsed {
                Ok(Some(line)) => return self.accept(Entry { line, start, end }).map(Some),
                Ok(None) if self.seen_header && self.junk.is_none() => self.junk_bytes = 0,
                Ok(None) => self.skip(Some(no_header()))?,
                Err(_) if text.is_empty() => self.skip(None)?,
                Err(LineError::NotJson(cause)) => {
                    if let Some(entry) = self.salvage(start, &cause)? {
                        return Ok(Some(entry));
                    }
                }
                Err(error) => return Err(Error::line(start.number, error)),
            }
        }
    }

    fn read_line(&mut self) -> Result<bool, Error> {
        self.buffer.clear();
        self.astray = true;
        let most = Line::MAX_BYTES + "\r\n".len();
        let mut text = self.text.by_ref().take(most as u64 + 1);
        let length = text.read_until(b'\n', &mut self.buffer).map_err(Error::Read)?;
        if length > most {
            let limit = Line::MAX_BYTES >> 20;
            let error = Error::line(self.place.number, format!("it is longer than {limit} MiB"));
            return Err(if self.seen_header { error } else { no_header() });
        }
        self.place.offset += length as u64;
        self.place.number += 1;
        self.astray = false;
        Ok(length > 0)
    }

    fn accept(&mut self, entry: Entry) -> Result<Entry, Error> {
        match (&entry.line, self.junk.take()) {
            (Line::Header(_), _) => self.seen_header = true,
            (_, Some(damaged)) if self.seen_header || self.cut => return Err(damaged),
            _ if !self.seen_header => {
                let cause = "no header stands above it, and a log starts with one";
                return Err(Error::line(entry.start.number, cause));
            }
            _ => {}
        }
        self.junk_bytes = 0;
        Ok(entry)
    }

    /// Passes over the text in the buffer. `damage` is the error if a part goes on below it.
    fn skip(&mut self, damage: Option<Error>) -> Result<(), Error> {
        // A snapshot that was cut short can be longer than all the junk allowed.
        let may_be_cut = self.seen_header && self.junk.is_none() && damage.is_some();
        if !may_be_cut {
            self.junk_bytes += self.buffer.len();
        }
        if self.junk.is_none() {
            self.junk = damage;
        }
        if self.junk_bytes <= MAX_JUNK_BYTES {
            return Ok(());
        }
        if !self.seen_header {
            return Err(no_header());
        }
        let blank = format!("over {} MiB of blank lines end here", MAX_JUNK_BYTES >> 20);
        Err(self.junk.take().unwrap_or_else(|| Error::line(self.place.number - 1, blank)))
    }

    /// A capture that lacks its last line ending has whatever was written next on the same line:
    /// a closing message, say, or another capture's header. This finds what is whole in there.
    fn salvage(&mut self, start: Place, cause: &Invalid) -> Result<Option<Entry>, Error> {
        let damaged =
            |hint| Error::line(start.number, format_args!("it is damaged: {cause}{hint}"));
        let end = self.place;
        let (whole, rest) = split_object(trim(&self.buffer));
        let starts_whole = whole.is_some();
        let whole = whole.map(|text| parse(text, &mut self.annex)).transpose();
        let whole = whole.map_err(|error| Error::line(start.number, error))?.flatten();
        let rest = String::from_utf8_lossy(trim(rest));
        let header_at = rest.rfind(HEADER_START);
        let header = header_at.and_then(|at| Line::parse(&rest[at..]).ok().flatten());
        let header = header.filter(|line| matches!(line, Line::Header(_)));
        let junk = &rest[..header.as_ref().and(header_at).unwrap_or(rest.len())];
        if split_object(junk.as_bytes()).0.is_some() {
            // Lines that have lost their endings must not pass for a closing message.
            let several = Error::line(start.number, "it holds more than one JSON object");
            return Err(if starts_whole { several } else { damaged("") });
        }
        // Above the first header any text may stand, unless it is that header with a slip in it.
        let is_in_log = self.seen_header || junk.starts_with('{') && junk.contains("tickwire");
        if is_in_log && typos::is_mistyped(junk) {
            return Err(damaged(typos::hint(junk)));
        }
        if junk.starts_with('{') {
            self.cut = true;
            // This may be the header with a slip in it, which a banner above must not hide.
            self.junk.take_if(|_| !self.seen_header);
        }

        let whole = whole.map(|line| self.accept(Entry { line, start, end })).transpose()?;
        self.glued_header = header.map(|line| Entry { line, start, end });
        if self.glued_header.is_none() {
            self.skip(Some(damaged("")))?;
        }
        match whole {
            Some(entry) => Ok(Some(entry)),
            None => self.glued_header.take().map(|header| self.accept(header)).transpose(),
        }
    }
}

impl<R: BufRead + Seek> Lines<R> {
    /// Reads on from a place below the first header.
    pub fn seek(&mut self, place: Place) -> Result<(), Error> {
        // Seeking empties the reader's buffer, so playing straight on must not do it.
        if self.astray || place != self.place {
            self.text.seek(SeekFrom::Start(place.offset)).map_err(Error::Read)?;
        }
        self.astray = false;
        (self.place, self.seen_header) = (place, true);
        (self.glued_header, self.junk, self.junk_bytes) = (None, None, 0);
        Ok(())
    }
}

fn parse(text: &str, annex: &mut Option<Annex>) -> Result<Option<Line>, LineError> {
    let line = Line::parse(text)?;
    if let (None, Some(annex)) = (&line, annex) {
        annex.read(text)?;
    }
    Ok(line)
}

/// Removes white space, telnet's NUL after a CR, and the byte-order mark of an appended capture.
fn trim(mut text: &[u8]) -> &[u8] {
    const BLANK: &[u8] = b" \t\r\n\0";
    loop {
        text = match text {
            [rest @ .., last] if BLANK.contains(last) => rest,
            [first, rest @ ..] if BLANK.contains(first) => rest,
            [0xef, 0xbb, 0xbf, rest @ ..] => rest,
            _ => return text,
        };
    }
}

/// The JSON object that `text` starts with, if it is whole, and the rest.
fn split_object(text: &[u8]) -> (Option<&str>, &[u8]) {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    if text.starts_with(b"{")
        && let Some(Ok(_)) = values.next()
        && let (object, rest) = text.split_at(values.byte_offset())
        && let Ok(object) = str::from_utf8(object)
    {
        return (Some(object), rest);
    }
    (None, text)
}

fn not_a_log(reason: &str) -> Error {
    Error::NotALog(Invalid::new(reason))
}

fn no_header() -> Error {
    not_a_log(r#"it has no header, which is one whole line like {"tickwire":1,"room":...}"#)
}
