//! Fields, in the order given, to MessagePack.

use rmp::encode::{self, ByteBuf};
use tickwire::{Invalid, StateBytes};

#[derive(Default)]
pub struct Writer {
    bytes: ByteBuf,
    open: Vec<Open>,
    /// Whether the outermost struct began with its first field, and so needs no closing.
    has_implied_struct: bool,
}

struct Open {
    /// Where a byte is kept for its head.
    start: usize,
    length: u32,
    is_list: bool,
}

impl Writer {
    pub fn is_empty(&self) -> bool {
        self.bytes.as_slice().is_empty()
    }

    /// Starts a value, and gives the place to write it.
    pub fn field(&mut self, name: Option<&str>) -> Result<&mut ByteBuf, &'static str> {
        if self.is_empty() && name.is_some() {
            self.has_implied_struct = true;
            self.push(false);
        }
        if self.bytes.as_slice().len() > StateBytes::MAX_BYTES {
            return Err("is beyond the 8 MiB that a state can have");
        }
        match (self.open.last_mut(), name) {
            (Some(list @ Open { is_list: true, .. }), _) => list.length += 1,
            (Some(fields), Some(name)) => {
                fields.length += 1;
                _ = encode::write_str(&mut self.bytes, name);
            }
            (Some(_), None) => return Err("is in a struct, and so needs a name"),
            (None, _) if self.bytes.as_slice().is_empty() => {}
            (None, _) => return Err("follows a value that is complete"),
        }
        Ok(&mut self.bytes)
    }

    pub fn open(&mut self, name: Option<&str>, is_list: bool) -> Result<(), &'static str> {
        let begun = self.field(name).map(drop);
        self.push(is_list);
        begun.and(if self.open.len() > StateBytes::MAX_DEPTH {
            Err("nests too deep")
        } else {
            Ok(())
        })
    }

    fn push(&mut self, is_list: bool) {
        self.open.push(Open { start: self.bytes.as_slice().len(), length: 0, is_list });
        self.bytes.as_mut_vec().push(0);
    }

    /// Returns whether anything was open.
    pub fn close(&mut self) -> bool {
        self.open.len() > usize::from(self.has_implied_struct) && self.pop()
    }

    fn pop(&mut self) -> bool {
        let Some(Open { start, length, is_list }) = self.open.pop() else { return false };
        let (bytes, end) = (&mut self.bytes, |bytes: &ByteBuf| bytes.as_slice().len());
        let before = end(bytes);
        _ = if is_list {
            encode::write_array_len(bytes, length)
        } else {
            encode::write_map_len(bytes, length)
        };
        let (head_bytes, bytes) = (end(bytes) - before, bytes.as_mut_vec());
        if head_bytes > 1 {
            bytes[start..].rotate_right(head_bytes);
            bytes.remove(start + head_bytes);
        } else {
            bytes.swap_remove(start);
        }
        true
    }

    pub fn finish(mut self) -> Result<Vec<u8>, Invalid> {
        if self.open.len() > usize::from(self.has_implied_struct) {
            return Err(Invalid::new("a struct or a list lacks its tw_close"));
        }
        self.pop();
        Ok(self.bytes.into_vec())
    }
}
