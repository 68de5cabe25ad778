//! WebSocket frames, to and from bytes. Nothing is kept for a connection between its messages.

use std::fmt::Display;
use std::io::{Cursor, Write};

use tickwire_protocol::Time;
use tickwire_protocol::wire::limits::MAX_MESSAGE_TO_RELAY_BYTES;
use tungstenite::protocol::frame::FrameHeader;
use tungstenite::protocol::frame::coding::{Control, Data, OpCode};

use crate::allowance::Allowance;
use crate::limits::MESSAGE_RATE;
use crate::{Cause, Rejection};

pub const BINARY: OpCode = OpCode::Data(Data::Binary);
pub const PONG: OpCode = OpCode::Control(Control::Pong);
pub const CLOSE: OpCode = OpCode::Control(Control::Close);
const MAX_CONTROL_BYTES: usize = 125;

pub fn write(opcode: OpCode, payload: &[u8], out: &mut impl Write) {
    let header = FrameHeader { opcode, ..FrameHeader::default() };
    header.format(payload.len() as u64, out).expect("memory takes it");
    out.write_all(payload).expect("memory takes it");
}

#[derive(Debug, PartialEq, Eq)]
pub enum Received<'a> {
    /// Text is passed on too, so that its sender is told what is wrong.
    Message(&'a [u8]),
    Ping(&'a [u8]),
}

/// Why nothing more is to be read.
#[derive(Debug)]
pub enum End {
    Closed,
    Refused(Rejection),
}

fn invalid(why: impl Display) -> End {
    End::Refused(Cause::Invalid.because(why))
}

#[derive(Default)]
pub struct Reader {
    /// The start of a frame.
    held: Vec<u8>,
    /// The start of a message that comes in fragments.
    unfinished: Option<Vec<u8>>,
    /// For frames that end no message, since no room counts those.
    extras: Allowance,
}

impl Reader {
    pub fn read(
        &mut self,
        fresh: &mut [u8],
        now: Time,
        take: impl FnMut(Received) -> Result<(), End>,
    ) -> Result<(), End> {
        if self.held.is_empty() {
            let used = self.read_whole_frames(fresh, now, take)?;
            self.held = fresh[used..].to_vec();
        } else {
            let mut held = std::mem::take(&mut self.held);
            held.extend_from_slice(fresh);
            let used = self.read_whole_frames(&mut held, now, take)?;
            self.held = if used == 0 { held } else { held.split_off(used) };
        }
        Ok(())
    }

    /// Returns how many bytes they took.
    fn read_whole_frames(
        &mut self,
        bytes: &mut [u8],
        now: Time,
        mut take: impl FnMut(Received) -> Result<(), End>,
    ) -> Result<usize, End> {
        let mut used = 0;
        loop {
            let mut cursor = Cursor::new(&bytes[used..]);
            let parsed = FrameHeader::parse(&mut cursor).map_err(invalid)?;
            let Some((header, length)) = parsed else { break };
            let (mask, start) = (self.admit(&header, length)?, used + cursor.position() as usize);
            let Some(payload) = bytes.get_mut(start..start + length as usize) else { break };
            payload.iter_mut().zip(mask.iter().cycle()).for_each(|(byte, mask)| *byte ^= mask);
            used = start + payload.len();
            self.take_frame(&header, payload, now, &mut take)?;
        }
        Ok(used)
    }

    /// Judges a frame before its payload is waited for, and returns its mask.
    fn admit(&self, header: &FrameHeader, length: u64) -> Result<[u8; 4], End> {
        let (kind, most, held) = match header.opcode {
            OpCode::Control(_) if !header.is_final => {
                return Err(invalid("a WebSocket's control frame must be whole"));
            }
            OpCode::Control(_) => ("control frame", MAX_CONTROL_BYTES, 0),
            OpCode::Data(_) => (
                "message",
                MAX_MESSAGE_TO_RELAY_BYTES,
                self.unfinished.as_ref().map_or(0, Vec::len),
            ),
        };
        if length > (most - held) as u64 {
            return Err(invalid(format_args!("a WebSocket's {kind} has at most {most} bytes")));
        }
        if header.rsv1 || header.rsv2 || header.rsv3 {
            return Err(invalid("a WebSocket's frames must use no extension"));
        }
        header.mask.ok_or_else(|| invalid("a WebSocket's frames must be masked"))
    }

    fn take_frame(
        &mut self,
        header: &FrameHeader,
        payload: &[u8],
        now: Time,
        mut take: impl FnMut(Received) -> Result<(), End>,
    ) -> Result<(), End> {
        let ends_message = header.is_final && matches!(header.opcode, OpCode::Data(_));
        if !ends_message && !self.extras.spend(MESSAGE_RATE, now) {
            return Err(End::Refused(Cause::Rate.because("this client sent too many frames")));
        }
        match (header.opcode, &mut self.unfinished) {
            (OpCode::Data(Data::Binary | Data::Text), None) if header.is_final => {
                take(Received::Message(payload))?;
            }
            (OpCode::Data(Data::Binary | Data::Text), None) => {
                self.unfinished = Some(payload.to_vec());
            }
            (OpCode::Data(Data::Continue), Some(message)) => {
                message.extend_from_slice(payload);
                if let Some(message) = self.unfinished.take_if(|_| header.is_final) {
                    take(Received::Message(&message))?;
                }
            }
            (OpCode::Control(Control::Ping), _) => take(Received::Ping(payload))?,
            (PONG, _) => {}
            (CLOSE, _) => return Err(End::Closed),
            _ => return Err(invalid("a WebSocket's fragments must come in order")),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use tungstenite::protocol::frame::Frame;

    use super::*;

    const MORE: OpCode = OpCode::Data(Data::Continue);
    const PING: OpCode = OpCode::Control(Control::Ping);

    fn masked(opcode: OpCode, is_final: bool, payload: &[u8]) -> Vec<u8> {
        let (mask, mut bytes) = (Some([1, 2, 3, 4]), Vec::new());
        let header = FrameHeader { opcode, is_final, mask, ..FrameHeader::default() };
        Frame::from_payload(header, payload.to_vec().into()).format(&mut bytes).unwrap();
        bytes
    }

    /// What is received, with a ping's bytes after a question mark, unless the reader gives up.
    fn take_frames(mut bytes: Vec<u8>, piece: usize) -> Result<Vec<Vec<u8>>, End> {
        let (mut reader, mut all) = (Reader::default(), Vec::new());
        for piece in bytes.chunks_mut(piece) {
            reader.read(piece, Time::ZERO, |frame| {
                all.push(match frame {
                    Received::Message(bytes) => bytes.to_vec(),
                    Received::Ping(bytes) => [b"?", bytes].concat(),
                });
                Ok(())
            })?;
        }
        Ok(all)
    }

    #[test]
    fn messages_come_whole_however_they_are_cut() {
        let largest = vec![7; MAX_MESSAGE_TO_RELAY_BYTES];
        let frames = [
            masked(BINARY, true, b""),
            masked(BINARY, false, b"frag"),
            masked(PING, true, b"there"),
            masked(MORE, false, b"men"),
            masked(PONG, true, b""),
            masked(MORE, true, b"ts"),
            masked(BINARY, true, &largest),
            masked(OpCode::Data(Data::Text), true, b"text"),
        ];
        for piece in (1..20).chain([4096, usize::MAX]) {
            let wanted = [&b""[..], b"?there", b"fragments", &largest, b"text"];
            assert!(take_frames(frames.concat(), piece).unwrap() == wanted, "in pieces of {piece}");
        }
    }

    #[test]
    fn a_close_ends_the_reading_and_a_broken_rule_is_named() {
        assert!(matches!(take_frames(masked(CLOSE, true, b""), 100), Err(End::Closed)));
        let half = vec![0; MAX_MESSAGE_TO_RELAY_BYTES / 2 + 1];
        let halves = [masked(BINARY, false, &half), masked(MORE, true, &half)];
        for (words, bytes) in [
            ("must be masked", vec![0x82, 0]),
            ("no extension", vec![0xc2, 0x80, 0, 0, 0, 0]),
            ("invalid opcode", vec![0x83, 0x80, 0, 0, 0, 0]),
            ("at most 65536 bytes", [&[0x82][..], &[0xff; 13]].concat()),
            ("at most 65536 bytes", halves.concat()),
            ("in order", masked(MORE, true, b"")),
            ("in order", masked(BINARY, false, b"").repeat(2)),
            ("at most 125 bytes", masked(PING, true, &[0; 126])),
            ("must be whole", masked(PING, false, b"")),
            ("too many", masked(PONG, true, b"").repeat(MESSAGE_RATE.count as usize + 1)),
        ] {
            let Err(End::Refused(rejection)) = take_frames(bytes, 100) else { panic!("{words}") };
            assert!(format!("{rejection:?}").contains(words), "{rejection:?}");
        }
    }
}
