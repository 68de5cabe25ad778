//! Checksums over stored lines. A changed byte can leave a line that still parses, and the relay,
//! which knows no game, could not tell otherwise. They are kept apart so that a log stays the stream.

use serde::{Deserialize, Serialize};

use super::backend::Contents;
use crate::room::{CONTENT_START, SNAPSHOT_START};

/// The offset, length and CRC-32 of some whole lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sum(u32, u32, u32);

impl Sum {
    fn range(&self) -> std::ops::Range<usize> {
        self.0 as usize..self.0 as usize + self.1 as usize
    }
}

/// A sum's three numbers, and a CRC-32 of those.
const ENCODED_BYTES: usize = 16;

pub fn crc(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}

/// The sums of `text`, which stands at `offset`. A snapshot has its own, so that damage next to it
/// does not cost it. So has a map, so that damage to it costs nothing else.
pub fn of(text: &[u8], offset: u64) -> Vec<Sum> {
    let (mut cuts, mut at) = (vec![0, text.len()], 0);
    for line in text.split_inclusive(|byte| *byte == b'\n') {
        if [SNAPSHOT_START, CONTENT_START].iter().any(|start| line.starts_with(start.as_bytes())) {
            cuts.extend([at, at + line.len()]);
        }
        at += line.len();
    }
    cuts.sort_unstable();
    cuts.dedup();
    let sum = |cut: &[usize]| {
        let lines = &text[cut[0]..cut[1]];
        Sum((offset + cut[0] as u64) as u32, lines.len() as u32, crc(lines))
    };
    cuts.windows(2).map(sum).collect()
}

/// One checksum for all that `sums` cover.
pub fn digest(sums: &[Sum]) -> u32 {
    crc(&Vec::from_iter(sums.iter().flat_map(|sum| sum.2.to_le_bytes())))
}

pub fn encode(sums: &[Sum]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(sums.len() * ENCODED_BYTES);
    for Sum(offset, length, sum) in sums {
        let start = bytes.len();
        bytes.extend([offset, length, sum].into_iter().flat_map(|number| number.to_le_bytes()));
        bytes.extend(crc(&bytes[start..]).to_le_bytes());
    }
    bytes
}

/// Leaves out those that are damaged themselves.
pub fn decode(bytes: &[u8]) -> Vec<Sum> {
    let sound = |encoded: &[u8; ENCODED_BYTES]| {
        let (words, _) = encoded.as_chunks();
        let [offset, length, sum, check] = [0, 1, 2, 3].map(|at| u32::from_le_bytes(words[at]));
        (check == crc(&encoded[..ENCODED_BYTES - 4])).then_some(Sum(offset, length, sum))
    };
    bytes.as_chunks().0.iter().filter_map(sound).collect()
}

/// The lines of a piece, with `None` for each that is damaged and wherever some are missing.
pub fn sound_lines(Contents { bytes, sums, is_cut }: &Contents) -> Vec<Option<&str>> {
    let Some(sums) = sums else {
        return whole_lines(bytes).chain(is_cut.then_some(None)).collect();
    };
    let (mut lines, mut reached) = (Vec::new(), 0);
    for sum in sums {
        let range = sum.range();
        let covered = bytes.get(range.clone()).filter(|covered| crc(covered) == sum.2);
        // A damaged map is known to be one whole line, so it leaves no hole among the others.
        let is_map =
            bytes.get(range.clone()).is_some_and(|it| it.starts_with(CONTENT_START.as_bytes()));
        if covered.is_none() && is_map && range.start == reached {
            lines.push(Some(CONTENT_START));
            reached = range.end;
        } else if let Some(covered) = covered.filter(|_| range.start >= reached) {
            lines.extend(unproven_lines(&bytes[..range.start], reached, sums));
            lines.extend(whole_lines(covered));
            reached = range.end;
        }
    }
    lines.extend(unproven_lines(bytes, reached, sums));
    lines.extend(sums.last().filter(|last| last.range().end > bytes.len()).map(|_| None));
    lines
}

fn whole_lines(bytes: &[u8]) -> impl Iterator<Item = Option<&str>> {
    bytes.split_inclusive(|byte| *byte == b'\n').map(text)
}

fn text(line: &[u8]) -> Option<&str> {
    str::from_utf8(line.strip_suffix(b"\n")?).ok()
}

/// The lines from `start` on, for which no sum vouches. A snapshot has a hash of its own, so it
/// counts all the same, unless the sum that is just for it says no.
fn unproven_lines<'a>(
    bytes: &'a [u8],
    mut start: usize,
    sums: &[Sum],
) -> impl Iterator<Item = Option<&'a str>> {
    bytes[start..].split_inclusive(|byte| *byte == b'\n').map(move |line| {
        let range = start..start + line.len();
        start = range.end;
        let own = sums.binary_search_by_key(&range.start, |sum| sum.range().start);
        let is_refuted = own.is_ok_and(|at| sums[at].range() == range);
        text(line).filter(|text| text.starts_with(SNAPSHOT_START) && !is_refuted)
    })
}
