//! Reads the `.map` format of the Moving AI benchmarks.

use std::fmt::Display;

use tickwire_sim::Invalid;

use crate::Grid;
use crate::cast::index;

const OPEN: &[u8] = b".GS";
const BLOCKED: &[u8] = b"@OTW";
/// Twice what the largest grid needs.
const MAX_FILE_BYTES: usize = 8 << 20;

impl Grid {
    /// Reads a map in the format of the Moving AI benchmarks. An error names the line.
    ///
    /// `.`, `G` and `S` are open, and `@`, `O`, `T` and `W` are blocked.
    ///
    /// ```
    /// use tickwire_nav::{Cell, Grid};
    ///
    /// let grid = Grid::parse(b"type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n")?;
    /// assert!(!grid.is_open(Cell::new(1, 0)));
    /// # Ok::<(), tickwire_sim::Invalid>(())
    /// ```
    pub fn parse(file: &[u8]) -> Result<Self, Invalid> {
        if file.len() > MAX_FILE_BYTES {
            let (most, found) = (MAX_FILE_BYTES, file.len());
            return Err(Invalid::new(format_args!("a map has at most {most} bytes, not {found}")));
        }
        if file.starts_with(b"\x1f\x8b") {
            return Err(Invalid::new("the map is compressed: unpack it with gunzip"));
        }
        let text = file.strip_prefix(b"\xef\xbb\xbf").unwrap_or(file).trim_ascii_end();
        let mut lines = Lines { rest: text, number: 0 };
        lines.keywords("type octile")?;
        let (height, width) = (lines.side("height")?, lines.side("width")?);
        lines.keywords("map")?;
        let rows: Vec<_> =
            (0..height).map(|y| lines.row(y, width, height)).collect::<Result<_, _>>()?;
        while let Some(line) = lines.next() {
            if !line.is_empty() {
                return Err(lines.error(format_args!("more rows than the height, {height}")));
            }
        }
        Self::from_fn(width, height, |cell| OPEN.contains(&rows[index(cell.y)][index(cell.x)]))
    }
}

struct Lines<'a> {
    rest: &'a [u8],
    /// That of the line last asked for, from 1.
    number: usize,
}

impl<'a> Lines<'a> {
    fn next(&mut self) -> Option<&'a [u8]> {
        self.number += 1;
        let line = self.rest.split_inclusive(|&byte| byte == b'\n').next()?;
        self.rest = &self.rest[line.len()..];
        Some(line.trim_ascii_end())
    }

    fn keywords(&mut self, expected: &str) -> Result<(), Invalid> {
        let line = self.next();
        if words(line).eq(expected.split(' ')) {
            return Ok(());
        }
        Err(self.unexpected(format_args!("`{expected}`"), line))
    }

    fn side(&mut self, name: &str) -> Result<i32, Invalid> {
        let (line, most) = (self.next(), Grid::MAX_SIDE);
        let side = match Vec::from_iter(words(line).take(3))[..] {
            [key, value] if key == name => value.parse().ok(),
            _ => None,
        };
        side.filter(|side| (1..=most).contains(side)).ok_or_else(|| {
            self.unexpected(format_args!("`{name}` and a number from 1 to {most}"), line)
        })
    }

    fn row(&mut self, y: i32, width: i32, height: i32) -> Result<&'a [u8], Invalid> {
        let Some(row) = self.next() else {
            return Err(self.error(format_args!("the file ends after {y} of {height} rows")));
        };
        if let Some(x) = row.iter().position(|it| !OPEN.contains(it) && !BLOCKED.contains(it)) {
            let (column, found) = (x + 1, row[x].escape_ascii());
            return Err(self.error(format_args!(
                "column {column} is `{found}`, which is none of . G S @ O T W"
            )));
        }
        if row.len() != index(width) {
            let found = row.len();
            return Err(self.error(format_args!("the row has {found} cells, not {width}")));
        }
        Ok(row)
    }

    fn unexpected(&self, expected: impl Display, line: Option<&[u8]>) -> Invalid {
        let found = line.map_or("the end of the file".into(), |line| {
            format!("`{}`", line[..line.len().min(40)].escape_ascii())
        });
        self.error(format_args!("expected {expected}, found {found}"))
    }

    fn error(&self, cause: impl Display) -> Invalid {
        Invalid::new(format_args!("line {} of the map: {cause}", self.number))
    }
}

fn words(line: Option<&[u8]>) -> impl Iterator<Item = &str> {
    line.and_then(|line| str::from_utf8(line).ok()).unwrap_or("").split_ascii_whitespace()
}
